import { getProxyForUrl } from 'proxy-from-env';
import { getGlobalState } from './global-state.js';
import { isLoopbackHost } from './loopback.js';

const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'all_proxy'].flatMap((name) => [
  name,
  name.toUpperCase(),
  `npm_config_${name}`,
]);

/** The proxies that the package has started in this process: the kind of client, by origin. */
export function getOwnProxies(): Map<string, 'child-process' | 'browser'> {
  return getGlobalState('ownProxies', () => new Map<string, 'child-process' | 'browser'>());
}

function parseProxyUrl(text: string | undefined): URL | undefined {
  const url = text ? URL.parse(text.includes('://') ? text : `http://${text}`) : undefined;
  return url && /^https?:$/.test(url.protocol) && !getOwnProxies().has(url.origin)
    ? url
    : undefined;
}

/** Returns the HTTP proxies that the environment variables name. */
export function listEnvironmentProxies(): URL[] {
  return [...PROXY_VARIABLES, 'npm_config_proxy'].flatMap(
    (name) => parseProxyUrl(process.env[name]) ?? [],
  );
}

/** Returns the proxy for the package's own request to `url`. A loopback request needs none. */
export function findOutboundProxy(url: URL): URL | undefined {
  return isLoopbackHost(url.host) ? undefined : parseProxyUrl(getProxyForUrl(url.href));
}
