import { distance } from 'fastest-levenshtein';
import type { Exchange } from '../../../core/journal/exchange.js';
import { describeSource } from '../../../core/mapping/mapping-source.js';
import { ABSENT_LABEL } from '../../../core/match/difference.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import { matchesRoute } from '../../../core/match/request-matcher.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { getUrlCondition } from '../../../formats/wiremock/describe-route.js';
import { OperationMatcher } from '../../coverage/operation-matcher.js';
import { describeOperation } from '../../openapi/operation-index.js';
import { findRequestViolations } from '../contract-check.js';
import { explainRequest } from '../explain-request.js';
import type { NearMissStub } from '../explain-request.js';
import { createStableMatch, createStableRoute } from '../stable-match.js';
import { suggestMapping } from '../suggest-mapping.js';
import { toDifferenceResult } from '../summaries.js';
import type { Cause, DiagnosisContext } from './cause.js';
import { createInvalidRequestCause, createResolvedCause } from './contract-cause.js';

const MAX_DISPLAYED_DIFFERENCES = 10;

/**
 * Decides why no stub matched. The contract decides first. Then a stub that the test wrote, or a
 * mapping for the same route, counts as the specification of the request.
 */
export function findUnmatchedCause(context: DiagnosisContext, exchange: Exchange): Cause {
  const { host, operations } = context;
  const { request } = exchange;
  const violations = findRequestViolations(operations, request);
  if (violations) return createInvalidRequestCause(violations);
  const scenario = host.scenarios.get(exchange.scenario);
  const { matchedStub, nearMisses } = explainRequest(host.stubs, scenario, request);
  if (matchedStub) return createLateStubCause(matchedStub);
  const [nearest] = nearMisses;
  const isDocumented = operations.find(request.method, request.path) !== undefined;
  return (
    (isDocumented ? undefined : findMisspelledOperation(context, request)) ??
    (nearest && findNearMissCause(context, request, nearest, isDocumented)) ??
    createMissingMappingCause(context, exchange, nearest, isDocumented)
  );
}

function createLateStubCause(stub: Stub): Cause {
  if (stub.source.kind === 'file' && stub.mapping.requiredScenarioState === undefined)
    return createResolvedCause(stub);
  const source = describeSource(stub.source);
  return {
    verdict: 'mock',
    reason: 'This stub matches, but was not active yet when the request arrived.',
    source,
    fix: 'Add the stub, or set its state, before the app sends the request.',
    groupKey: [source],
  };
}

function findMisspelledOperation(
  { operations }: DiagnosisContext,
  { method, path }: MockRequest,
): Cause | undefined {
  const operation = operations.all.find(
    (candidate) => candidate.method === method && isMisspelling(path, candidate.fullPath),
  );
  if (!operation) return undefined;
  return {
    verdict: 'app',
    reason: `The path is not documented, and resembles ${describeOperation(operation)}.`,
    source: operation.specification.label,
    differences: [
      toDifferenceResult({ field: 'path', expected: operation.fullPath, received: path, cost: 0 }),
    ],
    fix: 'Correct the URL in the app.',
    groupKey: [],
  };
}

/** Whether `path` differs from `template` in one word only, and only slightly. An ID is not a word. */
function isMisspelling(path: string, template: string): boolean {
  const segments = path.split('/');
  const expectedSegments = template.split('/');
  if (segments.length !== expectedSegments.length) return false;
  const differing = expectedSegments.flatMap((expected, index) =>
    expected.includes('{') || expected === segments[index] ? [] : [[expected, segments[index]]],
  ) as [string, string][];
  return (
    differing.length === 1 &&
    differing.every(
      ([expected, actual]) =>
        /^(v\d+|\D+)$/.test(expected) &&
        distance(expected, actual) <= (expected.length > 5 ? 2 : 1),
    )
  );
}

function describeNearMiss({
  stub,
  differences,
  unverifiableFields,
}: NearMissStub): Required<Pick<Cause, 'source' | 'differences'>> {
  return {
    source: describeSource(stub.source),
    differences: [
      ...differences.map(toDifferenceResult),
      ...(differences.length > 0 ? [] : unverifiableFields).map((field) => ({
        field,
        wanted: '(masked, or code)',
        received: '(another value)',
      })),
    ].slice(0, MAX_DISPLAYED_DIFFERENCES),
  };
}

