import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import { MockRequest } from '../../core/match/mock-request.js';
import type { HandlerResult } from '../../core/request-context.js';
import type { ConnectionFault } from '../../formats/wiremock/types.js';
import { isPromise } from '../../support/promises.js';
import { toOriginForm } from '../../support/urls.js';
import { describeUnsupportedFault, isConnectionFault } from '../connection-faults.js';
import { asHttp2Request } from './node-objects.js';
import { collectBody, hasBody } from './read-body.js';
import { sendResult } from './send-response.js';
import { sendResultBatched } from './send-result-batched.js';

export interface MockListenerOptions {
  /** The scenario to serve. Defaults to the selected one. */
  scenarioName?: string | undefined;
  /**
   * Sends with `sendResultBatched`, which is unsafe for a mock that a test may stop at any moment.
   */
  batchResponses?: boolean;
  /** The scheme that the client used, if it differs from that of the socket. */
  scheme?: MockRequest['scheme'];
  /** Makes the client see `fault`. Without it, such a fault fails the test. */
  onConnectionFault?: (fault: ConnectionFault) => void;
}

export function createMockListener(
  handler: TrafficHandler,
  { scenarioName, batchResponses, scheme, onConnectionFault }: MockListenerOptions = {},
): RequestListener {
  const sendSyncResult = batchResponses ? sendResultBatched : sendResult;
  const applyFault = createFaultApplier(handler, { onConnectionFault });
  const handleRequest = (
    incoming: IncomingMessage,
    response: ServerResponse,
    body?: Buffer,
    isBodyTruncated: boolean = false,
    bodyStream?: AsyncIterable<Buffer>,
  ): void => {
    const request = toMockRequest(incoming, body, scheme);
    const result = handler.handleRequest(request, {
      scenarioName,
      isBodyTruncated,
      bodyStream,
      onClose: (listener) => response.once('close', listener),
    });
    if (isPromise(result))
      void result.then((lateResult) => sendResult(response, applyFault(request, lateResult)));
    else sendSyncResult(response, applyFault(request, result));
  };
  return (incoming, response) => {
    if (!hasBody(incoming)) return handleRequest(incoming, response);
    const http2Request = asHttp2Request(incoming);
    if (http2Request && handler.needsBodyStream?.(toMockRequest(incoming, undefined, scheme)))
      return handleRequest(incoming, response, undefined, false, http2Request.openBodyStream());
    collectBody(
      incoming,
      (body) => handleRequest(incoming, response, body),
      () => handleRequest(incoming, response, undefined, true),
    );
  };
}

export function createFaultApplier(
  handler: TrafficHandler,
  { onConnectionFault }: MockListenerOptions,
): (request: MockRequest, result: HandlerResult) => HandlerResult {
  return (request, result) => {
    if (result.type !== 'fault' || !isConnectionFault(result.fault)) return result;
    if (onConnectionFault) onConnectionFault(result.fault);
    else handler.reportFailure('error', describeUnsupportedFault(request, result.fault));
    return result;
  };
}

export function toMockRequest(
  { method, url = '/', rawHeaders, socket }: IncomingMessage,
  rawBody: Buffer | undefined,
  scheme: MockRequest['scheme'] | undefined,
): MockRequest {
  return new MockRequest({
    method: method as string,
    url: toOriginForm(url),
    rawHeaders,
    rawBody,
    scheme: scheme ?? ('encrypted' in socket ? 'https' : 'http'),
    clientIp: socket.remoteAddress ?? 'unknown',
  });
}
