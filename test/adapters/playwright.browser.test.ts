import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { expect, test, vi } from 'vitest';
import { runCli, runNode } from '../helpers/process.js';
import { createProject } from '../helpers/runners.js';
import { startServer } from '../helpers/server.js';
import { createTempDirectory, readFiles, REPOSITORY } from '../helpers/temp-directory.js';
import { summarizePassingTests } from './project.js';

// Each test starts a runner, and most of them a browser.
vi.setConfig({ testTimeout: 180_000 });

const PLAYWRIGHT = join(REPOSITORY, 'node_modules/@playwright/test/cli.js');
const FIXTURES = readFiles(join(import.meta.dirname, 'fixtures/playwright'));
const USE = { launchOptions: { executablePath: join(REPOSITORY, '.ci/chromium') } };
const MAPPING = { request: { url: '/value' }, response: { body: 'from the mapping' } };

function createConfig(options: object, config: object) {
  return `import { withMockwright } from 'mockwright/playwright-preset';
    export default withMockwright(${JSON.stringify(options)}, ${JSON.stringify({ use: USE, ...config })});`;
}

async function createWebServer(startupUrl: string) {
  const port = await getPort({ host: '127.0.0.1' });
  return { command: 'node app.mjs', port, env: { PORT: `${port}`, STARTUP_URL: startupUrl } };
}

async function runPlaywright(cwd: string, args: string[] = [], env = {}) {
  const reportFile = join(cwd, 'report.json');
  const { code, stdout, stderr } = await runNode(
    [PLAYWRIGHT, 'test', '--reporter=json,line', ...args],
    { cwd, env: { PLAYWRIGHT_JSON_OUTPUT_FILE: reportFile, ...env } },
  );
  const listSpecs = ({ specs = [], suites = [] }: any): any[] => [
    ...specs,
    ...suites.flatMap(listSpecs),
  ];
  const tests: Record<string, { status: string; errors: string[]; attachments: any[] }> = {};
  for (const spec of listSpecs(JSON.parse(readFileSync(reportFile, 'utf8')))) {
    const { status, errors, attachments } = spec.tests[0].results.at(-1) ?? { errors: [] };
    tests[spec.title] = { status, attachments, errors: errors.map(({ message }: any) => message) };
  }
  return { code, tests, output: stdout + stderr };
}

test("each test has its own mock, for the browser's calls and the server's", async () => {
  const forwardedRequests: string[] = [];
  // Stands in for the network: each forwarded call goes through this proxy.
  await using upstream = await startServer(({ url, headers }, response) => {
    // Chromium reads the proxy variables too, for the requests that it sends for itself.
    if (headers.host?.endsWith('.test'))
      forwardedRequests.push(`${url} ${JSON.stringify(headers)}`);
    response.setHeader('access-control-allow-origin', '*').end('upstream');
  });
  upstream.server.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    upstream.server.emit('connection', socket);
  });
  const cwd = createProject({
    ...FIXTURES,
    'mocks/mappings/value.json': MAPPING,
    'playwright.config.mjs': createConfig(
      {
        root: 'mocks',
        env: 'API_URL',
        intercept: ['page:/api', 'https://api.shop.test', 'http://*.shop.test'],
        allowedHosts: ['allowed.test'],
      },
      {
        fullyParallel: true,
        workers: 2,
        retries: 1,
        webServer: await createWebServer('https://api.shop.test/value'),
      },
    ),
  });
  const { tests, output } = await runPlaywright(cwd, [], {
    http_proxy: upstream.url,
    https_proxy: upstream.url,
    no_proxy: '127.0.0.1,localhost',
    NODE_USE_ENV_PROXY: '1',
  });
  expect(summarizePassingTests(tests), output).toEqual({ count: 15, failed: [] });
  for (const [title, texts] of Object.entries({
    unawaited: ['GET /api/unawaited'],
    'blocked in the page': ['api.shpo.test', 'socket.test', 'xhr.test', 'allowedHosts'],
    'unmatched or blocked in the server': ['/missing', 'foreign.test'],
  }))
    for (const text of texts) expect(tests[title]?.errors.join(), title).toContain(text);
  const attachment = tests['unawaited']?.attachments.find(({ name }) => /transcript/.test(name));
  expect(atob(attachment.body)).toMatch(/\/api\/unawaited\?token=\[masked\]/);
  expect(readdirSync(join(cwd, '.mockwright/failed'))).toHaveLength(3);
  expect(forwardedRequests).toHaveLength(3);
  expect(forwardedRequests.join()).not.toMatch(/x-mockwright/i);
  expect(output).not.toContain('outside any test');
});

