import { performance } from 'node:perf_hooks';
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';
import { mainGlobal } from './main-realm.js';

// Fake timers replace the globals, so these functions are captured from `node:timers` at load.
export const startTimer: typeof setTimeout = setTimeout;
export const stopTimer: typeof clearTimeout = clearTimeout;
export const realSetImmediate: typeof setImmediate = setImmediate;
export const realNextTick = Reflect.get(mainGlobal.process, 'nextTick') as (
  callback: () => void,
) => void;

/** Returns the milliseconds since the epoch, unaffected by fake timers. */
export function getRealTimestamp(): number {
  return Math.round(performance.timeOrigin + performance.now());
}

/** Resolves after the event loop has polled for I/O at least once. */
export function waitForEventLoop(): Promise<void> {
  // An immediate that is scheduled in the poll phase runs before the next poll, so two are needed.
  return new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
}

/** Resolves after `milliseconds`, or rejects as soon as `signal` aborts. */
export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) return reject(new Error('The wait was cancelled.'));
    const cancel = (): void => {
      stopTimer(timer);
      reject(new Error('The wait was cancelled.'));
    };
    const timer = startTimer(() => {
      signal.removeEventListener('abort', cancel);
      resolve();
    }, milliseconds);
    signal.addEventListener('abort', cancel, { once: true });
  });
}
