import { expect, test } from 'vitest';
import { runNode } from '../helpers/process.js';
import { createProject, runTests } from '../helpers/runners.js';
import { startUpstreamApi } from './transport-fixtures.js';

const JEST_TEST_SOURCE = `
const { setupMock } = require('mockwright/jest');
const mock = setupMock({ https: true });
const environment = typeof document === 'undefined' ? 'node' : 'jsdom';

test(environment + ': mock.fetch sends a form and reads a stream under fake timers', async () => {
  jest.useFakeTimers();
  mock.stub('POST /up', { body: /filename="a.txt".*hello/s }).sse(['a', 'b'], { interval: 1 });
  const body = new FormData();
  body.append('file', new File(['hello'], 'a.txt'));
  const response = await mock.fetch('/up', { method: 'POST', body, signal: new AbortController().signal });
  expect(await response.text()).toBe('data: a\\n\\ndata: b\\n\\n');
  jest.useRealTimers();
});

test(environment + ': the certificate verifies', async () => {
  mock.stub('GET /').reply(204);
  const response = await new Promise((resolve, reject) =>
    require('node:https').get(mock.url, { ca: mock.ca }, resolve).on('error', reject));
  expect(response.resume().statusCode).toBe(204);
});

test(environment + ': the MSW error explains what to configure', async () => {
  const expectedHint = environment === 'node' ? '--experimental-vm-modules' : 'jest-fixed-jsdom';
  expect(() => require('mockwright/msw')).toThrow(expectedHint);
});
`;

test('in Jest with no configuration', async () => {
  const cwd = createProject({
    'node.test.js': JEST_TEST_SOURCE,
    'jsdom.test.js': `/** @jest-environment jsdom */${JEST_TEST_SOURCE}`,
  });
  const { tests, output } = await runTests('jest', cwd, ['--runInBand']);
  expect(
    Object.values(tests).map(({ status }) => status),
    output,
  ).toEqual(Array(6).fill('passed'));
});

test('a preset intercepts from the first import, in each file of a worker that is reused', async () => {
  using api = await startUpstreamApi();
  const createTestSource = (name: string) => `
    import { setupMock } from 'mockwright/vitest';
    const bodyAtImport = await (await fetch('${api.origin}/who')).text();
    const mock = setupMock();
    test('${name}: matched', () => expect(bodyAtImport).toBe('mock'));
    test('${name}: unmatched', () => fetch('${api.origin}/unmatched'));`;
  const options = {
    intercept: api.origin,
    mappings: [{ request: { url: '/who' }, response: { body: 'mock' } }],
  };
  const cwd = createProject({
    'vitest.config.mjs': `
      import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright(${JSON.stringify(options)})], test: { globals: true } };`,
    'a.test.mjs': createTestSource('a'),
    'b.test.mjs': createTestSource('b'),
  });
  const { tests, output } = await runTests('vitest', cwd, ['--no-isolate', '--maxWorkers=1']);
  for (const name of ['a', 'b']) {
    expect(tests[`${name}: matched`]?.status, output).toBe('passed');
    expect(tests[`${name}: unmatched`].errors.join()).toContain(
      'No mapping matches GET /unmatched',
    );
  }
  expect(api.paths).toEqual([]);
});

test('a plain test loads no lazy chunk, and an open stream does not keep the process alive', async () => {
  const cwd = createProject({
    'plain.cjs': `
      require('mockwright').startMock().then(async (mock) => {
        mock.stub('POST /orders').reply(201, {});
        await fetch(mock.url + '/orders', { method: 'POST', body: '{}' });
        mock.requests();
        console.log(Object.keys(require.cache).map((file) => require('node:path').basename(file)).join());
        mock.stub('GET /live').sse([{ data: 'late', delay: 3600000 }]);
        await mock.fetch('/live');
        await mock.stop();
      });`,
  });
  const { stdout, code } = await runNode(['plain.cjs'], { cwd });
  expect(stdout).toContain('chunk-core.js');
  expect(stdout).not.toMatch(/lazy-|msw/);
  expect(code).toBe(0);
});
