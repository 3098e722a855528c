import { MockRequest } from '../../core/match/mock-request.js';
import type { Stub } from '../../core/stubs/stub.js';
import type { ValuePattern } from '../../formats/wiremock/types.js';
import { splitUrl } from '../../support/urls.js';
import { getProvenance } from '../openapi/generate/provenance.js';
import type { Operation, OperationIndex } from '../openapi/operation-index.js';
import { getRouteKey } from '../openapi/operation.js';

// Decides what counts for which operation if a document has several for one method and route.

const EMPTY_REQUEST = new MockRequest({ method: 'POST', url: '/', rawHeaders: [] });

/** Returns the operations that `request`, to which `stub` responded, counts for. */
export function findCalledOperations(
  index: OperationIndex,
  stub: Stub,
  request: MockRequest,
): Operation[] {
  const candidates = index.findAllIgnoringSlashes(request.method, request.path);
  if (candidates.length < 2) return candidates;
  const selected =
    findSourceOperations(stub, candidates) ?? index.selectOperations(candidates, request);
  return selected.length > 0 ? selected : candidates;
}

/**
 * Returns those of `operations` that `stub` covers. A mapping that requires the constants of one,
 * such as its `X-Amz-Target`, does not cover the others on the same route.
 */
export function narrowByConditions(
  index: OperationIndex,
  stub: Stub,
  operations: Operation[],
): Operation[] {
  const sourceOperations = findSourceOperations(stub, operations);
  if (sourceOperations) return sourceOperations;
  const sample = createConditionSample(stub);
  return [...Map.groupBy(operations, getRouteKey).values()].flatMap((candidates) => {
    const selected = index.selectOperations(candidates, sample);
    const unconditional = index.selectOperations(candidates, EMPTY_REQUEST);
    return selected.some((operation) => !unconditional.includes(operation)) ? selected : candidates;
  });
}

/** If `stub` was generated from one of `candidates`, omits the others on the same route. */
function findSourceOperations(
  { mapping }: Stub,
  candidates: readonly Operation[],
): Operation[] | undefined {
  const { operation: sourceKey } = getProvenance(mapping);
  const source = candidates.find(({ method, path }) => `${method} ${path}` === sourceKey);
  if (!source) return undefined;
  const sourceRoute = getRouteKey(source);
  return candidates.filter(
    (operation) => operation === source || getRouteKey(operation) !== sourceRoute,
  );
}

/** Returns a request with the constant path, parameters, headers and JSON that `stub` requires. */
function createConditionSample({ mapping: { request } }: Stub): MockRequest {
  const listConstants = (patterns: Record<string, ValuePattern> = {}): [string, string][] =>
    Object.entries(patterns).flatMap(([name, { equalTo }]) =>
      equalTo === undefined ? [] : [[name, equalTo]],
    );
  const [path, query] = splitUrl(request.url ?? request.urlPath ?? '/');
  const json = request.bodyPatterns?.find(({ equalToJson }) => equalToJson)?.equalToJson;
  return new MockRequest({
    method: 'POST',
    url: `${path}?${query}&${new URLSearchParams(listConstants(request.queryParameters)).toString()}`,
    rawHeaders: listConstants(request.headers).flat(),
    rawBody: Buffer.from(typeof json === 'string' ? json : (JSON.stringify(json) ?? '')),
  });
}
