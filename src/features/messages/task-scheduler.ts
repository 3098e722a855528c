import type { FeatureHost } from '../../control/feature-host.js';
import { startTimer, stopTimer, waitForEventLoop } from '../../support/clock.js';

/** The delays and waits of one mock, all of which a reset or a stop cancels. */
export class TaskScheduler {
  /** Increases with each reset, and when the mock stops. */
  generation: number = 0;
  readonly #host: FeatureHost;
  readonly #cancelCallbacks = new Set<() => void>();
  #isAwaitingClient = false;

  constructor(host: FeatureHost) {
    this.#host = host;
    host.events.on('reset', () => this.#cancelAll());
    host.onStop(() => this.#cancelAll());
  }

  /** Calls `callback` after `milliseconds`, or at a reset or stop. Returns a function that unschedules it. */
  schedule(milliseconds: number, callback: (isCancelled: boolean) => void): () => void {
    const unschedule = (): void => {
      stopTimer(timer);
      this.#cancelCallbacks.delete(cancel);
    };
    const finish = (isCancelled: boolean): void => {
      unschedule();
      callback(isCancelled);
    };
    const cancel = (): void => finish(true);
    const timer = startTimer(finish, milliseconds, false);
    this.#cancelCallbacks.add(cancel);
    return unschedule;
  }

  /**
   * Makes the end of a test wait until a client in this process has read what the mock wrote. A
   * message that the client sends in response then belongs to the same test.
   */
  awaitClientReaction(): void {
    if (this.#isAwaitingClient) return;
    const announcement = this.#host.announceRequest(waitForEventLoop);
    if (!announcement) return;
    this.#isAwaitingClient = true;
    void waitForEventLoop().then(() => {
      this.#isAwaitingClient = false;
      announcement.settle();
    });
  }

  #cancelAll(): void {
    this.generation++;
    for (const cancel of this.#cancelCallbacks) cancel();
  }
}
