import type { FeatureHost } from '../../control/feature-host.js';
import { MockwrightError } from '../../support/errors.js';
import { isLoopbackHost } from '../../support/loopback.js';
import { getPort } from '../../support/urls.js';
import type { ProviderName } from './tunnel/provider.js';

/** The providers and hosts that the command line allows. No MCP tool can extend them. */
export interface SharePolicy {
  providers: readonly ProviderName[];
  /** The allowed non-loopback host names, in lower case. */
  hosts: readonly string[];
}

export function assertShareAllowed(
  { providers, hosts }: SharePolicy,
  { addresses }: FeatureHost,
  provider: ProviderName,
  target: URL,
): void {
  if (!providers.includes(provider)) {
    throw new MockwrightError(
      `The provider "${provider}" is not allowed; the user allowed ${providers.join(', ')}. ` +
        `To add it, the user restarts with "mockwright serve --shares ${[...providers, provider].join(',')}".`,
    );
  }
  // Compares only the port, because the local machine has more host names than can be enumerated.
  if (addresses && getPort(target) === getPort(new URL(addresses.managementUrl))) {
    throw new MockwrightError(
      `Port ${getPort(target)} is mockwright's management port, which cannot be shared. ` +
        'If the app uses that port too, the user restarts with another "--management-port".',
    );
  }
  if (!isLoopbackHost(target.host) && !hosts.includes(target.hostname)) {
    throw new MockwrightError(
      `Only a loopback address such as localhost can be shared, and ${target.hostname} is not one. ` +
        `To allow it, the user restarts with "--share-hosts ${target.hostname}".`,
    );
  }
}
