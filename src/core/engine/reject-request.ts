import { createBodyTooLargeError } from '../../support/body-too-large.js';
import { LIMITS } from '../../support/limits.js';
import { formatRequestLine } from '../journal/describe-request.js';
import type { MockRequest } from '../match/mock-request.js';
import { createTextResponse } from '../respond/response.js';
import type { MockResponse } from '../respond/response.js';
import type { Engine } from './engine.js';

export function isBodyTooLarge({ rawBody }: MockRequest): boolean {
  return rawBody.length > LIMITS.bodyBytes;
}

export function rejectLargeBody(engine: Engine, request: MockRequest): MockResponse {
  const { message } = createBodyTooLargeError();
  engine.reportFailure('error', `The mock rejected ${formatRequestLine(request)}. ${message}`);
  return createTextResponse(413, message);
}
