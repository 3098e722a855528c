import { lookup } from 'node:dns/promises';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import type { URL } from 'node:url';
import ipaddr from 'ipaddr.js';
import { openOutboundRequest } from '../../core/respond/outbound-request.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { getErrorCode, getErrorMessage } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { getUnbracketedHost } from '../../support/urls.js';

export interface FetchPolicy {
  enabled: boolean;
  allowedHosts: readonly string[];
}

export interface FetchNetwork {
  resolve(hostname: string): Promise<readonly string[]>;
  /** Opens a GET request for `url` to exactly `address`, without resolving the host name again. */
  connect(url: URL, address: string): ClientRequest;
  timeoutMs: number;
}

export type GuardedFetchResult =
  | { outcome: 'fetched'; bytes: Buffer }
  | { outcome: 'rejected' | 'failed'; reason: string };

export const REAL_NETWORK: FetchNetwork = {
  async resolve(hostname) {
    const found = await lookup(hostname, { all: true });
    return found
      .toSorted((left, right) => left.family - right.family)
      .map(({ address }) => address);
  },
  connect: (url, address) =>
    openOutboundRequest(url, {
      hostname: address,
      headers: { Host: url.host, Accept: '*/*' },
      ...(url.protocol === 'https:' && { rejectUnauthorized: true }),
    }),
  timeoutMs: LIMITS.fetchMilliseconds,
};

/**
 * Azure's platform endpoint is the only cloud metadata service with an address in a public range.
 */
const AZURE_PLATFORM_ADDRESS = '168.63.129.16';

/**
 * Fetches `url` if `policy` allows it and its host resolves only to public addresses. The promise
 * never rejects, and redirects are not followed.
 */
export function fetchWithPolicy(
  url: URL,
  policy: FetchPolicy,
  network: FetchNetwork = REAL_NETWORK,
): Promise<GuardedFetchResult> {
  const policyError = checkPolicy(url, policy);
  if (policyError !== undefined)
    return Promise.resolve({ outcome: 'rejected', reason: policyError });
  return new Promise((resolve) => {
    let request: ClientRequest | undefined;
    let isSettled = false;
    const finish = (result: GuardedFetchResult): void => {
      isSettled = true;
      stopTimer(timer);
      request?.destroy();
      resolve(result);
    };
    const fail = (reason: string): void => finish({ outcome: 'failed', reason });
    const failWithError = (error: unknown): void =>
      fail(getErrorCode(error) ?? getErrorMessage(error));
    const timer = startTimer(fail, network.timeoutMs, `timed out after ${network.timeoutMs} ms`);
    const connectToAddress = (addresses: readonly string[]): void => {
      const [address] = addresses;
      if (isSettled) return;
      if (address === undefined) return fail('the host has no address');
      if (!addresses.every(isPublicAddress))
        return finish({ outcome: 'rejected', reason: NON_PUBLIC_ADDRESS_REASON });
      request = network.connect(url, address).on('error', failWithError);
      request
        .on('response', (response) => void readResponse(response).then(finish, failWithError))
        .end();
    };
    resolveAddresses(url, network).then(connectToAddress).catch(failWithError);
  });
}

const NON_PUBLIC_ADDRESS_REASON =
  'the host resolves to a loopback, link-local, private or cloud-metadata address';

function checkPolicy(url: URL, { enabled, allowedHosts }: FetchPolicy): string | undefined {
  if (url.protocol !== 'http:' && url.protocol !== 'https:')
    return 'only http and https URLs are fetched';
  if (!enabled)
    return 'fetching is off: trafficparrot.http.importfromurl.enabled, or the option importFromUrl.enabled, is false';
  const names = [url.host, url.hostname, getUnbracketedHost(url)];
  if (allowedHosts.some((host) => names.includes(host.toLowerCase()))) return undefined;
  return `the host ${url.hostname} is not in trafficparrot.http.importfromurl.allowedHosts, or the option importFromUrl.allowedHosts`;
}

async function resolveAddresses(url: URL, network: FetchNetwork): Promise<readonly string[]> {
  const host = getUnbracketedHost(url);
  return isIP(host) ? [host] : await network.resolve(host);
}

function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text);
  // An IPv6 address outside 2000::/3 is not global unicast, or embeds an IPv4 address.
  const isGlobal = address.kind() === 'ipv4' || address.match(ipaddr.parseCIDR('2000::/3'));
  return isGlobal && address.range() === 'unicast' && address.toString() !== AZURE_PLATFORM_ADDRESS;
}

async function readResponse(response: IncomingMessage): Promise<GuardedFetchResult> {
  const { statusCode = 0 } = response;
  if (statusCode !== 200) {
    const note = statusCode >= 300 && statusCode < 400 ? ', and redirects are not followed' : '';
    return { outcome: 'failed', reason: `HTTP ${statusCode}${note}` };
  }
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > LIMITS.fetchedBytes)
      return { outcome: 'failed', reason: `it is larger than ${formatBytes(LIMITS.fetchedBytes)}` };
  }
  return { outcome: 'fetched', bytes: Buffer.concat(chunks) };
}
