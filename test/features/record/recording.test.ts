import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { createMock, startMock } from 'mockwright';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { readFiles, createTempRoot } from '../../helpers/temp-directory.js';
import { sendRawRequest } from '../../helpers/http.js';
import { CLI, startNode } from '../../helpers/process.js';
import { readDirectoryAsText, readMappings, createJsonPost, startUpstream } from './support.js';

let stderrOutput = '';
beforeEach(() => {
  stderrOutput = '';
  vi.stubEnv('CI', 'false');
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => !!(stderrOutput += String(text)));
});
afterAll(() => void vi.unstubAllEnvs().restoreAllMocks());

async function startRecorder(root: string, target: string, recordOptions = {}) {
  const mock = await startMock({ root, record: { target, ...recordOptions } });
  onTestFinished(() => mock.stop());
  return mock;
}

test('only unmatched requests are recorded, in readable files', async () => {
  const upstream = await startUpstream((request, response) => {
    response.writeHead(201, {
      'Content-Type': 'application/json',
      Location: `http://${request.headers.host}/orders/1`,
      'X-Request-Id': String(Math.random()),
      'Set-Cookie': 'sid=abc; Domain=example.com; Path=/',
    });
    response.end('{"id":9007199254740993,"total":10.0}');
  });
  const root = createTempRoot({
    'mappings/existing.json': { request: { url: '/existing' }, response: { body: 'existing' } },
  });
  const mock = await startRecorder(root, upstream.url);
  expect(await (await fetch(`${mock.url}/existing`)).text()).toBe('existing');
  await (await fetch(`${mock.url}/orders?x=1`, createJsonPost({ sku: 'a' }))).text();
  mock.verify();

  const { 'mappings/existing.json': _existing, ...recorded } = readFiles(root);
  expect(Object.keys(recorded)).toEqual([
    expect.stringMatching(/^mappings\/post-orders-x-1-\w{8}\.json$/),
  ]);
  expect(Object.values(recorded)[0]).toContain(
    '"jsonBody": {\n      "id": 9007199254740993,\n      "total": 10.0\n    }',
  );
  expect(readMappings(root)[1].response.headers).toEqual({
    'Content-Type': 'application/json',
    Location: '/orders/1',
    'Set-Cookie': 'sid=REDACTED; Path=/',
  });
});

test('compressed, large and binary bodies replay with their decoded bytes', async () => {
  const json = '{"name":"Zoë"}';
  const bodies: Record<string, [Buffer, Buffer, string?]> = {
    '/gzip': [Buffer.from(json), gzipSync(json), 'gzip'],
    '/deflate': [Buffer.from(json), deflateSync(json), 'deflate'],
    '/raw': [Buffer.from(json), deflateRawSync(json), 'deflate'],
    '/br': [Buffer.from(json), brotliCompressSync(json), 'br'],
    '/twice': [Buffer.from(json), brotliCompressSync(gzipSync(json)), 'gzip, br'],
    '/large': [Buffer.alloc(2e6, 'a'), Buffer.alloc(2e6, 'a')],
    '/binary': [Buffer.from([0, 255, 200]), Buffer.from([0, 255, 200])],
  };
  const upstream = await startUpstream((request, response) => {
    const [, wireBytes, encoding] = bodies[request.url!]!;
    response.writeHead(200, {
      'Content-Length': wireBytes.length,
      ...(encoding && { 'Content-Encoding': encoding }),
    });
    response.end(wireBytes);
  });
  const root = createTempRoot();
  const mock = await startRecorder(root, upstream.url);
  for (const url of Object.keys(bodies)) await sendRawRequest(mock.url, { url });

  await using replay = await startMock({ root });
  for (const [url, [decodedBytes]] of Object.entries(bodies)) {
    const { headers, bytes } = await sendRawRequest(replay.url, { url });
    expect([url, headers['content-encoding'], bytes.equals(decodedBytes)]).toEqual([
      url,
      undefined,
      true,
    ]);
  }
  expect(Object.keys(readFiles(join(root, '__files'))).map((name) => name.split('.')[1])).toEqual([
    'bin',
    'txt',
  ]);
});

test('changing responses become a state machine, unless a request header determines them', async () => {
  const states = ['queued', 'queued', 'done', 'done'];
  const upstream = await startUpstream((request, response) => {
    response.end(
      request.url === '/job' ? states.shift() : request.headers.authorization ? 'Ada' : 'nobody',
    );
  });
  const root = createTempRoot();
  const mock = await startRecorder(root, upstream.url);
  const authenticatedInit = { headers: { authorization: 'Bearer first' } };
  for (let requestIndex = 0; requestIndex < 4; requestIndex++)
    await (await mock.fetch('/job')).text();
  for (const init of [{}, authenticatedInit]) await (await mock.fetch('/me', init)).text();

  await using replay = await createMock({ root });
  const fetchText = async (url: string, init = {}) => (await replay.fetch(url, init)).text();
  expect([
    await fetchText('/job'),
    await fetchText('/job'),
    await fetchText('/job'),
    await fetchText('/job'),
    await fetchText('/job'),
  ]).toEqual(['queued', 'queued', 'done', 'done', 'done']);
  expect([
    await fetchText('/me', { headers: { authorization: 'Bearer other' } }),
    await fetchText('/me'),
  ]).toEqual(['Ada', 'nobody']);
  expect(readMappings(root)).toHaveLength(5);
});

