import { Agent, ClientRequest } from 'node:http';
import type { IncomingMessage, RequestOptions } from 'node:http';
import { URL, urlToHttpOptions } from 'node:url';
import { startTimer, stopTimer } from '../../support/clock.js';
import { getErrorCode, getErrorMessage, MockwrightError } from '../../support/errors.js';
import type { RawHeaders } from '../../support/headers.js';
import { runWithoutInterception } from '../../support/interception-bypass.js';
import { LIMITS } from '../../support/limits.js';
import { isLoopbackHost } from '../../support/loopback.js';
import { findOutboundProxy } from '../../support/proxy-variables.js';

export interface OutboundRequest {
  method: string;
  url: URL;
  /** Sent verbatim instead of the path and query of `url`, which `URL` would normalize. */
  path?: string;
  /** Must contain `Host`, and `Content-Length` if there is a body. */
  headers: RawHeaders;
  body: Buffer;
  signal: AbortSignal;
}

/**
 * As in WireMock, keep-alive is off, so no connection outlives its mock or is reused when stale.
 */
function createAgent({ protocol }: URL, proxy: URL | undefined): Agent {
  const options = proxy && { proxyEnv: { HTTP_PROXY: proxy.href, HTTPS_PROXY: proxy.href } };
  return new (protocol === 'https:' ? process.getBuiltinModule('node:https').Agent : Agent)(
    options,
  );
}

/**
 * Opens every request that the mock itself sends: for proxying, recording and webhooks. It is never
 * intercepted or blocked. Unless `route` is `direct`, it honors the proxy variables.
 */
export function openOutboundRequest(
  url: URL,
  options: RequestOptions,
  route?: 'direct',
): ClientRequest {
  // A loopback server has no certificate signed by a trusted authority.
  const tlsOptions = isLoopbackHost(url.host) ? { rejectUnauthorized: false } : {};
  const agent = createAgent(url, route === 'direct' ? undefined : findOutboundProxy(url));
  return runWithoutInterception(
    () => new ClientRequest({ ...urlToHttpOptions(url), agent, ...tlsOptions, ...options }),
  );
}

/** Throws an error that names `fieldName` unless `text` is an HTTP or HTTPS URL. */
export function parseHttpUrl(text: string, fieldName: string): URL {
  if (/^https?:\/\/[^/]/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new MockwrightError(
    `${fieldName} is ${JSON.stringify(text)}, but must be a URL that starts with http:// or https://.`,
  );
}

/** Resolves when the response headers arrive. The caller must consume or destroy the response. */
export function sendOutboundRequest(outboundRequest: OutboundRequest): Promise<IncomingMessage> {
  const { method, url, path = url.pathname + url.search, headers, body, signal } = outboundRequest;
  return new Promise((resolve, reject) => {
    const request = openOutboundRequest(url, { method, path, headers });
    const timeoutSeconds = LIMITS.upstreamMilliseconds / 1000;
    const timer = startTimer(
      () =>
        request.destroy(new Error(`no response arrived within the timeout of ${timeoutSeconds} s`)),
      LIMITS.upstreamMilliseconds,
    );
    const cancelRequest = (): void => void request.destroy(new Error('the request was cancelled'));
    signal.addEventListener('abort', cancelRequest, { once: true });
    request.on('close', () => {
      stopTimer(timer);
      signal.removeEventListener('abort', cancelRequest);
    });
    request.on('error', (error) => reject(createRequestFailedError(url, error)));
    request.on('response', (response) => {
      stopTimer(timer);
      resolve(response);
    });
    if (signal.aborted) cancelRequest();
    else request.end(body);
  });
}

function createRequestFailedError({ origin }: URL, error: unknown): MockwrightError {
  const code = getErrorCode(error);
  const advice = /CERT|SIGNATURE/.test(code ?? '')
    ? 'To trust its certificate, set NODE_EXTRA_CA_CERTS to the file of its certificate authority.'
    : 'Check the URL, and that the server is running.';
  return new MockwrightError(
    `The request to ${origin} failed: ${getErrorMessage(error) || code}. ${advice}`,
    'invalid',
    { cause: error },
  );
}
