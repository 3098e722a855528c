import type { TestRecord } from '../run-types.js';
import { getFrameKey } from './plan-runs.js';
import type { VariantRun } from './plan-runs.js';
import type { Job, RunScheduler } from './run-scheduler.js';
import { createJob, getTestRecord, hasPassed } from './suite.js';
import type { Suite } from './suite.js';
import { findOriginFrame } from './symptom-detector.js';
import type { Symptom, SymptomDetector } from './symptom-detector.js';

const MIN_STALL_TIMEOUT_MILLISECONDS = 500;

/** The symptoms of one cause. `confirmed` is the one that a second run has shown again. */
export interface SymptomGroup {
  confirmed: Symptom | undefined;
  symptoms: Symptom[];
}

function createFaultRequest({ usage, variant }: VariantRun): Job['request'] {
  const { variants: _variants, callFrames: _callFrames, ...faultUsage } = usage;
  return { fault: { usage: faultUsage, variant }, watchesExceptions: variant.type === 'edit' };
}

/** Only a confirmation waits for the test's own timeout, which is usually 5 s. */
export function createVariantJob(run: VariantRun): Job {
  const stallTimeoutMilliseconds =
    run.variant.type === 'edit'
      ? undefined
      : MIN_STALL_TIMEOUT_MILLISECONDS + run.test.record.durationMilliseconds * 2;
  return createJob(run.test, { ...createFaultRequest(run), stallTimeoutMilliseconds });
}

/** Returns the second run of `symptom`, and a run with no variant. */
function createConfirmationJobs({ run, hasUnhandledError }: Symptom): Job[] {
  const request = createFaultRequest(run);
  return [
    {
      ...createJob(run.test, { ...request, tracesPromises: hasUnhandledError }),
      needsNewWorker: true,
    },
    createJob(run.test, { watchesExceptions: request.watchesExceptions }),
  ];
}

/** A crash that is also thrown and caught with no variant is not caused by the variant. */
function isThrownWithoutVariant({ kind, frame }: Symptom, control: TestRecord): boolean {
  return (
    kind === 'crash' &&
    frame !== undefined &&
    control.thrownErrors
      .map(findOriginFrame)
      .some((origin) => origin && getFrameKey(origin) === getFrameKey(frame))
  );
}

/**
 * Groups `symptoms` by cause, and repeats one run of each group in a new worker, followed by a run
 * with no variant. If that does not confirm it, the next test of the group is tried.
 */
export async function confirmSymptoms(
  symptoms: readonly Symptom[],
  {
    scheduler,
    suite,
    detector,
  }: { scheduler: RunScheduler; suite: Suite; detector: SymptomDetector },
): Promise<SymptomGroup[]> {
  const groups = [...Map.groupBy(symptoms, ({ id }) => id).values()].map(
    (members): SymptomGroup & { candidates: Symptom[] } => ({
      confirmed: undefined,
      symptoms: members,
      candidates: members,
    }),
  );
  for (;;) {
    const attempts = groups.flatMap((group) => {
      if (group.confirmed && suite.tests.has(group.confirmed.run.test)) return [];
      group.confirmed = undefined;
      const candidate = group.candidates.find(({ run }) => suite.tests.has(run.test));
      group.candidates = group.candidates.filter(({ run }) => run.test !== candidate?.run.test);
      return candidate ? [{ group, candidate }] : [];
    });
    if (attempts.length === 0) return groups;
    const results = await scheduler.runJobs(
      'Confirming the findings',
      attempts.flatMap(({ candidate }) => createConfirmationJobs(candidate)),
    );
    for (const [index, { group, candidate }] of attempts.entries()) {
      const record = getTestRecord(results[index * 2]);
      const control = getTestRecord(results[index * 2 + 1]);
      if (!control || !hasPassed(control)) suite.excludeAsFlaky(candidate.run.test);
      else if (record && !isThrownWithoutVariant(candidate, control))
        group.confirmed = detector
          .detectSymptoms(candidate.run, record)
          .find(({ id }) => id === candidate.id);
    }
  }
}
