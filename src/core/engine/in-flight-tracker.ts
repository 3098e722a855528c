import type { MockRequest } from '../match/mock-request.js';

/** Provides the abort signals of pending delays, streams, proxied requests and webhooks. */
export class InFlightTracker {
  readonly #controllersByRequest = new Map<MockRequest, AbortController>();
  #resetController: AbortController | undefined;

  get resetSignal(): AbortSignal {
    return (this.#resetController ??= new AbortController()).signal;
  }

  getRequestSignal(request: MockRequest): AbortSignal {
    const controller = this.#controllersByRequest.getOrInsertComputed(
      request,
      () => new AbortController(),
    );
    return controller.signal;
  }

  abortRequestSignal(request: MockRequest): void {
    this.#controllersByRequest.get(request)?.abort();
    this.#controllersByRequest.delete(request);
  }

  cancelAll(): void {
    for (const request of this.#controllersByRequest.keys()) this.abortRequestSignal(request);
    this.#resetController?.abort();
    this.#resetController = undefined;
  }
}
