import type { FullConfig } from '@playwright/test';
import { RunDirectory } from '../../src/interfaces/app-server/run-directory.js';
import { log } from '../../src/support/log.js';
import { createTestError } from '../../src/testing/runner-api.js';
import { getPresetState } from './preset-state.js';
import { isFilteredRun } from './run-filters.js';

function warnOfReusedServers(runDirectory: RunDirectory | undefined): void {
  for (const url of getPresetState().reusableServerUrls ?? []) {
    if (runDirectory?.isRegisteredUrl(new URL(url))) continue;
    log(
      'WARN',
      `The server at ${url} runs without mockwright/register, so its own calls are neither mocked nor blocked. If it is a Node server that was already running, stop it, or unset reuseExistingServer.`,
    );
  }
}

/**
 * Returns the teardown, which evaluates the gate. The gate is not a reporter, because `--reporter`
 * replaces the reporters of the configuration.
 */
export default function setUpRun({ shard, argv }: FullConfig): () => Promise<void> {
  const { gate, rootDirectory = process.cwd() } = getPresetState();
  const runDirectory = RunDirectory.findInEnvironment();
  warnOfReusedServers(runDirectory);
  return async () => {
    const hasPassedGate = await gate?.evaluate({
      rootDirectory,
      shard: shard ? { index: shard.current, count: shard.total } : undefined,
      isPartial: isFilteredRun(argv),
    });
    const failures = runDirectory?.takeFailures() ?? [];
    const messages = [
      ...(failures.length > 0 ? ['The app server made these calls outside any test:'] : []),
      ...failures,
      ...(hasPassedGate === false
        ? ['The API coverage gate has failed. Its report is above.']
        : []),
    ];
    if (messages.length > 0) throw createTestError(messages.join('\n\n'));
  };
}
