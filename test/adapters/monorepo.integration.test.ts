import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDocument, createMapping } from '../features/coverage/shop.js';
import { createProject, runTests } from '../helpers/runners.js';
import type { Runner } from '../helpers/runners.js';
import { summarizePassingTests } from './project.js';

const PLUGIN_IMPORT = "import { mockwright } from 'mockwright/vitest-plugin';";

const ROOT_MOCK_FILES = {
  'shared/openapi/api.json': createDocument({ 'GET /a': [200], 'GET /b': [200], 'GET /c': [200] }),
  'shared/mappings/all.json': {
    mappings: ['GET /a', 'GET /b'].map((route) => createMapping(route)),
  },
};

function createRootConfig(projects: unknown[]) {
  return `${PLUGIN_IMPORT} export default {
    plugins: [mockwright({ root: 'shared', openapi: 'api.json', env: 'API', coverage: { exercised: 100 } })],
    test: { projects: ${JSON.stringify(projects)} },
  };`;
}

function createFetchTest(title: string, path: string) {
  return `import { expect, test } from 'vitest';
    test('${title}', async () => expect((await fetch(process.env.API + '${path}')).status).toBe(200));`;
}

/** A package whose tests name its own files, and a directory in the repository root. */
function createPackageFiles(runner: Runner) {
  const header =
    runner === 'vitest'
      ? "import { describe, expect, test } from 'vitest'; import { mockFixtures, setupMock } from 'mockwright/vitest';"
      : "const { setupMock } = require('mockwright/jest');";
  const fixtureTest = `test.extend(mockFixtures({ root: 'mocks' }))('passes: mockFixtures', async ({ mock }) => {
    expect((await fetch(mock.url + '/local')).status).toBe(201);
  });`;
  return {
    'mocks/handlers.js': '// This directory is no root.',
    'packages/local/package.json': { name: 'local' },
    'packages/local/mocks/mappings/local.json': createMapping('GET /local', 201),
    'packages/local/api/local.json': createDocument({ 'GET /local': [201] }),
    'packages/local/shared/mappings/a.json': createMapping('GET /a', 500),
    'packages/local/test/local.test.js': `${header}
      describe('paths', () => {
        const local = setupMock({ root: 'mocks', openapi: 'api/local.json' });
        const shared = setupMock({ root: 'shared' });
        test('passes: paths relative to the package', async () => {
          expect((await fetch(local.url + '/local')).status).toBe(201);
          expect((await local.coverage()).operations).toMatchObject([{ path: '/local' }]);
        });
        test('passes: a path relative to the working directory takes precedence', async () => {
          expect((await fetch(shared.url + '/a')).status).toBe(200);
        });
      });
      ${runner === 'vitest' ? fixtureTest : ''}`,
  };
}

test('a root plugin applies to each project, and their coverage is gated together', async () => {
  const directory = createProject({
    ...ROOT_MOCK_FILES,
    ...createPackageFiles('vitest'),
    'vitest.config.mjs': createRootConfig([
      'packages/*',
      { extends: false, test: { name: 'e2e', include: ['e2e/*.test.js'] } },
    ]),
    'packages/plain/a.test.js': createFetchTest('passes: no configuration', '/a'),
    'packages/configured/vitest.config.mjs':
      'export default { test: { isolate: false, fileParallelism: false } };',
    'packages/configured/b.test.js': createFetchTest('passes: a configuration', '/b'),
    'packages/configured/miss.test.js': `import { test } from 'vitest';
      test('unmatched request', async () => void (await fetch(process.env.API + '/typo')));`,
    'packages/own/vitest.config.mjs': `${PLUGIN_IMPORT}
      export default { plugins: [mockwright({ root: 'mocks', env: 'API' })] };`,
    'packages/own/mocks/mappings/own.json': createMapping('GET /own'),
    'packages/own/own.test.js': createFetchTest('passes: its own plugin', '/own'),
    'e2e/e2e.test.js': `import { expect, test } from 'vitest';
      test('passes: extends is false', () => expect(process.env.API).toBeUndefined());`,
  });
  const { tests, output } = await runTests('vitest', directory);

  expect(summarizePassingTests(tests)).toEqual({ count: 7, failed: [] });
  expect(tests['unmatched request'].errors.join()).toContain('/typo');
  expect(output).toMatch(/FAIL exercised is 66\.6%.*\n {2}- GET \/c\n/);
});

test('Jest resolves the paths of a package from the repository root', async () => {
  const directory = createProject({ ...ROOT_MOCK_FILES, ...createPackageFiles('jest') });
  const { tests } = await runTests('jest', directory);

  expect(summarizePassingTests(tests)).toEqual({ count: 2, failed: [] });
});

test('the gate of a root plugin fails if no project uses its mock', async () => {
  const directory = createProject({
    ...ROOT_MOCK_FILES,
    'vitest.config.mjs': createRootConfig(['packages/*']),
    'packages/own/vitest.config.mjs': `${PLUGIN_IMPORT} export default { plugins: [mockwright()] };`,
    'packages/own/own.test.js': "import { test } from 'vitest'; test('empty', () => {});",
  });
  const { code, output } = await runTests('vitest', directory);

  expect(output).toContain('FAIL exercised is 0%');
  expect(code).toBe(1);
});

test('a plugin that cannot apply to the projects of a nested configuration is an error', async () => {
  const directory = createProject({
    'vitest.config.mjs': "export default { test: { projects: ['group'] } };",
    'group/vitest.config.mjs': createRootConfig(['packages/*']),
    'group/packages/plain/a.test.js': createFetchTest('a', '/a'),
  });
  const { code, output } = await runTests('vitest', directory);

  expect(output).toContain('cannot apply to the projects "packages/*"');
  expect(code).toBe(1);
});

test('the plugin works under jsdom in a project below the node_modules that contains it', async () => {
  const directory = createProject({
    'app/package.json': { name: 'app' },
    'app/vitest.config.mjs': `${PLUGIN_IMPORT}
      export default { plugins: [mockwright({ root: 'mocks', env: 'API' })], test: { environment: 'jsdom' } };`,
    'app/mocks/mappings/a.json': createMapping('GET /a'),
    'app/a.test.js': createFetchTest('passes: jsdom', '/a'),
  });
  const { tests } = await runTests('vitest', join(directory, 'app'));

  expect(summarizePassingTests(tests)).toEqual({ count: 1, failed: [] });
});
