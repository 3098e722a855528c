import { createStableId } from '../../../support/ids.js';
import { LIMITS } from '../../../support/limits.js';
import { CRASH_ERROR_NAMES } from '../crash-names.js';
import type { FindingKind } from '../latest-findings.js';
import type { ErrorRecord, FaultObservation, StackFrame, TestRecord } from '../run-types.js';
import { RETRY_AFTER_SECONDS } from '../variants/failure-variants.js';
import { getFrameKey } from './plan-runs.js';
import type { VariantRun } from './plan-runs.js';
import { SourceFiles } from './source-files.js';
import { toRelativePath } from './suite.js';
import type { SuiteTest } from './suite.js';

/** An app may treat these statuses as "already done", as it does a 404 for a DELETE. */
const ALREADY_DONE_STATUSES = new Set([404, 409, 410, 412]);

/** What one run shows. Symptoms with the same `id` have one cause. */
export interface Symptom {
  id: string;
  kind: FindingKind;
  message: string;
  frame: StackFrame | undefined;
  run: VariantRun;
  observation: FaultObservation;
  hasUnhandledError: boolean;
}

type Evidence = Pick<Symptom, 'kind' | 'message' | 'frame'>;

function isAppFrame({ origin }: StackFrame): boolean {
  return origin === 'app';
}

/** Returns the frame that threw `error`, or that called the dependency which threw it. */
export function findOriginFrame({ frames }: ErrorRecord): StackFrame | undefined {
  return frames.find(({ origin }) => origin !== 'library');
}

function isThrownByApp(error: ErrorRecord): boolean {
  return findOriginFrame(error)?.origin === 'app';
}

/** The app may have failed on the 404 for that request, and not on the variant. */
export function hasNewUnmatchedRequest({ test }: VariantRun, record: TestRecord): boolean {
  return record.hasUnmatchedRequest && !test.record.hasUnmatchedRequest;
}

function describeError({ name, message }: ErrorRecord): string {
  return `${name}: ${message}`;
}

/** Decides which findings the record of a run shows. A failed assertion is never one. */
export class SymptomDetector {
  readonly #sources = new SourceFiles();
  readonly #operationsByFrame = new Map<string, Set<string>>();

  constructor(tests: Iterable<SuiteTest>) {
    for (const { operation, callFrames } of [...tests].flatMap(({ record }) => record.usages))
      for (const frame of callFrames)
        this.#operationsByFrame
          .getOrInsertComputed(getFrameKey(frame), () => new Set())
          .add(operation);
  }

  detectSymptoms(run: VariantRun, record: TestRecord): Symptom[] {
    const { observation } = record;
    if (!observation) return [];
    const outcome = hasNewUnmatchedRequest(run, record)
      ? undefined
      : this.#detectOutcome(run, record, observation);
    return [outcome, ...this.#detectUnsafeRetries(run, observation)]
      .filter((evidence) => evidence !== undefined)
      .map((evidence) => ({
        ...evidence,
        id: this.#createId(run, evidence),
        run,
        observation,
        hasUnhandledError: record.unhandledErrors.length > 0,
      }));
  }

  #detectOutcome(
    run: VariantRun,
    record: TestRecord,
    observation: FaultObservation,
  ): Evidence | undefined {
    const isSuccess = run.variant.type === 'edit';
    const crash = isSuccess ? this.#findCrash(record) : undefined;
    if (crash)
      return { kind: 'crash', message: describeError(crash), frame: findOriginFrame(crash) };
    const frame = this.#findCallFrame(observation.callFrames);
    const unhandledError = record.unhandledErrors.find(
      (error) => findOriginFrame(error)?.origin !== 'test',
    );
    if (unhandledError)
      return { kind: 'crash', message: `Unhandled ${describeError(unhandledError)}`, frame };
    if (isSuccess || observation.hasPendingWork || observation.hasExceededRetryLimit)
      return undefined;
    if (record.unhandledErrors.length > 0) return undefined;
    if (record.hasTimedOut) {
      const message = 'The test timed out, with no request pending and no retry under way';
      return { kind: 'hang', message, frame };
    }
    return isErrorIgnored(run, record, observation)
      ? { kind: 'ignored-error', message: 'Every attempt failed, and the test still passed', frame }
      : undefined;
  }

