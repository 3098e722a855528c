import { afterAll, aroundEach, expect, TestRunner } from 'vitest';
import type { TestContext } from 'vitest';
import type { MockOptions } from '../../src/storage/settings/options.js';
import type { MockMatchers } from '../../src/testing/matcher-types.js';
import type { Mock } from '../../src/testing/mock.js';
import {
  continueAsTest,
  getOrCreateMock,
  mockMatchers,
  resolveTestFileOptions,
  runAsTest,
  RunnerManagedMock,
} from '../../src/testing/runner-api.js';
import { registerHooks } from './hooks.js';
import { toRunnerTestInfo } from './tasks.js';
import { startFixtureMock } from './test-hooks.js';
import { addWatchDependencies, needsWatchDependencies } from './watch-dependencies.js';

declare module 'vitest' {
  interface Matchers<R, T> extends MockMatchers<R, T> {}
}

expect.extend(mockMatchers);

/**
 * Returns a mock for this file or `describe`, which is reset before each test and verified after
 * it. With no argument or a name, it is the plugin's mock. With options, a new mock starts in
 * `beforeAll`.
 */
export function setupMock<Paths = unknown>(options?: MockOptions | string): Mock<Paths> {
  const { testPath } = expect.getState();
  return getOrCreateMock(options, testPath, (mock, mockOptions) => {
    registerHooks(mock);
    if (testPath && needsWatchDependencies())
      afterAll(() => addWatchDependencies(testPath, mockOptions));
  });
}

export interface MockFixtures<Paths = unknown> {
  mock: (context: TestContext, use: (mock: Mock<Paths>) => Promise<void>) => Promise<void>;
}

/** For `test.extend`: creates one mock per test, so tests can run concurrently. */
export function mockFixtures<Paths = unknown>(options: MockOptions = {}): MockFixtures<Paths> {
  // The hook covers the other hooks of each test. It is missing in a file that gets the fixtures
  // from a cached module, so the fixture also sets the context of the test body.
  if (!TestRunner.getCurrentTest())
    aroundEach((runTest, { task }) => runAsTest(toRunnerTestInfo(task), runTest));
  const fixtures: MockFixtures<Paths> = {
    mock: async ({ task, onTestFinished }, use) => {
      continueAsTest(toRunnerTestInfo(task));
      const mockOptions = resolveTestFileOptions(options, task.file.filepath);
      if (needsWatchDependencies())
        onTestFinished(() => addWatchDependencies(task.file.filepath, mockOptions));
      const mock = new RunnerManagedMock(mockOptions);
      await startFixtureMock(mock, task, onTestFinished);
      await use(mock.mockObject);
    },
  };
  // A test that does not name the fixture would otherwise reach the real origin.
  return options.intercept ? { mock: [fixtures.mock, { auto: true }] as never } : fixtures;
}
