import type { FeatureHost } from '../../../control/feature-host.js';
import type { OperationContext } from '../../../control/operation-context.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { MockwrightError } from '../../../support/errors.js';
import { defineLazyModule } from '../../../support/lazy-module.js';
import { LIMITS } from '../../../support/limits.js';
import { readLatestFindings } from '../../faults/latest-findings.js';
import { createGapTestPlan, describeGap, listGaps, selectGaps } from '../draft/coverage-gaps.js';
import type { CoverageGap } from '../draft/coverage-gaps.js';
import { draftTests } from '../draft/draft-test.js';
import type { TestPlan } from '../draft/draft-test.js';
import { listCurrentExchanges } from '../failures/load.js';
import { readLastRunReports } from '../last-run-reports.js';
import { maskExchanges, toMockRequest } from '../masked-exchange.js';
import { findProject } from '../project.js';
import type { Runner } from '../project.js';
import { requireExchange } from '../select-exchange.js';
import { createStableRoute } from '../stable-match.js';

const loadFindingDraft = defineLazyModule(
  () => require('../finding-draft/index.js') as typeof import('../finding-draft/index.js'),
);

export interface DraftArguments {
  requestIds?: string[] | undefined;
  operation?: string | undefined;
  status?: number | undefined;
  runner?: Runner | undefined;
  title?: string | undefined;
}

export async function draftTest({ host }: OperationContext, args: DraftArguments): Promise<object> {
  const { requestIds, operation } = args;
  if (requestIds) {
    const requestedExchanges = new Set(requestIds.map((id) => requireExchange(host, id)));
    const exchanges = host.journal.listEntries().filter((entry) => requestedExchanges.has(entry));
    return draftFromJournal(host, exchanges, args);
  }
  const reports = readLastRunReports(host);
  const gaps = await listGaps(host, reports);
  const { exchanges, hasLoadedFailure } = listCurrentExchanges(host);
  // Requests from before a run that reported gaps are stale, unless their test still fails.
  const staleBefore = gaps.length > 0 && !hasLoadedFailure ? (reports[0]?.writtenAt ?? 0) : 0;
  const recentExchanges = exchanges.filter(({ receivedAt }) => receivedAt >= staleBefore);
  return operation === undefined && recentExchanges.length > 0
    ? draftFromJournal(host, recentExchanges, args)
    : draftFromGaps(host, gaps, args);
}

/** Drafts a test that fails until the bug `findingId`, from the last faults run, is fixed. */
export function draftTestFromFinding(
  { host }: OperationContext,
  findingId: string,
  { runner, title }: DraftArguments,
): object {
  const finding = readLatestFindings(host.workspace?.root)?.findings.find(
    ({ id }) => id === findingId,
  );
  if (!finding) {
    throw new MockwrightError(
      `The last "mockwright faults" has no finding with the id "${findingId}". diagnose_failures lists them in faultFindings.`,
      'not-found',
    );
  }
  const project = findProject(host);
  const selectedRunner = runner ?? project.runner ?? 'vitest';
  return {
    ...loadFindingDraft().draftFindingTest(project, finding, selectedRunner, title),
    failsUntilFixed: [finding.location, finding.message].filter(Boolean).join(': '),
  };
}

function draftFromJournal(
  host: FeatureHost,
  selectedExchanges: readonly Exchange[],
  { title, runner }: DraftArguments,
): Promise<object> {
  if (selectedExchanges.length > LIMITS.draftedRequests) {
    throw new MockwrightError(
      `A draft can contain at most ${LIMITS.draftedRequests} requests, but ${selectedExchanges.length} were selected. Select fewer with 'requestIds'.`,
      'too-large',
    );
  }
  const exchanges = maskExchanges(selectedExchanges, host.journal.listEntries());
  const routes = new Set(exchanges.map(({ request }) => createStableRoute(toMockRequest(request))));
  const plan: TestPlan = {
    title: title ?? [...routes].slice(0, 3).join(', then '),
    scenario: selectedExchanges[0]?.scenario ?? host.scenarios.selected.name,
    exchanges,
  };
  return draftTests(host, [plan], runner);
}

async function draftFromGaps(
  host: FeatureHost,
  knownGaps: readonly CoverageGap[],
  args: DraftArguments,
): Promise<object> {
  const { operation, status, title, runner } = args;
  const selectedGaps =
    operation === undefined
      ? knownGaps.slice(0, 1)
      : await selectGaps(host, knownGaps, operation, status);
  if (selectedGaps.length === 0) {
    throw new MockwrightError(
      "The journal is empty or is from a test that has run again, and no test run has reported a gap in coverage. Pass 'operation' or 'requestIds', or call load_failed_test first.",
      'not-found',
    );
  }
  const warnings: string[] = [];
  const plans = await Promise.all(
    selectedGaps.map((gap) => createGapTestPlan(host, gap, warnings)),
  );
  if (title !== undefined) {
    for (const [index, plan] of plans.entries())
      plan.title = plans.length === 1 ? title : `${title} (${selectedGaps[index]?.status})`;
  }
  const draft = await draftTests(host, plans, runner);
  const covers = selectedGaps.map(describeGap);
  const gaps = knownGaps.map(describeGap).filter((gap) => !covers.includes(gap));
  return {
    ...draft,
    warnings: [...new Set([...warnings, ...draft.warnings])],
    covers,
    gaps: gaps.slice(0, LIMITS.mcpListedRequests),
    gapCount: gaps.length,
  };
}
