import { afterAll, expect } from '@jest/globals';
import { getErrorMessage } from '../../src/support/errors.js';
import {
  CONCURRENT_TESTS_MESSAGE_PREFIX,
  createTestError,
  runAsTest,
} from '../../src/testing/runner-api.js';
import type { RunnerManagedMock } from '../../src/testing/runner-api.js';
import type { RunnerTestInfo } from '../../src/testing/test-registry.js';
import {
  addHook,
  getCircusState,
  getFullName,
  listDescendants,
  moveAfterAllHookLast,
} from './circus.js';
import type { CircusDescribeBlock, CircusHook, CircusTest } from './circus.js';

const CONCURRENT_TESTS_MESSAGE = `${CONCURRENT_TESTS_MESSAGE_PREFIX} with startMock().`;

/** Registers the hooks of `mock` in the `describe` block that Jest is collecting. */
export function registerHooks(mock: RunnerManagedMock): void {
  const state = getCircusState();
  const block = state.currentDescribeBlock;
  const verifyAndStop = (): Promise<void> => mock.verifyAndStop();
  let hasRegisteredHooks = false;
  mock.isInDescribeBody = () => !state.hasStarted && state.currentDescribeBlock !== block;
  afterAll(verifyAndStop);
  addHook(block, 'first', 'beforeAll', async () => {
    moveAfterAllHookLast(block, verifyAndStop);
    mock.isScopedToDescribe = block.parent !== undefined;
    await mock.start();
    // A retry of the `describe` runs this hook again.
    if (hasRegisteredHooks) return;
    hasRegisteredHooks = true;
    if (mock.isRequestedByTestFile) rejectConcurrentTests(block);
    registerTestHooks(mock, block);
    for (const descendant of listDescendants(block)) {
      if (descendant.type === 'describeBlock') registerSuiteHooks(mock, descendant);
      else wrapTestFunction(descendant, () => mock.lifecycle.beginTestBody());
    }
  });
}

function getCurrentTest(): CircusTest {
  return getCircusState().currentlyRunningTest as CircusTest;
}

function toRunnerTestInfo(test: CircusTest): RunnerTestInfo {
  return {
    runnerTestObject: test,
    runner: 'jest',
    project: Reflect.get(globalThis, 'mockwrightProject') as string | undefined,
    file: expect.getState().testPath ?? '',
    name: getFullName(test),
    isExpectedToFail: test.failing,
  };
}

function registerTestHooks(mock: RunnerManagedMock, block: CircusDescribeBlock): void {
  wrapEachHooks(block);
  addHook(block, 'first', 'beforeEach', () =>
    mock.lifecycle.beginTest(toRunnerTestInfo(getCurrentTest())),
  );
  addHook(block, 'first', 'afterEach', () => mock.lifecycle.endTestBody());
  addHook(block, 'last', 'afterEach', () => {
    const test = getCurrentTest();
    if (test.failing && test.errors.length === 0)
      return mock.lifecycle.discardTest(toRunnerTestInfo(test), { isSkipped: false });
    // Each entry is an error, or a pair of the error and an error that has the test's declaration
    // site.
    const errors = test.errors.map((error) =>
      getErrorMessage(Array.isArray(error) ? (error[0] ?? error[1]) : error),
    );
    return mock.lifecycle.endTest(toRunnerTestInfo(test), errors);
  });
}

function registerSuiteHooks(mock: RunnerManagedMock, block: CircusDescribeBlock): void {
  wrapEachHooks(block);
  addHook(block, 'first', 'beforeAll', () => mock.lifecycle.enterSuite());
  addHook(block, 'first', 'afterEach', () => mock.lifecycle.endTestBody());
  addHook(block, 'last', 'afterAll', () => mock.lifecycle.leaveSuite());
}

function wrapEachHooks({ hooks }: CircusDescribeBlock): void {
  for (const hook of hooks)
    if (hook.type === 'beforeEach' || hook.type === 'afterEach') wrapTestFunction(hook);
}

/**
 * Runs the function of `task` in the context of the current test. It is a proxy, because Jest reads
 * the function's `length` and type.
 */
function wrapTestFunction(task: CircusTest | CircusHook, beforeCall?: () => void): void {
  if (task.type === 'test' && task.concurrent) return;
  task.fn = new Proxy(task.fn, {
    apply(target, thisValue, args): unknown {
      beforeCall?.();
      return runAsTest(toRunnerTestInfo(getCurrentTest()), () =>
        Reflect.apply(target, thisValue, args),
      );
    },
  });
}

/**
 * Jest runs no `beforeEach` for a concurrent test, so even one would leak state into the other
 * tests, and the error must come from the test function.
 */
function rejectConcurrentTests(block: CircusDescribeBlock): void {
  const tests = listDescendants(block).filter(
    (task): task is CircusTest =>
      task.type === 'test' && task.mode !== 'skip' && task.mode !== 'todo',
  );
  if (tests.length < 2) return;
  for (const test of tests) {
    if (test.concurrent) test.fn = () => Promise.reject(createTestError(CONCURRENT_TESTS_MESSAGE));
  }
}
