import type { FeatureHost } from '../../../control/feature-host.js';
import type { OperationContext } from '../../../control/operation-context.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { compareRequest } from '../../../core/match/near-misses.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { LIMITS } from '../../../support/limits.js';
import { maskAndTruncate } from '../../../support/mask.js';
import type { ContractFailure } from '../../openapi/contract/route.js';
import type { OperationIndex } from '../../openapi/operation-index.js';
import {
  findExchangeViolations,
  getContractOperations,
  summarizeViolations,
} from '../contract-check.js';
import { createJournalMasker } from '../masked-exchange.js';
import { evaluateMatch, MatchEvaluator, toMatchCandidate } from '../match-evaluator.js';
import type { MatchStatus } from '../match-evaluator.js';
import { getServingScenario } from '../select-exchange.js';
import { summarizeMapping, toDifferenceResult } from '../summaries.js';
import { hasPredicate } from '../unverifiable.js';
import { findMappingViolations } from './check-mapping.js';

/** Limited because each explanation compares the request with every mapping. */
const MAX_EXPLAINED_REQUESTS = 10;
const MAX_DISPLAYED_DIFFERENCES = 10;

/** Matches the journal's latest `limit` requests again, against the mapping `id` or against all. */
export async function verifyMappingMatches(
  { host }: OperationContext,
  id: string | undefined,
  limit: number = Infinity,
): Promise<object> {
  const { stubs, journal, scenarios } = host;
  const operations = await getContractOperations(host);
  const stub = id === undefined ? undefined : stubs.requireById(id);
  const exchanges = journal.listEntriesOrThrowIfDisabled().slice(-limit).reverse();
  const getEvaluator = createEvaluatorCache(host);
  const report = stub ? verifyStub(stub, exchanges) : verifyActiveStubs(getEvaluator, exchanges);
  const contractViolations = listContractViolations(host, operations, exchanges, stub, (exchange) =>
    getEvaluator(exchange).findRespondingStub(exchange),
  );
  for (const { request } of exchanges) request.clearParsedValues();
  return {
    scenario: scenarios.selected.name,
    checkedRequests: exchanges.length,
    ...(journal.evictedCount > 0 && { droppedFromJournal: journal.evictedCount }),
    ...report,
    ...(operations.all.length > 0 && {
      contractViolationCount: contractViolations.length,
      contractViolations: contractViolations.slice(0, MAX_EXPLAINED_REQUESTS),
    }),
    notVerifiableMappings: (stub ? [stub] : stubs.listActive())
      .filter(hasPredicate)
      .map(summarizeMapping),
  };
}

/** Reports the requests that `stub` matches now, and those that it served but no longer matches. */
function verifyStub(stub: Stub, exchanges: readonly Exchange[]): object {
  if (hasPredicate(stub)) return {};
  const candidate = toMatchCandidate(stub);
  const { matched, unmatched, unverifiable } = groupByMatchStatus(exchanges, ({ request }) =>
    evaluateMatch(candidate, request),
  );
  const noLongerMatched = unmatched.filter((exchange) => exchange.stub?.id === stub.id);
  const explainExchange = ({ request }: Exchange): object => ({
    differences: compareRequest(candidate.matchers, request)
      .differences.slice(0, MAX_DISPLAYED_DIFFERENCES)
      .map(toDifferenceResult),
  });
  return {
    mapping: summarizeMapping(stub),
    matchedCount: matched.length,
    unmatchedCount: noLongerMatched.length,
    ...listRequests('matchedRequests', matched),
    ...listRequests('unmatchedRequests', noLongerMatched, explainExchange),
    ...listUnverifiable(unverifiable),
  };
}

