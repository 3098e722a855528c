import { aroundAll, aroundEach, TestRunner } from 'vitest';
import type { RunnerTestSuite } from 'vitest';
import {
  CONCURRENT_TESTS_MESSAGE_PREFIX,
  createTestError,
  runAsTest,
} from '../../src/testing/runner-api.js';
import type { RunnerManagedMock } from '../../src/testing/runner-api.js';
import { beginTest, endTest } from './test-hooks.js';
import { isConcurrent, listDescendantTasks, toRunnerTestInfo } from './tasks.js';

const CONCURRENT_TESTS_MESSAGE = `${CONCURRENT_TESTS_MESSAGE_PREFIX}: const test = base.extend(mockFixtures(options)).`;

/** Registers the hooks of `mock` in the suite that Vitest is collecting. */
export function registerHooks(mock: RunnerManagedMock): void {
  const collector = TestRunner.getCurrentSuite();
  let hasConcurrentTests = false;
  mock.isInDescribeBody = () => TestRunner.getCurrentSuite() !== collector;

  // oxlint-disable-next-line no-empty-pattern -- Vitest parses this pattern for fixture names.
  aroundAll(async (runSuite, {}, suite) => {
    mock.isInDescribeBody = () => false;
    const tasks = listDescendantTasks(suite);
    hasConcurrentTests =
      tasks.filter((task) => task.type === 'test' && task.mode === 'run' && isConcurrent(task))
        .length > 1;
    mock.isScopedToDescribe = suite !== suite.file;
    await mock.start();
    for (const task of tasks) {
      if (task.type === 'suite' && !(hasConcurrentTests && isConcurrent(task)))
        registerSuiteHooks(mock, task);
    }
    await runSuite();
    await mock.verifyAndStop();
  });

  aroundEach(async (runTest, { task, onTestFinished }) => {
    if (hasConcurrentTests && isConcurrent(task)) return runConcurrentTest(mock, runTest);
    await beginTest(mock.lifecycle, task);
    onTestFinished(() => endTest(mock.lifecycle, task));
    await runAsTest(toRunnerTestInfo(task), runTest);
  });
}

/** Vitest has no hook that runs around every `describe`, so this adds one to `suite`. */
function registerSuiteHooks(mock: RunnerManagedMock, suite: RunnerTestSuite): void {
  TestRunner.getSuiteHooks(suite).aroundAll.unshift(async (runSuite: () => Promise<void>) => {
    await mock.lifecycle.enterSuite();
    await runSuite();
    await mock.lifecycle.leaveSuite();
  });
}

/** A preset's mock runs in every file, so concurrent tests that never call it are allowed. */
async function runConcurrentTest(
  mock: RunnerManagedMock,
  runTest: () => Promise<void>,
): Promise<void> {
  if (mock.isRequestedByTestFile) throw createTestError(CONCURRENT_TESTS_MESSAGE);
  const countRequests = (): number => {
    const { entryCount, evictedCount } = mock.controller.journal.getJournalStatus();
    return entryCount + evictedCount;
  };
  const initialCount = countRequests();
  await runTest();
  if (countRequests() > initialCount) throw createTestError(CONCURRENT_TESTS_MESSAGE);
}
