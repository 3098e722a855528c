import { request } from 'node:http';
import { networkInterfaces } from 'node:os';
import { findRunningServers } from '../../../storage/server-discovery.js';
import type { ServerDiscoveryRecord } from '../../../storage/server-discovery.js';
import { isLoopbackHost } from '../../../support/loopback.js';
import { RUN_ID_HEADER } from '../protocol.js';

/** A busy `serve` responds slowly, and another process that reused its port may never respond. */
const PROBE_TIMEOUT_MS = 10_000;

/** Returns the discovery record of the newest `serve` process for `root` that is still listening. */
export async function findRunningServer(root: string): Promise<ServerDiscoveryRecord | undefined> {
  for (const record of findRunningServers(root))
    if (isLocalUrl(record.mcpUrl) && (await isServerListening(record))) return record;
  return undefined;
}

/** A discovery record is an untrusted project file, so its `url` must not direct the token to another host. */
function isLocalUrl(url: string): boolean {
  if (!URL.canParse(url) || !url.startsWith('http://')) return false;
  const { hostname } = new URL(url);
  const isUrlHost = ({ address }: { address: string }): boolean =>
    hostname === address || hostname === `[${address}]`;
  return (
    isLoopbackHost(hostname) ||
    Object.values(networkInterfaces()).some((addresses) => addresses?.some(isUrlHost))
  );
}

/**
 * A killed `serve` leaves a stale record, and another process may reuse its port, so this compares
 * `runId` with a HEAD request that has no credentials.
 */
function isServerListening({ mcpUrl, runId }: ServerDiscoveryRecord): Promise<boolean> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    request(mcpUrl, { method: 'HEAD', agent: false, signal }, (response) => {
      resolve(response.resume().headers[RUN_ID_HEADER] === runId);
    })
      .on('error', () => resolve(false))
      .end();
  });
}
