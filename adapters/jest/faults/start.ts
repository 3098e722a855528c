import type { ActiveFaultRun } from '../../../src/features/faults/active-run.js';
import { getFaultRunSlot } from '../../../src/features/faults/adapter-api.js';

export interface DeferredFaultRun extends ActiveFaultRun {
  readonly mocks: Parameters<ActiveFaultRun['attachMock']>[];
}

// Jest does not expose the path of the test file to `setupFiles`, in which a preset starts its
// mocks. So they are collected here, and `setup.ts` starts the run and attaches them.
const deferredRun: DeferredFaultRun = {
  mocks: [],
  attachMock: (...args) => Promise.resolve(void deferredRun.mocks.push(args)),
};
getFaultRunSlot().run = deferredRun;
