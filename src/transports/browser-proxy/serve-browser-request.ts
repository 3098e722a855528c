import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FeatureHost } from '../../control/feature-host.js';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { HandlerResult, RequestContext } from '../../core/request-context.js';
import { addCorsHeaders, EMPTY_PREFLIGHT_RESPONSE, isPreflight } from '../../core/respond/cors.js';
import type { MockResponse } from '../../core/respond/response.js';
import { isLoopbackOrigin } from '../../support/loopback.js';
import { mapMaybePromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import { createMockListener } from '../http/mock-listener.js';
import { removeHeader } from './remove-header.js';

const INVALID_RESPONSE = 'HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n';
/** The other faults close the connection before any byte of a response. */
const FAULT_WITH_DATA_PATTERN = /^(MALFORMED_RESPONSE_CHUNK|RANDOM_DATA_THEN_CLOSE)$/;

/**
 * Makes the browser report a network error. If a reused connection only closed, the browser would
 * silently send the request again, and the app would never see the fault.
 */
export function failWithoutRetry(response: ServerResponse): void {
  if (response.headersSent) response.destroy();
  else response.socket?.end(INVALID_RESPONSE);
}

/** Only the test's own browser uses the proxy, so any of its pages may read the responses. */
function handleWithCors(
  host: FeatureHost,
  request: MockRequest,
  context: RequestContext,
): MaybePromise<HandlerResult> {
  const [origin] = request.getHeaderValues('origin');
  if (origin === undefined || host.settings.cors !== 'loopback' || isLoopbackOrigin(origin))
    return host.handleRequest(request, context);
  const allowOrigin = (response: MockResponse): HandlerResult => ({
    type: 'response',
    response: addCorsHeaders(response, request, origin) as MockResponse,
  });
  if (isPreflight(request.method, request.rawHeaders) && !host.canHandleRequest(request))
    return allowOrigin(EMPTY_PREFLIGHT_RESPONSE);
  return mapMaybePromise(host.handleRequest(request, context), (result) =>
    result.type === 'response' ? allowOrigin(result.response) : result,
  );
}

export function getScheme({ protocol }: URL): MockRequest['scheme'] {
  return protocol === 'https:' ? 'https' : 'http';
}

/** Responds from the mock `host` to a browser's request for `url`. */
export function serveBrowserRequest(
  host: FeatureHost,
  url: URL,
  incoming: IncomingMessage,
  response: ServerResponse,
): void {
  const applyFault = (result: HandlerResult): MaybePromise<HandlerResult> => {
    if (result.type !== 'fault' || FAULT_WITH_DATA_PATTERN.test(result.fault)) return result;
    failWithoutRetry(response);
    // The listener must write nothing more.
    return new Promise(() => {});
  };
  const handler = {
    handleRequest: (request: MockRequest, context: RequestContext) =>
      mapMaybePromise(handleWithCors(host, request, context), applyFault),
    reportFailure: host.reportFailure.bind(host),
  };
  removeHeader(incoming, 'proxy-connection');
  createMockListener(handler as TrafficHandler, { scheme: getScheme(url) })(incoming, response);
}
