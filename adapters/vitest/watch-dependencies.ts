import { inject } from 'vitest';
import type { MockOptions } from '../../src/storage/settings/options.js';
import { listUnmodifiedInputFiles } from '../../src/testing/runner-api.js';

/** The parts of Vitest's worker state that add an edge to its module graph. */
interface WorkerState {
  config: { watch?: boolean };
  rpc: { ensureModuleGraphEntry: (file: string, importer: string) => Promise<void> };
}

/** `Date.now()` may already be faked by a setup file. */
const WORKER_START_TIME = performance.timeOrigin;

const registeredKeys = new Set<string>();

function getWorkerState(): WorkerState | undefined {
  return Reflect.get(globalThis, '__vitest_worker__') as WorkerState | undefined;
}

/** The plugin watches the files of every mock itself. */
export function needsWatchDependencies(): boolean {
  return getWorkerState()?.config.watch === true && !inject('mockwright' as never);
}

/**
 * Makes watch mode rerun `testFile` when a file of the mock changes. Skips the files that were
 * written during this run, because a test that writes them would rerun forever.
 */
export async function addWatchDependencies(testFile: string, options: MockOptions): Promise<void> {
  const key = JSON.stringify([testFile, options.root, options.openapi]);
  // A recording is written when the mock stops, which is after this call.
  if (options.record || registeredKeys.has(key)) return;
  registeredKeys.add(key);
  const { rpc } = getWorkerState() as WorkerState;
  await Promise.all(
    listUnmodifiedInputFiles(options, WORKER_START_TIME).map((file) =>
      rpc.ensureModuleGraphEntry(file.replaceAll('\\', '/'), testFile),
    ),
  );
}
