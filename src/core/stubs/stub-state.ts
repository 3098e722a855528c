import { formatCount } from '../../support/text.js';
import { START_STATE } from '../mapping/defaults.js';
import { createDifference } from '../match/difference.js';
import type { RequestMatcher } from '../match/request-matcher.js';

/**
 * The state that requests change: the current state of each machine, and the hit count of each
 * stub.
 */
export class StubState {
  machineStates: Map<string, string> = new Map();
  /** Keyed by a stub's `order`, which does not change when the stub is edited. */
  hitCounts: Map<number, number> = new Map();

  getMachineState(machine: string): string {
    return this.machineStates.get(machine) ?? START_STATE;
  }

  getHitCount(order: number): number {
    return this.hitCounts.get(order) ?? 0;
  }

  createStateMatcher(machine: string, state: string): RequestMatcher {
    const extractor = { id: `state of ${machine}`, read: () => [this.getMachineState(machine)] };
    return {
      test: () => this.getMachineState(machine) === state,
      getIndexKeys: () => [{ extractor, value: state }],
      explainMismatch: () => [
        createDifference(
          `state machine "${machine}" is in state`,
          JSON.stringify(state),
          JSON.stringify(this.getMachineState(machine)),
        ),
      ],
    };
  }

  createHitLimitMatcher(order: number, times: number): RequestMatcher {
    return {
      test: () => this.getHitCount(order) < times,
      explainMismatch: () => [
        createDifference(
          'times',
          `at most ${formatCount(times, 'request')}`,
          'one more; the stub is exhausted',
        ),
      ],
    };
  }
}
