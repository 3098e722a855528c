/** Returns the host name without the brackets of an IPv6 address. */
export function getUnbracketedHost({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

export function getPort({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

/** `encodeURI` throws on a lone surrogate, so each is first replaced with U+FFFD. */
export function percentEncode(text: string): string {
  return encodeURI(text.toWellFormed());
}

export function splitUrl(url: string): [path: string, query: string] {
  const index = url.indexOf('?');
  return index < 0 ? [url, ''] : [url.slice(0, index), url.slice(index + 1)];
}

/** Returns the path and query of a request target, which is an absolute URL in a request to a proxy. */
export function toOriginForm(target: string): string {
  return target.startsWith('/') ? target : target.replace(/^https?:\/\/[^/?]*\/?/i, '/');
}
