import type { FeatureHost } from '../../control/feature-host.js';
import type { SnapshotState } from '../../core/snapshot-state.js';

interface Assignment<Value> {
  readonly key: string;
  readonly value: Value;
  readonly previous: Assignment<Value> | undefined;
}

/**
 * A map that each reset restores. A snapshot retains an immutable list of the assignments, so `set`
 * copies nothing.
 */
export class SnapshotMap<Value> {
  readonly #lastAssignment: SnapshotState<Assignment<Value> | undefined>;
  #entries = new Map<string, Value>();
  /** The last assignment that `#entries` reflects. */
  #appliedAssignment: Assignment<Value> | undefined;

  constructor(host: FeatureHost) {
    this.#lastAssignment = host.registerSnapshotState<Assignment<Value> | undefined>(undefined);
  }

  /** In the order of each key's first assignment. */
  get entries(): ReadonlyMap<string, Value> {
    return this.#getCurrentEntries();
  }

  set(key: string, value: Value): void {
    this.#getCurrentEntries().set(key, value);
    this.#appliedAssignment = { key, value, previous: this.#appliedAssignment };
    this.#lastAssignment.value = this.#appliedAssignment;
  }

  clear(): void {
    this.#lastAssignment.value = undefined;
  }

  #getCurrentEntries(): Map<string, Value> {
    const { value: lastAssignment } = this.#lastAssignment;
    if (lastAssignment === this.#appliedAssignment) return this.#entries;
    const pairs: [string, Value][] = [];
    for (let assignment = lastAssignment; assignment; assignment = assignment.previous)
      pairs.push([assignment.key, assignment.value]);
    this.#appliedAssignment = lastAssignment;
    return (this.#entries = new Map(pairs.reverse()));
  }
}
