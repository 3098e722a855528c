import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { getPathWithQueryAndHash, isSameServer } from '../target.js';
import { extractKey, removeGatewayCookies } from './gateway-authorizer.js';
import type { AuthorizedRequest } from './gateway-authorizer.js';

/**
 * Carries the visitor's ID. If the app forwards it to the mock, a comment's traffic excludes other
 * visitors' requests.
 */
export const VISITOR_HEADER = 'x-mockwright-visitor';

/** Hop-by-hop headers: each side of the proxy manages its connections separately. */
const CONNECTION_HEADER = /^(connection|keep-alive|proxy-connection)$/;
const FRAMING_HEADER = /^(transfer-encoding|trailer)$/;
/** Headers that would override the `Host` or the path that the app receives. */
const ROUTING_OVERRIDE_HEADER = /^(forwarded|x-forwarded-(?!for$).*|x-(original|rewrite)-ur[il])$/;

/**
 * Returns a copy without the headers that match `patterns`. `delete` would make the object slow in
 * V8.
 */
export function omitHeaders(
  headers: IncomingHttpHeaders,
  ...patterns: RegExp[]
): IncomingHttpHeaders {
  const retained: IncomingHttpHeaders = {};
  for (const name in headers)
    if (!patterns.some((pattern) => pattern.test(name))) retained[name] = headers[name];
  return retained;
}

/**
 * Rewrites `request` to address `target`, removes the key and the gateway's cookies, and adds
 * `x-forwarded-for`.
 */
export function translateRequest(
  request: IncomingMessage,
  authorization: AuthorizedRequest,
  target: URL,
): void {
  const { origin, referer, cookie = '', 'x-forwarded-for': forwardedFor } = request.headers;
  const { remoteAddress = '' } = request.socket;
  const headers = omitHeaders(
    request.headers,
    CONNECTION_HEADER,
    ROUTING_OVERRIDE_HEADER,
    /^cookie$/,
  );
  headers.host = target.host;
  // The mock omits its unmatched-request diagnostics when this header is present.
  headers['x-forwarded-for'] = forwardedFor
    ? `${String(forwardedFor)}, ${remoteAddress}`
    : remoteAddress;
  headers[VISITOR_HEADER] = authorization.visitor.id;
  if (origin === authorization.origin) headers.origin = target.origin;
  if (referer) {
    const { urlWithoutKey } = extractKey(referer);
    const isSameOrigin = urlWithoutKey.startsWith(`${authorization.origin}/`);
    headers.referer = isSameOrigin
      ? target.origin + urlWithoutKey.slice(authorization.origin.length)
      : urlWithoutKey;
  }
  const appCookies = removeGatewayCookies(cookie);
  if (appCookies) headers.cookie = appCookies;
  request.url = authorization.url;
  request.headers = headers;
}

/**
 * Rewrites redirects, CORS headers and cookies that name `target`, so that the visitor stays on the
 * share's origin.
 */
export function translateResponseHeaders(
  { headers: upstreamHeaders }: IncomingMessage,
  authorization: AuthorizedRequest,
  target: URL,
): IncomingHttpHeaders {
  const headers = omitHeaders(upstreamHeaders, CONNECTION_HEADER, FRAMING_HEADER);
  // The tunnel's cache would serve the response to clients without a key.
  headers['cdn-cache-control'] = 'no-store';
  const { location = '', 'set-cookie': cookies = [] } = headers;
  if (/^(https?:)?\/\//i.test(location) && URL.canParse(location, target.href)) {
    const url = new URL(location, target);
    if (isSameServer(url, target))
      headers.location = authorization.origin + getPathWithQueryAndHash(url);
  }
  if (headers['access-control-allow-origin'] === target.origin)
    headers['access-control-allow-origin'] = authorization.origin;
  headers['set-cookie'] = [
    ...cookies.map((cookie) => cookie.replace(/;\s*domain=[^;]*/i, '')),
    ...authorization.cookiesToSet,
  ];
  return headers;
}
