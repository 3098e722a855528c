import { Agent } from 'node:http';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { Agent as SecureAgent } from 'node:https';
import type { LookupFunction, Socket } from 'node:net';
import { finished } from 'node:stream';
import type { Readable, Transform } from 'node:stream';
import { createProxyServer } from 'httpxy';
import { canDecompress, createDecompressionStreams } from '../../../formats/compression.js';
import { getErrorCode, getErrorMessage } from '../../../support/errors.js';
import { createRandomId } from '../../../support/ids.js';
import { isLoopbackHost } from '../../../support/loopback.js';
import { getUnbracketedHost } from '../../../support/urls.js';
import type { ShareLog } from '../tunnel/share-log.js';
import { allowOverlay } from './content-policy.js';
import type { AuthorizedRequest } from './gateway-authorizer.js';
import { OverlayInjector } from './overlay-injector.js';
import { sendRejection } from './rejection.js';
import { omitHeaders, translateRequest, translateResponseHeaders } from './translate.js';

const POLICY_HEADERS = ['content-security-policy', 'content-security-policy-report-only'];
/**
 * Headers that are wrong after the overlay is injected. With a cache validator, a browser would
 * also reuse an old nonce.
 */
const OUTDATED_HEADERS = /^(content-length|content-encoding|etag|last-modified)$/;
/** Below the five seconds after which Node's servers close an idle connection. */
const IDLE_TIMEOUT_MILLISECONDS = 4000;

/** Resolves `localhost` and `*.localhost` to loopback addresses without consulting DNS. */
const lookUpLoopback: LookupFunction = (_name, _options, callback) =>
  callback(null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

/** Proxies authorized requests to the app, and streams its responses back. */
export class Forwarder {
  readonly #target: URL;
  readonly #log: ShareLog;
  readonly #shouldInjectOverlay: boolean;
  readonly #agent: Agent;
  readonly #proxy: ReturnType<typeof createProxyServer>;
  readonly #authorizations = new WeakMap<IncomingMessage, AuthorizedRequest>();

  constructor(target: URL, shouldInjectOverlay: boolean, log: ShareLog) {
    const isLoopback = isLoopbackHost(target.host);
    this.#target = target;
    this.#log = log;
    this.#shouldInjectOverlay = shouldInjectOverlay;
    this.#agent = new (target.protocol === 'https:' ? SecureAgent : Agent)({
      keepAlive: true,
      timeout: IDLE_TIMEOUT_MILLISECONDS,
      ...(isLoopback && { lookup: lookUpLoopback, autoSelectFamily: true }),
    });
    this.#proxy = createProxyServer({
      target: {
        protocol: target.protocol,
        hostname: getUnbracketedHost(target),
        port: target.port,
      },
      agent: this.#agent,
      // A local development server usually has a self-signed certificate.
      secure: !isLoopback,
      selfHandleResponse: true,
    });
    this.#proxy.on('proxyRes', (upstreamResponse, request, response) =>
      this.#relayResponse(upstreamResponse, request, response),
    );
    // httpxy leaves the upstream socket open when the visitor's socket is destroyed, as it is when
    // the share stops.
    this.#proxy.on('proxyReqWs', (upstreamRequest, _request, socket) =>
      upstreamRequest.once('upgrade', (_upstreamResponse, upstreamSocket) =>
        finished(socket, () => upstreamSocket.destroySoon()),
      ),
    );
  }

  forwardRequest(
    request: IncomingMessage,
    response: ServerResponse,
    authorization: AuthorizedRequest,
  ): void {
    translateRequest(request, authorization, this.#target);
    if (this.#shouldInjectOverlay && isTopLevelNavigation(request))
      restrictAcceptEncoding(request.headers);
    this.#authorizations.set(request, authorization);
    this.#proxy.web(request, response).catch((error: unknown) => {
      this.#logFailure(error);
      if (response.headersSent) return void response.destroy();
      response.setHeader('set-cookie', authorization.cookiesToSet);
      sendRejection(response, {
        status: 502,
        message: 'The app is not responding. Try again shortly.',
      });
    });
  }

  forwardUpgrade(
    request: IncomingMessage,
    socket: Socket,
    head: Buffer,
    authorization: AuthorizedRequest,
  ): void {
    translateRequest(request, authorization, this.#target);
    request.headers.connection = 'upgrade';
    this.#proxy.ws(request, socket, {}, head).catch((error: unknown) => this.#logFailure(error));
  }

  close(): void {
    this.#agent.destroy();
  }

  #relayResponse(
    upstreamResponse: IncomingMessage,
    request: IncomingMessage,
    response: ServerResponse,
  ): void {
    const authorization = this.#authorizations.get(request) as AuthorizedRequest;
    const headers = translateResponseHeaders(upstreamResponse, authorization, this.#target);
    const encoding = headers['content-encoding'] ?? '';
    try {
      if (
        this.#shouldInjectOverlay &&
        canDecompress(encoding) &&
        isTopLevelNavigation(request) &&
        isCompleteHtmlPage(upstreamResponse)
      )
        return relayPage(
          upstreamResponse,
          createDecompressionStreams(encoding),
          response,
          headers,
          authorization,
        );
      response.writeHead(upstreamResponse.statusCode as number, headers);
      if (headers['content-length'] === undefined) response.flushHeaders();
      upstreamResponse.pipe(response);
    } catch (error) {
      // Node parses some statuses and headers that `writeHead` rejects.
      this.#logFailure(error);
      response.destroy();
    }
  }

  #logFailure(error: unknown): void {
    this.#log.addStatusLine(
      `${this.#target.origin} did not respond: ${getErrorCode(error) ?? getErrorMessage(error)}`,
    );
  }
}

