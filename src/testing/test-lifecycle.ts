import type { MockController } from '../control/controller.js';
import type { TestResult } from '../core/events.js';
import { describeFailures } from '../core/journal/verification-failures.js';
import type { VerificationFailure } from '../core/journal/verification-failures.js';
import { FailureLedger } from './failure-ledger.js';
import { createTestError } from './test-errors.js';
import { getTestRegistration, toTestInfo } from './test-registry.js';
import type { RunnerTestInfo } from './test-registry.js';

const BEFORE_TEST_HEADING =
  'Before this test began, in a beforeAll hook or after the last test had ended:';
const OUTSIDE_TEST_HEADING =
  'Outside any test, in a beforeAll or afterAll hook or after a test had ended:';
const MOCK_STOPPED_MESSAGE =
  "mock.stop() has stopped the mock that this test needs, so the app could reach the real service. The fixture stops the mock automatically; to simulate an unavailable service, use mock.stub('ANY /**').fault('CONNECTION_RESET_BY_PEER').";

/** Resets and verifies one mock at the start and end of each suite and test. */
export class TestLifecycle {
  readonly #controller: MockController;
  readonly #ledger: FailureLedger;
  /**
   * One entry per open suite, outermost first: the snapshot taken after its `beforeAll` hooks, or
   * `undefined` while they run.
   */
  readonly #suiteSnapshotIds: (number | undefined)[] = [undefined];
  /** Failures outside any test that no test has reported yet. */
  #failuresOutsideTests: VerificationFailure[] = [];
  /** The failures outside any test that a test has reported. Each retry reports them again. */
  readonly #inheritedFailuresByTest = new WeakMap<object, VerificationFailure[]>();
  #isTestRunning = false;

  constructor(controller: MockController) {
    this.#controller = controller;
    this.#ledger = new FailureLedger(controller);
  }

  /** Call before the suite's first `beforeAll`. With `keepsState`, the suite is a running test. */
  async enterSuite({ keepsState = false }: { keepsState?: boolean } = {}): Promise<void> {
    await this.#waitForPendingRequests();
    if (!keepsState) this.#restoreSuiteSnapshot();
    this.#suiteSnapshotIds.push(undefined);
  }

  /** Call after the suite's last `afterAll`. */
  async leaveSuite(): Promise<void> {
    await this.#waitForPendingRequests();
    const snapshotId = this.#suiteSnapshotIds.pop();
    if (snapshotId !== undefined) this.#controller.lifecycle.deleteSnapshot(snapshotId);
    this.#restoreSuiteSnapshot();
    this.#throwFailuresOutsideTests();
  }

  /**
   * Call before the first `beforeEach`. The mock is reset here and not in `endTest`, so that
   * `afterEach` hooks can read the journal.
   */
  async beginTest(test: RunnerTestInfo): Promise<void> {
    const { lifecycle } = this.#controller;
    if (lifecycle.getStatus().isStopped) throw createTestError(MOCK_STOPPED_MESSAGE);
    await this.#waitForPendingRequests();
    this.#failuresOutsideTests.push(...this.#ledger.takeUnreported());
    this.#restoreSuiteSnapshot();
    this.#isTestRunning = true;
    getTestRegistration(test).verifiers.add(this);
    lifecycle.startTest(toTestInfo(test));
  }

  /** Call after the last `beforeEach`. */
  beginTestBody(): void {
    this.#ledger.beginTestBody();
  }

  /** Call before the first `afterEach`, which may remove a stub that a pending request needs. */
  endTestBody(): Promise<void> {
    this.#ledger.endTestBody();
    return this.#waitForPendingRequests();
  }

  /** Call after the last `afterEach`. The runner adds what this throws to the test's errors. */
  async endTest(test: RunnerTestInfo, testErrors: readonly string[]): Promise<void> {
    await this.endTestBody();
    const verifiers = [this, ...getTestRegistration(test).verifiers];
    const hasPassed =
      testErrors.length === 0 &&
      !verifiers.some((verifier) => verifier.hasUnreportedFailures(test));
    const inheritedFailures = this.#listInheritedFailures(test);
    this.#inheritedFailuresByTest.set(test.runnerTestObject, inheritedFailures);
    if (inheritedFailures.length > 0) this.#failuresOutsideTests = [];
    const messages = [
      inheritedFailures.length > 0
        ? `${BEFORE_TEST_HEADING}\n\n${describeFailures(inheritedFailures)}`
        : '',
      describeFailures(this.#ledger.takeUnreported()),
      ...(hasPassed ? [] : this.#controller.verification.describeNearlyMatchedStubs()),
    ].filter(Boolean);
    this.#emitTestEnd(test, { passed: hasPassed, errors: [...testErrors, ...messages] });
    if (messages.length > 0) throw createTestError(messages.join('\n\n'));
  }

  /** Call instead of `endTest` for a test that skipped itself or that failed as expected. */
  async discardTest(test: RunnerTestInfo, { isSkipped }: { isSkipped: boolean }): Promise<void> {
    await this.endTestBody();
    this.#ledger.takeUnreported();
    this.#emitTestEnd(test, { passed: false, isSkipped, errors: [] });
  }

  async assertNoFailuresOutsideTests(): Promise<void> {
    await this.#waitForPendingRequests();
    this.#throwFailuresOutsideTests();
  }

  hasUnreportedFailures(test: RunnerTestInfo): boolean {
    return this.#listInheritedFailures(test).length > 0 || this.#ledger.listUnreported().length > 0;
  }

  /** A test that is expected to fail inherits none, because they would make it pass. */
  #listInheritedFailures(test: RunnerTestInfo): VerificationFailure[] {
    if (test.isExpectedToFail) return [];
    const previousFailures = this.#inheritedFailuresByTest.get(test.runnerTestObject) ?? [];
    return [...previousFailures, ...this.#failuresOutsideTests];
  }

  /** Jest runs the `afterEach` hooks of a test that never began because a `beforeAll` threw. */
  #emitTestEnd(test: RunnerTestInfo, result: TestResult): void {
    if (this.#isTestRunning) this.#controller.lifecycle.endTest(toTestInfo(test), result);
    this.#isTestRunning = false;
  }

  #throwFailuresOutsideTests(): void {
    const failures = [...this.#failuresOutsideTests.splice(0), ...this.#ledger.takeUnreported()];
    if (failures.length > 0)
      throw createTestError(`${OUTSIDE_TEST_HEADING}\n\n${describeFailures(failures)}`);
  }

  #waitForPendingRequests(): Promise<void> {
    return this.#controller.lifecycle.waitForPendingRequests();
  }

  #restoreSuiteSnapshot(): void {
    const { lifecycle } = this.#controller;
    const innermostIndex = this.#suiteSnapshotIds.length - 1;
    lifecycle.reset((this.#suiteSnapshotIds[innermostIndex] ??= lifecycle.createSnapshot()));
  }
}
