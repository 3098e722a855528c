import type { RequestContext } from '../../core/request-context.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { createStatus } from './status.js';
import type { CallStatus } from './status.js';

/** Rejects the pending waits of a call that has ended early, with `status`. */
export class CallInterruption extends Error {
  readonly status: CallStatus;

  constructor(status: CallStatus) {
    super(status.message);
    this.status = status;
  }
}

/** The end of an asynchronous call: by its response, its deadline, a reset or a disconnect. */
export class CallLifetime {
  readonly #listeners = new Set<() => void>();
  #status: CallStatus | undefined;

  constructor(context: RequestContext, timeoutMilliseconds: number | undefined) {
    context.onClose(() => this.end(createStatus('CANCELLED', 'The call has ended.')));
    if (timeoutMilliseconds === undefined) return;
    const timer = startTimer(
      () => this.end(createStatus('DEADLINE_EXCEEDED', 'The deadline of the call has passed.')),
      timeoutMilliseconds,
    );
    this.onEnd(() => stopTimer(timer));
  }

  get hasEnded(): boolean {
    return this.#status !== undefined;
  }

  /** Returns a function that removes `listener`. */
  onEnd(listener: () => void): () => void {
    if (this.#status) listener();
    else this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Later calls have no effect. */
  end(status: CallStatus): void {
    this.#status ??= status;
    for (const listener of this.#listeners) listener();
    this.#listeners.clear();
  }

  /** Settles as `promise` does, or rejects with a `CallInterruption` when the call ends. */
  waitFor<Value>(promise: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const removeListener = this.onEnd(() =>
        reject(new CallInterruption(this.#status as CallStatus)),
      );
      void promise.then(resolve, reject).finally(removeListener);
    });
  }
}
