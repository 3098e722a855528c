import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, runNode } from '../helpers/process.js';
import { startServer } from '../helpers/server.js';
import { createTempDirectory } from '../helpers/temp-directory.js';
import { summarizePassingTests } from './project.js';

const REPORTER = `export default async function* (events) {
  for await (const { type, data } of events)
    if (/pass|fail|diagnostic/.test(type) && data.details?.type !== 'suite')
      yield JSON.stringify([type, data.name, data.message ?? data.details.error?.cause?.message ?? '']) + '\\n';
}`;
const IMPORTS =
  "import { after, test } from 'node:test'; import { setupMock } from 'mockwright/node-test';";

test('each test is reset and verified', async () => {
  const cwd = createTempDirectory({
    'mocks/mappings/empty.json': { mappings: [] },
    'reporter.mjs': REPORTER,
    'a.test.mjs': readFileSync(join(import.meta.dirname, 'fixtures/node-test/lifecycle.mjs')),
  });
  const { stdout } = await runNode(['--test', '--test-reporter=./reporter.mjs'], { cwd });
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const tests = Object.fromEntries(
    events
      .filter(([type]) => type !== 'test:diagnostic')
      .map(([type, name, error]) => [
        name,
        { status: type === 'test:pass' ? 'passed' : 'failed', errors: [error] },
      ]),
  );
  expect(summarizePassingTests(tests)).toEqual({ count: 9, failed: [] });
  expect(Object.keys(tests)).toHaveLength(18);
  for (const [name, text] of Object.entries({
    swallowed: 'GET /swallowed',
    unawaited: 'GET /unawaited',
    'in t.after': 'GET /cleanup',
    assertion: "Expected the mock to have received 'GET /never'",
    concurrent: 'Concurrent tests cannot share one mock',
  }))
    expect(tests[name], name).toEqual({
      status: 'failed',
      errors: [expect.stringContaining(text)],
    });
  expect(events).toContainEqual(['test:diagnostic', null, expect.stringContaining('GET /cause')]);
  expect(readdirSync(join(cwd, '.mockwright/failed')).length).toBeGreaterThanOrEqual(7);
});

test('an unmatched request in an after hook fails the run', async () => {
  const cwd = createTempDirectory({
    'a.test.mjs': `${IMPORTS} const mock = setupMock(); test('empty', () => {}); after(() => fetch(mock.url + '/late'));`,
  });
  expect(await runNode(['--test'], { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('GET /late'),
  });
});

test('the gate merges the test files', async () => {
  const operation = { get: { responses: { 204: { description: 'Empty' } } } };
  const createTest = (path: string) =>
    `${IMPORTS} const mock = setupMock(); test('calls', async () => { mock.stub('GET ${path}').reply(204); await fetch(mock.url + '${path}'); });`;
  const cwd = createTempDirectory({
    'mocks/openapi/api.json': {
      openapi: '3.1.0',
      info: { title: 'API', version: '1' },
      paths: { '/a': operation, '/b': operation },
    },
    'setup.mjs': `import { createGlobalSetup } from 'mockwright/node-test';
      export const { globalSetup, globalTeardown } = createGlobalSetup({ root: 'mocks', coverage: { exercised: 100 } });`,
    'a.test.mjs': createTest('/a'),
    'b.test.mjs': createTest('/b'),
  });
  const args = ['--test', '--test-global-setup=./setup.mjs'];
  const completeRun = await runNode(args, { cwd });
  expect(completeRun.code, completeRun.stdout + completeRun.stderr).toBe(0);
  expect(await runNode([...args, 'a.test.mjs'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('GET /b'),
  });
});

test.each(['module', 'commonjs'])('init writes passing tests in a %s package', async (type) => {
  const cwd = createTempDirectory({ 'package.json': { type, scripts: { test: 'node --test' } } });
  expect((await runCli(['init'], { cwd })).stdout).toContain('Run the tests: node --test');
  expect(await runNode(['--test'], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('pass 2'),
  });
});

test('a timer that outlives the mock cannot reach the intercepted origin', async () => {
  await using service = await startServer((_request, response) => response.end('real'));
  const cwd = createTempDirectory({
    'a.test.mjs': `${IMPORTS} const mock = setupMock({ intercept: '${service.url}' });
      const callService = () => fetch('${service.url}').then(() => 'reached', () => 'blocked').then(console.log);
      test('leaves a timer', () => { const timer = setInterval(() => process.env.HAS_ENDED && (clearInterval(timer), callService()), 10); });
      after(() => setTimeout(() => (process.env.HAS_ENDED = '1'), 300));`,
  });
  expect((await runNode(['--test'], { cwd })).stdout).toContain('blocked');
});
