import type { FeatureHost } from '../../../control/feature-host.js';
import type { OperationContext } from '../../../control/operation-context.js';
import { toExchangeRecord } from '../../../control/records.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { formatCount } from '../../../support/text.js';
import { canLoadFailure, loadFailure } from '../failures/load.js';
import { listFailures, matchesSearch, readFailure } from '../failures/read.js';
import type { SavedFailure } from '../failures/read.js';
import { evaluateMatch, toMatchCandidate } from '../match-evaluator.js';
import { summarizeExchange } from '../summaries.js';

const MAX_DISPLAYED_UNMATCHED_REQUESTS = 10;

function summarizeFailure(host: FeatureHost, failure: SavedFailure): object {
  const {
    format: _format,
    root: _root,
    openapi: _openapi,
    templating: _templating,
    ...summary
  } = failure.summary;
  const otherRoot = canLoadFailure(host, failure) ? undefined : toDisplayPath(failure.root ?? '');
  return { ...summary, otherRoot };
}

export function listFailedTests(
  { host }: OperationContext,
  search: string | undefined,
  limit: number,
): object {
  const { failures, unreadableCount } = listFailures(host);
  const matchingFailures = failures.filter(({ summary }) => matchesSearch(summary, search));
  return {
    total: matchingFailures.length,
    truncated: matchingFailures.length > limit,
    tests: matchingFailures.slice(0, limit).map((failure) => summarizeFailure(host, failure)),
    ...(unreadableCount > 0 && { unreadable: unreadableCount }),
  };
}

export function loadFailedTest({ host }: OperationContext, id: string): object {
  const { details, ...failure } = readFailure(host, id);
  loadFailure(host, failure, details);
  const journal = host.journal.listEntriesOrThrowIfDisabled();
  const unmatched = journal.filter(({ isUnmatched }) => isUnmatched);
  const unverifiable = journal.filter((exchange) => isMatchUnverifiable(host, exchange));
  const omittedRequestCount = failure.summary.requestCount - details.exchanges.length;
  const omittedStubCount = details.stubCount - details.stubs.length;
  const warnings = [
    omittedRequestCount > 0 &&
      `${formatCount(omittedRequestCount, 'request')} of this test could not be saved.`,
    omittedStubCount > 0 &&
      `${formatCount(omittedStubCount, 'stub')} of this test could not be saved.`,
    failure.root === undefined &&
      "This test's mock had no root, so it reads no mapping file. Add a stub() to the test, or set its mock's root.",
    unverifiable.length > 0 &&
      'The requests in unverifiableRequestIds were matched on a value that is now masked or truncated. Do not loosen a mapping because they no longer match.',
  ];
  return {
    ...summarizeFailure(host, failure),
    error: undefined,
    errors: details.errors,
    unmatchedRequests: unmatched
      .slice(-MAX_DISPLAYED_UNMATCHED_REQUESTS)
      .reverse()
      .map(toExchangeRecord)
      .map(summarizeExchange),
    stubCount: details.stubs.length,
    unverifiableRequestIds: unverifiable.map((exchange) => exchange.id),
    warnings: warnings.filter(Boolean),
    landed: 'memory',
  };
}

function isMatchUnverifiable({ stubs }: FeatureHost, { request, stub }: Exchange): boolean {
  const currentStub = stub && stubs.findById(stub.id);
  return !!currentStub && evaluateMatch(toMatchCandidate(currentStub), request) === 'unverifiable';
}