test.each([
  ['/slow', 504, /did not respond within the timeout of 1 ms/],
  ['/stall', undefined, /within the timeout of 200 ms/],
  ['/down', 502, /ECONNREFUSED.*server is running/],
  ['/truncated', 502, /aborted its response after \d bytes/],
  ['/truncated-stream', undefined, /aborted its response after \d bytes/],
  ['/zstd', 200, /Content-Encoding is "zstd"/],
])(
  'an upstream that fails at %s reports an error and writes no file',
  async (url, status, message) => {
    const upstream = await startUpstream((_request, response) => {
      if (url === '/zstd') response.setHeader('Content-Encoding', 'zstd').end('bytes');
      if (url === '/stall') response.write('half');
      if (url === '/truncated') response.setHeader('Content-Length', 100);
      if (url.startsWith('/truncated')) response.write('half', () => response.socket!.end());
    });
    if (url === '/down') upstream.stop();
    const root = createTempRoot();
    const mock = await startRecorder(root, upstream.url, {
      timeout: { '/slow': 1, '/stall': 200 }[url],
    });
    const response = await sendRawRequest(mock.url, { url }).catch(() => undefined);
    // On a loaded machine the timeout may pass before the stream starts.
    expect(url === '/stall' ? [status, 504] : [status]).toContain(response?.status);
    expect(() => mock.verify()).toThrow(message);
    await mock.stop();
    expect(readFiles(root)).toEqual({});
    expect(stderrOutput).toContain(`Skipped, after an error:\n  GET ${url}`);
  },
);

test('recording is rejected in CI without allowInCI, and invalid options are reported', async () => {
  const { url: target } = await startUpstream(() => {});
  const root = createTempRoot();
  const expectRejection = (options: any) => expect(createMock(options)).rejects;
  await expectRejection({ record: { target } }).toThrow('requires an output directory');
  await expectRejection({ root, record: { target, redacts: [] } }).toThrow(
    'Did you mean "redact"?',
  );
  await expectRejection({ root, record: { target: 'api.test' } }).toThrow('starts with http://');
  await expectRejection({
    root,
    record: { target: target.replace('//', '//ada:hunter2@') },
  }).toThrow(/^(?!.*hunter2).*without credentials/);
  vi.stubEnv('CI', 'true');
  await expectRejection({ root, record: { target } }).toThrow(/CI is set.*allowInCI/);
  await (await createMock({ root, record: { target, allowInCI: true } })).stop();
});

test('the command saves every exchange on SIGINT, and replaces no file that was edited', async () => {
  let version = 1;
  const upstream = await startUpstream((request, response) =>
    response.end(`${request.url} v${version}`),
  );
  const root = join(createTempRoot(), 'new root');
  const scenarioDirectory = join(root, 'scenarios/shop');
  const runRecordCommand = async (count: number) => {
    const { child, output, exited } = startNode([
      CLI,
      'record',
      '--target',
      `${upstream.url}/v1/`,
      '--scenario',
      'shop',
      '--root',
      root,
      '--port',
      '0',
    ]);
    const url = await vi.waitUntil(() => /http\S+(?=\n)/.exec(output.stdout)?.[0], {
      timeout: 30_000,
    });
    for (let index = 0; index < count; index++)
      await sendRawRequest(url, { url: `/n/${index}?token=CANARY-1` });
    child.kill('SIGINT');
    return exited;
  };
  expect(await runRecordCommand(40)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /Saved 40 exchanges as 40 mappings.*Redacted:.*request query token/s,
    ),
  });
  expect(readDirectoryAsText(root)).not.toContain('CANARY');

  const [name, text] = Object.entries(readFiles(scenarioDirectory)).find(([path]) =>
    path.includes('get-n-0-'),
  )!;
  writeFileSync(join(scenarioDirectory, name), text.replace(' v1', ' mine'));
  version = 2;
  expect((await runRecordCommand(2)).stdout).toMatch(
    /previous recording:\n {2}get-n-1-.*were edited.*\n {2}get-n-0-/s,
  );
  await using replay = await createMock({ root, scenario: 'shop' });
  expect(await (await replay.fetch('/n/0?token=other')).text()).toBe('/v1/n/0?token=REDACTED mine');
  expect(await (await replay.fetch('/n/1?token=other')).text()).toBe('/v1/n/1?token=REDACTED v2');
});

