import type { TestInfo } from '../core/events.js';
import { getGlobalState } from '../support/global-state.js';
import { createTestId, enterTestContext, runInTestContext } from '../support/test-context.js';
import type { TestContext } from '../support/test-context.js';

/** A retry reuses `runnerTestObject`, so every attempt of a test gets the same `TestInfo.id`. */
export type RunnerTestInfo = Omit<TestInfo, 'id'> & { runnerTestObject: object };

export interface TestRegistration {
  readonly id: number;
  /** One per mock that the test uses. The test passes only if none has an unreported failure. */
  readonly verifiers: Set<{ hasUnreportedFailures(test: RunnerTestInfo): boolean }>;
}

export function getTestRegistration({ runnerTestObject }: RunnerTestInfo): TestRegistration {
  const registrations = getGlobalState('tests', () => new WeakMap<object, TestRegistration>());
  return registrations.getOrInsertComputed(runnerTestObject, () => ({
    id: createTestId(),
    verifiers: new Set(),
  }));
}

export function toTestInfo(test: RunnerTestInfo): TestInfo {
  const { runnerTestObject: _, ...otherFields } = test;
  return { ...otherFields, id: getTestRegistration(test).id };
}

/** Attributes `callback`, and the asynchronous work that it starts, to `test`. */
export function runAsTest<Result>(test: RunnerTestInfo, callback: () => Result): Result {
  return runInTestContext(toTestContext(test), callback);
}

/** As `runAsTest`, for a fixture, which cannot wrap the test. Call it before the first `await`. */
export function continueAsTest(test: RunnerTestInfo): void {
  enterTestContext(toTestContext(test));
}

function toTestContext(test: RunnerTestInfo): TestContext {
  return { id: getTestRegistration(test).id, name: test.name };
}
