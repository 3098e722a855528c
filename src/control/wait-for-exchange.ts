import type { Engine } from '../core/engine/engine.js';
import type { Exchange } from '../core/journal/exchange.js';
import { matchesAll } from '../core/match/request-matcher.js';
import type { RequestMatcher } from '../core/match/request-matcher.js';
import { startTimer, stopTimer } from '../support/clock.js';
import { MockwrightError } from '../support/errors.js';

/**
 * Passes each new exchange that satisfies `matchers` to `isLastMatch`. Resolves with the first for
 * which it returns true, or with `undefined` after `timeout` ms.
 */
export async function waitForExchange(
  { events, inFlightTracker }: Engine,
  route: string,
  matchers: readonly RequestMatcher[],
  timeout: number,
  isLastMatch: (exchange: Exchange) => boolean = () => true,
): Promise<Exchange | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<Exchange | undefined>();
  const { resetSignal } = inFlightTracker;
  const onRequest = (exchange: Exchange): void => {
    try {
      if (matchesAll(matchers, exchange.request) && isLastMatch(exchange)) resolve(exchange);
    } catch (error) {
      reject(error);
    }
  };
  const onReset = (): void =>
    reject(
      new MockwrightError(
        `The mock was reset or stopped during waitForRequest('${route}'). Is an await missing?`,
      ),
    );
  const timer = startTimer(() => resolve(undefined), timeout);
  events.on('request', onRequest);
  resetSignal.addEventListener('abort', onReset);
  try {
    return await promise;
  } finally {
    stopTimer(timer);
    events.off('request', onRequest);
    resetSignal.removeEventListener('abort', onReset);
  }
}