function verifyActiveStubs(
  getEvaluator: (exchange: Exchange) => MatchEvaluator,
  exchanges: readonly Exchange[],
): object {
  const { matched, unmatched, unverifiable } = groupByMatchStatus(exchanges, (exchange) =>
    getEvaluator(exchange).evaluateExchange(exchange),
  );
  const explainExchange = (exchange: Exchange): object => {
    const nearMiss = getEvaluator(exchange).findNearestMiss(exchange.request);
    return {
      nearestMapping: nearMiss && summarizeMapping(nearMiss.candidate.stub),
      differences: nearMiss?.differences
        .slice(0, MAX_DISPLAYED_DIFFERENCES)
        .map(toDifferenceResult),
    };
  };
  return {
    matchedCount: matched.length,
    unmatchedCount: unmatched.length,
    ...listRequests('unmatchedRequests', unmatched, explainExchange),
    ...listUnverifiable(unverifiable),
  };
}

/** Returns one entry for each stub that would fail a test, or only for `selectedStub` if it is set. */
function listContractViolations(
  host: FeatureHost,
  operations: OperationIndex,
  exchanges: readonly Exchange[],
  selectedStub: Stub | undefined,
  findRespondingStub: (exchange: Exchange) => Stub | undefined,
): object[] {
  if (operations.all.length === 0) return [];
  const failuresByStub = new Map<Stub, ContractFailure>();
  for (const exchange of exchanges) {
    const stub = findRespondingStub(exchange);
    if (!stub || stub !== (selectedStub ?? stub) || failuresByStub.has(stub)) continue;
    const scenario = getServingScenario(host, exchange);
    const failure = findExchangeViolations(operations, scenario, stub, exchange);
    if (failure) failuresByStub.set(stub, failure);
  }
  // A mapping that no request has reached yet can be invalid too. A builder's response may be computed.
  if (selectedStub && selectedStub.templating !== 'never' && failuresByStub.size === 0) {
    const [failure] = findMappingViolations(host, operations, selectedStub);
    if (failure) failuresByStub.set(selectedStub, failure);
  }
  const maskSecrets = createJournalMasker(exchanges);
  return [...failuresByStub].map(([stub, failure]) => ({
    mapping: summarizeMapping(stub),
    ...summarizeViolations(failure, maskSecrets),
  }));
}

function groupByMatchStatus(
  exchanges: readonly Exchange[],
  getMatchStatus: (exchange: Exchange) => MatchStatus,
): Record<MatchStatus, Exchange[]> {
  const groups: Record<MatchStatus, Exchange[]> = { matched: [], unmatched: [], unverifiable: [] };
  for (const exchange of exchanges) groups[getMatchStatus(exchange)].push(exchange);
  return groups;
}

function listUnverifiable(exchanges: readonly Exchange[]): object {
  return {
    notVerifiableCount: exchanges.length,
    ...(exchanges.length > 0 && listRequests('notVerifiableRequests', exchanges)),
  };
}

function createEvaluatorCache(host: FeatureHost): (exchange: Exchange) => MatchEvaluator {
  const evaluatorsByScenario = new Map<ScenarioView, MatchEvaluator>();
  return (exchange) =>
    evaluatorsByScenario.getOrInsertComputed(
      getServingScenario(host, exchange),
      (scenario) => new MatchEvaluator(host.stubs.listActive(scenario)),
    );
}

/**
 * Groups repeated requests into one row with a `count`. Requests that a stub served are listed
 * first.
 */
function listRequests(
  field: string,
  exchanges: readonly Exchange[],
  explainExchange?: (exchange: Exchange) => object,
): object {
  const servedFirst = exchanges.toSorted((left, right) => +left.isUnmatched - +right.isUnmatched);
  const groups = Map.groupBy(
    servedFirst,
    ({ scenario, request, stub }) => `${scenario} ${stub?.id} ${request.method} ${request.url}`,
  );
  const rows = [...groups.values()].slice(0, LIMITS.mcpListedRequests).map((group, index) => {
    const latest = group[0] as Exchange;
    return {
      method: latest.request.method,
      url: maskAndTruncate(latest.request.url, LIMITS.mcpListedCharacters),
      scenario: latest.scenario,
      count: group.length,
      servedBy: latest.stub?.id,
      ...(index < MAX_EXPLAINED_REQUESTS && explainExchange?.(latest)),
    };
  });
  return { [field]: rows, ...(rows.length < groups.size && { truncated: true }) };
}
