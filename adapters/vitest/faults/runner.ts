import { TestRunner } from 'vitest';
import type { RunnerTask, RunnerTestCase, RunnerTestFile } from 'vitest';
import { getFileKey, RunQueue, RunRecorder } from '../../../src/features/faults/adapter-api.js';
import { listDescendantTasks, toRunnerTestInfo } from '../tasks.js';
import { captureWorkerState } from './worker-state.js';

/** The files that this worker runs. Vitest iterates the array, so it also runs an appended one. */
function getWorkerFiles(): unknown[] {
  return (Reflect.get(globalThis, '__vitest_worker__') as { ctx: { files: unknown[] } }).ctx.files;
}

function listErrors({ result }: RunnerTestCase): { name?: string; cause?: unknown }[] {
  return result?.errors ?? [];
}

function hasError(test: RunnerTestCase, errorName: string): boolean {
  return listErrors(test).some(({ name }) => name === errorName);
}

/**
 * Runs one test file once for each of its queued runs. Vitest resets the modules between two files,
 * so the app starts each run with new state, and the worker and its dependencies stay loaded.
 */
export default class FaultsRunner extends TestRunner {
  #queue: RunQueue | undefined;
  #recorder: RunRecorder | undefined;
  #restoreWorkerState: (() => void) | undefined;
  #tests: RunnerTestCase[] = [];

  onBeforeCollect([testFile = '']: string[]): void {
    if (!this.#queue) {
      // With a second listener, Vitest does not report these errors itself.
      process.on('unhandledRejection', (error, promise) =>
        this.#recorder?.addUnhandledError(error, promise),
      );
      process.on('uncaughtException', (error) => this.#recorder?.addUnhandledError(error));
    }
    this.#restoreWorkerState ??= captureWorkerState();
    this.#queue = new RunQueue(getFileKey(this.config.name ?? '', testFile));
    this.#recorder = RunRecorder.start(this.#queue, { testFile, rootDirectory: this.config.root });
  }

  onBeforeRunFiles(files: RunnerTestFile[]): void {
    const tasks = files.flatMap(listDescendantTasks);
    this.#tests = tasks.filter((task) => task.type === 'test');
    const selectedTests = new Set<RunnerTask>(
      this.#tests.filter((_test, index) => this.#recorder?.isTestSelected(index)),
    );
    for (const task of tasks) {
      const descendants = task.type === 'suite' ? listDescendantTasks(task) : [task];
      if (!descendants.some((descendant) => selectedTests.has(descendant))) task.mode = 'skip';
      // A retry would hide a flaky test, and would repeat the requests of a failed one.
      Object.assign(task, { retry: 0, repeats: 0, shuffle: false });
    }
  }

  override async onBeforeRunTask(test: RunnerTestCase): Promise<void> {
    await super.onBeforeRunTask(test);
    if (test.mode !== 'run' && test.mode !== 'queued') return;
    this.#recorder?.beginTest(test, {
      index: this.#tests.indexOf(test),
      name: toRunnerTestInfo(test).name,
      timeoutMilliseconds: test.timeout,
    });
  }

  async runTask(test: RunnerTestCase): Promise<void> {
    const stalled = this.#recorder ? [this.#recorder.rejectOnStall(test)] : [];
    await Promise.race([TestRunner.getTestFn(test)(), ...stalled]);
  }

  async onTaskFinished(test: RunnerTestCase): Promise<void> {
    await this.#recorder?.endTestBody(test, hasError(test, 'TestTimeoutError'));
  }

  override async onAfterRetryTask(
    ...args: Parameters<TestRunner['onAfterRetryTask']>
  ): Promise<void> {
    await super.onAfterRetryTask(...args);
    // Vitest does not call `onAfterRunTask` for a test that skips itself.
    const [test] = args;
    if (test.result?.state === 'skip' || Reflect.get(test.result ?? {}, 'pending'))
      await this.#recorder?.endTest(test, { status: 'skipped', errors: [], hasTimedOut: false });
  }

  // oxlint-disable-next-line typescript/no-misused-promises -- Vitest awaits this hook.
  override async onAfterRunTask(test: RunnerTestCase): Promise<void> {
    super.onAfterRunTask(test);
    const status = test.result?.state === 'pass' ? 'passed' : 'failed';
    await this.#recorder?.endTest(test, {
      status: test.fails ? 'expected-to-fail' : status,
      // `expect(promise).resolves` puts the reason of a rejection in `cause`.
      errors: listErrors(test).map((error) =>
        error.cause && error.name === 'AssertionError' ? error.cause : error,
      ),
      hasTimedOut: hasError(test, 'TestTimeoutError') || hasError(test, 'HookTimeoutError'),
    });
  }

  override onAfterRunFiles(files: RunnerTestFile[]): void {
    super.onAfterRunFiles(files);
    const hasNextRun = (this.#queue?.listRequests().length ?? 0) > 0;
    this.#recorder?.finish();
    this.#recorder = undefined;
    if (!hasNextRun) return;
    this.#restoreWorkerState?.();
    const workerFiles = getWorkerFiles();
    workerFiles.push(workerFiles[0]);
  }
}
