import type { ResponseResult } from '../../../core/respond/response.js';
import type { ResponseDefinition } from '../../../formats/wiremock/types.js';
import {
  getRealTimestamp,
  startTimer,
  stopTimer,
  waitForEventLoop,
} from '../../../support/clock.js';
import type { ErrorRecord, RunRequest, TestRecord } from '../run-types.js';
import type { Call } from './call.js';
import { watchExceptions } from './exception-watcher.js';
import { FaultInjector } from './fault-injector.js';
import { PromiseTracer } from './promise-tracer.js';
import type { StackParser } from './stack-parser.js';
import { hasPendingFakeTimers, TimerWatcher } from './timer-watcher.js';
import type { PendingTimer } from './timer-watcher.js';
import { UsageCollector } from './usage-collector.js';

/** After the test body, work that the app started is awaited while its timers are this short. */
const MAX_AWAITED_TIMER_MILLISECONDS = 500;
/** That wait ends this long after the last request. */
const MAX_IDLE_MILLISECONDS = 1000;
const MAX_WAIT_MILLISECONDS = 20_000;
const MAX_THROWN_ERRORS = 20;
const POLL_INTERVAL_MILLISECONDS = 2;
const STALL_CHECK_INTERVAL_MILLISECONDS = 50;
/** A timer that has restarted this often since the last request polls a flag, and is no backoff. */
const POLLING_RESTART_COUNT = 10;

export interface TrafficState {
  /** A client has started a request that no mock has received. */
  readonly hasRequestsInTransit: boolean;
  /** A response is delayed, or is a stream that is still open. */
  readonly hasOpenResponses: boolean;
}

export interface TestOutcome {
  status: TestRecord['status'];
  errors: readonly unknown[];
  /** The test or one of its hooks timed out, so its code may still be running. */
  hasTimedOut: boolean;
}

/** Observes one test from its first `beforeEach` to its last `afterEach`. */
export class TestRecorder {
  readonly name: string;
  /** The requests whose delayed response has not been sent, as in a test of a timeout. */
  readonly deferredRequests: Set<object> = new Set();
  readonly #index: number;
  readonly #request: RunRequest;
  readonly #parser: StackParser;
  readonly #traffic: TrafficState;
  readonly #usages = new UsageCollector();
  readonly #timers: TimerWatcher | undefined;
  readonly #injector: FaultInjector | undefined;
  readonly #promiseTracer: PromiseTracer | undefined;
  readonly #stopWatchingExceptions: (() => void) | undefined;
  readonly #unhandledErrors: { error: unknown; promise: object | undefined }[] = [];
  readonly #thrownErrors: ErrorRecord[] = [];
  readonly #startTime = getRealTimestamp();
  #hasStalled = false;
  #stallTimer: NodeJS.Timeout | undefined;
  #hasBodyEnded = false;
  #hasBodyTimedOut = false;
  #hasPendingWork = false;
  #hasUnmatchedRequest = false;
  #hasFailedResponse = false;
  #lastRequestTime = 0;
  /** False if code of this test may run during the next run in this worker. */
  isWorkerReusable: boolean = true;

  constructor(
    { index, name }: Pick<TestRecord, 'index' | 'name'>,
    request: RunRequest,
    parser: StackParser,
    traffic: TrafficState,
  ) {
    const { fault, tracesPromises, watchesExceptions } = request;
    this.name = name;
    this.#index = index;
    this.#request = request;
    this.#parser = parser;
    this.#traffic = traffic;
    if (fault) {
      this.#timers = new TimerWatcher(parser);
      this.#injector = new FaultInjector(fault, this.#timers);
      if (tracesPromises) this.#promiseTracer = new PromiseTracer(parser);
    }
    if (watchesExceptions)
      this.#stopWatchingExceptions = watchExceptions((error) => this.#addThrownError(error));
  }

