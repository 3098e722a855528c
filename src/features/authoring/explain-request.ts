import type { StubStore } from '../../control/stub-store.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { compareRequest, omitHighCostNearMisses } from '../../core/match/near-misses.js';
import { matchesRoute } from '../../core/match/request-matcher.js';
import type { Difference } from '../../core/match/request-matcher.js';
import { findNearestStubs } from '../../core/stubs/explain-unmatched.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import {
  getMatchersWithoutPredicate,
  hasPredicate,
  isUnverifiable,
  UNVERIFIABLE_MATCHER,
} from './unverifiable.js';

export interface NearMissStub {
  stub: Stub;
  differences: Difference[];
  /** The fields that cannot be compared, because of a predicate or a masked or truncated value. */
  unverifiableFields: string[];
}

export interface RequestExplanation {
  matchedStub: Stub | undefined;
  /**
   * Nearest first. If `matchedStub` is set, only the stubs on the same route that take precedence
   * over it.
   */
  nearMisses: NearMissStub[];
}

/**
 * Compares `request` with the active stubs of `scenario`. Changes no state and calls no predicate.
 */
export function explainRequest(
  store: StubStore,
  scenario: ScenarioView,
  request: MockRequest,
): RequestExplanation {
  const stubs = store.listActive(scenario).map((stub) => withoutPredicate(store, stub));
  const matchIndex = stubs.findIndex(
    ({ matchers, hasResponse }) =>
      hasResponse && compareRequest(matchers, request, Number.MIN_VALUE).cost === 0,
  );
  const hasMatchingRoute = ({ matchers }: Stub): boolean => matchesRoute(matchers, request);
  const candidates = matchIndex < 0 ? stubs : stubs.slice(0, matchIndex).filter(hasMatchingRoute);
  const nearest = omitHighCostNearMisses(findNearestStubs(candidates, request)).map(
    ({ candidate, differences }) => ({
      stub: candidate,
      differences: differences.filter((difference) => !isUnverifiable(request, difference)),
      unverifiableFields: differences
        .filter((difference) => isUnverifiable(request, difference))
        .map(({ field }) => field),
    }),
  );
  return { matchedStub: stubs[matchIndex], nearMisses: nearest };
}

function withoutPredicate({ compiler }: StubStore, stub: Stub): Stub {
  if (!hasPredicate(stub)) return stub;
  const { mapping, source, order, templating, times, hasResponse } = stub;
  const statelessMatchers = [...getMatchersWithoutPredicate(stub), UNVERIFIABLE_MATCHER];
  const parts = {
    mapping,
    source,
    order,
    templating,
    times,
    hasResponse,
    statelessMatchers,
  };
  return compiler.createStub({ ...parts, createId: () => stub.id });
}
