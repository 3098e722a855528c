import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { parseCookies } from '../../../formats/url-encoding.js';
import { computeSha256 } from '../../../support/bytes.js';
import { isLoopbackHost } from '../../../support/loopback.js';
import { generateSecret } from '../token-file.js';
import { isPrivatePath } from './private-paths.js';

export const KEY_PARAMETER = 'mockwright_key';
const VISITOR_COOKIE = 'mockwright_visitor';
const VISITOR_COOKIE_MAX_AGE_SECONDS = 365 * 24 * 3600;
const GATEWAY_COOKIE = /^\s*mockwright_/;

export interface Visitor {
  /** A hash of the secret in the visitor's cookie, so it is safe to send to other visitors. */
  id: string;
  isHost: boolean;
}

/** The details of a request that presented a valid key. */
export interface AuthorizedRequest {
  visitor: Visitor;
  /** The origin in the visitor's address bar. */
  origin: string;
  /** The path and query, without the key. */
  url: string;
  /** True if the URL had a `KEY_PARAMETER`. */
  hasKeyInUrl: boolean;
  cookiesToSet: string[];
}

export interface GatewayRejection {
  status: number;
  message: string;
}

/**
 * Authorizes a request that has `visitorKey` or `hostKey`. The client address is ignored, because
 * every tunneled request comes from loopback.
 */
export class GatewayAuthorizer {
  readonly visitorKey: string = generateSecret();
  readonly hostKey: string = generateSecret();
  publicOrigin: string | undefined;
  isRevoked: boolean = false;
  readonly #keyCookieName: string;

  /** Cookies are not isolated by port, so each share on 127.0.0.1 needs a distinct cookie name. */
  constructor(shareId: string) {
    this.#keyCookieName = `mockwright_key_${shareId.slice(0, 8)}`;
  }

  authorizeRequest({ url = '', headers }: IncomingMessage): AuthorizedRequest | GatewayRejection {
    const { urlWithoutKey, key: urlKey } = extractKey(url);
    const cookies = parseCookies(headers.cookie ? [headers.cookie] : []);
    const cookieKeys = cookies.get(this.#keyCookieName) ?? [];
    const presentedKeys = urlKey === undefined ? cookieKeys : [urlKey, ...cookieKeys];
    const key = [this.hostKey, this.visitorKey].find((validKey) =>
      presentedKeys.some((presentedKey) => matchesKey(presentedKey, validKey)),
    );
    if (key === undefined || this.isRevoked)
      return {
        status: 403,
        message: 'The link has no valid access key. Use the complete link, or ask for a new one.',
      };
    const origin = this.#resolveOrigin(headers);
    if (origin === undefined)
      return {
        status: 403,
        message: 'The Host header does not match the link. Open the link as it was shared.',
      };
    if (!url.startsWith('/') || isPrivatePath(url))
      return { status: 403, message: 'This path is not shared.' };
    const cookieSecret = cookies.get(VISITOR_COOKIE)?.[0];
    const secret = cookieSecret || generateSecret();
    const cookieAttributes = `Path=/; HttpOnly; SameSite=Lax${origin.startsWith('https:') ? '; Secure' : ''}`;
    return {
      visitor: { id: deriveVisitorId(secret), isHost: key === this.hostKey },
      origin,
      url: urlWithoutKey,
      hasKeyInUrl: urlKey !== undefined,
      cookiesToSet: [
        ...(cookieKeys.includes(key) ? [] : [`${this.#keyCookieName}=${key}; ${cookieAttributes}`]),
        ...(cookieSecret
          ? []
          : [
              `${VISITOR_COOKIE}=${secret}; Max-Age=${VISITOR_COOKIE_MAX_AGE_SECONDS}; ${cookieAttributes}`,
            ]),
      ],
    };
  }

  /**
   * Returns the visitor's origin, or `undefined` for an unknown `Host`. The gateway rewrites
   * `Host`, which bypasses the app's DNS rebinding check, so that check happens here.
   */
  #resolveOrigin({
    host = '',
    'x-forwarded-host': forwardedHost,
  }: IncomingMessage['headers']): string | undefined {
    const isPublic = (name: unknown): boolean =>
      `https://${String(name).toLowerCase().replace(/:443$/, '')}` === this.publicOrigin;
    if (isPublic(host)) return this.publicOrigin;
    if (!isLoopbackHost(host)) return undefined;
    return isPublic(forwardedHost) ? this.publicOrigin : `http://${host}`;
  }
}

/**
 * Compares in constant time. The key's length is not secret, so the values are not hashed first,
 * which would slow every request.
 */
function matchesKey(presentedKey: string, key: string): boolean {
  const bytes = Buffer.from(presentedKey);
  return bytes.length === key.length && timingSafeEqual(bytes, Buffer.from(key));
}

function deriveVisitorId(secret: string): string {
  return computeSha256(secret).slice(0, 20);
}

/** Removes `KEY_PARAMETER` from `url`, and preserves the rest of the query byte for byte. */
export function extractKey(url: string): { urlWithoutKey: string; key?: string | undefined } {
  const queryIndex = url.indexOf('?');
  if (queryIndex < 0 || !url.includes(KEY_PARAMETER)) return { urlWithoutKey: url };
  const pairs = url.slice(queryIndex + 1).split('&');
  const isKeyParameter = (pair: string): boolean => pair.startsWith(`${KEY_PARAMETER}=`);
  const query = pairs.filter((pair) => !isKeyParameter(pair)).join('&');
  return {
    urlWithoutKey: url.slice(0, queryIndex) + (query && `?${query}`),
    key: pairs.find(isKeyParameter)?.slice(KEY_PARAMETER.length + 1),
  };
}

export function removeGatewayCookies(header: string): string {
  return header
    .split(';')
    .filter((pair) => !GATEWAY_COOKIE.test(pair))
    .join(';')
    .trim();
}
