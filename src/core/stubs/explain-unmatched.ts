import {
  describeNearMisses,
  describeRequest,
  formatRequestLine,
  formatSection,
} from '../journal/describe-request.js';
import { createDifference } from '../match/difference.js';
import type { MockRequest } from '../match/mock-request.js';
import { compareRequest, omitHighCostNearMisses, findNearMisses } from '../match/near-misses.js';
import type { NearMiss } from '../match/near-misses.js';
import type { Stub } from './stub.js';
import { suggestStub } from './suggest-stub.js';
import type { StubSuggestion } from './suggest-stub.js';

/** Returns the `stubs` that came closest to matching `request`, nearest first. */
export function findNearestStubs(
  stubs: Iterable<Stub>,
  request: MockRequest,
  maxCount?: number,
): NearMiss<Stub>[] {
  const nearMisses = findNearMisses(
    stubs,
    (stub, maxCost) => compareRequest(stub.matchers, request, maxCost),
    maxCount,
  );
  for (const { candidate, differences } of nearMisses) {
    if (!candidate.hasResponse)
      differences.push(
        createDifference('reply', 'a call to .reply() or .fault() on the stub', 'none'),
      );
  }
  return nearMisses;
}

/** Returns the masked text of both the verification failure and the 404 response. */
export function explainUnmatchedRequest(
  stubs: readonly Stub[],
  request: MockRequest,
  scenarioName: string,
  { replyCall, requestViolation }: StubSuggestion = {},
): string {
  // The steps of a sequence are adjacent and have the same matchers, so only the last is listed.
  const lastSteps = stubs.filter(
    (stub, index) => stub.statelessMatchers !== stubs[index + 1]?.statelessMatchers,
  );
  const nearMisses = omitHighCostNearMisses(findNearestStubs(lastSteps, request));
  const listItems = nearMisses.map(({ candidate, differences }) => ({
    title: candidate.title,
    differences,
  }));
  return [
    `No mapping matches ${formatRequestLine(request)} (scenario "${scenarioName}").`,
    formatSection('Request', describeRequest(request)),
    listItems.length > 0
      ? formatSection('Nearest mappings', describeNearMisses(listItems))
      : 'This scenario has no mappings.',
    requestViolation === undefined
      ? formatSection('To mock it, add', suggestStub(request, replyCall))
      : formatSection('No stub is suggested, because the request is invalid', requestViolation),
  ].join('\n\n');
}
