import type { FeatureHost } from '../../../control/feature-host.js';
import type { OperationContext } from '../../../control/operation-context.js';
import { ABSENT_LABEL } from '../../../core/match/difference.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { listAcceptedMethods } from '../../../formats/wiremock/method.js';
import type { RequestPattern } from '../../../formats/wiremock/types.js';
import { copyMapping } from '../../../storage/mapping-file.js';
import { isMockwrightError } from '../../../support/errors.js';
import { OperationMatcher } from '../../coverage/operation-matcher.js';
import { findContractFailure } from '../../openapi/check-static.js';
import { isExempt } from '../../openapi/contract/exempt.js';
import type { ContractFailure } from '../../openapi/contract/route.js';
import type { OperationIndex } from '../../openapi/operation-index.js';
import {
  findRequestViolations,
  getContractOperations,
  summarizeViolations,
} from '../contract-check.js';
import { createJournalMasker } from '../masked-exchange.js';
import { evaluateMatch, toMatchCandidate } from '../match-evaluator.js';
import { toRequest } from '../select-exchange.js';

export interface MappingContractResult {
  contractViolations?: object[];
  warning?: string;
}

const VIOLATION_WARNING =
  'A test that this mapping serves fails on contractViolations. Correct the mapping for a response field, and the app for a request field. If the violation is intended, add "metadata": {"contract": false}.';

/** Checks the valid `mapping` against the contract, without activating it. */
export async function checkMappingContract(
  { host }: OperationContext,
  mapping: unknown,
): Promise<MappingContractResult> {
  const source = { kind: 'memory', label: 'The mapping' } as const;
  const stub = host.stubs.compiler.compile(copyMapping(mapping, source.label), source);
  try {
    const failures = findMappingViolations(host, await getContractOperations(host), stub);
    if (failures.length === 0) return {};
    const maskSecrets = createJournalMasker(host.journal.listEntries());
    return {
      contractViolations: failures.map((failure) => summarizeViolations(failure, maskSecrets)),
      warning: VIOLATION_WARNING,
    };
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return { warning: `The mapping was not checked against the contract. ${error.message}` };
  }
}

/** Checks the response of `stub`, and the request that it requires or matches in the journal. */
export function findMappingViolations(
  host: FeatureHost,
  operations: OperationIndex,
  stub: Stub,
): ContractFailure[] {
  if (operations.all.length === 0) return [];
  const resolver = new OperationMatcher(operations);
  const responseFailure = resolver.isCatchAllOrProxy(stub)
    ? undefined
    : findContractFailure(operations, resolver, host.scenarios.selected, stub);
  const { status = 200, fault } = stub.mapping.response;
  // With no operation, `responseFailure` already reports the wrong method or base path.
  const checksRequest =
    status < 400 &&
    !fault &&
    !isExempt(stub.mapping, status) &&
    resolver.findOperations(stub).length > 0;
  const requestFailure = checksRequest
    ? (findJournalViolations(host, operations, stub) ??
      findPatternViolations(operations, stub.mapping.request))
    : undefined;
  return [requestFailure, responseFailure].filter((failure) => failure !== undefined);
}

function findJournalViolations(
  { journal }: FeatureHost,
  operations: OperationIndex,
  stub: Stub,
): ContractFailure | undefined {
  const candidate = toMatchCandidate(stub);
  return journal
    .listEntries()
    .toReversed()
    .values()
    .filter(({ request }) => evaluateMatch(candidate, request) !== 'unmatched')
    .map(({ request }) => findRequestViolations(operations, request))
    .find((failure) => failure !== undefined);
}

/** Checks the exact values that `pattern` requires. The app may send the values that it omits. */
function findPatternViolations(
  operations: OperationIndex,
  pattern: RequestPattern,
): ContractFailure | undefined {
  const request = createRequiredRequest(pattern);
  const failure = request && findRequestViolations(operations, request);
  const violations = failure?.violations.filter(
    ({ field, received }) =>
      received !== ABSENT_LABEL &&
      !received.includes('${json-unit.') &&
      !field.includes('content-type') &&
      // A rule for an entire object or array may be met by the members that the pattern ignores.
      !/^[[{]/.test(received),
  );
  return failure && violations?.length ? { ...failure, violations } : undefined;
}

function createRequiredRequest(pattern: RequestPattern): MockRequest | undefined {
  const method = listAcceptedMethods(pattern.method)?.[0];
  const path = pattern.url ?? pattern.urlPath;
  if (method === undefined || path === undefined) return undefined;
  const query = new URLSearchParams(
    Object.entries(pattern.queryParameters ?? {}).flatMap(([name, { equalTo, caseInsensitive }]) =>
      equalTo === undefined || caseInsensitive ? [] : [[name, equalTo] as [string, string]],
    ),
  );
  return toRequest({
    method,
    url: query.size === 0 || path.includes('?') ? path : `${path}?${query.toString()}`,
    headers: { 'content-type': 'application/json' },
    body: pattern.bodyPatterns?.find(({ equalToJson }) => equalToJson)?.equalToJson,
  });
}
