import type { Exchange } from '../../core/journal/exchange.js';
import { compileMetadataPattern } from '../../core/match/metadata-pattern.js';
import { compareRequest, findNearMisses } from '../../core/match/near-misses.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import type { EngineContext } from '../engine-context.js';
import { toExchangeRecord } from '../records.js';
import type { ExchangeRecord, NearMissRecord } from '../records.js';

/** Selects the journal entries that satisfy every field that is set. */
export interface ExchangeQuery {
  id?: string | undefined;
  pattern?: RequestPattern | undefined;
  /** The ID of the stub that responded. */
  stubId?: string | undefined;
  /** A pattern for the `metadata` of the stub that responded. */
  stubMetadata?: ValuePattern | undefined;
  unmatchedOnly?: boolean | undefined;
  /** Throws if entries were evicted. */
  requireComplete?: boolean | undefined;
}

export interface ExchangePageOptions {
  /** Milliseconds since the epoch. Only later requests are returned. */
  since?: number | undefined;
  /** Only this many of the latest requests are returned. */
  limit?: number | undefined;
}

export interface JournalStatus {
  isEnabled: boolean;
  entryCount: number;
  evictedCount: number;
}

function compileQuery(query: ExchangeQuery): (exchange: Exchange) => boolean {
  const { id, pattern, stubId, stubMetadata, unmatchedOnly } = query;
  const matchers = pattern ? compileRequestPattern(pattern) : [];
  const matchesMetadata = stubMetadata && compileMetadataPattern(stubMetadata);
  return (exchange) =>
    (id === undefined || exchange.id === id) &&
    (stubId === undefined || exchange.stub?.id === stubId) &&
    (!unmatchedOnly || exchange.isUnmatched) &&
    (!matchesMetadata || matchesMetadata(exchange.stub?.mapping)) &&
    matchesAll(matchers, exchange.request);
}

function selectExchanges(
  { host, pinnedScenarioName }: EngineContext,
  query: ExchangeQuery,
): Exchange[] {
  const filter = { scenarioName: pinnedScenarioName, requireComplete: query.requireComplete };
  const matchesQuery = compileQuery(query);
  return host.journal.selectEntries(filter).filter(matchesQuery);
}

export function getJournalStatus({ engine: { journal } }: EngineContext): JournalStatus {
  return {
    isEnabled: journal.limit > 0,
    entryCount: journal.size,
    evictedCount: journal.evictedCount,
  };
}

/** Returns the newest first. `totalCount` includes the entries outside `page`. */
export function listExchanges(
  context: EngineContext,
  query: ExchangeQuery = {},
  { since = -Infinity, limit }: ExchangePageOptions = {},
): { totalCount: number; exchanges: ExchangeRecord[] } {
  const matches = selectExchanges(context, query);
  const page = matches
    .filter(({ receivedAt }) => receivedAt > since)
    .reverse()
    .slice(0, limit);
  return { totalCount: matches.length, exchanges: page.map(toExchangeRecord) };
}

export function countExchanges(context: EngineContext, query: ExchangeQuery): number {
  return selectExchanges(context, query).length;
}

/** The requests that came closest to matching `pattern`, nearest first. */
export function findNearestExchanges(
  context: EngineContext,
  pattern: RequestPattern,
): NearMissRecord<ExchangeRecord>[] {
  const matchers = compileRequestPattern(pattern);
  return findNearMisses(selectExchanges(context, {}).reverse(), ({ request }, maxCost) =>
    compareRequest(matchers, request, maxCost),
  ).map(({ candidate, cost, differences }) => ({
    candidate: toExchangeRecord(candidate),
    cost,
    differences,
  }));
}

/** Returns the removed entries, newest first. */
export function removeExchanges(context: EngineContext, query: ExchangeQuery): ExchangeRecord[] {
  const { journal } = context.engine;
  if (journal.limit === 0) return [];
  const matches = new Set(selectExchanges(context, query));
  return journal
    .remove((exchange) => matches.has(exchange))
    .reverse()
    .map(toExchangeRecord);
}

export function clearJournal({ engine: { journal }, pinnedScenarioName }: EngineContext): void {
  if (pinnedScenarioName === undefined) journal.clear();
  else journal.clearScenario(pinnedScenarioName);
}
