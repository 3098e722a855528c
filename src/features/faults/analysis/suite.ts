import { relative, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { maskAndTruncate } from '../../../support/mask.js';
import type { TestFile } from '../driver-protocol.js';
import type { ExcludedTest, TestReference } from '../report-types.js';
import type { RunRequest, TestRecord } from '../run-types.js';
import type { Job, JobResult, RunScheduler } from './run-scheduler.js';

/** Added to the timeout of a run, for its hooks and for the work that it did not await. */
const RUN_TIMEOUT_MARGIN_MILLISECONDS = 30_000;
const MAX_REASON_CHARACTERS = 300;

/** A test that passed and called a mock in the first run of the suite. */
export interface SuiteTest {
  reference: TestReference;
  fileKey: string;
  record: TestRecord;
  runTimeoutMilliseconds: number;
  /** Its file keeps state that a module reset does not clear, as in a dependency. */
  needsNewWorker: boolean;
}

export function toRelativePath(path: string): string {
  return relative(process.cwd(), path).replaceAll(sep, '/');
}

export function createJob(test: SuiteTest, request: Omit<RunRequest, 'id' | 'testIndex'>): Job {
  return {
    fileKey: test.fileKey,
    request: { ...request, testIndex: test.record.index },
    needsNewWorker: test.needsNewWorker,
    timeoutMilliseconds: test.runTimeoutMilliseconds,
  };
}

export function getTestRecord(result: JobResult | undefined): TestRecord | undefined {
  return result?.run?.tests[0];
}

export function hasPassed(record: TestRecord | undefined): boolean {
  return record?.status === 'passed' && record.unhandledErrors.length === 0;
}

function describeFailure(summary: string, detail: string | undefined): string {
  const [firstLine] = stripVTControlCharacters(detail ?? '')
    .trim()
    .split('\n');
  return firstLine ? `${summary}: ${maskAndTruncate(firstLine, MAX_REASON_CHARACTERS)}` : summary;
}

function getFirstErrorMessage(record: TestRecord | undefined): string | undefined {
  return (record?.errors[0] ?? record?.unhandledErrors[0])?.message;
}

/** The tests that can show the effect of a variant, because they reliably pass without one. */
export class Suite {
  readonly tests: Set<SuiteTest> = new Set();
  readonly excludedTests: ExcludedTest[] = [];
  readonly roots: Set<string> = new Set();
  readonly #scheduler: RunScheduler;
  readonly #verifiedTests = new Set<SuiteTest>();

  constructor(scheduler: RunScheduler) {
    this.#scheduler = scheduler;
  }

  /** Runs each of `files` once with no variant. */
  async discoverTests(files: readonly TestFile[]): Promise<void> {
    const results = await this.#scheduler.runJobs(
      'Running the test files',
      files.map(({ key }) => ({ fileKey: key, request: {} })),
    );
    for (const [index, { key, path }] of files.entries())
      this.#addFile(key, toRelativePath(path), results[index] as JobResult);
  }

  /**
   * Runs each of `tests` alone and with no variant, as the variants will run it, and excludes those
   * that fail. Returns whether it has excluded any.
   */
  async verifyTests(tests: ReadonlySet<SuiteTest>): Promise<boolean> {
    const newTests = [...tests.difference(this.#verifiedTests)];
    const initialCount = this.tests.size;
    const results = await this.#runAlone([...newTests, ...newTests]);
    for (const [index, test] of newTests.entries()) {
      this.#verifiedTests.add(test);
      const [first, second] = [results[index], results[index + newTests.length]];
      const [firstRecord, secondRecord] = [getTestRecord(first), getTestRecord(second)];
      const passedInUsedWorker = [first, second].some(
        (result) => hasPassed(getTestRecord(result)) && !result?.wasFirstInWorker,
      );
      if (hasPassed(firstRecord) && hasPassed(secondRecord))
        test.needsNewWorker =
          countOperations(secondRecord) < countOperations(firstRecord) ||
          countOperations(secondRecord) === 0;
      else if (passedInUsedWorker) this.excludeAsFlaky(test);
      else test.needsNewWorker = true;
    }
    // Two more passes, each in a new worker, show that the cause was the state of the worker.
    for (let round = 0; round < 2; round++) {
      const suspects = newTests.filter((test) => test.needsNewWorker && this.tests.has(test));
      for (const [index, result] of (await this.#runAlone(suspects)).entries()) {
        const record = getTestRecord(result);
        if (hasPassed(record)) continue;
        const summary =
          'It passed in its file and failed alone, so it is flaky or needs an earlier test';
        this.#exclude(
          suspects[index] as SuiteTest,
          describeFailure(summary, getFirstErrorMessage(record) ?? result.fileError),
        );
      }
    }
    return this.tests.size < initialCount;
  }

  excludeAsFlaky(test: SuiteTest): void {
    this.#exclude(test, 'It is flaky: it both passed and failed with no variant');
  }

  #exclude(test: SuiteTest, reason: string): void {
    if (this.tests.delete(test)) this.excludedTests.push({ ...test.reference, reason });
  }

  #runAlone(tests: readonly SuiteTest[]): Promise<JobResult[]> {
    return this.#scheduler.runJobs(
      'Checking that the tests pass alone',
      tests.map((test) => createJob(test, {})),
    );
  }

  #addFile(fileKey: string, file: string, { run, fileError }: JobResult): void {
    if (!run || (run.tests.length === 0 && fileError !== undefined)) {
      this.excludedTests.push({ file, reason: describeFailure('The file did not run', fileError) });
      return;
    }
    for (const root of run.roots) this.roots.add(root);
    const runTimeoutMilliseconds =
      run.durationMilliseconds * 2 + run.maxTimeoutMilliseconds + RUN_TIMEOUT_MARGIN_MILLISECONDS;
    for (const record of run.tests) {
      const reference = { test: record.name, file };
      const callsMock = record.usages.length > 0;
      if (record.status === 'skipped') continue;
      if (record.status === 'expected-to-fail') {
        if (callsMock) this.excludedTests.push({ ...reference, reason: 'It is expected to fail' });
      } else if (!hasPassed(record)) {
        const reason = describeFailure('It fails with no variant', getFirstErrorMessage(record));
        this.excludedTests.push({ ...reference, reason });
      } else if (callsMock) {
        this.tests.add({
          reference,
          fileKey,
          record,
          runTimeoutMilliseconds,
          needsNewWorker: false,
        });
      }
    }
  }
}

/** A run that calls fewer operations than an earlier one has used a cache that outlived it. */
function countOperations(record: TestRecord | undefined): number {
  return record?.usages.length ?? 0;
}