  #findCrash({
    status,
    errors,
    unhandledErrors,
    thrownErrors,
  }: TestRecord): ErrorRecord | undefined {
    const isAccidental = (error: ErrorRecord): boolean => {
      const frame = findOriginFrame(error);
      return (
        CRASH_ERROR_NAMES.has(error.name) &&
        frame?.origin === 'app' &&
        !this.#sources.isErrorConstruction(frame)
      );
    };
    const visibleError = [...errors, ...unhandledErrors].find(isAccidental);
    if (visibleError || status !== 'failed' || errors.some(isThrownByApp)) return visibleError;
    // A framework may have caught it. If the app itself has, it reports the error on purpose.
    return thrownErrors.find(
      (error) =>
        isAccidental(error) &&
        !error.frames.filter(isAppFrame).some((frame) => this.#sources.isInsideCatchScope(frame)),
    );
  }

  #detectUnsafeRetries({ usage, variant }: VariantRun, observation: FaultObservation): Evidence[] {
    const { unsafeRetry, isWrite, retryFrames, callFrames } = observation;
    // A retry resumes in the function that has the loop, so that is its outermost synchronous frame.
    const frame =
      retryFrames.findLast((candidate) => isAppFrame(candidate) && !candidate.isAsync) ??
      this.#findCallFrame(callFrames);
    const evidence: Evidence[] = [];
    if (
      unsafeRetry &&
      isWrite &&
      variant.type === 'reset' &&
      /^(POST|PATCH) /.test(usage.operation)
    ) {
      const key = unsafeRetry === 'no-key' ? 'no idempotency key' : 'a different idempotency key';
      const message = `The request was sent again after a reset, with ${key}`;
      evidence.push({ kind: 'duplicate-write', message, frame });
    }
    if (observation.hasExceededRetryLimit) {
      const message = `The app was still retrying after ${LIMITS.faultRetries} retries`;
      evidence.push({ kind: 'retry-storm', message, frame });
    } else if (observation.hasRetriedEarly) {
      const message = `The app retried before the ${RETRY_AFTER_SECONDS} s of Retry-After had passed`;
      evidence.push({ kind: 'retry-storm', message, frame });
    }
    return evidence;
  }

  /** Skips the frames of a helper that sends several operations. */
  #findCallFrame(frames: readonly StackFrame[]): StackFrame | undefined {
    const appFrames = frames.filter(isAppFrame);
    const isShared = (frame: StackFrame): boolean =>
      (this.#operationsByFrame.get(getFrameKey(frame))?.size ?? 0) > 1;
    return appFrames.find((frame) => !isShared(frame)) ?? appFrames[0];
  }

  /** Uses the text of the line and not its number, so that an edit elsewhere keeps the ID. */
  #createId({ usage }: VariantRun, { kind, frame }: Evidence): string {
    const source = frame && [toRelativePath(frame.file), this.#sources.getLine(frame).trim()];
    return createStableId(JSON.stringify([kind, usage.operation, source])).slice(0, 8);
  }
}

function isErrorIgnored(
  { test, variant }: VariantRun,
  { status }: TestRecord,
  { isWrite, injectedCount, attemptCount, callFrames }: FaultObservation,
): boolean {
  // The server has performed a write whose response is truncated.
  if (variant.type === 'truncated') return false;
  if (variant.type === 'status' && ALREADY_DONE_STATUSES.has(variant.response.status)) return false;
  // A test of error handling is meant to pass on a failure.
  if (test.record.hasFailedResponse) return false;
  const isSentByTest = callFrames.length > 0 && !callFrames.some(isAppFrame);
  return status === 'passed' && isWrite && injectedCount === attemptCount && !isSentByTest;
}
