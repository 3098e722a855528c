import { getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import type { Capture } from './capture.js';

const DROPPED_HEADERS = [
  // Hop-by-hop headers, and those that describe the encoded body. `preservedNames` cannot retain
  // these.
  /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|content-(length|encoding|md5|digest)|(repr-)?digest)$/,
  // Specific to the upstream host. The mock generates its own CORS headers.
  /^(:.*|access-control-.*|alt-svc|strict-transport-security|content-security-policy.*|nel|report-to|reporting-endpoints|server|x-powered-by|via|x-firefox-.*)$/,
  // Volatile: they differ between responses.
  /^(date|age|expires|last-modified|server-timing|trace(parent|state|response)|cf-.*|x-(cache|amz-cf|b3|envoy|vercel|fastly).*|x-(amz-id-2|served-by|timer|runtime))$/,
  /(request|trace|correlation)-?id$|(response|processing)-(time|ms)$|rate-?limit-(remaining|reset|used)/,
];

/**
 * Returns the response headers without `DROPPED_HEADERS`, except those in `preservedNames`. Links
 * to the upstream become relative, so that they resolve to the mock.
 */
export function getStableHeaders(
  { request, response, baseUrl }: Capture,
  preservedNames: readonly string[],
): RawHeaders {
  const hopByHopNames = getHeaderValues(response.headers, 'connection')
    .join()
    .toLowerCase()
    .split(/\s*,\s*/);
  const isPreserved = (name: string): boolean =>
    preservedNames.some((preservedName) => preservedName.toLowerCase() === name) &&
    !DROPPED_HEADERS[0]?.test(name);
  return toHeaderPairs(response.headers).flatMap(([name, value]) => {
    const lowerCaseName = name.toLowerCase();
    // A HEAD response has no body from which to recompute `Content-Length`.
    if (
      isPreserved(lowerCaseName) ||
      (lowerCaseName === 'content-length' && request.method === 'HEAD')
    )
      return [name, value];
    const isDropped =
      hopByHopNames.includes(lowerCaseName) ||
      DROPPED_HEADERS.some((pattern) => pattern.test(lowerCaseName)) ||
      (lowerCaseName === 'etag' && value.startsWith('W/'));
    if (isDropped) return [];
    if (lowerCaseName === 'set-cookie') return [name, toPortableCookie(value)];
    return [
      name,
      /^(location|content-location|link)$/.test(lowerCaseName)
        ? toRelativeLinks(baseUrl, value)
        : value,
    ];
  });
}

function toRelativeLinks(baseUrl: string, links: string): string {
  const basePath = baseUrl.replace(/^\w+:\/\/[^/]*/, '');
  if (links === baseUrl) return '/';
  if (basePath && links.startsWith(`${basePath}/`)) return links.slice(basePath.length);
  return links.replace(/(?<=^|<)https?:\/\/[^>]*/g, (link) =>
    link.startsWith(`${baseUrl}/`) ? link.slice(baseUrl.length) : link,
  );
}

/**
 * Removes `Domain` and `Expires`: a client rejects a cookie for another domain, and one that has
 * expired by replay time. A cookie deletion retains its `Expires`.
 */
function toPortableCookie(cookie: string): string {
  const isDeletion = /^[^=]*=(;|$)|expires=[^;]*\b19\d\d\b/i.test(cookie);
  return cookie.replace(isDeletion ? /;\s*domain=[^;]*/gi : /;\s*(domain|expires)=[^;]*/gi, '');
}
