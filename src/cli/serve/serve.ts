import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import type { Addresses } from '../../control/traffic-handler.js';
import { describeServedResources } from '../../features/resources/attach.js';
import { startControlledMock } from '../../interfaces/startup/start-mock.js';
import { getRunDataDirectory } from '../../storage/run-data-directory.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { existsSync } from '../../support/file-system.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { printLine, waitForStopSignal } from '../command.js';
import { prepareSharing, removeOrphanedTunnels } from '../sharing.js';
import { startBackgroundTasks } from './background-tasks.js';
import { toServeConfig } from './flags.js';
import type { ServeFlags } from './flags.js';
import { logRequests } from './request-log.js';

/** Lets a client that is already waiting get its response before the background tasks start. */
const BACKGROUND_TASK_DELAY_MILLISECONDS = 15;
const EXIT_TIMEOUT_MILLISECONDS = 2000;

const loadSetupLoader = defineLazyModule(
  () => require('./load-setup-module.js') as typeof import('./load-setup-module.js'),
);

export async function runServer(
  flags: ServeFlags,
  onServing?: (host: FeatureHost) => void,
): Promise<void> {
  const config = toServeConfig(flags);
  const sharing = config.sharing && prepareSharing(config);
  const stopSignal = waitForStopSignal();
  const mock = await startControlledMock(config.options, {
    runMode: 'standalone',
    sockets: 'foreground',
    allowPartialJournal: config.allowPartialJournal,
  });
  const { host } = mock;
  try {
    if (config.setupFile !== undefined)
      await loadSetupLoader().loadSetupModule(mock, config.setupFile, config.isWatchEnabled);
  } catch (error) {
    await host.stop();
    throw error;
  }
  if (config.requestLogLevel !== 'off') logRequests(host, config.requestLogLevel);
  sharing?.attachToHost(host);
  printLine(
    [
      describeAddresses(host.addresses as Addresses),
      ...describeServedResources(host),
      ...(sharing?.startupLines ?? []),
    ].join('\n'),
  );
  onServing?.(host);
  const backgroundTaskTimer = startTimer(() => {
    startBackgroundTasks(host, config);
    if (!sharing) cleanUpPreviousShares(host);
  }, BACKGROUND_TASK_DELAY_MILLISECONDS);
  // The admin API can stop the mock too.
  await Promise.race([stopSignal, new Promise<void>((resolve) => host.onStop(resolve))]);
  stopTimer(backgroundTaskTimer);
  await host.stop();
  // Unread output in stdout or stderr would keep the process alive.
  startTimer(() => process.exit(), EXIT_TIMEOUT_MILLISECONDS).unref();
}

/** Stops the tunnels that a crashed run left open, even if this run has no `--shares`. */
function cleanUpPreviousShares({ workspace }: FeatureHost): void {
  if (existsSync(join(getRunDataDirectory(workspace?.root), 'shares')))
    removeOrphanedTunnels(workspace?.root);
}

function describeAddresses({ url, managementUrl, scenarioUrls }: Addresses): string {
  return [
    `Mock   ${url}`,
    ...[...scenarioUrls].map(([name, scenarioUrl]) => `       ${scenarioUrl}  scenario "${name}"`),
    `UI     ${managementUrl}/__inspector`,
    `Admin  ${managementUrl}/__admin`,
    `MCP    ${managementUrl}/mcp`,
  ].join('\n');
}
