import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { measureAlternately, measureDuration } from '../support/timing.mjs';
import { BENCH_DIRECTORY, createWorkDirectory } from '../support/work-directory.mjs';

const CLI = join(BENCH_DIRECTORY, 'node_modules/mockwright/dist/cjs/cli.js');
const OPERATIONS_PER_FILE = 5;
/** Each operation has 5 failures, a documented 404, and 4 valid successes. */
const VARIANTS_PER_OPERATION = 10;
const OPTIONS = "{ root: 'mocks', env: 'API_URL' }";
const ITEM = { name: 'Kettle', note: 'New', state: 'listed', tags: ['kitchen'] };
const ITEM_SCHEMA = {
  type: 'object',
  required: ['name', 'state', 'tags'],
  properties: {
    name: { type: 'string' },
    note: { type: ['string', 'null'] },
    state: { enum: ['listed', 'sold'] },
    tags: { type: 'array', items: { type: 'string' } },
  },
};
const RUNNERS = {
  Vitest: {
    args: [resolveInPackage('vitest', 'vitest.mjs'), 'run'],
    exportPrefix: 'export const getName =',
    importLine: "import { getName } from './app.js';",
  },
  Jest: {
    args: [resolveInPackage('jest', 'bin/jest.js')],
    exportPrefix: 'exports.getName =',
    importLine: "const { getName } = require('./app.js');",
  },
};

function resolveInPackage(name, path) {
  return join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), path);
}

function createProject({ exportPrefix, importLine }, operationCount) {
  const paths = Array.from({ length: operationCount }, (_, index) => `/items-${index}`);
  const content = { 'application/json': { schema: ITEM_SCHEMA } };
  const responses = { 200: { description: 'OK', content }, 404: { description: 'Not found' } };
  const testFiles = Object.entries(
    Object.groupBy(paths, (_, index) => `${Math.floor(index / OPERATIONS_PER_FILE)}.test.js`),
  ).map(([name, filePaths]) => [
    name,
    `${importLine}
    test.each(${JSON.stringify(filePaths)})('%s', async (path) => expect(await getName(path)).toBe('Kettle'));`,
  ]);
  return createWorkDirectory({
    'package.json': { private: true },
    'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright(${OPTIONS})], test: { globals: true } };`,
    'jest.config.js': `module.exports = require('mockwright/jest-preset').withMockwright(${OPTIONS});`,
    'mocks/openapi/api.json': {
      openapi: '3.1.0',
      paths: Object.fromEntries(paths.map((path) => [path, { get: { responses } }])),
    },
    'mocks/mappings/all.json': {
      mappings: paths.map((urlPath) => ({ request: { urlPath }, response: { jsonBody: ITEM } })),
    },
    'app.js': `${exportPrefix} async (path) => {
      const response = await fetch(process.env.API_URL + path);
      if (!response.ok) throw new Error('HTTP ' + response.status);
      return (await response.json()).name;
    };`,
    ...Object.fromEntries(testFiles),
  });
}

// Both contenders use one worker. A process for each variant is timed on a sample, and multiplied.
export default async function* measure({ quick }) {
  const variantCount = quick ? 50 : 200;
  for (const [name, runner] of Object.entries(RUNNERS)) {
    const cwd = createProject(runner, variantCount / VARIANTS_PER_OPERATION);
    const runNode = (...args) => {
      const { status, stdout, stderr } = spawnSync(process.execPath, args, {
        cwd,
        encoding: 'utf8',
      });
      assert.equal(status, 0, stderr);
      return stdout;
    };
    const runOneTest = () => runNode(...runner.args, '0.test.js', '-t', '/items-0$');
    const runFaults = () => {
      const flags = ['--json', '--runner', name.toLowerCase(), '--', '--maxWorkers=1'];
      const { runCount, notTried } = JSON.parse(runNode(CLI, 'faults', ...flags));
      assert.deepEqual({ runCount, notTried }, { runCount: variantCount, notTried: [] });
    };
    runOneTest();
    const { sample } = await measureAlternately(quick ? 1 : 3, {
      sample: () => measureDuration(runOneTest),
    });
    yield {
      work: `mockwright faults, ${variantCount} variants, ${name}`,
      unit: 'ms',
      better: 'lower',
      figures: {
        mockwright: await measureDuration(runFaults),
        'a process for each variant': sample * variantCount,
      },
      target: { 'a process for each variant': 10 },
    };
  }
}