test.each([true, false])(
  'the admin API records and then replays, with persist %s',
  async (persist) => {
    const upstream = await startUpstream((request, response) =>
      response.end(Buffer.from(`\0${request.url}`)),
    );
    const root = createTempRoot();
    await using mock = await startMock({ root, persist, onUnmatched: 'allow' });
    const callAdmin = (path: string, body = {}) =>
      fetch(
        `${mock.url}/__admin/recordings/${path}`,
        path === 'status' ? {} : createJsonPost(body),
      );
    const callAdminJson = async (path: string, body = {}): Promise<any> =>
      (await callAdmin(path, body)).json();
    expect(await callAdminJson('status')).toEqual({ status: 'NeverStarted' });
    expect(await callAdminJson('stop')).toEqual({
      errors: [{ code: 30, title: 'Not currently recording.' }],
    });
    expect((await callAdmin('start')).status).toBe(422);

    await callAdminJson('start', {
      targetBaseUrl: upstream.url,
      filters: { urlPathPattern: '/a.*' },
    });
    expect(await callAdminJson('status')).toEqual({ status: 'Recording' });
    for (const url of ['/a', '/b']) await sendRawRequest(mock.url, { url });
    expect((await callAdminJson('stop')).mappings).toMatchObject([
      { request: { method: 'GET', url: '/a' } },
    ]);
    expect(await callAdminJson('status')).toEqual({ status: 'Stopped' });
    upstream.stop();
    expect(String((await sendRawRequest(mock.url, { url: '/a' })).bytes)).toBe('\0/a');
    expect((await sendRawRequest(mock.url, { url: '/b' })).status).toBe(404);
    expect(readMappings(root)).toHaveLength(persist ? 1 : 0);

    const snapshot = await callAdminJson('snapshot', {
      filters: { url: '/b' },
      outputFormat: 'IDS',
      persist: false,
    });
    expect(snapshot.ids).toHaveLength(1);
    expect(String((await sendRawRequest(mock.url, { url: '/b' })).bytes)).toBe('\0/b');
  },
);

test("the admin API applies WireMock's options for patterns and files, or rejects them", async () => {
  const upstream = await startUpstream((request, response) =>
    response.end(request.url === '/json' ? 'x'.repeat(1025) : Buffer.of(0)),
  );
  const root = createTempRoot();
  await using mock = await startMock({ root, persist: true });
  const callAdmin = (path: string, body = {}) =>
    fetch(
      `${mock.url}/__admin/recordings/${path}`,
      createJsonPost({ targetBaseUrl: upstream.url, ...body }),
    );
  for (const [name, value] of Object.entries({
    requestBodyPattern: { matcher: 'regex' },
    extractBodyCriteria: { textSizeThreshold: 'large' },
    transformerParameters: { a: 1 },
    filters: { ids: ['a'] },
  }))
    expect(await (await callAdmin('start', { [name]: value })).text()).toContain(name);

  await callAdmin('start', {
    captureHeaders: { 'X-Shop': { caseInsensitive: true } },
    requestBodyPattern: {
      caseInsensitive: true,
      ignoreArrayOrder: true,
      ignoreExtraElements: true,
    },
    extractBodyCriteria: { textSizeThreshold: '1 KB', binarySizeThreshold: 1 },
  });
  await mock
    .fetch('/json', createJsonPost({ a: [1, 2] }, { 'x-shop': 'north' }))
    .then((response) => response.text());
  await mock
    .fetch('/text', { method: 'POST', body: 'a token=1' })
    .then((response) => response.text());
  await callAdmin('stop');
  upstream.stop();
  expect(readMappings(root).map(({ response }) => response)).toMatchObject([
    { bodyFileName: expect.any(String) },
    { base64Body: 'AA==' },
  ]);
  await mock.fetch('/json', createJsonPost({ a: [2, 1], b: 3 }, { 'x-shop': 'NORTH' }));
  await mock.fetch('/text', { method: 'POST', body: 'A TOKEN=2' });
  mock.verify();
});

test('an HTTPS target is recorded', async () => {
  await using upstream = await startMock({ https: true });
  upstream.stub('GET /safe').reply(200, { safe: true });
  const root = createTempRoot();
  await sendRawRequest((await startRecorder(root, upstream.url)).url, { url: '/safe' });
  expect(readMappings(root)).toMatchObject([{ response: { jsonBody: { safe: true } } }]);
});

test('a replayed login and conflicting responses between tests are reported', async () => {
  let count = 0;
  const upstream = await startUpstream((request, response) => {
    response.writeHead(request.headers.authorization ? 401 : 200).end(String(count++));
  });
  const root = createTempRoot();
  const mock = await startRecorder(root, upstream.url);
  await sendRawRequest(mock.url, { url: '/me', headers: { authorization: 'Bearer REDACTED' } });
  expect(() => mock.verify()).toThrow(/responded with 401.*Delete the mapping of the login/);
  expect(readFiles(root)).toEqual({});

  for (let requestIndex = 0; requestIndex < 2; requestIndex++)
    await sendRawRequest(mock.url, { url: '/cart' });
  expect(stderrOutput).toBe('');
  mock.reset();
  await sendRawRequest(mock.url, { url: '/cart' });
  expect(stderrOutput).toContain(
    'WARN GET /cart received a different response than in a previous test',
  );
});
