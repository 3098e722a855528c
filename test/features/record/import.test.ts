import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { readFiles, createTempDirectory } from '../../helpers/temp-directory.js';
import { CLI, runCli, runNode } from '../../helpers/process.js';
import { readDirectoryAsText, createHarEntry, readMappings, createJsonPost } from './support.js';

const PLAYWRIGHT_HAR = readFileSync(join(import.meta.dirname, 'fixtures/playwright.har'), 'utf8');
const createHar = (...entries: unknown[]) => ({ log: { version: '1.2', entries } });

async function runImport(content: unknown, args: string[] = [], files = {}) {
  const cwd = createTempDirectory({ 'my sité.HAR': content, ...files });
  const result = await runCli(['import', 'my sité.HAR', '--scenario', 'site', ...args], { cwd });
  return {
    ...result,
    cwd,
    root: join(cwd, 'mocks'),
    scenarioDirectory: join(cwd, 'mocks/scenarios/site'),
  };
}

test('a body at the limit of nesting is saved in a mapping that loads', async () => {
  const text = `${'['.repeat(500)}${']'.repeat(500)}`;
  const request = { postData: { mimeType: 'application/json', text } };
  const entry = createHarEntry('POST', 'https://a.test/deep', 200, JSON.parse(text), { request });
  const { root } = await runImport(createHar(entry));
  await using mock = await createMock({ root, scenario: 'site' });
  expect(await (await mock.fetch('/deep', createJsonPost(text))).text()).toBe(text);
});

test('a file that Playwright saved replays, with no asset and no secret', async () => {
  const { stdout, root, scenarioDirectory } = await runImport(PLAYWRIGHT_HAR);
  expect(stdout).toContain('Saved 12 exchanges as 11 mappings in mocks/scenarios/site.');
  expect(stdout).toMatch(/request body password.*static assets.*no complete response/s);
  expect(readDirectoryAsText(root)).not.toMatch(/canary|app\.js/i);

  await using mock = await createMock({ root, scenario: 'site' });
  const fetchJson = async (url: string, init = {}) => (await mock.fetch(url, init)).json();
  expect(await fetchJson('/api/login', createJsonPost({ user: 'ada', password: 'x' }))).toEqual({
    token: 'REDACTED',
    user: 'ada',
  });
  expect(await fetchJson('/api/zip?api_key=x')).toEqual({ zipped: true });
  expect(
    await fetchJson('/api/form', {
      method: 'POST',
      body: new URLSearchParams({ token: 'x', a: 'é b' }),
    }),
  ).toEqual({ ok: 1 });
  expect([...new Uint8Array(await (await mock.fetch('/api/pdf')).arrayBuffer())]).toEqual([
    37, 80, 0, 255,
  ]);

  const resaved = JSON.parse(PLAYWRIGHT_HAR);
  resaved.log.entries.reverse();
  const secondImport = await runImport(
    `\uFEFF${JSON.stringify(resaved, undefined, '\t').replaceAll('\n', '\r\n')}`,
  );
  expect(readFiles(secondImport.scenarioDirectory)).toEqual(readFiles(scenarioDirectory));
});

