import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runCli } from '../helpers/process.js';
import { createProject, runTests } from '../helpers/runners.js';
import { REPOSITORY } from '../helpers/temp-directory.js';
import { summarizePassingTests } from './project.js';

// Each test starts a runner, and most of them a browser.
vi.setConfig({ testTimeout: 180_000 });

const PROVIDER_IMPORT = "import { playwright } from '@vitest/browser-playwright';";
const PLUGIN_IMPORT = "import { mockwright } from 'mockwright/vitest-plugin';";
const BROWSER_OPTIONS = `maxWorkers: 2, browser: { enabled: true, headless: true, screenshotFailures: false, instances: [{ browser: 'chromium' }],
  provider: playwright({ launchOptions: { executablePath: ${JSON.stringify(join(REPOSITORY, '.ci/chromium'))} } }) }`;
const VALUES_TEST = readFileSync(
  join(import.meta.dirname, 'fixtures/browser-mode/values.js'),
  'utf8',
);

const createParallelTest = (id: number, path: string) => `
  import { expect, test } from 'vitest';
  import { setupMock } from 'mockwright/vitest';
  const mock = setupMock();
  test('passes: file ${id}', async () => {
    mock.stub('GET ${path}').reply(200, 'file ${id}');
    for (let index = 0; index < 30; index++) expect(await (await fetch('${path}')).text()).toBe('file ${id}');
    await expect(mock).toHaveReceived('GET ${path}', { times: 30 });
  });`;

test('the API of Node works in a browser, in parallel files', async () => {
  const cwd = createProject({
    'vitest.config.mjs': `${PROVIDER_IMPORT} ${PLUGIN_IMPORT}
      export default { plugins: [mockwright({ root: 'mocks', env: 'API_URL', intercept: ['page', 'https://api.shop.test'] })], test: { ${BROWSER_OPTIONS} } };`,
    'mocks/mappings/value.json': {
      request: { url: '/api/value' },
      response: { body: 'from the mapping' },
    },
    'values.test.js': VALUES_TEST,
    ...Object.fromEntries(
      [1, 2, 3].map((id) => [`${id}.test.js`, createParallelTest(id, '/api/value')]),
    ),
  });
  const { tests, output, fileErrors } = await runTests('vitest', cwd);
  expect(summarizePassingTests(tests), output).toEqual({ count: 15, failed: [] });
  expect(fileErrors.trim()).toBe('');
  expect(output).not.toMatch(/unhandled|reloaded/i);
  const stubLine = VALUES_TEST.split('\n').findIndex((line) => line.includes('/api/unused')) + 1;
  for (const [title, text] of Object.entries({
    unawaited: 'GET /api/unawaited',
    blocked: 'foreign.test',
    'invalid stub': 'status',
    'unused stub': `values.test.js:${stubLine}`,
    'throwing reply(fn)': 'thrown in the page',
  }))
    expect(tests[title]?.errors.join(), title).toContain(text);
});

test("the root's plugin and its gate apply to a browser project in another file", async () => {
  const operation = { get: { responses: { 200: { description: 'Text' } } } };
  const cwd = createProject({
    'vitest.config.mjs': `${PLUGIN_IMPORT}
      export default { plugins: [mockwright({ root: 'mocks', intercept: 'page', coverage: { exercised: 100 } })], test: { projects: ['web'] } };`,
    'web/vitest.config.mjs': `${PROVIDER_IMPORT} export default { test: { ${BROWSER_OPTIONS} } };`,
    'mocks/openapi/api.json': {
      openapi: '3.1.0',
      info: { title: 'API', version: '1' },
      paths: { '/a': operation, '/b': operation, '/c': operation, '/never': operation },
    },
    ...Object.fromEntries(
      ['a', 'b', 'c'].map((name, id) => [
        `web/${name}.test.js`,
        createParallelTest(id, `/${name}`),
      ]),
    ),
  });
  const { code, tests, output } = await runTests('vitest', cwd);
  expect(summarizePassingTests(tests), output).toEqual({ count: 3, failed: [] });
  expect([code, output]).toEqual([1, expect.stringContaining('75%')]);
});

test('init writes passing tests', async () => {
  const cwd = createProject({
    'vitest.config.mjs': `${PROVIDER_IMPORT}\nexport default { test: { ${BROWSER_OPTIONS} } };`,
  });
  await runCli(['init'], { cwd });
  expect(readFileSync(join(cwd, 'vitest.config.mjs'), 'utf8')).toContain("intercept: 'page'");
  const { code, tests, output } = await runTests('vitest', cwd);
  expect([code, Object.keys(tests).length], output).toEqual([0, 2]);
});