function relayPage(
  upstreamResponse: IncomingMessage,
  decoders: Transform[],
  response: ServerResponse,
  responseHeaders: IncomingHttpHeaders,
  { origin }: AuthorizedRequest,
): void {
  const grant = { origin, nonce: createRandomId() };
  const headers = omitHeaders(responseHeaders, OUTDATED_HEADERS);
  for (const name of POLICY_HEADERS)
    if (headers[name]) headers[name] = allowOverlay(String(headers[name]), grant);
  response.writeHead(upstreamResponse.statusCode as number, headers);
  // Uses `pipe`, because `pipeline` costs more than the rest of the proxying. The proxy already
  // closes each side when the other closes.
  let page: Readable = upstreamResponse;
  for (const transform of [...decoders, new OverlayInjector(grant)])
    page = page.pipe(transform).on('error', () => response.destroy());
  page.pipe(response);
}

/** False for an iframe or a script's fetch, which get no overlay. */
function isTopLevelNavigation({ method, headers }: IncomingMessage): boolean {
  const { 'sec-fetch-dest': destination = 'document', 'sec-fetch-mode': mode } = headers;
  // A navigation that a service worker forwards has the destination `empty`.
  const isFromServiceWorker = destination === 'empty' && mode === 'navigate';
  return method !== 'HEAD' && (destination === 'document' || isFromServiceWorker);
}

function isCompleteHtmlPage({ statusCode, headers }: IncomingMessage): boolean {
  return (
    /^text\/html\b/i.test(headers['content-type'] ?? '') &&
    !/^attachment/i.test(headers['content-disposition'] ?? '') &&
    ![204, 205, 206, 304].includes(statusCode as number)
  );
}

function restrictAcceptEncoding(headers: IncomingHttpHeaders): void {
  const acceptedCodings = headers['accept-encoding']?.split(/\s*,\s*/);
  if (!acceptedCodings) return;
  const decodable = acceptedCodings.filter((coding) => canDecompress(coding.replace(/\s*;.*/, '')));
  headers['accept-encoding'] = decodable.join(', ') || 'identity';
}
