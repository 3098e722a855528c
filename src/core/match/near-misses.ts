import { getRealTimestamp } from '../../support/clock.js';
import { getErrorMessage } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { createDifference, DIFFERENCE_COST, markSecretPair } from './difference.js';
import type { MockRequest } from './mock-request.js';
import type { Difference, RequestMatcher } from './request-matcher.js';

export interface NearMiss<Candidate> {
  candidate: Candidate;
  differences: Difference[];
  cost: number;
}

const CANDIDATES_PER_DEADLINE_CHECK = 8;

type RequestComparison = Omit<NearMiss<unknown>, 'candidate'>;

function listDifferences(matcher: RequestMatcher, request: MockRequest): Difference[] {
  try {
    return matcher.test(request)
      ? []
      : matcher.explainMismatch(request).map((difference) => markSecretPair(difference, request));
  } catch (error) {
    // A `where` predicate that was written for another route may throw for this request.
    return [createDifference('matcher', 'to run without an error', getErrorMessage(error))];
  }
}

const PRUNED_COMPARISON: RequestComparison = { differences: [], cost: Infinity };

function isRouteCostAtLeast(
  matchers: readonly RequestMatcher[],
  request: MockRequest,
  costLimit: number,
): boolean {
  let cost = 0;
  try {
    for (const matcher of matchers) {
      if (
        matcher.getMismatchCost &&
        !matcher.test(request) &&
        (cost += matcher.getMismatchCost(request)) >= costLimit
      )
        return true;
    }
  } catch {
    // `listDifferences` reports the error as a difference.
  }
  return false;
}

/**
 * Returns the differences between `request` and `matchers`, and their total cost. Stops as soon as
 * the cost reaches `costLimit`, so most candidates need only one URL comparison.
 */
export function compareRequest(
  matchers: readonly RequestMatcher[],
  request: MockRequest,
  costLimit: number = Infinity,
): RequestComparison {
  if (costLimit < Infinity && isRouteCostAtLeast(matchers, request, costLimit))
    return PRUNED_COMPARISON;
  const differences: Difference[] = [];
  let routeCost = 0;
  let detailCost = 0;
  let cost = 0;
  for (const matcher of matchers) {
    for (const fieldDifference of listDifferences(matcher, request)) {
      differences.push(fieldDifference);
      if (matcher.isRoute) routeCost += fieldDifference.cost;
      else detailCost += fieldDifference.cost;
    }
    cost = routeCost + (DIFFERENCE_COST.maxDetailTotal * detailCost) / (1 + detailCost);
    if (cost >= costLimit) break;
  }
  return { differences, cost };
}

/**
 * Returns up to `maxCount` candidates in ascending order of cost, with ties in input order. Stops
 * searching at the near-miss timeout in `LIMITS`.
 */
export function findNearMisses<Candidate>(
  candidates: Iterable<Candidate>,
  compare: (candidate: Candidate, costLimit: number) => RequestComparison,
  maxCount: number = 3,
): NearMiss<Candidate>[] {
  const nearMisses: NearMiss<Candidate>[] = [];
  const deadline = getRealTimestamp() + LIMITS.nearMissSearchMilliseconds;
  let prunedCount = 0;
  for (const candidate of candidates) {
    const costLimit = nearMisses[maxCount - 1]?.cost ?? Infinity;
    const comparison = compare(candidate, costLimit);
    if (comparison.cost < costLimit) {
      nearMisses.push({ candidate, ...comparison });
      nearMisses.sort((left, right) => left.cost - right.cost).splice(maxCount);
    }
    // Reading the clock is as slow as pruning a candidate, so pruned candidates share a deadline
    // check. A full comparison can take seconds, so each one is followed by a check.
    if (
      (comparison !== PRUNED_COMPARISON || ++prunedCount % CANDIDATES_PER_DEADLINE_CHECK === 0) &&
      getRealTimestamp() >= deadline
    )
      break;
  }
  return nearMisses;
}

/**
 * Omits each near miss whose cost exceeds the lowest by more than a URL mismatch. `nearMisses` must
 * be in ascending order of cost.
 */
export function omitHighCostNearMisses<Candidate>(
  nearMisses: readonly NearMiss<Candidate>[],
): NearMiss<Candidate>[] {
  const minCost = nearMisses[0]?.cost ?? 0;
  return nearMisses.filter(({ cost }) => cost <= minCost + DIFFERENCE_COST.url);
}
