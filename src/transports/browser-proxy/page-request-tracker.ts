import { startTimer, stopTimer } from '../../support/clock.js';
import { LIMITS } from '../../support/limits.js';

interface PageRequest {
  method(): string;
  url(): string;
  resourceType(): string;
}

/** The part of Playwright's `BrowserContext` that reports requests. */
export interface ObservedContext {
  on(event: 'request' | 'requestfailed', listener: (request: PageRequest) => void): unknown;
  on(event: 'response', listener: (response: { request(): PageRequest }) => void): unknown;
  pages(): { evaluate(expression: string): Promise<unknown> }[];
}

/**
 * Tracks the `fetch` and XHR calls of a browser context until they have a response, so that a call
 * that nothing awaits reaches the mock before its test is verified.
 */
export class PageRequestTracker {
  readonly #context: ObservedContext;
  readonly #pendingLines = new Map<PageRequest, string>();
  readonly #deferredLines = new Set<string>();
  #onChange: (() => void) | undefined;

  constructor(context: ObservedContext) {
    this.#context = context;
    const settle = (request: PageRequest): void => {
      if (this.#pendingLines.delete(request)) this.#onChange?.();
    };
    context.on('request', (request) => {
      if (!/^(fetch|xhr)$/.test(request.resourceType())) return;
      const { pathname, search } = new URL(request.url());
      this.#pendingLines.set(request, `${request.method()} ${pathname}${search}`);
    });
    context.on('response', (response) => settle(response.request()));
    context.on('requestfailed', settle);
  }

  /** The request, as in `GET /a?b`, is in the journal, so its delayed response is not waited for. */
  markDeferred(requestLine: string): void {
    this.#deferredLines.add(requestLine);
    this.#onChange?.();
  }

  /** Waits for the pending requests, and for those that their responses cause, up to `LIMITS`. */
  async waitUntilIdle(): Promise<void> {
    const timeout = Promise.withResolvers<'timeout'>();
    const timer = startTimer(timeout.resolve, LIMITS.pendingRequestMilliseconds, 'timeout');
    const hasTimedOut = async (work: Promise<unknown>): Promise<boolean> =>
      (await Promise.race([work, timeout.promise])) === 'timeout';
    for (let round = 0; round < LIMITS.pendingRequestChainLength; round++) {
      if ((await hasTimedOut(this.#waitForEvents())) || this.#isIdle()) break;
      const idlePromise = new Promise<void>(
        (resolve) => (this.#onChange = () => (this.#isIdle() ? resolve() : undefined)),
      );
      if (await hasTimedOut(idlePromise)) break;
    }
    stopTimer(timer);
    this.#pendingLines.clear();
    this.#deferredLines.clear();
  }

  #isIdle(): boolean {
    return this.#pendingLines.values().every((line) => this.#deferredLines.has(line));
  }

  /** A page reports its requests before it returns the result of a later evaluation. */
  #waitForEvents(): Promise<unknown> {
    return Promise.allSettled(this.#context.pages().map((page) => page.evaluate('0')));
  }
}
