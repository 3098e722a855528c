import type { Exchange } from '../core/journal/exchange.js';
import type { Journal } from '../core/journal/journal.js';

/** A feature's access to the journal of a mock. Each list is ordered oldest first. */
export class JournalStore {
  readonly #journal: Journal;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  get evictedCount(): number {
    return this.#journal.evictedCount;
  }

  /** Returns an empty list if the journal is disabled. */
  listEntries(): Exchange[] {
    return this.#journal.size > 0 ? this.#journal.listRetainedEntries() : [];
  }

  /** Throws if the journal is disabled. */
  listEntriesOrThrowIfDisabled(): Exchange[] {
    return this.#journal.listRetainedEntries();
  }

  /** Throws if the journal is disabled. */
  selectEntries({ scenarioName, requireComplete }: JournalFilter): Exchange[] {
    const entries = requireComplete
      ? this.#journal.requireCompleteEntries()
      : this.listEntriesOrThrowIfDisabled();
    return scenarioName === undefined
      ? entries
      : entries.filter(({ scenario }) => scenario === scenarioName);
  }

  replaceEntries(exchanges: readonly Exchange[], evictedCount: number): void {
    this.#journal.clear();
    for (const exchange of exchanges) this.#journal.add(exchange);
    this.#journal.evictedCount += evictedCount;
  }
}

export interface JournalFilter {
  /** Only the requests that this scenario served. */
  scenarioName?: string | undefined;
  /** Throws if entries were evicted, since an assertion on the rest could be wrong. */
  requireComplete?: boolean | undefined;
}
