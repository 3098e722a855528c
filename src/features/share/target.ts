import { MockwrightError } from '../../support/errors.js';
import { isLoopbackHost } from '../../support/loopback.js';
import { maskText } from '../../support/mask.js';
import { truncate } from '../../support/text.js';
import { getPort } from '../../support/urls.js';

/**
 * Parses a port or a URL. A port means `localhost`, because a development server may listen on IPv4
 * or IPv6.
 */
export function parseTarget(input: number | string): URL {
  const text = /^\d+$/.test(String(input)) ? `localhost:${input}` : String(input).trim();
  const withScheme = text.includes('://') ? text : `http://${text}`;
  const url = URL.parse(withScheme);
  if (!url || !/^https?:$/.test(url.protocol) || url.port === '0') {
    throw new MockwrightError(
      `"${truncate(maskText(String(input)), 200)}" is not a port from 1 to 65535, or an http or https URL.`,
    );
  }
  if (url.username || url.password)
    throw new MockwrightError(
      'The URL to share must not contain a username or password. Visitors sign in themselves.',
    );
  return url;
}

export function getPathWithQueryAndHash({ pathname, search, hash }: URL): string {
  return pathname + search + hash;
}

/**
 * Compares host and port. All loopback names, such as `localhost` and `127.0.0.1`, count as equal.
 */
export function isSameServer(left: URL, right: URL): boolean {
  const isSameHost =
    left.hostname === right.hostname || (isLoopbackHost(left.host) && isLoopbackHost(right.host));
  return isSameHost && getPort(left) === getPort(right);
}

/** Returns the URL, without the trailing slash if it is only an origin. */
export function formatTarget(target: URL): string {
  return target.href === `${target.origin}/` ? target.origin : target.href;
}
