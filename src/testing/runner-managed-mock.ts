import type { MockController } from '../control/controller.js';
import { startControlledMock } from '../interfaces/startup/start-mock.js';
import type { StartOptions } from '../interfaces/startup/start-mock.js';
import type { MockOptions } from '../storage/settings/options.js';
import { assertOptions } from '../storage/settings/resolve.js';
import { announceClientRequests } from '../transports/clients/announce-requests.js';
import { watchSynchronousChildren } from '../transports/clients/synchronous-children.js';
import { createMockObject } from './create-mock-object.js';
import type { MockBackend } from './mock-backend.js';
import type { Mock } from './mock.js';
import { createDescribeBodyError, createNotStartedError } from './test-errors.js';
import { TestLifecycle } from './test-lifecycle.js';
import { getTestRegistration } from './test-registry.js';
import type { RunnerTestInfo } from './test-registry.js';

interface StartedMock extends MockBackend {
  readonly lifecycle: TestLifecycle;
}

/** A mock that a runner's hooks start and stop. Its `Mock` object exists before it starts. */
export class RunnerManagedMock {
  readonly mockObject: Mock;
  /** Set by `setupMock()`. A preset also starts its mocks for test files that never call it. */
  isRequestedByTestFile: boolean = false;
  /**
   * Whether the runner is collecting a nested `describe`, where a mutation would affect every test.
   */
  isInDescribeBody: () => boolean = () => false;
  /** Whether the mock stops at the end of a `describe`, so that other tests may run after it. */
  isScopedToDescribe: boolean = false;
  /** Set before the start, if the mock serves only this test. */
  ownerTest: RunnerTestInfo | undefined;
  readonly #options: MockOptions;
  #startedMock: StartedMock | undefined;

  constructor(options: MockOptions) {
    assertOptions(options);
    this.#options = options;
    this.mockObject = createMockObject({
      getBackend: () => this.#getStartedMock(),
      assertMutationAllowed: () => this.#assertNotInDescribeBody(),
    });
  }

  get controller(): MockController {
    return this.#getStartedMock().controller;
  }

  get lifecycle(): TestLifecycle {
    return this.#getStartedMock().lifecycle;
  }

  /** Does nothing if the mock is already running, as it is when a preset has started it. */
  async start(sockets: StartOptions['sockets'] = 'foreground'): Promise<void> {
    if (this.#startedMock?.trafficHandler.isStopped === false) return;
    const { controller, host } = await startControlledMock(this.#options, {
      runMode: 'test',
      sockets,
      isRunnerManaged: true,
      testId: this.ownerTest && getTestRegistration(this.ownerTest).id,
      valueAfterStop: this.isScopedToDescribe ? 'previous-for-later-tests' : 'unreachable',
    });
    host.enableRequestTracking();
    host.onStop(announceClientRequests(host));
    host.onStop(watchSynchronousChildren(host));
    this.#startedMock = {
      controller,
      trafficHandler: host,
      lifecycle: new TestLifecycle(controller),
    };
  }

  async stop(): Promise<void> {
    await this.#startedMock?.controller.lifecycle.stop();
  }

  /** Throws for failures that occurred outside a test, and stops the mock in either case. */
  async verifyAndStop(): Promise<void> {
    try {
      await this.#startedMock?.lifecycle.assertNoFailuresOutsideTests();
    } finally {
      await this.stop();
    }
  }

  #getStartedMock(): StartedMock {
    if (this.#startedMock) return this.#startedMock;
    throw createNotStartedError();
  }

  #assertNotInDescribeBody(): void {
    if (!this.isInDescribeBody()) return;
    throw createDescribeBodyError();
  }
}