  /** The calls of `afterEach` hooks clean up after the test, so they receive no variant. */
  selectFailure(call: Call): ResponseDefinition | undefined {
    if (this.#hasBodyEnded) return undefined;
    this.#lastRequestTime = getRealTimestamp();
    this.#usages.addCall(call);
    const failure = this.#injector?.selectFailure(call);
    if (!failure && !call.isMatched) this.#hasUnmatchedRequest = true;
    return failure;
  }

  editResult(call: Call, result: ResponseResult): ResponseDefinition | undefined {
    if (this.#hasBodyEnded) return undefined;
    this.#usages.addResult(call, result);
    if (result.fault || result.status >= 400) this.#hasFailedResponse = true;
    return this.#injector?.editResult(call, result);
  }

  addUnhandledError(error: unknown, promise: object | undefined): void {
    this.#unhandledErrors.push({ error, promise });
  }

  /** Calls `abortTest` if the test exceeds the `stallTimeoutMilliseconds` of its run. */
  watchForStall(abortTest: (error: Error) => void): void {
    const { stallTimeoutMilliseconds } = this.#request;
    if (stallTimeoutMilliseconds === undefined) return;
    let lastWorkTime = getRealTimestamp();
    const checkActivity = (): void => {
      const now = getRealTimestamp();
      if (!this.#injector?.observation || this.#isWorkPending(true)) lastWorkTime = now;
      this.#hasStalled =
        now - Math.max(lastWorkTime, this.#lastRequestTime) > stallTimeoutMilliseconds;
      if (this.#hasStalled) abortTest(new Error('The test has no pending work.'));
      else this.#stallTimer?.refresh();
    };
    this.#stallTimer = this.#timers?.runUnobserved(() =>
      startTimer(checkActivity, STALL_CHECK_INTERVAL_MILLISECONDS).unref(),
    );
  }

  /** Call before the first `afterEach`. Waits for the work that the test did not await. */
  async endBody(hasTimedOut: boolean): Promise<void> {
    stopTimer(this.#stallTimer);
    this.#hasBodyTimedOut = hasTimedOut || this.#hasStalled;
    this.#hasPendingWork = hasTimedOut && this.#isWorkPending(true);
    await waitForEventLoop();
    const startTime = getRealTimestamp();
    while (this.#shouldWait(startTime)) {
      await this.#sleep();
      await waitForEventLoop();
    }
    this.#hasPendingWork ||= this.#isWorkPending(this.#hasBodyTimedOut);
    this.#hasBodyEnded = true;
  }

  /** Call after the last `afterEach`. */
  async finish({ status, errors, hasTimedOut }: TestOutcome): Promise<TestRecord> {
    // Node reports an unhandled rejection only after the microtasks have run.
    await waitForEventLoop();
    this.isWorkerReusable = !hasTimedOut && !this.#hasStalled && !this.#listAppTimers().length;
    this.#timers?.stop();
    this.#injector?.stop();
    this.#promiseTracer?.stop();
    this.#stopWatchingExceptions?.();
    const observation = this.#injector?.observation;
    return {
      index: this.#index,
      name: this.name,
      status,
      durationMilliseconds: getRealTimestamp() - this.#startTime,
      hasTimedOut: this.#hasBodyTimedOut,
      hasUnmatchedRequest: this.#hasUnmatchedRequest,
      hasFailedResponse: this.#hasFailedResponse || this.deferredRequests.size > 0,
      errors: errors.map((error) => this.#parser.toErrorRecord(error)),
      unhandledErrors: this.#unhandledErrors
        .filter(({ promise }) => !promise || !this.#promiseTracer?.isOwnedByTest(promise))
        .map(({ error }) => this.#parser.toErrorRecord(error)),
      thrownErrors: this.#thrownErrors,
      usages: this.#injector ? [] : this.#usages.listUsages(this.#request.testIndex === undefined),
      observation: observation && {
        ...observation,
        attemptCount: this.#injector?.attemptCount ?? 0,
        hasPendingWork: this.#hasPendingWork,
      },
    };
  }

  /** A library may throw and catch an error internally, so only those of the app's own code count. */
  #addThrownError(error: Pick<Error, 'stack'>): void {
    if (this.#thrownErrors.length >= MAX_THROWN_ERRORS) return;
    if (this.#parser.parseFrames(error)[0]?.origin === 'app')
      this.#thrownErrors.push(this.#parser.toErrorRecord(error));
  }

  #listAppTimers(): PendingTimer[] {
    return this.#timers?.listPendingTimers().filter(({ isFromTest }) => !isFromTest) ?? [];
  }

  #isWorkPending(includesTestTimers: boolean): boolean {
    const idleMilliseconds = getRealTimestamp() - this.#lastRequestTime;
    const mayStartRequest = ({ delayMilliseconds, isFromTest }: PendingTimer): boolean =>
      isFromTest
        ? includesTestTimers
        : delayMilliseconds * POLLING_RESTART_COUNT > idleMilliseconds;
    return (
      this.#traffic.hasRequestsInTransit ||
      this.#traffic.hasOpenResponses ||
      hasPendingFakeTimers() ||
      (this.#timers?.listPendingTimers().some(mayStartRequest) ?? false)
    );
  }

  #shouldWait(startTime: number): boolean {
    const now = getRealTimestamp();
    if (now - startTime > MAX_WAIT_MILLISECONDS) return false;
    if (now - Math.max(this.#lastRequestTime, startTime) > MAX_IDLE_MILLISECONDS) return false;
    if (this.#traffic.hasRequestsInTransit) return true;
    const { attemptCount = 0, observation } = this.#injector ?? {};
    if (this.#request.fault?.variant.type === 'edit' || observation?.hasExceededRetryLimit)
      return false;
    return this.#listAppTimers().some(
      ({ delayMilliseconds, isInterval }) =>
        delayMilliseconds <= MAX_AWAITED_TIMER_MILLISECONDS && (!isInterval || attemptCount > 1),
    );
  }

  #sleep(): Promise<void> {
    const sleep = (): Promise<void> =>
      new Promise((resolve) => startTimer(resolve, POLL_INTERVAL_MILLISECONDS));
    return this.#timers ? this.#timers.runUnobserved(sleep) : sleep();
  }
}
