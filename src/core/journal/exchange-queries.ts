import { compareRequest, omitHighCostNearMisses, findNearMisses } from '../match/near-misses.js';
import { matchesAll } from '../match/request-matcher.js';
import type { RequestMatcher } from '../match/request-matcher.js';
import { describeNearMisses, formatRequestLine, formatSection } from './describe-request.js';
import type { Exchange } from './exchange.js';

export function filterExchanges(
  exchanges: readonly Exchange[],
  matchers: readonly RequestMatcher[],
): Exchange[] {
  return exchanges.filter(({ request }) => matchesAll(matchers, request));
}

/** Describes the requests that came closest to satisfying `matchers`, with each differing field. */
export function describeNearestRequests(
  exchanges: readonly Exchange[],
  matchers: readonly RequestMatcher[],
): string {
  if (exchanges.length === 0) return 'The mock received no requests. Does the app call mock.url?';
  const nonMatchingExchanges = new Set(exchanges);
  for (const exchange of filterExchanges(exchanges, matchers))
    nonMatchingExchanges.delete(exchange);
  const nearMisses = omitHighCostNearMisses(
    findNearMisses(nonMatchingExchanges, ({ request }, maxCost) =>
      compareRequest(matchers, request, maxCost),
    ),
  );
  if (nearMisses.length === 0) return '';
  const listItems = nearMisses.map(({ candidate, differences }) => ({
    title: formatRequestLine(candidate.request),
    differences,
  }));
  return formatSection(
    `Nearest requests (of ${exchanges.length} received)`,
    describeNearMisses(listItems),
  );
}
