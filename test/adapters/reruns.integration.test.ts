import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MockInputs } from '../../src/storage/mock-inputs.js';
import { createDocument, createMapping } from '../features/coverage/shop.js';
import { startNode } from '../helpers/process.js';
import { createProject, RUNNER_SCRIPTS, RUNNERS, runTests } from '../helpers/runners.js';
import type { Runner } from '../helpers/runners.js';
import { createTempDirectory, writeFiles } from '../helpers/temp-directory.js';

const OPTIONS = "{ root: '../mocks (v2)', env: 'API' }";
const MAPPING_PATH = 'mocks (v2)/mappings/ping.json';
const BODY_PATH = 'mocks (v2)/__files/ping.md';

const MOCK_FILES = {
  [MAPPING_PATH]: { request: { url: '/ping' }, response: { bodyFileName: 'ping.md' } },
  [BODY_PATH]: 'first',
};

const TEST_SOURCE = `test('ping', async () => {
  const response = await fetch(process.env.API + '/ping');
  console.log('Received:', response.ok ? await response.text() : response.status);
});`;

const CONFIGS = {
  vitest: {
    'app/vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright(${OPTIONS})], test: { globals: true } };`,
  },
  jest: {
    'app/jest.config.js': `const { withMockwright } = require('mockwright/jest-preset');
      module.exports = withMockwright(${OPTIONS}, { roots: ['src'], transform: {}, watchman: false });`,
  },
};

/** Creates a Git repository with one commit. The mocks are outside the runner's root, `app`. */
function createRepository(runner: Runner) {
  const directory = createProject({
    ...MOCK_FILES,
    ...CONFIGS[runner],
    '.gitignore': 'report-*.json\nnode_modules\n',
    'app/package.json': { name: 'app' },
    'app/src/ping.test.js': TEST_SOURCE,
  });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [
    ['init'],
    ['add', '.'],
    [...identity, 'commit', '--no-gpg-sign', '-m', 'Add'],
  ])
    execFileSync('git', args, { cwd: directory, stdio: 'ignore' });
  return { directory, cwd: join(directory, 'app') };
}

/** Returns a function that waits until a run that has printed `text` is complete. */
function startWatchMode(runner: Runner, cwd: string) {
  const { child, output, exited } = startNode([RUNNER_SCRIPTS[runner], '--watch'], { cwd });
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  let combinedOutput = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text: string) => (combinedOutput += text));
  return (text: string) =>
    vi.waitFor(
      () =>
        expect(combinedOutput, output.stderr).toMatch(
          new RegExp(`${text}[^]*(for file changes|Ran all test suites)`),
        ),
      { timeout: 30_000 },
    );
}

describe.each(RUNNERS)('in %s', (runner) => {
  test('a deleted mapping selects the tests of changed files, and another file does not', async () => {
    const { directory, cwd } = createRepository(runner);
    const flags = [runner === 'vitest' ? '--changed' : '--onlyChanged'];
    writeFiles(directory, { 'app/src/data.json': {}, 'mocks (v2)/README.md': '' });
    const unrelated = await runTests(runner, cwd, flags);
    rmSync(join(directory, MAPPING_PATH));
    const related = await runTests(runner, cwd, flags);

    expect(unrelated).toMatchObject({ code: 0, output: expect.not.stringContaining('Received') });
    expect(related).toMatchObject({ code: 1, tests: { ping: { status: 'failed' } } });
  });

  test('the tests are related to a mapping', async () => {
    const { cwd } = createRepository(runner);
    const args = runner === 'vitest' ? ['related', '--run'] : ['--findRelatedTests'];
    const { exited } = startNode([RUNNER_SCRIPTS[runner], ...args, `../${MAPPING_PATH}`], { cwd });

    expect(await exited).toMatchObject({ stdout: expect.stringContaining('Received: first') });
  });

  test('watch mode reruns the tests when a file is changed, deleted or added', async () => {
    const { directory, cwd } = createRepository(runner);
    writeFiles(directory, { [BODY_PATH]: 'uncommitted' });
    const waitForRun = startWatchMode(runner, cwd);
    await waitForRun('Received: uncommitted');
    writeFiles(directory, { [BODY_PATH]: 'second' });
    await waitForRun('Received: second');
    rmSync(join(directory, MAPPING_PATH));
    await waitForRun('Received: 404');
    writeFiles(directory, { 'mocks (v2)/mappings/new.json': createMapping('GET /ping', 418) });
    await waitForRun('Received: 418');
  });
});

test('--since-last-run reruns the tests after a mapping is deleted', async () => {
  const { directory, cwd } = createRepository('vitest');
  await runTests('vitest', cwd, ['--since-last-run']);
  rmSync(join(directory, MAPPING_PATH));
  const { output } = await runTests('vitest', cwd, ['--since-last-run']);

  expect(output).toContain('Received: 404');
});

test("Vitest's watch mode reruns setupMock(options) with no plugin", async () => {
  const directory = createProject({
    ...MOCK_FILES,
    'ping.test.js': `import { setupMock } from 'mockwright/vitest';
      setupMock({ root: 'mocks (v2)', env: 'API' });
      ${TEST_SOURCE}`,
  });
  const waitForRun = startWatchMode('vitest', directory);
  await waitForRun('Received: first');
  writeFiles(directory, { [BODY_PATH]: 'second' });
  await waitForRun('Received: second');
});

test('the inputs are the files that the options name, and those that setupMock(options) may read', () => {
  const files = {
    'api/shop.yaml': "paths:\n  /a: { $ref: './paths/a.yaml#/a' }",
    'api/paths/a.yaml': 'a:\n  $ref: ../schemas.json',
    'api/schemas.json': {},
    'other/mappings/nested/a.json': {},
    'other/__files/logo.png': '',
    'other/openapi/schema.yml': '',
    'other/scenarios/outage/scenario.properties': '',
    'docs/stock.json': createDocument({}),
    'docs/billing.yaml': '# Billing\nopenapi: 3.1.0',
  };
  const unrelatedFiles = {
    'api/report.json': {},
    'src/mappings/user.ts': '',
    'node_modules/library/openapi/api.json': createDocument({}),
    '.mockwright/mappings/a.json': {},
  };
  const directory = createTempDirectory({ ...files, ...unrelatedFiles });
  const inputs = new MockInputs();
  inputs.addMock({ openapi: [{ file: join(directory, 'api/shop.yaml') }] });

  expect(
    Object.keys({ ...files, ...unrelatedFiles }).filter((name) =>
      inputs.isAffectedByChange(join(directory, name)),
    ),
  ).toEqual(Object.keys(files));
});
