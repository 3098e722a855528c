import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomUUID } from 'node:crypto';
import { REPOSITORY, createTempDirectory } from './temp-directory.js';
import type { Files } from './temp-directory.js';
import { runNode } from './process.js';
import type { RunOptions } from './process.js';

export type Runner = 'vitest' | 'jest';

export const RUNNERS: Runner[] = ['vitest', 'jest'];

export const RUNNER_SCRIPTS = {
  vitest: join(REPOSITORY, 'node_modules/vitest/vitest.mjs'),
  jest: join(REPOSITORY, 'node_modules/jest/bin/jest.js'),
};

const COMMANDS = {
  vitest: [RUNNER_SCRIPTS.vitest, 'run', '--reporter=default', '--reporter=json'],
  jest: [RUNNER_SCRIPTS.jest, '--json'],
};

/** A user's project. With no configuration among `files`, the runner has its defaults. */
export function createProject(files: Files) {
  const hasVitestConfig = Object.keys(files).some((name) => name.startsWith('vitest.config.'));
  return createTempDirectory({
    'package.json': { name: 'project', private: true },
    // Vitest would otherwise find this repository's own configuration.
    ...(!hasVitestConfig && { 'vitest.config.mjs': 'export default { test: { globals: true } };' }),
    ...files,
  });
}

/**
 * Runs a real runner in a project. `tests` holds each result by its title, and `fileErrors` what
 * failed outside any test. A run costs about a second, so give each run many cases.
 */
export async function runTests(
  runner: Runner,
  cwd: string,
  args: string[] = [],
  env?: RunOptions['env'],
) {
  const reportFile = join(cwd, `report-${randomUUID()}.json`);
  const result = await runNode([...COMMANDS[runner], `--outputFile=${reportFile}`, ...args], {
    cwd,
    env,
  });
  const files: any[] = existsSync(reportFile)
    ? JSON.parse(readFileSync(reportFile, 'utf8')).testResults
    : [];
  const tests: Record<string, { status: string; errors: string[] }> = {};
  for (const { title, status, failureMessages } of files.flatMap((file) => file.assertionResults)) {
    tests[title] = { status, errors: failureMessages ?? [] };
  }
  return {
    ...result,
    output: result.stdout + result.stderr,
    tests,
    fileErrors: files.map(({ message }) => message).join('\n'),
  };
}
