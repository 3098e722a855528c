import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getFileKey, serveBatches } from '../../../src/features/faults/adapter-api.js';
import type { BatchRequest, FileErrors } from '../../../src/features/faults/driver-protocol.js';
import { toFaultsConfig } from './project-config.js';
import type { ProjectConfig } from './project-config.js';

interface JestTest {
  path: string;
  context: { config: ProjectConfig };
}

interface JestRunner {
  on(name: string, listener: (args: [JestTest, FileOutcome]) => void): void;
  runTests(tests: JestTest[], watcher: object, options: { serial: boolean }): Promise<void>;
}

/** The error of a file that did not run, or the result of one that did. */
interface FileOutcome {
  message?: string;
  testExecError?: { message: string };
}

type GlobalConfig = { maxWorkers: number };
type JestRunnerClass = new (config: GlobalConfig, context: object) => JestRunner;

/** Returns the default runner of the project's Jest, which may be nested in another package. */
function loadDefaultRunner(): JestRunnerClass {
  const corePath = ['jest', '@jest/core'].reduce(
    (parentPath, name) => createRequire(parentPath).resolve(name),
    join(process.cwd(), 'package.json'),
  );
  return (createRequire(corePath)('jest-runner') as { default: JestRunnerClass }).default;
}

function getTestKey({ path, context }: JestTest): string {
  return getFileKey(context.config.id, path);
}

function toFaultsTest({ path, context }: JestTest): JestTest {
  return { path, context: { ...context, config: toFaultsConfig(context.config) } };
}

/** A Jest runner that reports no result: it runs the batches that `mockwright faults` requests. */
export default class FaultsRunner {
  readonly supportsEventEmitters: boolean = true;
  readonly #globalConfig: GlobalConfig;
  readonly #context: object;

  constructor(globalConfig: GlobalConfig, context: object) {
    this.#globalConfig = globalConfig;
    this.#context = context;
  }

  on(): () => void {
    return () => undefined;
  }

  runTests(tests: JestTest[]): Promise<void> {
    const testsByKey = new Map(tests.map((test) => [getTestKey(test), toFaultsTest(test)]));
    return serveBatches(
      [...testsByKey].map(([key, { path }]) => ({ key, path })),
      (request) => this.#runBatch(request, testsByKey),
    );
  }

  async #runBatch(
    { fileKeys, needsNewWorkers }: BatchRequest,
    testsByKey: ReadonlyMap<string, JestTest>,
  ): Promise<FileErrors> {
    const { maxWorkers } = this.#globalConfig;
    const fileErrors: FileErrors = {};
    const tests = fileKeys.map((key) => testsByKey.get(key) as JestTest);
    if (!needsNewWorkers) {
      await this.#runInPool(tests, Math.min(maxWorkers, tests.length), fileErrors);
      return fileErrors;
    }
    const sharedIterator = tests.values();
    const runFiles = async (): Promise<void> => {
      for (const test of sharedIterator) await this.#runInPool([test], 1, fileErrors);
    };
    await Promise.all(Array.from({ length: maxWorkers }, runFiles));
    return fileErrors;
  }

  /** Runs `tests` in `maxWorkers` new processes. */
  async #runInPool(tests: JestTest[], maxWorkers: number, fileErrors: FileErrors): Promise<void> {
    const config = { ...this.#globalConfig, maxWorkers, workerThreads: false };
    const runner = new (loadDefaultRunner())(config, this.#context);
    for (const name of ['test-file-success', 'test-file-failure']) {
      runner.on(name, ([test, { message, testExecError }]) => {
        const errorMessage = testExecError?.message ?? message;
        if (errorMessage) fileErrors[getTestKey(test)] = errorMessage;
      });
    }
    await runner.runTests(
      tests,
      { isInterrupted: () => false, on: () => undefined },
      { serial: false },
    );
  }
}
