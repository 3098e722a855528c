import { isUtf8 } from 'node:buffer';
import { PathTemplate } from '../../../core/match/path-template.js';
import type { MockResponse, ResponseResult } from '../../../core/respond/response.js';
import type { ResponseDefinition } from '../../../formats/wiremock/types.js';
import { toHeaderPairs } from '../../../support/headers.js';
import { parseJsonOrUndefined } from '../../../support/json.js';
import { LIMITS } from '../../../support/limits.js';
import { appendToGroup, toOneOrMany } from '../../../support/objects.js';
import type { Fault, FaultObservation, StackFrame } from '../run-types.js';
import { applyBodyEdit, getDecodedBody } from '../variants/edit-body.js';
import { RETRY_AFTER_SECONDS } from '../variants/failure-variants.js';
import type { Call } from './call.js';
import { getRequestIdentity, isWriteRequest } from './request-identity.js';
import { getElapsedMilliseconds, getInstant, isTimerMocked } from './timer-watcher.js';
import type { Instant, TimerWatcher } from './timer-watcher.js';
import { canTruncate, isSuccess } from './usage-collector.js';
import { watchHeaderReads } from './watch-header-reads.js';

/** Allows for timers that fire slightly early. */
const MIN_RETRY_AFTER_MILLISECONDS = RETRY_AFTER_SECONDS * 900;
const FRAMING_HEADER_PATTERN = /^(content-(length|encoding)|transfer-encoding)$/i;

/** The attempts of one request that received the variant. */
interface AttemptSeries {
  idempotencyKey: string | undefined;
  callerFrame: StackFrame | undefined;
  attemptCount: number;
  retryCount: number;
  lastInjection: Instant;
  appTimerCountAtInjection: number;
}

type Observation = Omit<FaultObservation, 'hasPendingWork' | 'attemptCount'>;

/** Injects one variant into one operation for one test, and observes the app's retries. */
export class FaultInjector {
  observation: Observation | undefined;
  attemptCount: number = 0;
  readonly #fault: Fault;
  readonly #timers: TimerWatcher;
  readonly #pathTemplate: PathTemplate;
  readonly #seriesBySignature = new Map<string, AttemptSeries>();
  readonly #headerReads: ReturnType<typeof watchHeaderReads> | undefined;
  #appAttemptCount = 0;

  constructor(fault: Fault, timers: TimerWatcher) {
    this.#fault = fault;
    this.#timers = timers;
    const { route } = fault.usage;
    this.#pathTemplate = new PathTemplate(route.slice(route.indexOf(' ') + 1));
    this.#headerReads = this.#isRateLimit ? watchHeaderReads('retry-after') : undefined;
  }

