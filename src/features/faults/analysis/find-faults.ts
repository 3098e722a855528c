import type { TestFile } from '../driver-protocol.js';
import { FINDING_KINDS } from '../latest-findings.js';
import type { FaultsReport, GroupedFinding, UntriedVariants } from '../report-types.js';
import type { TestRecord } from '../run-types.js';
import { confirmSymptoms, createVariantJob } from './confirm-symptoms.js';
import { formatStub } from './format-stub.js';
import { getCodePathKey, planRuns } from './plan-runs.js';
import type { VariantRun } from './plan-runs.js';
import type { RunScheduler } from './run-scheduler.js';
import { getTestRecord, Suite, toRelativePath } from './suite.js';
import { findOriginFrame, hasNewUnmatchedRequest, SymptomDetector } from './symptom-detector.js';
import type { Symptom } from './symptom-detector.js';

export interface SearchResult {
  report: Omit<FaultsReport, 'knownFindings' | 'fixedFindings'>;
  /** The runs that had a result, whether or not it was a finding. */
  conclusiveRuns: VariantRun[];
  /** The absolute paths of the mocks directories. */
  roots: string[];
}

type UntriedReason = UntriedVariants['reason'];

/** Orders by code unit, so that a report does not depend on the locale. */
export function compareTexts(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

/** Runs the suite, then at most `maxRunCount` variants, and then confirms what they show. */
export async function findFaults(
  scheduler: RunScheduler,
  files: readonly TestFile[],
  maxRunCount: number,
): Promise<SearchResult> {
  const suite = new Suite(scheduler);
  await suite.discoverTests(
    files.toSorted((left, right) => compareTexts(left.path + left.key, right.path + right.key)),
  );
  let plan: VariantRun[];
  do plan = planRuns(suite.tests);
  while (await suite.verifyTests(new Set(plan.slice(0, maxRunCount).map(({ test }) => test))));

  const runs = plan.slice(0, maxRunCount);
  const results = await scheduler.runJobs('Running the variants', runs.map(createVariantJob));
  const recordsByRun = new Map(runs.map((run, index) => [run, getTestRecord(results[index])]));
  const detector = new SymptomDetector(suite.tests);
  const groups = await confirmSymptoms(listSymptoms(recordsByRun, detector), {
    scheduler,
    suite,
    detector,
  });

  const isIncluded = ({ test }: VariantRun): boolean => suite.tests.has(test);
  const unconfirmedRuns = new Set(
    groups.flatMap(({ confirmed, symptoms }) => (confirmed ? [] : symptoms.map(({ run }) => run))),
  );
  const runsByReason = Map.groupBy(plan.filter(isIncluded), (run): UntriedReason | undefined => {
    if (!recordsByRun.has(run)) return 'max-runs';
    return unconfirmedRuns.has(run) ? 'unconfirmed' : getUntriedReason(run, recordsByRun.get(run));
  });
  const findings = groups.flatMap(({ confirmed, symptoms }) =>
    confirmed ? [toFinding(confirmed, symptoms.map(({ run }) => run).filter(isIncluded))] : [],
  );
  return {
    report: {
      runCount: runs.length,
      testCount: new Set(runs.map(({ test }) => test)).size,
      operationCount: new Set(runs.map(({ usage }) => usage.operation)).size,
      findings: findings.sort(compareFindings),
      excludedTests: suite.excludedTests,
      notTried: [...runsByReason].flatMap(([reason, untriedRuns]) =>
        reason ? summarizeUntriedRuns(reason, untriedRuns) : [],
      ),
    },
    conclusiveRuns: runsByReason.get(undefined) ?? [],
    roots: [...suite.roots],
  };
}

function listSymptoms(
  recordsByRun: ReadonlyMap<VariantRun, TestRecord | undefined>,
  detector: SymptomDetector,
): Symptom[] {
  const entries = [...recordsByRun];
  // If the same code threw the failure to another test, the test that passed expects an error.
  const throwingCodePaths = new Set(
    entries
      .filter(
        ([run, record]) => run.usage.callFrames.length > 0 && record && hasReceivedError(record),
      )
      .map(([run]) => getCodePathKey(run)),
  );
  return entries
    .flatMap(([run, record]) => (record ? detector.detectSymptoms(run, record) : []))
    .filter(
      ({ kind, run }) => kind !== 'ignored-error' || !throwingCodePaths.has(getCodePathKey(run)),
    );
}

/** Whether the test failed with an error that is no assertion. That of `fetch` may have no frames. */
function hasReceivedError({ errors: [error], hasTimedOut }: TestRecord): boolean {
  if (!error || hasTimedOut || error.name === 'MockwrightError') return false;
  return findOriginFrame(error)?.origin !== 'test';
}

function getUntriedReason(
  run: VariantRun,
  record: TestRecord | undefined,
): UntriedReason | undefined {
  if (!record) return 'aborted';
  if (!record.observation) return 'not-reached';
  return hasNewUnmatchedRequest(run, record) ? 'unmatched' : undefined;
}

function summarizeUntriedRuns(reason: UntriedReason, runs: VariantRun[]): UntriedVariants[] {
  return [...Map.groupBy(runs, ({ usage }) => usage)].map(([{ operation }, usageRuns]) => ({
    ...(usageRuns[0] as VariantRun).test.reference,
    operation,
    variants: usageRuns.map(({ variant }) => variant.name),
    reason,
  }));
}

function toFinding(symptom: Symptom, groupRuns: readonly VariantRun[]): GroupedFinding {
  const { id, kind, message, frame, run } = symptom;
  const variantNames = new Set(groupRuns.map(({ variant }) => variant.name));
  const tests = new Set(groupRuns.map(({ test }) => test));
  variantNames.delete(run.variant.name);
  tests.delete(run.test);
  return {
    id,
    kind,
    operation: run.usage.operation,
    variant: run.variant.name,
    ...run.test.reference,
    location: frame && `${toRelativePath(frame.file)}:${frame.line}`,
    message,
    stub: formatStub(symptom),
    otherVariants: [...variantNames],
    otherTests: [...tests].map(({ reference }) => reference),
  };
}

function compareFindings(left: GroupedFinding, right: GroupedFinding): number {
  return (
    FINDING_KINDS.indexOf(left.kind) - FINDING_KINDS.indexOf(right.kind) ||
    compareTexts(left.operation, right.operation) ||
    compareTexts(left.variant + left.id, right.variant + right.id)
  );
}
