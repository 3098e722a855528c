import { GateRegistry } from '../../src/features/coverage/run/gate-registry.js';
import { getGlobalState } from '../../src/support/global-state.js';
import type { JestConfig } from './jest-config.js';

export interface GatedProject {
  /** The user's configuration, with an absolute `rootDir`. */
  config: JestConfig & { rootDir: string };
  slots: string[];
}

/** State that `withMockwright()` passes to the global teardown, which runs in the same process. */
export interface GatedRun {
  gates: GateRegistry;
  projects: GatedProject[];
  status: 'not evaluated' | 'passed' | 'failed';
  /** Whether Jest has searched for test files to run, with no filter and no shard. */
  isCompleteRun: boolean;
}

export function getGatedRun(): GatedRun {
  return getGlobalState<GatedRun>('jestGate', () => ({
    gates: new GateRegistry(),
    projects: [],
    status: 'not evaluated',
    isCompleteRun: false,
  }));
}