  get #isRateLimit(): boolean {
    const { variant } = this.#fault;
    return variant.type === 'status' && variant.response.status === 429;
  }

  /** Returns the failure that `call` receives instead of its stub, if any. */
  selectFailure(call: Call): ResponseDefinition | undefined {
    const { variant } = this.#fault;
    if (!this.#isTarget(call)) return undefined;
    this.attemptCount++;
    if (variant.type === 'status') return this.#injectFailure(call, variant.response);
    if (variant.type === 'reset')
      return this.#injectFailure(call, { fault: 'CONNECTION_RESET_BY_PEER' });
    return undefined;
  }

  /** Returns the response that `call` receives instead of `result`, if any. */
  editResult(call: Call, result: ResponseResult): ResponseDefinition | undefined {
    const { variant } = this.#fault;
    if (!this.#isTarget(call) || !isSuccess(result)) return undefined;
    if (variant.type === 'truncated')
      return canTruncate(call, result) ? this.#injectFailure(call, truncate(result)) : undefined;
    if (variant.type !== 'edit' || result.chunks) return undefined;
    const body = parseJsonOrUndefined(getDecodedBody(result).toString());
    const editedBody = applyBodyEdit(body, variant.edit);
    if (editedBody === body || !call.documentedOperation?.isValidBody(result.status, editedBody))
      return undefined;
    return this.#recordInjection(call, { ...copyHead(result), body: JSON.stringify(editedBody) });
  }

  stop(): void {
    this.#headerReads?.stop();
  }

  /** A retry matches no stub if the first attempt has used the stub's `times`. */
  #isTarget({ operation, isMatched, request }: Call): boolean {
    const { usage } = this.#fault;
    if (operation === usage.operation) return true;
    return (
      !isMatched &&
      usage.route.startsWith(`${request.method} `) &&
      this.#pathTemplate.test(request.path)
    );
  }

  /**
   * Returns `undefined` once the app has waited for `Retry-After`, as a rate limiter does, and once
   * it has exceeded the retry limit, so that its loop ends.
   */
  #injectFailure(call: Call, response: ResponseDefinition): ResponseDefinition | undefined {
    if (this.observation?.hasExceededRetryLimit) return undefined;
    const { signature, idempotencyKey } = getRequestIdentity(call.request);
    const frames = call.getFrames();
    const callerFrame = frames.at(-1)?.origin === 'test' ? frames.at(-1) : undefined;
    const previous = this.#seriesBySignature.get(signature);
    const isEarly =
      !previous || getElapsedMilliseconds(previous.lastInjection) < MIN_RETRY_AFTER_MILLISECONDS;
    if (this.#isRateLimit && !isEarly) return undefined;

    this.#recordInjection(call, response);
    const observation = this.observation as Observation;
    const { callCount, repeatCount } = this.#fault.usage;
    const isFromTest = this.#isStartedByTest(callerFrame, previous);
    const attemptCount = (previous?.attemptCount ?? 0) + 1;
    const isRetry = previous !== undefined && !isFromTest && attemptCount > repeatCount;
    const retryCount = (previous?.retryCount ?? 0) + Number(isRetry);
    if (isRetry) {
      if (observation.retryFrames.length === 0) observation.retryFrames = frames;
      if (idempotencyKey === undefined) observation.unsafeRetry = 'no-key';
      else if (idempotencyKey !== previous.idempotencyKey)
        observation.unsafeRetry = 'different-key';
      if (this.#isRateLimit && !this.#isDelayMocked(previous)) observation.hasRetriedEarly = true;
    }
    // The total also counts retries whose URL or body contains a timestamp.
    if (!isFromTest) this.#appAttemptCount++;
    observation.hasExceededRetryLimit =
      retryCount > LIMITS.faultRetries * repeatCount ||
      this.#appAttemptCount > (LIMITS.faultRetries + 1) * callCount;
    this.#seriesBySignature.set(signature, {
      idempotencyKey,
      callerFrame,
      attemptCount,
      retryCount,
      lastInjection: getInstant(),
      appTimerCountAtInjection: this.#timers.appTimerCount,
    });
    return response;
  }

  /** A retry resumes after an `await`, so the test is at most an async frame of its stack. */
  #isStartedByTest(frame: StackFrame | undefined, previous: AttemptSeries | undefined): boolean {
    if (!frame) return false;
    const previousFrame = previous?.callerFrame;
    if (!frame.isAsync) return true;
    // A client such as axios sends every attempt after an `await`.
    return (
      previousFrame?.isAsync === true &&
      (previousFrame.line !== frame.line || this.#timers.isTestPolling)
    );
  }

  /** An app that reads `Retry-After` and then starts no timer has a stub for its `sleep`. */
  #isDelayMocked({ appTimerCountAtInjection }: AttemptSeries): boolean {
    const hasStartedTimer = this.#timers.appTimerCount > appTimerCountAtInjection;
    const hasFakeClock = getInstant().fakeTime !== undefined;
    return (
      isTimerMocked() || (this.#headerReads?.wasRead === true && !hasStartedTimer && !hasFakeClock)
    );
  }

  #recordInjection(call: Call, response: ResponseDefinition): ResponseDefinition {
    this.#timers.startTrackingApp();
    this.observation ??= {
      injectedCount: 0,
      response,
      isWrite: isWriteRequest(call.request),
      callFrames: call.getFrames(),
      retryFrames: [],
      hasRetriedEarly: false,
      hasExceededRetryLimit: false,
    };
    this.observation.injectedCount++;
    this.observation.response = response;
    return response;
  }
}

function copyHead({ status, headers }: MockResponse): ResponseDefinition {
  const valuesByName = new Map<string, string[]>();
  for (const [name, value] of toHeaderPairs(headers))
    if (!FRAMING_HEADER_PATTERN.test(name)) appendToGroup(valuesByName, name, value);
  return { status, headers: toOneOrMany(valuesByName) };
}

/** Sends the first half of the body, and then closes the connection. */
function truncate(response: MockResponse): ResponseDefinition {
  const body = getDecodedBody(response);
  const prefix = body.subarray(0, Math.floor(body.length / 2));
  const chunk = isUtf8(prefix) ? prefix.toString() : { base64Body: prefix.toString('base64') };
  return { ...copyHead(response), stream: { chunks: [chunk], end: 'break' } };
}
