import type { FeatureHost } from '../../control/feature-host.js';
import { findUnsupportedFeatures } from '../../features/check/unsupported-features.js';
import { writeDiscoveryRecord } from '../../storage/server-discovery.js';
import type { Workspace } from '../../storage/workspace.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters } from '../../support/text.js';
import { limitHeapGrowth } from './v8-tuning.js';
import { watchDocuments } from './watch-documents.js';
import { watchMappings } from './watch-mappings.js';

const MAX_DISPLAYED_WARNINGS = 10;

export interface BackgroundTaskOptions {
  isWatchEnabled: boolean;
  /** Set by `mcp --standalone`. */
  isAgentMock?: boolean;
}

/** Starts the tasks of `serve` that the first response does not depend on. */
export function startBackgroundTasks(host: FeatureHost, options: BackgroundTaskOptions): void {
  publishAndWatch(host, options);
  limitHeapGrowth(host);
}

/** Lets `mockwright mcp` find `host`, reloads its files, and logs the unsupported features in them. */
export function publishAndWatch(
  host: FeatureHost,
  { isWatchEnabled, isAgentMock }: BackgroundTaskOptions,
): void {
  const { settings, addresses } = host;
  const workspace = host.workspace as Workspace;
  const mcpUrl = `${addresses?.managementUrl}/mcp`;
  const tokenFile = settings['mcp.tokenFile'];
  host.onStop(writeDiscoveryRecord(workspace.root, { mcpUrl, tokenFile, isAgentMock }));
  if (isWatchEnabled) {
    host.onStop(watchMappings(host.scenarios, workspace));
    host.onStop(watchDocuments(host, workspace));
  }
  logUnsupportedFeatures(host);
}

function logUnsupportedFeatures({ scenarios }: FeatureHost): void {
  const findings = scenarios.listLoaded().flatMap(findUnsupportedFeatures);
  for (const { file, line, message } of findings.slice(0, MAX_DISPLAYED_WARNINGS))
    log('WARN', escapeControlCharacters(`${file}:${line}: ${message}`));
  const omittedCount = findings.length - MAX_DISPLAYED_WARNINGS;
  if (omittedCount > 0) log('WARN', `And ${omittedCount} more, which "mockwright check" lists.`);
}
