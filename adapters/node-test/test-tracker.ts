import type { TestContext } from 'node:test';
import { getErrorMessage } from '../../src/support/errors.js';
import {
  CONCURRENT_TESTS_MESSAGE_PREFIX,
  continueAsTest,
  createTestError,
} from '../../src/testing/runner-api.js';
import type { RunnerManagedMock } from '../../src/testing/runner-api.js';
import type { RunnerTestInfo } from '../../src/testing/test-registry.js';

const CONCURRENT_TESTS_MESSAGE = `${CONCURRENT_TESTS_MESSAGE_PREFIX}: await using mock = await startMock(options).`;

interface RunningTest {
  context: TestContext;
  hasSubtests: boolean;
}

function toRunnerTestInfo(context: TestContext): RunnerTestInfo {
  return {
    runnerTestObject: context,
    runner: 'node-test',
    file: context.filePath ?? '',
    name: context.fullName,
  };
}

/** Translates the tests and subtests of `node:test` onto the lifecycle of one mock. */
export class TestTracker {
  readonly #mock: RunnerManagedMock;
  /** A test, followed by its running subtests. */
  readonly #runningTests: RunningTest[] = [];

  constructor(mock: RunnerManagedMock) {
    this.#mock = mock;
  }

  async enterSuite(): Promise<void> {
    await this.#endAbortedTests();
    await this.#mock.lifecycle.enterSuite({ keepsState: this.#runningTests.length > 0 });
  }

  async leaveSuite(): Promise<void> {
    await this.#endAbortedTests();
    await this.#mock.lifecycle.leaveSuite();
  }

  /** A test with subtests acts as a suite: each subtest starts from the stubs that it has added. */
  async beginTest(context: TestContext): Promise<void> {
    await this.#endAbortedTests();
    const parent = this.#runningTests.at(-1);
    if (parent && !context.fullName.startsWith(`${parent.context.fullName} > `))
      throw createTestError(CONCURRENT_TESTS_MESSAGE);
    const test = { context, hasSubtests: false };
    this.#runningTests.push(test);
    // The inner hook is added last, so it runs after those that the test adds.
    context.after(() => context.after(() => this.#endTestAndReport(test)));
    if (parent?.hasSubtests === false) {
      parent.hasSubtests = true;
      await this.#mock.lifecycle.enterSuite({ keepsState: true });
    }
    await this.#mock.lifecycle.beginTest(toRunnerTestInfo(context));
  }

  beginTestBody(context: TestContext): void {
    if (!this.#isInnermostTest(context)) return;
    continueAsTest(toRunnerTestInfo(context));
    this.#mock.lifecycle.beginTestBody();
  }

  async endTestBody(context: TestContext): Promise<void> {
    if (this.#isInnermostTest(context)) await this.#mock.lifecycle.endTestBody();
  }

  #isInnermostTest(context: TestContext): boolean {
    return this.#runningTests.at(-1)?.context === context;
  }

  async #endTestAndReport(test: RunningTest): Promise<void> {
    try {
      await this.#endAbortedTests(test);
      await this.#endTest(test);
    } catch (error) {
      if (!test.context.error) throw error;
      // Node reports only the first error of a test.
      test.context.diagnostic(getErrorMessage(error));
    }
  }

  async #endTest(test: RunningTest): Promise<void> {
    if (this.#runningTests.at(-1) !== test) return;
    this.#runningTests.pop();
    const { lifecycle } = this.#mock;
    const { error } = test.context;
    try {
      await lifecycle.endTest(
        toRunnerTestInfo(test.context),
        error ? [getErrorMessage(error.cause ?? error)] : [],
      );
    } finally {
      if (test.hasSubtests) await lifecycle.leaveSuite();
    }
  }

  /** Ends the failed tests whose last hook did not run, because an earlier `t.after` hook threw. */
  async #endAbortedTests(outerTest?: RunningTest): Promise<void> {
    let test: RunningTest | undefined;
    while ((test = this.#runningTests.at(-1))?.context.signal.aborted && test !== outerTest)
      await this.#endTest(test).catch(() => {});
  }
}
