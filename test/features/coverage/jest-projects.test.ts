import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createChildEnvironment, runCli } from '../../helpers/process.js';
import { createProject, RUNNER_SCRIPTS, runTests } from '../../helpers/runners.js';
import { EMPTY_RUN_ID_ENV } from './gated-project.js';
import { createDocument, createMapping } from './shop.js';

const cwd = createProject({
  'mocks/openapi/api.json': createDocument({ 'GET /a': [200], 'GET /b': [200] }),
  'mocks/mappings/all.json': { mappings: [createMapping('GET /a'), createMapping('GET /b')] },
  'teardown.js': `module.exports = () => console.error('Teardown ran.');`,
  'jest.config.js': `
    const { withMockwright } = require('mockwright/jest-preset');
    const options = { root: 'mocks', env: 'API', coverage: { exercised: 100 } };
    const createProjectConfig = (name) => withMockwright(options, { testRegex: name + '.test.js', transform: {}, globalTeardown: './teardown.js' });
    module.exports = process.env.REPLACE
      ? { ...createProjectConfig('a'), globalTeardown: './teardown.js' }
      : { projects: [createProjectConfig('a'), createProjectConfig('b')] };`,
  'a.test.js': `test('a', () => fetch(process.env.API + '/a'));`,
  'b.test.js': `test('b', () => fetch(process.env.API + '/b'));`,
});

function runWithForceExit(args: string[], env: Record<string, string>) {
  const stdout = openSync(join(cwd, 'result.json'), 'w');
  try {
    return spawnSync(process.execPath, [RUNNER_SCRIPTS.jest, '--forceExit', '--json', ...args], {
      cwd,
      env: createChildEnvironment(env),
      stdio: ['ignore', stdout, 'pipe'],
      encoding: 'utf8',
    });
  } finally {
    closeSync(stdout);
  }
}

test('projects that share a mock pass one gate together, and their globalTeardown runs', async () => {
  const { code, output } = await runTests('jest', cwd, ['--runInBand'], { CI: 'true' });

  expect(output.match(/API coverage|Teardown ran/g)).toEqual(['Teardown ran', 'API coverage']);
  expect(output).toMatch(/exercised +100% +2 of 2 operations +≥ 100% +ok/);
  expect(code).toBe(0);
});

test('the run fails if the configuration replaces the globalTeardown of the gate', () => {
  const { status, stderr } = runWithForceExit([], { REPLACE: '1' });

  expect(stderr).toContain('something replaced the globalTeardown');
  expect(status).toBe(1);
});

test('a shortfall exits with 1 under --forceExit with standard output in a file', () => {
  const { status, stderr } = runWithForceExit(['a.test'], { JENKINS_URL: 'x', BUILD_ID: '7' });

  expect(stderr).toContain('FAIL exercised is 50%');
  expect(JSON.parse(readFileSync(join(cwd, 'result.json'), 'utf8')).numPassedTests).toBe(1);
  expect(status).toBe(1);
});

test('a shard with no test file writes a shard file, which fails the gate if merged alone', async () => {
  const flags = ['--shard=1/1', '--passWithNoTests', 'no-such-file'];
  const { code } = await runTests('jest', cwd, flags, EMPTY_RUN_ID_ENV);
  const merged = await runCli(['coverage', '--merge', '.mockwright'], {
    cwd,
    env: EMPTY_RUN_ID_ENV,
  });

  expect(code).toBe(0);
  expect(merged).toMatchObject({ code: 1, stderr: expect.stringContaining('No shard ran a test') });
});

test('an unfiltered run that finds no test file fails despite --passWithNoTests', async () => {
  const flags = ['--passWithNoTests', '--testPathIgnorePatterns=test'];
  const { code, output } = await runTests('jest', cwd, flags);

  expect(output).toContain('not checked, because no test ran');
  expect(code).toBe(1);
});
