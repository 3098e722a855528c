import type { EventEmitter } from 'node:events';
import type { MockEvents } from '../core/events.js';
import type { MockRequest } from '../core/match/mock-request.js';
import { captureApplicationCallSite, describeCallSite } from '../support/call-site.js';
import type { CallSite } from '../support/call-site.js';
import { startTimer, stopTimer, waitForEventLoop } from '../support/clock.js';
import { LIMITS } from '../support/limits.js';
import { getTestContext } from '../support/test-context.js';
import type { TestContext } from '../support/test-context.js';
import type { PendingRequest } from './traffic-handler.js';

export interface TrackedRequest extends PendingRequest {
  readonly test: TestContext | undefined;
  /** Captured only if `test` had already ended, because a stack trace is slow to capture. */
  readonly callSite: CallSite | undefined;
  /** It was pending when a test body began. */
  isFromHook: boolean;
}

/** Tracks the requests that clients in this process have started, until they have a response. */
export class RequestTracker {
  readonly #requests = new Set<TrackedRequest>();
  /** The subset of `#requests` that no wait has timed out on. */
  readonly #awaitedRequests = new Set<TrackedRequest>();
  readonly #events: EventEmitter<MockEvents>;
  #currentTestId: number | undefined;
  #onIdle: (() => void) | undefined;

  constructor(events: EventEmitter<MockEvents>) {
    this.#events = events;
    events.on('testStart', ({ id }) => (this.#currentTestId = id));
  }

  get hasPendingRequests(): boolean {
    return this.#awaitedRequests.size > 0;
  }

  announceRequest(callee: (...args: never[]) => unknown): PendingRequest {
    const test = getTestContext();
    const request: TrackedRequest = {
      requestLine: undefined,
      test,
      isFromHook: false,
      callSite: this.#isEarlierTest(test) ? captureApplicationCallSite(callee) : undefined,
      settle: () => {
        this.#requests.delete(request);
        if (this.#awaitedRequests.delete(request) && !this.hasPendingRequests) this.#onIdle?.();
      },
    };
    this.#requests.add(request);
    this.#awaitedRequests.add(request);
    this.#events.emit('announce', request);
    return request;
  }

  markPendingRequestsAsFromHooks(): void {
    for (const request of this.#requests) request.isFromHook = true;
  }

  /** Returns the oldest announcement with the method and URL of `request`, and only once. */
  claimAnnouncement(request: MockRequest): TrackedRequest | undefined {
    if (this.#requests.size === 0) return undefined;
    const requestLine = `${request.method} ${request.url}`;
    for (const announcement of this.#requests) {
      if (announcement.requestLine !== requestLine) continue;
      announcement.requestLine = undefined;
      this.#events.emit('claim', announcement, request);
      return announcement;
    }
    return undefined;
  }

  /** Returns `undefined` unless an earlier test than the current one started `request`. */
  describeLateCaller({ test, callSite }: TrackedRequest): string | undefined {
    if (!test || !this.#isEarlierTest(test)) return undefined;
    const location = callSite?.stack ? ` at ${describeCallSite(callSite)}` : '';
    return `The request was sent${location} by work that the earlier test "${test.name}" started. If that work belongs to the earlier test, await or cancel it there.`;
  }

  /** Waits for the pending requests, and for those that their responses cause, up to `LIMITS`. */
  async waitUntilIdle(): Promise<void> {
    // A client such as axios starts its request several microtasks after the call.
    await waitForEventLoop();
    if (!this.hasPendingRequests) return;
    let hasTimedOut = false;
    const timer = startTimer(() => {
      hasTimedOut = true;
      this.#onIdle?.();
    }, LIMITS.pendingRequestMilliseconds);
    for (let round = 0; round < LIMITS.pendingRequestChainLength; round++) {
      await new Promise<void>((resolve) => (this.#onIdle = resolve));
      await waitForEventLoop();
      if (hasTimedOut || !this.hasPendingRequests) break;
    }
    stopTimer(timer);
    if (hasTimedOut) this.#awaitedRequests.clear();
  }

  #isEarlierTest(test: TestContext | undefined): boolean {
    return (
      test !== undefined && this.#currentTestId !== undefined && test.id !== this.#currentTestId
    );
  }
}