test('browser-specific HAR variants are imported, for the selected host only', async () => {
  const toApiUrl = (path: string) => `https://api.shop.test${path}`;
  const createResponseOverrides = (mimeType: string, content: object, headers: object[] = []) => ({
    response: { headers, content: { mimeType, ...content } },
  });
  const entries = [
    createHarEntry('POST', 'https://login.test/token', 200, { access_token: 'CANARY-1' }),
    createHarEntry(
      'GET',
      toApiUrl('/h2/CANARY-1#top'),
      200,
      undefined,
      createResponseOverrides('application/json', { text: btoa('{"a":1}'), encoding: 'base64' }, [
        { name: ':status', value: '200' },
        { name: 'X-Firefox-Spdy', value: 'h2' },
        { name: 'content-encoding', value: 'br' },
        { name: 'set-cookie', value: 'a=1\nb=2' },
      ]),
    ),
    createHarEntry(
      'GET',
      toApiUrl('/still-zipped'),
      200,
      undefined,
      createResponseOverrides(
        'text/plain',
        { text: gzipSync('plain').toString('base64'), encoding: 'base64' },
        [{ name: 'Content-Encoding', value: 'gzip' }],
      ),
    ),
    createHarEntry(
      'GET',
      toApiUrl('/attached'),
      200,
      undefined,
      createResponseOverrides('text/plain; charset=iso-8859-1', { _file: 'abc.txt' }),
    ),
    createHarEntry('GET', 'http://api.shop.test/cached', 307, undefined, {
      response: { headers: [{ name: 'Location', value: toApiUrl('/cached') }] },
    }),
    createHarEntry('PUT', toApiUrl('/upload'), 200, 2, {
      request: { bodySize: 3, postData: { mimeType: 'image/png', text: '\ufffd' } },
    }),
    createHarEntry('GET', toApiUrl('/cached'), 304, { cached: true }),
    createHarEntry('POST', toApiUrl('/params'), 200, 1, {
      request: {
        postData: {
          mimeType: 'application/x-www-form-urlencoded',
          params: [{ name: 'a', value: 'b c' }],
        },
      },
    }),
    createHarEntry(
      'GET',
      toApiUrl('/truncated'),
      200,
      undefined,
      createResponseOverrides('application/json', { text: '{"a":', size: 2e6 }),
    ),
    createHarEntry(
      'GET',
      toApiUrl('/omitted'),
      200,
      undefined,
      createResponseOverrides('application/json', { size: -1 }),
    ),
    createHarEntry('GET', toApiUrl('/blocked'), 0, undefined),
    createHarEntry('OPTIONS', toApiUrl('/params'), 204, undefined, {
      request: { headers: [{ name: 'Access-Control-Request-Method', value: 'POST' }] },
    }),
    createHarEntry('GET', 'wss://api.shop.test/live', 101, undefined),
  ];
  const { stdout, root, scenarioDirectory } = await runImport(
    createHar(...entries),
    ['--host', '*.shop.test', '--json'],
    { 'abc.txt': 'café' },
  );
  expect(Object.values(JSON.parse(stdout).skipped).flat()).toHaveLength(7);
  expect(readMappings(scenarioDirectory).map(({ name, response }) => [name, response])).toEqual([
    [
      'GET /attached',
      { status: 200, headers: { 'Content-Type': 'text/plain; charset=utf-8' }, body: 'café' },
    ],
    ['GET /cached', expect.objectContaining({ status: 200, jsonBody: { cached: true } })],
    [
      'GET /h2/REDACTED',
      {
        status: 200,
        headers: { 'Content-Type': 'application/json', 'set-cookie': ['a=REDACTED', 'b=REDACTED'] },
        jsonBody: { a: 1 },
      },
    ],
    ['GET /still-zipped', expect.objectContaining({ body: 'plain' })],
    ['POST /params', expect.objectContaining({ body: '1' })],
    ['PUT /upload', expect.objectContaining({ body: '2' })],
  ]);
  await using mock = await createMock({ root, scenario: 'site' });
  expect(
    (await mock.fetch('/params', { method: 'POST', body: new URLSearchParams({ a: 'b c' }) }))
      .status,
  ).toBe(200);
  expect((await mock.fetch('/upload', { method: 'PUT', body: Buffer.of(137) })).status).toBe(200);
});

const entry = createHarEntry('GET', 'https://a.test/x', 200, {});

test.each([
  ['{"log": {\n"entries": [{"token": "CANARY', [], /HAR:2 is not a HAR file: it is not valid JSON/],
  [{ mappings: [] }, [], /has no "log.entries" list/],
  [
    createHar(entry, { request: { method: 'GET', url: 5 } }),
    [],
    /log.entries\[1\].request.url must be a string/,
  ],
  [createHar(entry), ['--host', 'b.test'], /nothing to import. Its hosts are: "a.test"/],
  [
    createHar(entry, createHarEntry('GET', 'https://b.test/x', 200, {})),
    [],
    /a.test and b.test both responded.*--host/,
  ],
  [createHar(entry), ['--scenario', '../out'], /one directory name inside scenarios/],
  [
    createHar(
      createHarEntry(
        'GET',
        'https://a.test/x',
        200,
        {},
        { response: { content: { _file: '../x' } } },
      ),
    ),
    [],
    /points outside/,
  ],
])('invalid input %# is rejected, and nothing is written', async (content, args, message) => {
  const { code, stderr, cwd } = await runImport(content, args);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(message) });
  expect(stderr).not.toContain('CANARY');
  expect(Object.keys(readFiles(cwd))).toEqual(['my sité.HAR']);
});

test('a dry run writes nothing, and a terminal shows progress', async () => {
  const entries = Array.from({ length: 250 }, (_item, id) =>
    createHarEntry('GET', `https://a.test/n/${id}`, 200, { id }),
  );
  const cwd = createTempDirectory({
    'a.har': createHar(...entries),
    'tty.cjs': 'process.stderr.isTTY = true;',
  });
  const { stdout, stderr } = await runNode(
    ['-r', './tty.cjs', CLI, 'import', 'a.har', '--scenario', 'a', '--dry-run'],
    { cwd },
  );
  expect(stdout).toMatch(/^Would save 250 exchanges.*\nNew files:\n {2}get-n-0-/);
  expect(stderr).toContain('Reading 200 of 250');
  expect(Object.keys(readFiles(cwd))).toHaveLength(2);
});

test('a redirect without a Location header takes its target from redirectURL', async () => {
  const createRedirect = (url: string, redirectURL: string) =>
    createHarEntry('GET', url, 302, undefined, { response: { headers: [], redirectURL } });
  const { root, stdout } = await runImport(
    createHar(
      createRedirect('https://a.test/old', 'https://a.test/né?access_token=CANARY-12345'),
      createRedirect('http://a.test/plain', 'https://a.test/plain'),
    ),
  );
  await using mock = await createMock({ root, scenario: 'site' });

  const { headers } = await mock.fetch('/old', { redirect: 'manual' });
  expect(headers.get('location')).toBe('/n%C3%A9?access_token=REDACTED');
  expect(stdout).toContain('only redirect to HTTPS');
});
