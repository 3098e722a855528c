import type { Exchange } from '../../core/journal/exchange.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { compareRequest, findNearMisses } from '../../core/match/near-misses.js';
import type { NearMiss } from '../../core/match/near-misses.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { RouteIndex } from '../../core/match/route-index.js';
import type { Stub } from '../../core/stubs/stub.js';
import { isMaskedOrTruncated } from '../../support/mask.js';
import { getMatchersWithoutPredicate, hasPredicate, isUnverifiable } from './unverifiable.js';

export type MatchStatus = 'matched' | 'unmatched' | 'unverifiable';

/** A stub with only its repeatable matchers: none for state or hit count, and no predicate. */
export interface MatchCandidate {
  stub: Stub;
  matchers: readonly RequestMatcher[];
  priority: number;
  order: number;
}

export function toMatchCandidate(stub: Stub, priority: number = 0): MatchCandidate {
  return { stub, matchers: getMatchersWithoutPredicate(stub), priority, order: 0 };
}

export function evaluateMatch(candidate: MatchCandidate, request: MockRequest): MatchStatus {
  if (matchesRequest(candidate, request))
    return hasPredicate(candidate.stub) ? 'unverifiable' : 'matched';
  return hasMaskedOrTruncatedValues(request) && mightMatch(candidate, request)
    ? 'unverifiable'
    : 'unmatched';
}

/** True only for a request from a saved failure. Other requests skip the slower `mightMatch`. */
function hasMaskedOrTruncatedValues({ url, rawHeaders, rawBody }: MockRequest): boolean {
  return [url, ...rawHeaders, rawBody.toString()].some(isMaskedOrTruncated);
}

function mightMatch({ matchers }: MatchCandidate, request: MockRequest): boolean {
  return matchers.every((matcher) =>
    compareRequest([matcher], request).differences.every((difference) =>
      isUnverifiable(request, difference),
    ),
  );
}

/** A matcher that throws, for example on a timeout, counts as a mismatch. */
function matchesRequest({ matchers }: MatchCandidate, request: MockRequest): boolean {
  try {
    return matchesAll(matchers, request);
  } catch {
    return false;
  }
}

/**
 * Matches journal entries against the stubs of one scenario again, without changing the mock's
 * state.
 */
export class MatchEvaluator {
  readonly #candidates: MatchCandidate[];
  readonly #candidatesById: ReadonlyMap<string | undefined, MatchCandidate>;
  readonly #verifiableIndex = new RouteIndex<MatchCandidate>();
  readonly #unverifiableIndex = new RouteIndex<MatchCandidate>();

  constructor(stubs: readonly Stub[]) {
    this.#candidates = stubs.filter(({ hasResponse }) => hasResponse).map(toMatchCandidate);
    this.#candidatesById = new Map(
      this.#candidates.map((candidate) => [candidate.stub.id, candidate]),
    );
    for (const candidate of this.#candidates)
      (hasPredicate(candidate.stub) ? this.#unverifiableIndex : this.#verifiableIndex).add(
        candidate,
      );
  }

  evaluateExchange({ request, stub }: Exchange): MatchStatus {
    // Fast path: most requests still match the stub that served them, which avoids scanning the
    // stubs that the index cannot partition.
    const previousCandidate = this.#candidatesById.get(stub?.id);
    if (
      previousCandidate &&
      !hasPredicate(previousCandidate.stub) &&
      matchesRequest(previousCandidate, request)
    )
      return 'matched';
    if (this.#verifiableIndex.find(request, matchesRequest)) return 'matched';
    const isUndecidable = hasMaskedOrTruncatedValues(request)
      ? this.#candidates.some((candidate) => mightMatch(candidate, request))
      : this.#unverifiableIndex.find(request, matchesRequest);
    return isUndecidable ? 'unverifiable' : 'unmatched';
  }

  /**
   * Returns the stub that would respond now. The one that served the exchange remains if it has a
   * state, a hit limit or a condition that cannot be tested again.
   */
  findRespondingStub({ request, stub }: Exchange): Stub | undefined {
    const previous = this.#candidatesById.get(stub?.id);
    const previousStatus = previous ? evaluateMatch(previous, request) : 'unmatched';
    const isStateful = previous?.stub.matchers !== previous?.stub.statelessMatchers;
    if (previousStatus === 'unverifiable' || (previousStatus === 'matched' && isStateful))
      return previous?.stub;
    return this.#verifiableIndex.find(request, matchesRequest)?.stub;
  }

  findNearestMiss(request: MockRequest): NearMiss<MatchCandidate> | undefined {
    const compare = (
      { matchers }: MatchCandidate,
      maxCost: number,
    ): ReturnType<typeof compareRequest> => compareRequest(matchers, request, maxCost);
    return findNearMisses(this.#candidates, compare, 1)[0];
  }
}
