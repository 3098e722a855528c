import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  captureGlobalState,
  getFileKey,
  RunQueue,
} from '../../../src/features/faults/adapter-api.js';
import { getCircusState } from '../circus.js';
import type { FaultsProjectConfig } from './project-config.js';

// The parts of Jest's worker that run one test file.

interface Environment {
  global: typeof globalThis;
  fakeTimers?: { useRealTimers(): void } | null;
  fakeTimersModern?: { useRealTimers(): void } | null;
}

interface Runtime {
  /** Absent in early releases of Jest 30. */
  registries?: { getActiveCjsRegistry(): Map<string, unknown> };
  requireInternalModule(path: string): unknown;
  requireModule(path: string): unknown;
  unstable_shouldLoadAsEsm(path: string): boolean;
  unstable_importModule(path: string): Promise<unknown>;
  enterTestCode(): void;
  resetModules(): void;
  restoreAllMocks(): void;
}

type FrameworkArguments = [
  globalConfig: object,
  config: FaultsProjectConfig,
  environment: Environment,
  runtime: Runtime,
  testPath: string,
];

/** Loads jest-circus, and returns a function that restores the state in which it has no test. */
function captureCircusState(
  circusPath: string,
  { global }: Environment,
  runtime: Runtime,
): () => void {
  runtime.requireInternalModule(join(dirname(circusPath), 'jestAdapterInit.js'));
  const state = getCircusState(global);
  const handlers = Reflect.get(global, Symbol.for('EVENT_HANDLERS')) as unknown[];
  const [initialState, initialHandlers] = [{ ...state }, [...handlers]];
  return () => {
    const root = { ...initialState.currentDescribeBlock, children: [], hooks: [], tests: [] };
    const blocks = { rootDescribeBlock: root, currentDescribeBlock: root };
    Object.assign(state, initialState, blocks, { unhandledErrors: [] });
    handlers.splice(0, handlers.length, ...initialHandlers);
  };
}

/** Keeps the chunks of this package, which have no state of a run and are slow to compile again. */
function resetUserModules(runtime: Runtime): void {
  const packageDirectory = dirname(fileURLToPath(import.meta.url));
  const chunks = [...(runtime.registries?.getActiveCjsRegistry() ?? [])].filter(
    ([path]) =>
      dirname(path) === packageDirectory && /^(chunk-|lazy-|faults-api)/.test(basename(path)),
  );
  runtime.resetModules();
  for (const [path, module] of chunks) runtime.registries?.getActiveCjsRegistry().set(path, module);
}

async function runSetupFiles({ setupFiles }: FaultsProjectConfig, runtime: Runtime): Promise<void> {
  for (const path of setupFiles) {
    if (runtime.unstable_shouldLoadAsEsm(path)) {
      await runtime.unstable_importModule(path);
      continue;
    }
    const setup = runtime.requireModule(path);
    if (typeof setup === 'function') await setup();
  }
}

/**
 * Jest's `testRunner`. It runs the file with jest-circus once for each of its queued runs. The
 * modules are reset between two runs, and the sandbox is kept, which saves most of a run's time.
 */
export default async function runQueuedRuns(...args: FrameworkArguments): Promise<unknown> {
  const [, config, environment, runtime, testPath] = args;
  const { projectId, circusPath } = config.globals.mockwrightFaults;
  const { default: runCircus } = createRequire(import.meta.url)(circusPath) as {
    default: (...circusArgs: FrameworkArguments) => Promise<unknown>;
  };
  const queue = new RunQueue(getFileKey(projectId, testPath));
  const restoreCircusState = captureCircusState(circusPath, environment, runtime);
  const restoreGlobalState = captureGlobalState(environment.global);
  for (;;) {
    const result = await runCircus(...args);
    if (queue.listRequests().length === 0) return result;
    runtime.enterTestCode();
    runtime.restoreAllMocks();
    environment.fakeTimers?.useRealTimers();
    environment.fakeTimersModern?.useRealTimers();
    resetUserModules(runtime);
    restoreGlobalState();
    restoreCircusState();
    await runSetupFiles(config, runtime);
  }
}
