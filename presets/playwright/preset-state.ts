import { getGlobalState } from '../../src/support/global-state.js';
import type { ProcessGate } from '../process-gate.js';

/** Playwright evaluates its configuration in each process, so each has this state. */
export function getPresetState(): {
  gate?: ProcessGate;
  reusableServerUrls?: string[];
  rootDirectory?: string;
} {
  return getGlobalState('playwrightPreset', () => ({}));
}
