import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { captureGlobalState } from '../../../src/features/faults/adapter-api.js';

/** This package's `dist`, which is outside `node_modules` if the package is linked. */
const PACKAGE_DIRECTORY = fileURLToPath(new URL('..', import.meta.url));

function isAppModule(path: string): boolean {
  return !/[\\/]node_modules[\\/]|\.node$/.test(path) && !path.startsWith(PACKAGE_DIRECTORY);
}

/** Returns a function that prepares this worker to run a test file again. */
export function captureWorkerState(): () => void {
  const restoreGlobalState = captureGlobalState(globalThis);
  const { cache: requireCache } = createRequire(import.meta.url);
  const initialModules = new Set(Object.keys(requireCache));
  return () => {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
    restoreGlobalState();
    // Vitest does not reset an app that a test loads with `require`.
    for (const path of Object.keys(requireCache))
      if (!initialModules.has(path) && isAppModule(path))
        Reflect.deleteProperty(requireCache, path);
  };
}
