import { formatRequestLine } from '../../../core/journal/describe-request.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { describeSource } from '../../../core/mapping/mapping-source.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import type { MockResponse } from '../../../core/respond/response.js';
import type { Operation, OperationIndex } from '../operation-index.js';
import { checkParametersAndBody, checkRequest } from './request.js';
import { checkResponse } from './response.js';
import {
  describeContract,
  findClosestFailure,
  findRouteNearMiss,
  findUndeclaredPath,
} from './route.js';
import type { ContractFailure } from './route.js';
import { describeViolations } from './violation.js';
import type { ContractViolation } from './violation.js';

/** A static mapping reuses one `MockResponse`, so it is validated once for each operation. */
const violationCache = new WeakMap<MockResponse, Map<Operation, ContractViolation[]>>();

/**
 * Returns a message that describes the contract violations, with secrets masked, or `undefined` if
 * there are none.
 */
export function checkExchange(
  operations: OperationIndex,
  exchange: Exchange,
  response: MockResponse,
): string | undefined {
  const { request } = exchange;
  const candidates = operations.findForRequest(request);
  const failure =
    (response.status < 400 ? findRouteFailure(operations, candidates, request) : undefined) ??
    findClosestFailure(candidates, (operation) =>
      checkRequestAndResponse(operation, request, response),
    );
  return failure && describeFailure(failure, exchange, response);
}

/**
 * As `checkExchange`, before the response is sent: returns a message only if the request is
 * invalid. `response` is `undefined` if the responder has not returned it yet.
 */
export function checkPendingExchange(
  operations: OperationIndex,
  exchange: Exchange,
  response: MockResponse | undefined,
): string | undefined {
  if (response && response.status >= 400) return undefined;
  const { request } = exchange;
  const candidates = operations.findForRequest(request);
  const failure =
    findRouteFailure(operations, candidates, request) ??
    findClosestFailure(candidates, (operation) => checkRequest(operation, request));
  if (!failure) return undefined;
  return response
    ? checkExchange(operations, exchange, response)
    : describeFailure(failure, exchange, undefined);
}

function findRouteFailure(
  operations: OperationIndex,
  candidates: readonly Operation[],
  { method, path }: MockRequest,
): ContractFailure | undefined {
  return candidates.length === 0
    ? findRouteNearMiss(operations, method, path)
    : findUndeclaredPath(operations, path);
}

function describeFailure(
  failure: ContractFailure,
  { request, stub }: Exchange,
  response: MockResponse | undefined,
): string {
  const outcome = response ? `received ${response.status} from` : 'had no response yet from';
  return [
    `${formatRequestLine(request)} breaks the contract of ${describeContract(failure)}:`,
    describeViolations(failure.violations),
    ...(stub ? [`It ${outcome} ${describeSource(stub.source)}.`] : []),
    'If that is intended, give the mapping metadata: { contract: false }, or call .skipContract() on the stub.',
  ].join('\n');
}

function checkRequestAndResponse(
  operation: Operation,
  request: MockRequest,
  response: MockResponse,
): ContractViolation[] {
  if (response.status < 400)
    return [...checkRequest(operation, request), ...checkResponseCached(operation, response)];
  // The real API would reject an invalid request too, so the test is exercising error handling.
  const isInvalid = checkParametersAndBody(operation, request).length > 0;
  return isInvalid ? [] : checkResponseCached(operation, response);
}

function checkResponseCached(operation: Operation, response: MockResponse): ContractViolation[] {
  const { status, headers, body, chunks, isBodyShared } = response;
  // The body of a stream is empty if its chunks are not known in advance.
  const isBodyKnown = !chunks || isBodyShared || body.length > 0;
  const findViolations = (): ContractViolation[] =>
    checkResponse(operation, { status, headers, body: isBodyKnown ? body : undefined });
  if (!isBodyShared) return findViolations();
  return violationCache
    .getOrInsertComputed(response, () => new Map())
    .getOrInsertComputed(operation, findViolations);
}
