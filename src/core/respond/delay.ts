import type { DelayDistribution } from '../../formats/wiremock/types.js';
import { MAX_TIMER_MILLISECONDS } from '../../support/limits.js';
import { mapMaybePromise } from '../../support/promises.js';
import type { Responder } from './response.js';

export interface DelaySettings {
  fixedDelayMilliseconds?: number | undefined;
  delayDistribution?: DelayDistribution | undefined;
}

const NO_DELAYS: DelaySettings = {};

/** Returns the shared `NO_DELAYS` object if `response` declares no delay, as most do. */
export function getDelays(response: DelaySettings): DelaySettings {
  const declaredDelay = response.fixedDelayMilliseconds ?? response.delayDistribution;
  return declaredDelay === undefined ? NO_DELAYS : response;
}

/**
 * Returns a delay in milliseconds. Each field of `stubDelays` overrides the same field of
 * `globalDelays`.
 */
export function sampleResponseDelay(
  stubDelays: DelaySettings,
  globalDelays: DelaySettings,
): number {
  const distribution = stubDelays.delayDistribution ?? globalDelays.delayDistribution;
  const fixedDelay = stubDelays.fixedDelayMilliseconds ?? globalDelays.fixedDelayMilliseconds ?? 0;
  return distribution ? fixedDelay + sampleDelay(distribution) : fixedDelay;
}

export function sampleDelay(distribution: DelayDistribution): number {
  if (distribution.type === 'fixed') return distribution.milliseconds;
  if (distribution.type === 'uniform') {
    return distribution.lower + Math.random() * (distribution.upper - distribution.lower);
  }
  const { median, sigma } = distribution;
  const maxDelay = distribution.maxValue ?? MAX_TIMER_MILLISECONDS;
  // As in WireMock, a value above `maxDelay` is resampled, so that few delays equal the maximum.
  for (let attempt = 0; attempt < 10; attempt++) {
    const sample = median * Math.exp(sampleStandardNormal() * sigma);
    if (sample <= maxDelay) return sample;
  }
  return maxDelay;
}

function sampleStandardNormal(): number {
  return Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
}

/** Calls `respond` when the request arrives, and withholds its result until `waitForRelease` ends. */
export function withRelease(respond: Responder, waitForRelease: () => Promise<unknown>): Responder {
  return (context) =>
    mapMaybePromise(respond(context), (result) => waitForRelease().then(() => result));
}
