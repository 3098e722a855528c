import * as v from 'valibot';
import type { FeatureHost } from '../control/feature-host.js';
import { loadShare } from '../features/registry.js';
import type { SharePolicy } from '../features/share/policy.js';
import { PROVIDER_NAMES } from '../features/share/tunnel/provider.js';
import type { ProviderName } from '../features/share/tunnel/provider.js';
import { SETTINGS } from '../storage/settings/definitions.js';
import { parseSettingText, resolveSettings } from '../storage/settings/resolve.js';
import { Workspace } from '../storage/workspace.js';
import { toDisplayPath } from '../support/call-site.js';
import { MockwrightError } from '../support/errors.js';
import { createMustBeMessage } from '../support/validation.js';
import type { ServeConfig } from './serve/flags.js';

const hostNameSchema = v.pipe(
  v.string(),
  v.regex(/^([\w.-]+|\[[\da-f:]+\])$/, createMustBeMessage('a host name or address, with no port')),
);

export interface SharingSetup {
  /** Printed below the server's addresses. */
  startupLines: string[];
  attachToHost(host: FeatureHost): void;
}

/** Adds the `shares` toolset and the bearer token to `options`. Call it before the mock starts. */
export function prepareSharing({ options, sharing }: ServeConfig): SharingSetup {
  const policy: SharePolicy = {
    providers: parseCommaSeparatedList<ProviderName>(
      sharing?.providers,
      v.picklist(PROVIDER_NAMES),
      '--shares',
    ),
    hosts: parseCommaSeparatedList(sharing?.hosts, hostNameSchema, '--share-hosts'),
  };
  if (policy.providers.length === 0)
    throw new MockwrightError('Name the providers to allow, as in "--shares local".');
  const settings = resolveSettings(options, 'standalone');
  // `Workspace` rejects an invalid root before a token file is written next to it.
  const { root } = new Workspace(settings.root as string);
  const tokenFile = loadShare().ensureTokenFile(root, settings['mcp.tokenFile']);
  options['tools'] = [...settings.tools, 'shares'];
  options['mcp'] = { ...(options['mcp'] as object), authenticator: 'BEARER_TOKEN', tokenFile };
  return {
    startupLines: [
      `Token  ${toDisplayPath(tokenFile)}  send it as "Authorization: Bearer <token>"`,
    ],
    attachToHost: (host) => loadShare().enableShares(host, policy),
  };
}

export function removeOrphanedTunnels(root: string | undefined): void {
  const { removeStaleTunnels, ShareStore } = loadShare();
  void removeStaleTunnels(new ShareStore(root));
}

/** Parses a comma-separated list with the same rules as `--tools`. */
function parseCommaSeparatedList<Item extends string>(
  text: string | undefined,
  itemSchema: v.GenericSchema,
  flagName: string,
): Item[] {
  const setting = { ...SETTINGS.tools, schema: v.array(itemSchema) };
  return [
    ...new Set(parseSettingText(setting, text?.toLowerCase(), flagName) as Item[] | undefined),
  ];
}
