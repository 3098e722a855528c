import type { FeatureHost } from '../../control/feature-host.js';
import type { Exchange } from '../../core/journal/exchange.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import { isMaskedOrTruncated, isTruncated } from '../../support/mask.js';
import { mapValues } from '../../support/objects.js';
import { getStaticResponse } from '../openapi/check-static.js';
import { isExempt } from '../openapi/contract/exempt.js';
import { checkRequest } from '../openapi/contract/request.js';
import { checkResponse } from '../openapi/contract/response.js';
import type { ContractResponse } from '../openapi/contract/response.js';
import { findClosestFailure, findRouteNearMiss } from '../openapi/contract/route.js';
import type { ContractFailure } from '../openapi/contract/route.js';
import { maskViolation } from '../openapi/contract/violation.js';
import type { ContractViolation } from '../openapi/contract/violation.js';
import { getApiOperations, loadOperations } from '../openapi/load.js';
import { describeOperation } from '../openapi/operation-index.js';
import type { OperationIndex } from '../openapi/operation-index.js';
import { canLoadFailure } from './failures/load.js';
import { listFailures } from './failures/read.js';
import type { DifferenceResult } from './summaries.js';

const MAX_DISPLAYED_VIOLATIONS = 10;

/** `part` is the message that violates the contract. An invalid request hides the response's violations. */
export interface ExchangeViolations extends ContractFailure {
  part: 'request' | 'response';
}

/**
 * Returns the operations that the tests are checked against. A standalone mock with no `openapi`
 * option uses that of the latest failed test of its root.
 */
export function getContractOperations(host: FeatureHost): Promise<OperationIndex> {
  const { settings, workspace } = host;
  if (settings.runMode === 'test' || settings.openapi !== undefined) return getApiOperations(host);
  const openapi = listFailures(host).failures.find(
    (failure) => failure.root !== undefined && failure.openapi && canLoadFailure(host, failure),
  )?.openapi;
  return loadOperations({ workspace, settings: { ...settings, openapi } });
}

/** Ignores a violation that masking or truncation may have caused. */
export function findRequestViolations(
  operations: OperationIndex,
  request: MockRequest,
): ExchangeViolations | undefined {
  const { method, path } = request;
  const candidates = operations.findAll(method, path);
  const failure =
    candidates.length === 0
      ? findRouteNearMiss(operations, method, path)
      : findClosestFailure(candidates, (operation) =>
          checkRequest(operation, request).filter(
            (violation) =>
              isVerifiable(violation) &&
              !(violation.field.startsWith('request body') && isTruncated(request.body?.text)),
          ),
        );
  return failure && { ...failure, part: 'request' };
}

/**
 * Returns the violations that a test would get if `stub` responded to the request of `exchange`.
 * Runs no template, callback or proxy: for those it checks the response in the journal.
 */
export function findExchangeViolations(
  operations: OperationIndex,
  scenario: ScenarioView,
  stub: Stub,
  exchange: Exchange,
): ExchangeViolations | undefined {
  const response = predictResponse(scenario, stub, exchange);
  if (!response || isExempt(stub.mapping, response.status)) return undefined;
  const requestViolations = findRequestViolations(operations, exchange.request);
  // The contract allows an error response to an invalid request.
  if (requestViolations) return response.status < 400 ? requestViolations : undefined;
  return findResponseViolations(operations, exchange.request, response);
}

export function findResponseViolations(
  operations: OperationIndex,
  { method, path }: MockRequest,
  response: ContractResponse,
): ExchangeViolations | undefined {
  const failure = findClosestFailure(operations.findAll(method, path), (operation) =>
    checkResponse(operation, response).filter(isVerifiable),
  );
  return failure && { ...failure, part: 'response' };
}

/** Returns `undefined` for a fault, which has no response to check. */
export function predictResponse(
  scenario: ScenarioView,
  stub: Stub,
  exchange: Exchange,
): ContractResponse | undefined {
  const { fault, proxyBaseUrl } = stub.mapping.response;
  const declaredResponse = proxyBaseUrl ? undefined : getStaticResponse(scenario, stub);
  const isFullyDeclared = isFromMappingFile(stub) && !!declaredResponse?.body;
  if (exchange.stub === stub && exchange.result && !isFullyDeclared)
    return getRecordedResponse(exchange);
  if (fault || !declaredResponse) return undefined;
  const isComputed = stub.templating === 'never' && declaredResponse.body?.length === 0;
  return isComputed
    ? { ...declaredResponse, headers: undefined, body: undefined }
    : declaredResponse;
}

/** A resource may also come from a file, but it computes its responses, as a builder's stub may. */
export function isFromMappingFile({ source, templating }: Stub): boolean {
  return source.kind === 'file' && templating !== 'never';
}

export function getRecordedResponse({ result }: Exchange): ContractResponse | undefined {
  if (!result || result.fault) return undefined;
  const { status, headers, body, chunks } = result;
  return { status, headers, body: chunks || isTruncated(body.toString()) ? undefined : body };
}

function isVerifiable({ received }: ContractViolation): boolean {
  return !isMaskedOrTruncated(received);
}

export function toViolationResults({ violations }: ContractFailure): DifferenceResult[] {
  return violations.slice(0, MAX_DISPLAYED_VIOLATIONS).map((violation) => {
    const { field, expected, received } = maskViolation({ ...violation, cost: 0 });
    return { field, wanted: expected, received };
  });
}

/** Returns one entry of `contractViolations` in an MCP result. `maskSecrets` masks those that only the journal reveals. */
export function summarizeViolations(
  failure: ContractFailure,
  maskSecrets: (text: string) => string,
): object {
  const { operation, violations } = failure;
  return {
    operation: describeOperation(operation),
    document: operation.specification.label,
    differences: toViolationResults(failure).map((difference) =>
      mapValues(difference, maskSecrets),
    ),
    ...(violations.length > MAX_DISPLAYED_VIOLATIONS && { differenceCount: violations.length }),
  };
}
