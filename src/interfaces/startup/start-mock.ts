import { createControlledMock } from '../../control/create-mock.js';
import type { ControlledMock } from '../../control/create-mock.js';
import type { FeatureHost } from '../../control/feature-host.js';
import { attachFeatures, FEATURE_OPERATIONS } from '../../features/registry.js';
import type { RunMode } from '../../storage/settings/definitions.js';
import { resolveSettings } from '../../storage/settings/resolve.js';
import { MockwrightError } from '../../support/errors.js';
import { startListener } from '../../transports/http/listener.js';
import type { ListenFunction } from '../../transports/http/listener.js';
import { joinNetwork } from '../../transports/intercept/join-network.js';
import type { NetworkOptions } from '../../transports/intercept/join-network.js';
import { excludeFromProxy, listVariablePaths, setEnvironmentVariables } from './environment.js';
import type { ValueAfterStop } from './environment.js';
import { openListeners } from './open-listeners.js';
import type { ManagementOptions } from './open-listeners.js';

export interface StartOptions extends ManagementOptions, NetworkOptions {
  runMode: RunMode;
  /** `foreground` opens each port with `listen`, `none` opens no port, and a function replaces `listen`. */
  sockets: 'foreground' | 'none' | ListenFunction;
  /** For the variables in the option `env`. Defaults to `previous`. */
  valueAfterStop?: ValueAfterStop;
}

/** Loads the mappings, attaches the features and transports, and opens the ports. */
export async function startControlledMock(
  options: object,
  startOptions: StartOptions,
): Promise<ControlledMock> {
  const { runMode, sockets } = startOptions;
  const mock = createControlledMock(resolveSettings(options, runMode), FEATURE_OPERATIONS);
  const { host } = mock;
  try {
    await attachFeatures(host);
    if (runMode === 'test') joinNetwork(host, startOptions);
    if (sockets !== 'none')
      host.setAddresses(
        await openListeners(mock, sockets === 'foreground' ? startListener : sockets, startOptions),
      );
    exportUrlToEnvironment(host, startOptions.valueAfterStop);
    return mock;
  } catch (error) {
    await host.stop();
    throw error;
  }
}

function exportUrlToEnvironment(host: FeatureHost, valueAfterStop?: ValueAfterStop): void {
  const paths = listVariablePaths(host.settings.env);
  if (paths.length === 0) return;
  if (!host.addresses) {
    throw new MockwrightError(
      'The option "env" needs a URL, and createMock() opens no socket. Use startMock().',
    );
  }
  const { url } = host.addresses;
  const urlsByName = new Map(paths.map(([name, path]) => [name, url + path]));
  host.onStop(setEnvironmentVariables(urlsByName, valueAfterStop));
  host.onStop(excludeFromProxy(new URL(url)));
}
