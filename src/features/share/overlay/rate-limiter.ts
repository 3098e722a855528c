import { LIMITS } from '../../../support/limits.js';

/** Allows each key `maxUses` uses in any sliding window of `windowMilliseconds`. */
export class RateLimiter {
  readonly #maxUses: number;
  readonly #windowMilliseconds: number;
  /** Ordered by latest use, so that idle keys are at the front. */
  readonly #timestampsByKey = new Map<string, number[]>();

  constructor(maxUses: number, windowMilliseconds: number) {
    this.#maxUses = maxUses;
    this.#windowMilliseconds = windowMilliseconds;
  }

  isAllowed(key: string): boolean {
    return this.#getRecentTimestamps(key).length < this.#maxUses;
  }

  recordUse(key: string): void {
    const timestamps = [...this.#getRecentTimestamps(key), performance.now()];
    this.#timestampsByKey.delete(key);
    this.#timestampsByKey.set(key, timestamps);
    for (const oldestKey of this.#timestampsByKey.keys()) {
      if (this.#getRecentTimestamps(oldestKey).length > 0) return;
      this.#timestampsByKey.delete(oldestKey);
    }
  }

  #getRecentTimestamps(key: string): number[] {
    const since = performance.now() - this.#windowMilliseconds;
    return this.#timestampsByKey.get(key)?.filter((timestamp) => timestamp > since) ?? [];
  }
}

/**
 * Returns a function that records a use if it is allowed, and returns whether it was. A client can
 * get a new `visitorId` by deleting its cookie, so there is also a per-share limit.
 */
export function createVisitorRateLimiter(): (visitorId: string) => boolean {
  const visitorLimiter = new RateLimiter(
    LIMITS.shareChangesPerVisitor,
    LIMITS.shareRateWindowMilliseconds,
  );
  const shareLimiter = new RateLimiter(
    LIMITS.shareChangesPerShare,
    LIMITS.shareRateWindowMilliseconds,
  );
  return (visitorId) => {
    if (!visitorLimiter.isAllowed(visitorId) || !shareLimiter.isAllowed('')) return false;
    visitorLimiter.recordUse(visitorId);
    shareLimiter.recordUse('');
    return true;
  };
}
