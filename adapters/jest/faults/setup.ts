import { expect } from '@jest/globals';
import {
  getFaultRunSlot,
  getFileKey,
  RunQueue,
  RunRecorder,
} from '../../../src/features/faults/adapter-api.js';
import { getRealTimestamp } from '../../../src/support/clock.js';
import { isPromise } from '../../../src/support/promises.js';
import { getFullName, listDescendants } from '../circus.js';
import type { CircusDescribeBlock, CircusTest } from '../circus.js';
import type { FaultsGlobal } from './project-config.js';
import type { DeferredFaultRun } from './start.js';

type TimedTest = CircusTest & { timeout?: number };

interface CircusEvent {
  name: string;
  test: TimedTest;
  error?: unknown;
  promise?: object;
}

interface CircusRunState {
  rootDescribeBlock: CircusDescribeBlock;
  testTimeout: number;
  describeRetryOptions?: WeakMap<object, unknown>;
}

type CircusHandler = (event: CircusEvent, state: CircusRunState) => void | Promise<void>;

/** Timers may fire slightly early. */
const TIMEOUT_TOLERANCE_MILLISECONDS = 5;

/** Each entry is an error, or a pair of the error and an error that has the declaration site. */
function listErrors({ errors }: CircusTest): unknown[] {
  return errors.map((error): unknown => (Array.isArray(error) ? (error[0] ?? error[1]) : error));
}

/** It is a proxy, because Jest reads the function's `length` and type. */
function failOnStall(test: CircusTest, recorder: RunRecorder): void {
  test.fn = new Proxy(test.fn, {
    apply(target, thisValue, args: [done?: (error: unknown) => void]): unknown {
      const result: unknown = Reflect.apply(target, thisValue, args);
      const [done] = args;
      if (done) recorder.rejectOnStall(test).catch(done);
      return isPromise(result) && !done
        ? Promise.race([result, recorder.rejectOnStall(test)])
        : result;
    },
  });
}

function createHandler(recorder: RunRecorder): CircusHandler {
  const bodyStartTimes = new Map<CircusTest, number>();
  let tests: CircusTest[] = [];
  return ({ name, test, error, promise }, state) => {
    const getTimeout = (): number => test.timeout ?? state.testTimeout;
    switch (name) {
      case 'run_start':
        tests = listDescendants(state.rootDescribeBlock).filter((task) => task.type === 'test');
        for (const [index, task] of tests.entries())
          if (!recorder.isTestSelected(index)) task.mode = 'skip';
        // A retry would hide a flaky test, and would repeat the requests of a failed one.
        Reflect.set(globalThis, Symbol.for('RETRY_TIMES'), 0);
        state.describeRetryOptions = new WeakMap();
        return undefined;
      case 'test_started':
        return recorder.beginTest(test, {
          index: tests.indexOf(test),
          name: getFullName(test),
          timeoutMilliseconds: getTimeout(),
        });
      case 'test_fn_start':
        failOnStall(test, recorder);
        return void bodyStartTimes.set(test, getRealTimestamp());
      case 'test_fn_success':
      case 'test_fn_failure': {
        const duration = getRealTimestamp() - (bodyStartTimes.get(test) ?? Infinity);
        // Jest rejects with a string, and not an error, on a timeout.
        return recorder.endTestBody(
          test,
          typeof error === 'string' && duration >= getTimeout() - TIMEOUT_TOLERANCE_MILLISECONDS,
        );
      }
      case 'test_done': {
        const errors = listErrors(test);
        const status = errors.length === 0 ? 'passed' : 'failed';
        return recorder.endTest(test, {
          status: test.failing ? 'expected-to-fail' : status,
          errors,
          hasTimedOut: errors.some((testError) => typeof testError === 'string'),
        });
      }
      case 'error':
        return recorder.addUnhandledError(error, promise);
      case 'run_finish':
        return recorder.finish();
      default:
        return undefined;
    }
  };
}

/** Jest awaits a function that one of its `setupFilesAfterEnv` exports. */
export default async function startRun(): Promise<void> {
  const { projectId, rootDirectory } = Reflect.get(globalThis, 'mockwrightFaults') as FaultsGlobal;
  const { mocks } = getFaultRunSlot().run as DeferredFaultRun;
  const testFile = expect.getState().testPath ?? '';
  const queue = new RunQueue(getFileKey(projectId, testFile));
  const recorder = RunRecorder.start(queue, { testFile, rootDirectory });
  if (!recorder) throw new Error('mockwright faults has no queued run for this file.');
  for (const args of mocks) await recorder.attachMock(...args);
  // It must precede Jest's handler for the end of a test body, after which `require` throws.
  const handlers = Reflect.get(globalThis, Symbol.for('EVENT_HANDLERS')) as CircusHandler[];
  handlers.unshift(createHandler(recorder));
}
