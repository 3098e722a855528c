import dns from 'node:dns';
import { getGlobalState } from '../../support/global-state.js';
import { isLoopbackHost } from '../../support/loopback.js';

// `@grpc/grpc-js` resolves a host itself and connects to the address, so a socket never has the
// name. It gets an alias address for each host instead, which the connection hook maps back.

/** Multicast, so that a TCP connection that outlives the hooks fails without sending a packet. */
const ALIAS_PREFIX = '239.255';

function getAliasedHostnames(): string[] {
  return getGlobalState<string[]>('aliasedHostnames', () => []);
}

/** Returns the host name for which `address` is the alias, if it is one. */
export function findAliasedHostname(address: string | undefined): string | undefined {
  if (!address?.startsWith(`${ALIAS_PREFIX}.`)) return undefined;
  const [, , high = 0, low = 0] = address.split('.').map(Number);
  return getAliasedHostnames()[high * 256 + low];
}

function getAliasAddress(hostname: string): string {
  const hostnames = getAliasedHostnames();
  if (!hostnames.includes(hostname)) hostnames.push(hostname);
  const index = hostnames.indexOf(hostname);
  return `${ALIAS_PREFIX}.${index >> 8}.${index & 255}`;
}

/**
 * Until the returned function is called, answers the DNS queries of `@grpc/grpc-js` while
 * `isEnabled`. Other callers get the real results.
 */
export function installGrpcResolver(isEnabled: () => boolean): () => void {
  const { promises } = dns;
  const { lookup, resolveTxt } = promises;
  let isInstalled = true;
  const isAliased = (hostname: string): boolean =>
    isInstalled &&
    /DnsResolver|resolver-dns/.test(new Error().stack ?? '') &&
    !isLoopbackHost(hostname) &&
    isEnabled();
  const replacements = {
    lookup: (hostname: string, ...args: unknown[]): unknown =>
      isAliased(hostname)
        ? Promise.resolve([{ address: getAliasAddress(hostname), family: 4 }])
        : Reflect.apply(lookup, promises, [hostname, ...args]),
    resolveTxt: (hostname: string): Promise<string[][]> =>
      isAliased(hostname) ? Promise.resolve([]) : resolveTxt(hostname),
  };
  Object.assign(promises, replacements);
  return () => {
    isInstalled = false;
    // A spy may have replaced a function since, and will restore the inactive replacement.
    if (promises.lookup === replacements.lookup) promises.lookup = lookup;
    if (promises.resolveTxt === replacements.resolveTxt) promises.resolveTxt = resolveTxt;
  };
}
