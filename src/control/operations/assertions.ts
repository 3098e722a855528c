import type { Engine } from '../../core/engine/engine.js';
import type { MockEvents } from '../../core/events.js';
import { formatRequestLine } from '../../core/journal/describe-request.js';
import { describeNearestRequests, filterExchanges } from '../../core/journal/exchange-queries.js';
import type { Exchange } from '../../core/journal/exchange.js';
import type { JournalEntry } from '../../core/journal/journal-entry.js';
import { toJournalEntry } from '../../core/journal/to-journal-entry.js';
import type { RequestMatch } from '../../core/mapping/request-match.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { compileRouteMatch } from '../../core/match/compile-route-match.js';
import type { Stub } from '../../core/stubs/stub.js';
import { MockwrightError } from '../../support/errors.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { formatCount, indent } from '../../support/text.js';
import type { EngineContext } from '../engine-context.js';
import { describeStubNearMiss } from '../near-miss-report.js';
import { waitForExchange } from '../wait-for-exchange.js';

// The queries behind `mock.requests()`, `mock.waitForRequest()` and the matchers. Each throws if
// the journal has evicted entries, since its result could then be wrong.

/** A route such as `GET /orders/{id}`, and conditions on the rest of the request. */
export interface RouteQuery {
  route: string;
  match?: RequestMatch | undefined;
}

/** The first `maxCount` items of a list, and the length of the complete list. */
export interface TruncatedList {
  totalCount: number;
  items: string[];
}

const loadTranscript = defineLazyModule(
  () =>
    require('../../core/journal/transcript.js') as typeof import('../../core/journal/transcript.js'),
);

function selectExchanges({ engine }: EngineContext, query: RouteQuery | undefined): Exchange[] {
  const exchanges = engine.journal.requireCompleteEntries();
  return query ? filterExchanges(exchanges, compileQuery(engine, query)) : exchanges;
}

function compileQuery({ compiler }: Engine, query: RouteQuery): readonly RequestMatcher[] {
  const { route, match } = compiler.schema?.resolveQuery(query) ?? query;
  return compileRouteMatch(route, match).matchers;
}

/** The requests that match `query`, or all requests, oldest first. */
export function listRequests(context: EngineContext, query?: RouteQuery): JournalEntry[] {
  return selectExchanges(context, query).map(toJournalEntry);
}

export function listUnmatchedRequests({ engine }: EngineContext): JournalEntry[] {
  return engine.journal
    .requireCompleteEntries()
    .filter(({ isUnmatched }) => isUnmatched)
    .map(toJournalEntry);
}

/** The journal as masked text that is the same in each run, for a snapshot or an attachment. */
export function getTranscript({ engine, host }: EngineContext): string {
  const exchanges = engine.journal.requireCompleteEntries();
  const featureBlocks: MockEvents['collectTranscript'][0] = [];
  engine.events.emit('collectTranscript', featureBlocks);
  return loadTranscript().formatTranscript(exchanges, host.addresses?.url, featureBlocks);
}

export function countRequests(context: EngineContext, query: RouteQuery): number {
  return selectExchanges(context, query).length;
}

/** The masked request lines of the requests that match `query`, or of all requests. */
export function listRequestLines(
  context: EngineContext,
  maxCount: number,
  query?: RouteQuery,
): TruncatedList {
  const exchanges = selectExchanges(context, query);
  const items = exchanges.slice(0, maxCount).map(({ request }) => formatRequestLine(request));
  return { totalCount: exchanges.length, items };
}

/** Describes the requests that came closest to matching `query`. */
export function explainMissingRequest({ engine }: EngineContext, query: RouteQuery): string {
  return describeNearestRequests(
    engine.journal.requireCompleteEntries(),
    compileQuery(engine, query),
  );
}

/** The length of the longest prefix of `queries` that requests matched in that order. */
export function countMatchesInOrder(
  { engine }: EngineContext,
  queries: readonly RouteQuery[],
): number {
  const exchanges = engine.journal.requireCompleteEntries();
  const matchersByQuery = queries.map((query) => compileQuery(engine, query));
  let matchCount = 0;
  for (const { request } of exchanges) {
    const matchers = matchersByQuery[matchCount];
    if (matchers && matchesAll(matchers, request)) matchCount++;
  }
  return matchCount;
}

/** Describes the test stubs that responded less often than their `times`, which defaults to 1. */
export function listUnusedStubs(
  { engine }: EngineContext,
  maxCount: number,
): TruncatedList & { stubCount: number } {
  const { testStubs, stubState } = engine;
  const unusedStubs = [...testStubs].filter(
    ({ order, times }) => stubState.getHitCount(order) < (times ?? 1),
  );
  const items = unusedStubs.slice(0, maxCount).map((stub) => describeUnusedStub(engine, stub));
  const featureStubs: MockEvents['collectStubUsage'][0] = [];
  engine.events.emit('collectStubUsage', featureStubs);
  const featureItems = featureStubs.flatMap(({ unusedDescription }) => unusedDescription ?? []);
  return {
    stubCount: testStubs.size + featureStubs.length,
    totalCount: unusedStubs.length + featureItems.length,
    items: [...items, ...featureItems].slice(0, maxCount),
  };
}

function describeUnusedStub({ journal, stubState }: Engine, stub: Stub): string {
  const hitCount = stubState.getHitCount(stub.order);
  if (hitCount > 0)
    return `${stub.title}\n  responded ${hitCount} of ${formatCount(stub.times ?? 1, 'time')}`;
  if (stub.stepIndex > 0) return `${stub.title}\n  was never reached`;
  const nearMiss =
    journal.size > 0 ? describeStubNearMiss(stub, journal.listRetainedEntries()) : undefined;
  return `${stub.title}\n${indent(nearMiss ?? 'was never called')}`;
}

/** Resolves with match number `times` of `query`, counting the requests that have arrived. */
export async function waitForRequest(
  context: EngineContext,
  query: RouteQuery,
  timeout: number,
  times: number = 1,
): Promise<JournalEntry> {
  const { host, engine } = context;
  const { route } = query;
  const matchers = compileQuery(engine, query);
  const matches = filterExchanges(engine.journal.requireCompleteEntries(), matchers);
  if (matches.length < times && !host.isStopped)
    await waitForExchange(engine, route, matchers, timeout, (next) => matches.push(next) >= times);
  const exchange = matches[times - 1];
  if (exchange) return toJournalEntry(exchange);
  const subject =
    matches.length === 0 ? 'No request' : `Only ${matches.length} of ${times} requests`;
  const nearestRequests = describeNearestRequests(engine.journal.listRetainedEntries(), matchers);
  throw new MockwrightError(
    `${subject} matched '${route}' within ${timeout} ms.\n\n${nearestRequests}`.trimEnd(),
    'not-found',
  );
}
