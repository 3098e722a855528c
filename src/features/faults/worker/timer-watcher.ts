import { createHook } from 'node:async_hooks';
import type { AsyncHook } from 'node:async_hooks';
import { getRealTimestamp } from '../../../support/clock.js';
import { captureStack, listUserFrames } from './stack-parser.js';
import type { StackParser } from './stack-parser.js';

/** The fields of Node's `Timeout` that have no public accessor. */
interface NodeTimeout extends NodeJS.Timeout {
  _destroyed: boolean;
  _idleTimeout: number;
  _repeat: number | null;
}

/** The clock that the fake timers of Vitest and Jest attach to `setTimeout`. */
interface FakeClock {
  now: number;
  countTimers(): number;
}

export interface PendingTimer {
  delayMilliseconds: number;
  isInterval: boolean;
  isFromTest: boolean;
}

export interface Instant {
  realTime: number;
  fakeTime: number | undefined;
}

const STACK_FRAME_COUNT = 12;
const TEST_LIBRARY_PATTERN =
  /node_modules[\\/](@?vitest|@?jest(?!-environment)[\w-]*|@testing-library|wait-for-expect)[\\/]/;
/** The frames between a call to `setTimeout` and Node. */
const TIMER_IMPLEMENTATION_PATTERN =
  /^node:(internal[\\/])?(async_hooks|timers)|node_modules[\\/](jsdom|happy-dom)[\\/]/;

function getFakeClock(): FakeClock | undefined {
  return Reflect.get(globalThis.setTimeout, 'clock') as FakeClock | undefined;
}

export function getInstant(): Instant {
  return { realTime: getRealTimestamp(), fakeTime: getFakeClock()?.now };
}

/** Returns the time since `start` as the app experienced it, on the real or the fake clock. */
export function getElapsedMilliseconds(start: Instant): number {
  const { realTime, fakeTime = NaN } = getInstant();
  return Math.max(realTime - start.realTime, fakeTime - (start.fakeTime ?? NaN) || 0);
}

/** Whether `setTimeout` is a spy or a legacy fake timer, so that the app's delays are unknown. */
export function isTimerMocked(): boolean {
  return Reflect.get(globalThis.setTimeout, '_isMockFunction') === true;
}

export function hasPendingFakeTimers(): boolean {
  return isTimerMocked() || (getFakeClock()?.countTimers() ?? 0) > 0;
}

/**
 * Observes the real timers that start during a test. A pending timer of the app distinguishes a
 * backoff from a hang, and a timer of the test shows that the test itself may repeat a call.
 */
export class TimerWatcher {
  /** The test has slept or polled, as with `vi.waitFor`. */
  isTestPolling: boolean = false;
  readonly #hook: AsyncHook;
  readonly #timers = new Map<NodeTimeout, { isFromTest: boolean }>();
  /** Every timer that code outside Node has started since `startTrackingApp`. */
  readonly #appTimers: NodeTimeout[] = [];
  #isTrackingApp = false;
  #isSuspended = false;

  constructor(parser: StackParser) {
    const onInit = (_id: number, type: string, _triggerId: number, resource: object): void => {
      if (type !== 'Timeout' || this.#isSuspended) return;
      const frames = parser
        .parseFrames(captureStack(onInit, STACK_FRAME_COUNT))
        .filter(({ file }) => !TIMER_IMPLEMENTATION_PATTERN.test(file));
      const [caller] = frames;
      const isFromTestLibrary = caller !== undefined && TEST_LIBRARY_PATTERN.test(caller.file);
      // A `sleep` from the test file that the app calls is the app's timer.
      const userFrames = listUserFrames(frames);
      const isForTest =
        userFrames.length > 0 && userFrames.every(({ origin }) => origin === 'test');
      const isPolling = isForTest && (isFromTestLibrary || caller?.origin === 'test');
      this.isTestPolling ||= isPolling;
      // Before the first injection, a library's timer for the test is a wait such as `waitForRequest`.
      if (isPolling || (isForTest && !this.#isTrackingApp)) {
        this.#timers.set(resource as NodeTimeout, { isFromTest: true });
      } else if (this.#isTrackingApp && !isFromTestLibrary) {
        if (caller && !caller.file.startsWith('node:'))
          this.#appTimers.push(resource as NodeTimeout);
        this.#timers.set(resource as NodeTimeout, { isFromTest: false });
      }
    };
    this.#hook = createHook({ init: onInit, trackPromises: false }).enable();
  }

  /** Counts the referenced timers of the app, whether or not they have fired. */
  get appTimerCount(): number {
    return this.#appTimers.filter((timer) => timer.hasRef()).length;
  }

  /** Call at the first injected response. An earlier timer of the app cannot be its backoff. */
  startTrackingApp(): void {
    this.#isTrackingApp = true;
  }

  /** Omits unreferenced timers, such as the idle timeouts of sockets. */
  listPendingTimers(): PendingTimer[] {
    for (const timer of this.#timers.keys()) if (timer._destroyed) this.#timers.delete(timer);
    return [...this.#timers]
      .filter(([timer]) => timer.hasRef())
      .map(([timer, { isFromTest }]) => ({
        delayMilliseconds: timer._idleTimeout,
        isInterval: timer._repeat !== null,
        isFromTest,
      }));
  }

  /** Ignores the timers that `callback` starts synchronously. */
  runUnobserved<Result>(callback: () => Result): Result {
    this.#isSuspended = true;
    try {
      return callback();
    } finally {
      this.#isSuspended = false;
    }
  }

  stop(): void {
    this.#hook.disable();
  }
}
