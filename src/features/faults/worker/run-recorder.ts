import type { FeatureHost } from '../../../control/feature-host.js';
import { getRealTimestamp } from '../../../support/clock.js';
import { defineLazyModule } from '../../../support/lazy-module.js';
import { getFaultRunSlot } from '../active-run.js';
import type { ActiveFaultRun } from '../active-run.js';
import type { RunQueue } from '../run-queue.js';
import type { RunRequest, TestRecord } from '../run-types.js';
import { MockProbe } from './mock-probe.js';
import { StackParser } from './stack-parser.js';
import { TestRecorder } from './test-recorder.js';
import type { TestOutcome, TrafficState } from './test-recorder.js';

const loadDocumentedVariants = defineLazyModule(
  () =>
    require('../variants/documented-variants.js') as typeof import('../variants/documented-variants.js'),
);

export interface RunFile {
  testFile: string;
  rootDirectory: string;
}

export interface TestDescription {
  /** In declaration order. */
  index: number;
  name: string;
  timeoutMilliseconds: number;
}

/**
 * Records one run of one test file in a worker. A runner adapter calls its methods, and identifies
 * each test by the runner's own object.
 */
export class RunRecorder implements ActiveFaultRun, TrafficState {
  readonly #queue: RunQueue;
  readonly #request: RunRequest;
  readonly #parser: StackParser;
  readonly #startTime = getRealTimestamp();
  readonly #probes = new Set<MockProbe>();
  readonly #roots = new Set<string>();
  readonly #runningTests = new Map<object, TestRecorder>();
  readonly #testRecords: TestRecord[] = [];
  #maxTimeoutMilliseconds = 0;

  private constructor(queue: RunQueue, request: RunRequest, file: RunFile) {
    this.#queue = queue;
    this.#request = request;
    this.#parser = new StackParser(file.testFile, file.rootDirectory);
  }

  /** Starts the next run of `queue`. Call it before any mock of the file starts. */
  static start(queue: RunQueue, file: RunFile): RunRecorder | undefined {
    const request = queue.claimRequest();
    const recorder = request && new RunRecorder(queue, request, file);
    getFaultRunSlot().run = recorder;
    return recorder;
  }

  get hasRequestsInTransit(): boolean {
    return this.#probes.values().some(({ host }) => host.hasPendingRequests);
  }

  get hasOpenResponses(): boolean {
    return this.#probes.values().some((probe) => probe.hasOpenResponses);
  }

  isTestSelected(index: number): boolean {
    return (this.#request.testIndex ?? index) === index;
  }

  async attachMock(host: FeatureHost, hasDocuments: boolean): Promise<void> {
    const probe = new MockProbe(host, {
      parser: this.#parser,
      findOperation: hasDocuments
        ? await loadDocumentedVariants().createOperationFinder(host)
        : undefined,
      findTest: (name) => {
        const tests = [...this.#runningTests.values()];
        // Concurrent tests each have their own mock.
        return tests.length === 1 ? tests[0] : tests.find((test) => test.name === name);
      },
    });
    this.#probes.add(probe);
    host.onStop(() => void this.#probes.delete(probe));
    if (host.workspace) this.#roots.add(host.workspace.root);
  }

  beginTest(test: object, description: TestDescription): void {
    if (Number.isFinite(description.timeoutMilliseconds))
      this.#maxTimeoutMilliseconds = Math.max(
        this.#maxTimeoutMilliseconds,
        description.timeoutMilliseconds,
      );
    this.#runningTests.set(test, new TestRecorder(description, this.#request, this.#parser, this));
  }

  /** Returns a promise that rejects if `test` stalls. Call it at the start of the test's body. */
  rejectOnStall(test: object): Promise<never> {
    return new Promise((_resolve, reject) => this.#runningTests.get(test)?.watchForStall(reject));
  }

  async endTestBody(test: object, hasTimedOut: boolean): Promise<void> {
    await this.#runningTests.get(test)?.endBody(hasTimedOut);
  }

  async endTest(test: object, outcome: TestOutcome): Promise<void> {
    const recorder = this.#runningTests.get(test);
    if (!recorder) return;
    this.#testRecords.push(await recorder.finish(outcome));
    this.#runningTests.delete(test);
    if (!recorder.isWorkerReusable) this.#queue.discardRequests();
  }

  /** `promise` is absent for an uncaught exception. */
  addUnhandledError(error: unknown, promise?: object): void {
    const [test, otherTest] = this.#runningTests.values();
    if (!otherTest) test?.addUnhandledError(error, promise);
  }

  finish(): void {
    getFaultRunSlot().run = undefined;
    this.#queue.appendEvent({
      type: 'finish',
      id: this.#request.id,
      result: {
        tests: this.#testRecords.toSorted((left, right) => left.index - right.index),
        roots: [...this.#roots],
        durationMilliseconds: getRealTimestamp() - this.#startTime,
        maxTimeoutMilliseconds: this.#maxTimeoutMilliseconds,
      },
    });
  }
}
