import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { HandlerResult } from '../../core/request-context.js';
import { createTextResponse } from '../../core/respond/response.js';
import { LIMITS } from '../../support/limits.js';
import {
  describeInvalidMethod,
  formatRejection,
  HEADER_OVERFLOW_REASON,
} from '../rejection-messages.js';

/**
 * Rejects an in-process request that the HTTP parser would reject on a socket, and reports the
 * failure. Returns `undefined` for a valid request.
 */
export function rejectInvalidRequest(
  handler: TrafficHandler,
  request: MockRequest,
): HandlerResult | undefined {
  const { method, url, rawHeaders } = request;
  const rejectRequest = (status: number, reason: string): HandlerResult => {
    handler.reportFailure('error', formatRejection(request, reason));
    return { type: 'response', response: createTextResponse(status, reason) };
  };
  if (method !== method.toUpperCase()) return rejectRequest(400, describeInvalidMethod(method));
  const headerBytes = rawHeaders.reduce((total, text) => total + text.length, url.length);
  return headerBytes >= LIMITS.headerBytes ? rejectRequest(431, HEADER_OVERFLOW_REASON) : undefined;
}