/** Returns `undefined` if `nearest` was written for another request. */
function findNearMissCause(
  { host, operations }: DiagnosisContext,
  request: MockRequest,
  nearest: NearMissStub,
  isDocumented: boolean,
): Cause | undefined {
  const { stub, differences } = nearest;
  const description = describeNearMiss(nearest);
  const common = { ...description, groupKey: [description] };
  const hasSameRoute = matchesRoute(stub.matchers, request);
  const hasSimilarRoute = hasSameRoute || hasSimilarUrl(stub, request);
  // `stub` is a copy if it has a predicate.
  const isTestStub = host.stubs.listTestStubs().some(({ id }) => id === stub.id);
  const isUnusedTestStub = isTestStub && host.stubs.getHitCount(stub) === 0;
  if (hasSameRoute && !stub.hasResponse) {
    const fix = 'Call .reply() on the stub at source.';
    return { verdict: 'mock', reason: 'The stub has no response.', ...common, fix };
  }
  const isStubUndocumented = (): boolean =>
    new OperationMatcher(operations).findOperations(stub).length === 0;
  if (
    isDocumented &&
    !hasSameRoute &&
    (hasSimilarRoute || isUnusedTestStub) &&
    isStubUndocumented()
  ) {
    const reason = "The request is valid, and the stub's route is not documented.";
    return { verdict: 'mock', reason, ...common, fix: 'Correct the route at source.' };
  }
  const lacksHeader = differences.every(
    ({ field, received }) => /^(header|cookie) /.test(field) && received === ABSENT_LABEL,
  );
  const isAppWrong = isDocumented
    ? (hasSameRoute && (isTestStub || lacksHeader)) ||
      (isUnusedTestStub && hasSameOperation(operations, stub, request))
    : hasSimilarRoute;
  if (!isAppWrong) return undefined;
  return {
    verdict: 'app',
    isInferred: true,
    reason: `The request differs from what ${isTestStub ? "the test's stub" : 'the mapping'} expects.`,
    ...common,
    fix: 'Correct the request in the app. Only if it is intended, change source.',
  };
}

/** Whether the route of `stub` differs from the request in one word of its path only. */
function hasSimilarUrl({ matchers, mapping }: Stub, request: MockRequest): boolean {
  const url = getUrlCondition(mapping.request)?.value.split('?')[0] ?? '';
  const failedRouteMatchers = matchers.filter(
    (matcher) => matcher.isRoute && !matcher.test(request),
  );
  return failedRouteMatchers.length === 1 && isMisspelling(request.path, url);
}

function hasSameOperation(
  operations: DiagnosisContext['operations'],
  stub: Stub,
  { method, path }: MockRequest,
): boolean {
  const stubOperations = new OperationMatcher(operations).findOperations(stub);
  return operations.findAll(method, path).some((operation) => stubOperations.includes(operation));
}

function createMissingMappingCause(
  { host, operations }: DiagnosisContext,
  { request, scenario }: Exchange,
  nearest: NearMissStub | undefined,
  isDocumented: boolean,
): Cause {
  const isRelated =
    nearest &&
    (matchesRoute(nearest.stub.matchers, request) ||
      hasSameOperation(operations, nearest.stub, request));
  const common = {
    ...(isRelated && describeNearMiss(nearest)),
    groupKey: [scenario, createStableRoute(request), createStableMatch(request)],
    createRemedy: async () => ({
      mapping: (await suggestMapping(host, request)).mapping,
      scenario,
    }),
  };
  const fix = host.workspace
    ? `${isDocumented ? 'Check' : 'Fill in'} the response in mapping, and pass it to create_mapping.`
    : "This test's mock has no root, so pass mapping to mock.stub() in the test.";
  if (isDocumented)
    return { verdict: 'mock', reason: 'The request is valid, and has no mapping.', ...common, fix };
  if (operations.all.length === 0) {
    const reason = 'The request has no mapping.';
    return { verdict: 'mock', isInferred: true, reason, ...common, fix };
  }
  return {
    verdict: 'contract',
    isInferred: true,
    reason: 'The request has no mapping, and the document has no such operation.',
    ...common,
    fix: `If the API has it, add it to the document; otherwise correct the app. ${fix}`,
  };
}
