import { LIMITS } from '../../../support/limits.js';
import type { ErrorRecord } from '../records.js';
import type { TrafficSnapshot } from './traffic-snapshot.js';

const MAX_PATHS = 10;

/** Repeats of one error. `scenario` and `traffic` are those of the latest occurrence. */
export interface ErrorGroup
  extends Pick<ErrorRecord, 'kind' | 'message' | 'source' | 'line'>, TrafficSnapshot {
  count: number;
  firstAt: string;
  lastAt: string;
  paths: string[];
}

/** Groups and counts the errors from visitors' browsers. They are stored in memory only. */
export class ErrorGroups {
  droppedCount: number = 0;
  readonly #groups = new Map<string, ErrorGroup>();

  add({ at, path, ...error }: ErrorRecord, snapshot: TrafficSnapshot): void {
    const key = JSON.stringify([error.kind, error.message, error.source, error.line]);
    const { count = 0, firstAt = at, paths = [] } = this.#groups.get(key) ?? {};
    this.#groups.delete(key);
    this.#groups.set(key, {
      ...error,
      count: count + 1,
      firstAt,
      lastAt: at,
      paths: [...new Set([...paths, path])].slice(-MAX_PATHS),
      ...snapshot,
    });
    if (this.#groups.size <= LIMITS.shareErrorGroups) return;
    this.#groups.delete(this.#groups.keys().next().value as string);
    this.droppedCount++;
  }

  listNewestFirst(): ErrorGroup[] {
    return [...this.#groups.values()].reverse();
  }
}