const createApiTest = (path: string) => `import { test } from 'mockwright/playwright';
  test('calls ${path}', async ({ mock, request }) => {
    mock.stub('GET ${path}').reply(204);
    await request.get(mock.url + '${path}');
  });`;

test('an unmatched call at the start of the server fails the run', async () => {
  const cwd = createProject({
    'app.mjs': FIXTURES['app.mjs'],
    'a.spec.mjs': createApiTest('/a'),
    'playwright.config.mjs': createConfig(
      { intercept: 'https://api.shop.test' },
      { webServer: await createWebServer('https://api.shop.test/flags') },
    ),
  });
  const { code, tests, output } = await runPlaywright(cwd);
  expect([code, tests['calls /a']?.status]).toEqual([1, 'passed']);
  expect(output).toMatch(/outside any test[^]*\/flags/);
});

test('register does nothing without the variables of the preset', async () => {
  const script = `const { connect } = net.Socket.prototype, { fetch } = globalThis;
    import('mockwright/register').then(() => console.log(connect === net.Socket.prototype.connect, fetch === globalThis.fetch, diagnostics_channel.hasSubscribers('http.server.request.start')))`;
  const { stdout } = await runNode(['-e', script], { cwd: createTempDirectory() });
  expect(stdout).toBe('true true false\n');
});

test('the gate merges workers and shards', async () => {
  const operation = { get: { responses: { 204: { description: 'Empty' } } } };
  const cwd = createProject({
    'mocks/openapi/api.json': {
      openapi: '3.1.0',
      info: { title: 'API', version: '1' },
      paths: { '/a': operation, '/b': operation },
    },
    'a.spec.mjs': createApiTest('/a'),
    'b.spec.mjs': createApiTest('/b'),
    'playwright.config.mjs': createConfig(
      { root: 'mocks', coverage: { exercised: 100 } },
      { workers: 2 },
    ),
  });
  const completeRun = await runPlaywright(cwd);
  expect([completeRun.code, completeRun.output]).toEqual([0, expect.stringContaining('100%')]);
  expect(await runPlaywright(cwd, ['a.spec'])).toMatchObject({
    code: 0,
    output: expect.stringContaining('not enforced'),
  });
  expect((await runPlaywright(cwd, ['a.spec'], { CI: 'true' })).code).toBe(1);
  for (const shard of ['1/2', '2/2'])
    expect((await runPlaywright(cwd, [`--shard=${shard}`])).code).toBe(0);
  const mergeResult = await runCli(['coverage', '--merge', '.mockwright/coverage/shards'], { cwd });
  expect(mergeResult).toMatchObject({ code: 0, stdout: expect.stringContaining('100%') });
});

test('init writes passing tests', async () => {
  const cwd = createTempDirectory({
    'package.json': { devDependencies: { '@playwright/test': '*' } },
    'playwright.config.ts':
      "import { defineConfig } from '@playwright/test';\nexport default defineConfig({ testDir: './tests' });",
  });
  expect((await runCli(['init'], { cwd })).stdout).toContain('Created tests/mockwright.spec.ts');
  expect((await runCli(['init'], { cwd })).stdout).not.toMatch(/Created|Updated/);
  const { code, tests, output } = await runPlaywright(cwd);
  expect([code, Object.keys(tests).length], output).toEqual([0, 2]);
});

test('mockFixtures serves several mocks with no preset, from CommonJS', async () => {
  const cwd = createProject({
    'a.spec.js': `const { test: base, expect } = require('@playwright/test');
      const { mockFixtures } = require('mockwright/playwright');
      const test = base.extend(mockFixtures({ mocks: { pay: { intercept: 'https://pay.test' }, stock: { intercept: 'https://stock.test' } } }));
      test('passes: each has its origin', async ({ mocks, request }) => {
        for (const [name, mock] of Object.entries(mocks)) mock.stub('GET /name').reply(200, name);
        for (const name of ['pay', 'stock']) expect(await (await request.get('https://' + name + '.test/name')).text()).toBe(name);
        expect(await (await fetch('https://pay.test/name')).text()).toBe('pay');
      });
      test('skipped', async ({ request }) => { await request.get('https://pay.test/missing'); test.skip(); });
      test('ambiguous', ({ mock }) => {});
      test.describe(() => { test.use({ proxy: { server: 'http://127.0.0.1:9' } }); test('proxy', () => {}); });`,
  });
  const { tests, output } = await runPlaywright(cwd);
  expect(summarizePassingTests(tests), output).toEqual({ count: 1, failed: [] });
  expect(tests['skipped']?.status).toBe('skipped');
  expect(tests['ambiguous']?.errors.join()).toContain('Use the fixture "mocks"');
  expect(tests['proxy']?.errors.join()).toContain('The option "proxy"');
});
