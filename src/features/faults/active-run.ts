import type { FeatureHost } from '../../control/feature-host.js';
import { getGlobalState } from '../../support/global-state.js';

// Every test file loads this module, so keep its imports small.

/** Names the directory through which `mockwright faults` and the runner's workers communicate. */
export const FAULTS_DIRECTORY_VARIABLE = 'MOCKWRIGHT_FAULTS_DIRECTORY';

export interface ActiveFaultRun {
  attachMock(host: FeatureHost, hasDocuments: boolean): Promise<void>;
}

/** `run` is set while a worker runs a test file for `mockwright faults`. */
export function getFaultRunSlot(): { run?: ActiveFaultRun | undefined } {
  return getGlobalState('faultRun', () => ({}));
}

export function isFaultsRun(): boolean {
  return process.env[FAULTS_DIRECTORY_VARIABLE] !== undefined;
}
