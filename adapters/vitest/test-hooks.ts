import { TestRunner } from 'vitest';
import type { RunnerTestCase, RunnerTestSuite, TestContext } from 'vitest';
import type { RunnerManagedMock } from '../../src/testing/runner-managed-mock.js';
import type { TestLifecycle } from '../../src/testing/test-lifecycle.js';
import { toRunnerTestInfo } from './tasks.js';

const lifecyclesByTest = new WeakMap<RunnerTestCase, Set<TestLifecycle>>();
const suitesWithBodyHooks = new WeakSet<RunnerTestSuite>();

/** Call before the first `beforeEach`, or from a fixture. */
export async function beginTest(lifecycle: TestLifecycle, task: RunnerTestCase): Promise<void> {
  await lifecycle.beginTest(toRunnerTestInfo(task));
  lifecyclesByTest.getOrInsertComputed(task, () => new Set()).add(lifecycle);
  registerBodyHooks(task.suite ?? task.file);
}

/** Whether the test's `beforeEach` hooks are running, as they are if one of them needs a fixture. */
function isInBeforeEach(task: RunnerTestCase): boolean {
  return task.result?.hooks?.beforeEach === 'run';
}

export function endTest(lifecycle: TestLifecycle, task: RunnerTestCase): Promise<void> {
  lifecyclesByTest.get(task)?.delete(lifecycle);
  const {
    state,
    errors = [],
    pending,
  } = (task.result ?? {}) as NonNullable<RunnerTestCase['result']> & { pending?: boolean };
  const test = toRunnerTestInfo(task);
  if (pending || state === 'skip') return lifecycle.discardTest(test, { isSkipped: true });
  // `errors` still contains the errors of previous attempts when a retry passes.
  return lifecycle.endTest(test, state === 'fail' ? errors.map(({ message }) => message) : []);
}

/** Starts `mock` for the test `task` alone, and verifies and stops it when that test has finished. */
export async function startFixtureMock(
  mock: RunnerManagedMock,
  task: RunnerTestCase,
  onTestFinished: TestContext['onTestFinished'],
): Promise<void> {
  mock.ownerTest = toRunnerTestInfo(task);
  await mock.start();
  await beginTest(mock.lifecycle, task);
  if (!isInBeforeEach(task)) mock.lifecycle.beginTestBody();
  // Unlike code after `use()`, `onTestFinished` also runs when another fixture's teardown
  // throws.
  onTestFinished(async () => {
    try {
      await endTest(mock.lifecycle, task);
    } finally {
      await mock.stop();
    }
  });
}

/** Adds the hooks that run immediately before and after the body of each test directly in `suite`. */
function registerBodyHooks(suite: RunnerTestSuite): void {
  if (suitesWithBodyHooks.has(suite)) return;
  suitesWithBodyHooks.add(suite);
  const createHook =
    (callback: (lifecycle: TestLifecycle) => void | Promise<void>) =>
    async ({ task }: TestContext): Promise<void> => {
      if ((task.suite ?? task.file) !== suite) return;
      await Promise.all(
        [...(lifecyclesByTest.get(task) ?? [])].map(async (lifecycle) => callback(lifecycle)),
      );
    };
  const { beforeEach, afterEach } = TestRunner.getSuiteHooks(suite);
  beforeEach.push(createHook((lifecycle) => lifecycle.beginTestBody()));
  // `sequence.hooks` decides which end of `afterEach` runs first.
  const endTestBody = createHook((lifecycle) => lifecycle.endTestBody());
  if (afterEach.length > 0) afterEach.unshift(endTestBody);
  afterEach.push(endTestBody);
}
