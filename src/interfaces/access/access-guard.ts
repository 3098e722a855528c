import type { IncomingMessage } from 'node:http';
import type { Settings } from '../../storage/settings/definitions.js';
import type { RawHeaders } from '../../support/headers.js';
import { log } from '../../support/log.js';
import { isLocalCaller, isLoopbackHost } from '../../support/loopback.js';
import { truncate } from '../../support/text.js';
import { EDIT_ROLE, TOKEN_HEADER } from './authorization.js';
import type { AccessRejection, AuthorizationResult } from './authorization.js';
import { BasicAuthenticator } from './basic-authenticator.js';
import { BearerTokenAuthenticator } from './bearer-token-authenticator.js';

const TOKEN_SETUP_HINT =
  'set trafficparrot.mcp.authenticator=BEARER_TOKEN and trafficparrot.mcp.token (the options mcp.authenticator and mcp.token), ' +
  'restart, and send "Authorization: Bearer <token>"';
const UNUSED_TOKEN_WARNING =
  'A token is set but not required: any program on this machine may call /mcp and /__admin, and no other. ' +
  'To require it, set trafficparrot.mcp.authenticator=BEARER_TOKEN (the option mcp.authenticator).';
/** Admin API routes that use POST but only read. */
const SEARCH_PATH_PATTERN =
  /^\/__admin\/(requests\/(count|find)|(requests\/)?near-misses\/[\w-]+|mappings\/find-by-metadata)\/?(\?|$)/;

/**
 * Authorizes requests to `/mcp`, `/__admin` and `/__inspector`. It needs only the headers, so no
 * body is read first.
 */
export class AccessGuard {
  readonly #allowedOrigins: ReadonlySet<string>;
  readonly #tokenAuthenticator: BearerTokenAuthenticator | undefined;
  readonly #basicAuthenticator: BasicAuthenticator | undefined;

  /** Throws if `settings` enable the token or the login but provide no credential. */
  constructor(settings: Settings) {
    this.#allowedOrigins = new Set(settings['mcp.allowedOrigins'].map(normalizeOrigin));
    if (settings['mcp.authenticator'] === 'BEARER_TOKEN') {
      this.#tokenAuthenticator = new BearerTokenAuthenticator(settings);
    } else if (settings['mcp.token']?.trim() || settings['mcp.tokenFile'])
      log('WARN', UNUSED_TOKEN_WARNING);
    if (settings['login.mode'] === 'LOGIN_PROPERTIES') {
      this.#basicAuthenticator = new BasicAuthenticator(settings);
    }
  }

  authorizeRequest(request: IncomingMessage): AuthorizationResult {
    return this.#authorizeCaller(request, request.rawHeaders, this.#findOriginRejection(request));
  }

  /** Returns `undefined` if `request` to `/__admin` is authorized. */
  findAdminRejection(request: IncomingMessage): AccessRejection | undefined {
    const authorization = this.authorizeRequest(request);
    if (authorization.rejection) return authorization.rejection;
    const hostRejection = this.#findHostRejection(request);
    if (hostRejection || authorization.canEdit || isReadOnlyRequest(request)) return hostRejection;
    return { status: 403, failedCheck: 'role', message: describeMissingEditRole('This call') };
  }

  /** Only the inspector's own page may call it, whatever `mcp.allowedOrigins` lists. */
  authorizeInspectorRequest(request: IncomingMessage): AuthorizationResult {
    const token = request.headers[TOKEN_HEADER];
    const credentials =
      typeof token === 'string'
        ? ['authorization', `Bearer ${token}`, ...request.rawHeaders]
        : request.rawHeaders;
    const rejection = findCrossOriginRejection(request) ?? this.#findHostRejection(request);
    return this.#authorizeCaller(request, credentials, rejection);
  }

  /** Returns the request's `Origin` if `mcp.allowedOrigins` lists it. */
  getAllowedOrigin({ headers: { origin } }: IncomingMessage): string | undefined {
    return origin !== undefined && this.#allowedOrigins.has(normalizeOrigin(origin))
      ? origin
      : undefined;
  }

  #authorizeCaller(
    { socket }: IncomingMessage,
    headers: RawHeaders,
    originRejection: AccessRejection | undefined,
  ): AuthorizationResult {
    const loginResult = this.#basicAuthenticator?.authorizeRequest(headers) ?? { canEdit: true };
    const rejection =
      loginResult.rejection ??
      originRejection ??
      this.#findCallerRejection(socket.remoteAddress, headers);
    return rejection ? { rejection } : loginResult;
  }

  /** After DNS rebinding, a page's request is same-origin, so only `Host` identifies it. */
  #findHostRejection({ headers: { host } }: IncomingMessage): AccessRejection | undefined {
    if (this.#tokenAuthenticator || isLoopbackHost(host ?? 'localhost')) return undefined;
    const message = `The Host ${quoteHeaderValue(host)} is not this machine. Call 127.0.0.1 or localhost, or ${TOKEN_SETUP_HINT}.`;
    return { status: 403, failedCheck: 'authenticator', message };
  }

  #findOriginRejection(request: IncomingMessage): AccessRejection | undefined {
    const { origin } = request.headers;
    if (origin === undefined || this.getAllowedOrigin(request)) return undefined;
    const message =
      `The web origin ${quoteHeaderValue(origin)} is not allowed. A page may call this endpoint only if its origin is listed in ` +
      'trafficparrot.mcp.allowedOrigins (the option mcp.allowedOrigins).';
    return { status: 403, failedCheck: 'origin', message };
  }

  #findCallerRejection(
    address: string | undefined,
    rawHeaders: RawHeaders,
  ): AccessRejection | undefined {
    if (this.#tokenAuthenticator) return this.#tokenAuthenticator.findRejection(rawHeaders);
    if (isLocalCaller(address, rawHeaders)) return undefined;
    const message = `Only programs on this machine may call, and not through a proxy. To allow other callers, ${TOKEN_SETUP_HINT}.`;
    return { status: 403, failedCheck: 'authenticator', message };
  }
}

export function describeMissingEditRole(subject: string): string {
  return `${subject} changes the mock, which needs the role ${EDIT_ROLE}. Add it to the user's entry in the login file.`;
}

/** A link from another site may open the page, since that site cannot read the response. */
function findCrossOriginRejection({
  method,
  headers,
}: IncomingMessage): AccessRejection | undefined {
  const { origin, host, 'sec-fetch-site': site = 'same-origin' } = headers;
  const isSameOrigin = origin === undefined || URL.parse(origin)?.host === host?.toLowerCase();
  if (isSameOrigin && (site === 'same-origin' || method === 'GET')) return undefined;
  const message = 'The inspector accepts requests only from its own page.';
  return { status: 403, failedCheck: 'origin', message };
}

function isReadOnlyRequest({ method, url = '' }: IncomingMessage): boolean {
  return (
    method === 'GET' || method === 'HEAD' || (method === 'POST' && SEARCH_PATH_PATTERN.test(url))
  );
}

/** Removes the scheme's default port, which a browser omits but `mcp.allowedOrigins` may include. */
function normalizeOrigin(origin: string): string {
  return origin.toLowerCase().replace(/^(http:.*):80$|^(https:.*):443$/, '$1$2');
}

function quoteHeaderValue(text: string = ''): string {
  return `"${truncate(text, 200)}"`;
}
