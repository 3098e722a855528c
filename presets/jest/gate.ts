import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFileSync } from '../../src/support/file-system.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import { saveEmptyShard } from './empty-shard.js';
import { getGatedRun } from './gated-run.js';
import type { GatedRun } from './gated-run.js';
import type { JestConfig } from './jest-config.js';
import { findJestModules } from './jest-modules.js';
import { hasProjectFilter, isFiltered } from './run-filters.js';

const TEARDOWN_REPLACED_MESSAGE =
  'API coverage was not checked, because something replaced the globalTeardown of withMockwright(). Pass yours inside it: withMockwright(options, { globalTeardown }).';

const NO_TESTS_MESSAGE =
  'API coverage was not checked, because no test ran. Correct testMatch or roots, or remove the option "coverage".';

/** Jest runs no teardown if it finds no test file, and `passWithNoTests` then exits with 0. */
function detectCompleteRun(run: GatedRun): void {
  const prototype = findJestModules()?.searchSourcePrototype;
  if (!prototype) return;
  const { getTestPaths } = prototype;
  prototype.getTestPaths = function (config, ...args) {
    const { shard, listTests, collectTests } = config;
    run.isCompleteRun = !(
      shard ||
      listTests ||
      collectTests ||
      isFiltered(config) ||
      hasProjectFilter()
    );
    return getTestPaths.call(this, config, ...args);
  };
}

/**
 * Under `--forceExit`, a later `exit` listener of Jest calls `process.exit(0)`. Exiting here instead
 * would skip the other listeners.
 */
function forceFailureExitCode(): void {
  const exit = process.exit.bind(process);
  process.exitCode = 1;
  process.exit = (exitCode) => exit(Number(exitCode) || 1);
}

/**
 * Sets the exit code on `exit`, because an error thrown in the teardown would suppress Jest's
 * `--json` output, and `--forceExit` resets `exitCode`.
 */
function finalizeRunOnExit(
  { gates, status, projects, isCompleteRun }: GatedRun,
  configDirectory: string,
  exitCode: number,
): void {
  const wasBypassed = status === 'not evaluated' && (gates.hasWorkerData || isCompleteRun);
  const bypassMessage = gates.hasWorkerData ? TEARDOWN_REPLACED_MESSAGE : NO_TESTS_MESSAGE;
  gates.discardData();
  if (exitCode !== 0) return;
  // `--forceExit` has replaced `process.stderr.write` with an empty function.
  if (wasBypassed) writeFileSync(process.stderr.fd, `${bypassMessage}\n`);
  if (wasBypassed || status === 'failed') forceFailureExitCode();
  else if (status === 'not evaluated')
    saveEmptyShard(
      projects.length === 1 && projects[0] ? projects[0].config.rootDir : configDirectory,
    );
}

/**
 * Runs while Jest loads the configuration in `configDirectory`. The returned `mocks` are for the
 * workers.
 */
export function addCoverageGate(
  config: JestConfig,
  mocks: MockOptionsByName,
  configDirectory: string,
): { config: JestConfig; mocks: MockOptionsByName } {
  const run = getGatedRun();
  const { mocks: workerMocks, slots } = run.gates.registerMocks(mocks);
  if (slots.length === 0) return { config, mocks };
  if (run.projects.length === 0) {
    detectCompleteRun(run);
    process.once('exit', (exitCode) => finalizeRunOnExit(run, configDirectory, exitCode));
  }
  run.projects.push({
    config: { ...config, rootDir: resolve(configDirectory, config.rootDir ?? '.') },
    slots,
  });
  // In `config`, a value that differs on each run would invalidate Jest's transform cache.
  Object.assign(process.env, run.gates.environmentVariables);
  const globalTeardown = fileURLToPath(new URL('jest-teardown.js', import.meta.url));
  // Writing the JSON report would otherwise start the next run in watch mode.
  const watchPathIgnorePatterns = [...(config.watchPathIgnorePatterns ?? []), '/\\.mockwright/'];
  return { config: { ...config, globalTeardown, watchPathIgnorePatterns }, mocks: workerMocks };
}
