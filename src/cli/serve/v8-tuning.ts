import { flushCompileCache } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import type { FeatureHost } from '../../control/feature-host.js';
import { countUnsharedBytes } from '../../core/respond/response.js';

const MAX_SMALL_EXCHANGE_BYTES = 8 * 1024;
const SMALL_EXCHANGE_THRESHOLD = 1000;

/** Limits the growth of V8's heap. It affects the entire process, so a test's mock never calls it. */
export function limitHeapGrowth({ events }: FeatureHost): void {
  // V8 rejects a compile cache that was written under flags other than those at startup.
  flushCompileCache();
  // V8 treats the journal's allocation and eviction as growth, and would double the heap for no
  // gain.
  setFlagsFromString('--heap-growing-percent=50');
  // Consecutive small requests would grow the young generation by 25 MB and be no faster, but a
  // large body takes twice as long without that growth.
  let smallExchangeCount = 0;
  events.on('response', ({ request, result }) => {
    const responseBytes = result ? countUnsharedBytes(result) : 0;
    if (request.bodyByteCount + responseBytes > MAX_SMALL_EXCHANGE_BYTES) {
      if (smallExchangeCount >= SMALL_EXCHANGE_THRESHOLD)
        setFlagsFromString('--semi-space-growth-factor=2');
      smallExchangeCount = 0;
    } else if (++smallExchangeCount === SMALL_EXCHANGE_THRESHOLD) {
      setFlagsFromString('--semi-space-growth-factor=1');
    }
  });
}
