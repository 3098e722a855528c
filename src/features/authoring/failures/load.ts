import type { FeatureHost } from '../../../control/feature-host.js';
import type { StubOwner } from '../../../control/stub-store.js';
import { Exchange } from '../../../core/journal/exchange.js';
import { isDirectory } from '../../../storage/files.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { MockwrightError } from '../../../support/errors.js';
import { realpathSync } from '../../../support/file-system.js';
import { getBodyBytes, toMockRequest } from '../masked-exchange.js';
import type { FailureDetails, FailureSummary, SavedExchange } from './format.js';
import { listFailures } from './read.js';
import type { SavedFailure } from './read.js';
import { restoreStub } from './restore-stub.js';

/** Feature state: the stubs that the last `loadFailure` added, which the next call removes. */
function createLoadedStubList(): { layer: StubOwner; id: string }[] {
  return [];
}

/** Feature state: the failure from which `loadFailure` created each journal entry. */
function createFailuresByExchange(): WeakMap<Exchange, FailureSummary> {
  return new WeakMap();
}

/**
 * Returns the journal without the entries of a loaded failure whose test has run again, and
 * whether any entry of a loaded failure remains.
 */
export function listCurrentExchanges(host: FeatureHost): {
  exchanges: Exchange[];
  hasLoadedFailure: boolean;
} {
  const failuresByExchange = host.getFeatureState(createFailuresByExchange);
  const journal = host.journal.listEntries();
  const loaded = journal.map((entry) => failuresByExchange.get(entry)).find(Boolean);
  const hasLoadedFailure =
    !!loaded &&
    listFailures(host).failures.some(
      ({ summary }) => summary.id === loaded.id && summary.failedAt === loaded.failedAt,
    );
  const exchanges = journal.filter((entry) => hasLoadedFailure || !failuresByExchange.has(entry));
  return { exchanges, hasLoadedFailure };
}

/**
 * Whether this mock has the same root as the failed test's. Any mock can load a failure with no
 * `root`.
 */
export function canLoadFailure({ workspace }: FeatureHost, { root }: SavedFailure): boolean {
  if (root === undefined) return true;
  return !!workspace && isDirectory(root) && realpathSync(root) === realpathSync(workspace.root);
}

/** Restores the failed test's journal, scenario, stubs and states into `host`. Writes no file. */
export function loadFailure(
  host: FeatureHost,
  failure: SavedFailure,
  details: FailureDetails,
): void {
  const { journal, scenarios, stubs } = host;
  const { scenario } = failure.summary;
  if (!canLoadFailure(host, failure)) {
    const root = toDisplayPath(failure.root ?? '');
    throw new MockwrightError(
      `This test's mock had the root "${root}", and this mock has a different root. Start mockwright with --root ${root}.`,
      'conflict',
    );
  }
  // Both calls may throw, so they run before any state is replaced.
  journal.listEntriesOrThrowIfDisabled();
  scenarios.select(scenario);
  restoreStubs(host, details);
  stubs.replaceMachineStates(details.states);
  const exchanges = details.exchanges.map((saved) => toExchange(host, saved, scenario));
  for (const exchange of exchanges)
    host.getFeatureState(createFailuresByExchange).set(exchange, failure.summary);
  journal.replaceEntries(exchanges, failure.summary.requestCount - exchanges.length);
}

function restoreStubs(host: FeatureHost, details: FailureDetails): void {
  const { stubs, scenarios } = host;
  const loadedStubs = host.getFeatureState(createLoadedStubList);
  for (const { layer, id } of loadedStubs.splice(0)) stubs.removeFromMemory(layer, id);
  for (const saved of details.stubs) {
    // A test stub may declare the ID of the mapping that it overrides, so only a scenario stub is
    // skipped.
    if (saved.layer === 'scenario' && stubs.findById(saved.id)) continue;
    const layer = saved.layer === 'test' ? 'test' : scenarios.selected;
    const stub = restoreStub(host, saved);
    stubs.putInMemory(layer, stub);
    stubs.setHitCount(stub, saved.hits);
    loadedStubs.push({ layer, id: stub.id });
  }
}

function toExchange({ stubs }: FeatureHost, saved: SavedExchange, scenario: string): Exchange {
  const { id, at, request, response, fault, matched, mappingId } = saved;
  const exchange = new Exchange(toMockRequest(request), saved.scenario ?? scenario, at, id);
  exchange.isUnmatched = !matched;
  exchange.duration = saved.duration;
  exchange.violation = saved.violation;
  if (fault) exchange.result = { fault };
  else if (response)
    exchange.result = {
      status: response.status,
      headers: response.headers,
      body: getBodyBytes(response),
    };
  if (mappingId !== undefined) {
    exchange.stub = stubs.findById(mappingId) ?? {
      id: mappingId,
      mapping: { request: { method: request.method, url: request.url }, response: {} },
      source: { kind: 'memory', label: 'a mapping that is no longer served' },
    };
  }
  return exchange;
}
