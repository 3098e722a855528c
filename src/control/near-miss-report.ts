import type { Engine } from '../core/engine/engine.js';
import {
  describeDifferences,
  formatRequestLine,
  formatSection,
} from '../core/journal/describe-request.js';
import type { Exchange } from '../core/journal/exchange.js';
import { describeSource } from '../core/mapping/mapping-source.js';
import { DIFFERENCE_COST } from '../core/match/difference.js';
import { compareRequest, findNearMisses } from '../core/match/near-misses.js';
import { matchesRoute } from '../core/match/request-matcher.js';
import type { Stub } from '../core/stubs/stub.js';
import { indent } from '../support/text.js';

/**
 * The exclusive cost limit. It admits differences in headers, query or body, a wrong method, or a
 * URL typo.
 */
const NEAR_MISS_COST_LIMIT = DIFFERENCE_COST.url + DIFFERENCE_COST.maxDetailTotal;
const MAX_CHECKED_STUBS = 50;

/**
 * Describes how the nearest of `exchanges` differs from `stub`. Returns `undefined` if none is a
 * near miss.
 */
export function describeStubNearMiss(
  stub: Stub,
  exchanges: readonly Exchange[],
): string | undefined {
  const [nearMiss] = findNearMisses(
    exchanges,
    ({ request }, maxCost) =>
      compareRequest(stub.matchers, request, Math.min(maxCost, NEAR_MISS_COST_LIMIT)),
    1,
  );
  if (!nearMiss || nearMiss.cost >= NEAR_MISS_COST_LIMIT) return undefined;
  const { request, stub: matchedStub } = nearMiss.candidate;
  const responseSummary = matchedStub
    ? `which was served by ${describeSource(matchedStub.source)}`
    : 'which no stub matched';
  const reason =
    describeDifferences(nearMiss.differences) ||
    'The stub matches, but another stub takes precedence or it was added after the request.';
  return `missed ${formatRequestLine(request)}, ${responseSummary}\n${indent(reason)}`;
}

/**
 * Describes each unused test stub that a request almost matched, the likeliest cause of a failed
 * assertion.
 */
export function describeTestStubNearMisses(engine: Engine): string[] {
  if (engine.journal.size === 0) return [];
  const areUnmatchedReported = engine.options.onUnmatched === 'fail';
  const exchanges = engine.journal
    .listRetainedEntries()
    .filter(({ isUnmatched }) => !(isUnmatched && areUnmatchedReported));
  const unusedStubs = [...engine.testStubs].filter(
    (stub) =>
      stub.hasResponse && stub.stepIndex === 0 && engine.stubState.getHitCount(stub.order) === 0,
  );
  const descriptions = unusedStubs.slice(-MAX_CHECKED_STUBS).flatMap((stub) => {
    const candidateExchanges = exchanges.filter((exchange) => !isForOtherTestStub(exchange, stub));
    const description = describeStubNearMiss(stub, candidateExchanges);
    return description ? [`${stub.title}\n${indent(description)}`] : [];
  });
  return descriptions.length > 0
    ? [
        formatSection(
          'Stubs that nearly matched, which may be why this test failed',
          descriptions.join('\n'),
        ),
      ]
    : [];
}

/**
 * Whether another test stub matched the request, and the request's route differs from that of
 * `stub`.
 */
function isForOtherTestStub({ stub: matchedStub, request }: Exchange, stub: Stub): boolean {
  return matchedStub?.source.kind === 'code' && !matchesRoute(stub.matchers, request);
}
