import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { HandlerResult } from '../../core/request-context.js';
import type { MockResponse } from '../../core/respond/response.js';
import type { Fault } from '../../formats/wiremock/types.js';
import { mapMaybePromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import {
  createConnectionError,
  createResetError,
  isConnectionFault,
} from '../connection-faults.js';
import { toMockRequest } from './in-process-request.js';
import type { InProcessRequest } from './in-process-request.js';
import { rejectInvalidRequest } from './reject-invalid-request.js';

export interface InProcessResponse {
  readonly response: MockResponse;
  readonly hasBody: boolean;
  /** Completes a streamed exchange. Call it when the client has read or cancelled the body. */
  readonly completeExchange: () => void;
}

export interface NetworkFailure {
  readonly response?: undefined;
  /** The `cause` that Node's `fetch` reports for the same failure on a socket. */
  readonly error: Error;
}

const INVALID_HTTP_MESSAGE = 'Response does not match the HTTP/1.1 protocol';
const NULL_BODY_STATUSES = new Set([204, 205, 304]);

/** Passes `request` to `handleRequest`, as the HTTP listener does for a request on a socket. */
export function dispatchRequest(
  handler: TrafficHandler,
  request: InProcessRequest,
  mockRequest: MockRequest = toMockRequest(request),
): MaybePromise<InProcessResponse | NetworkFailure> {
  if (handler.isStopped)
    return { error: createCodedError('ECONNREFUSED', 'The mock has stopped.') };
  let closeListener: (() => void) | undefined;
  const completeExchange = (): void => {
    if (!closeListener) return;
    request.signal?.removeEventListener('abort', completeExchange);
    closeListener();
  };
  const rejection = rejectInvalidRequest(handler, mockRequest);
  if (rejection) return translateResult(request, rejection, completeExchange);
  const pendingResult = handler.handleRequest(mockRequest, {
    onClose(listener) {
      closeListener = listener;
      request.signal?.addEventListener('abort', completeExchange);
    },
  });
  return mapMaybePromise(pendingResult, (result) => {
    const translatedResult = translateResult(request, result, completeExchange);
    if (!translatedResult.response?.chunks || !translatedResult.hasBody) completeExchange();
    return translatedResult;
  });
}

function translateResult(
  { method, url }: InProcessRequest,
  result: HandlerResult,
  completeExchange: () => void,
): InProcessResponse | NetworkFailure {
  if (result.type === 'fault') return { error: createFaultError(result.fault, url) };
  const { response } = result;
  const hasBody = method !== 'HEAD' && !NULL_BODY_STATUSES.has(response.status);
  if (response.status < 200 || (hasBody && response.hasWrongContentLength))
    return { error: createConnectionClosedError() };
  return { response, hasBody, completeExchange };
}

function createFaultError(fault: Fault, url: URL): Error {
  if (isConnectionFault(fault)) return createConnectionError(fault, url);
  if (fault === 'EMPTY_RESPONSE') return createConnectionClosedError();
  if (fault === 'MALFORMED_RESPONSE_CHUNK')
    return createCodedError('HPE_INVALID_CHUNK_SIZE', INVALID_HTTP_MESSAGE);
  if (fault === 'RANDOM_DATA_THEN_CLOSE')
    return createCodedError('HPE_INVALID_CONSTANT', INVALID_HTTP_MESSAGE);
  return createResetError();
}

function createConnectionClosedError(): Error {
  return createCodedError('UND_ERR_SOCKET', 'other side closed');
}

function createCodedError(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** As in `fetch`, `summary` is `fetch failed` before the headers arrive and `terminated` after. */
export function createNetworkError(
  cause: Error = createConnectionClosedError(),
  summary: string = 'fetch failed',
): TypeError {
  return new TypeError(summary, { cause });
}
