import { MockwrightError } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { formatCount } from '../../support/text.js';
import type { Exchange } from './exchange.js';

/**
 * Entries are packed only above this count, because a typical test would unpack its few requests
 * again.
 */
const MAX_UNPACKED_ENTRIES = 500;

/** The most recent exchanges, limited to `limit` entries and `LIMITS.journalBytes`. */
export class Journal {
  /** The maximum number of entries. 0 disables the journal. */
  readonly limit: number;
  /** The number of entries evicted since the journal was last cleared. */
  evictedCount: number = 0;
  #entries: (Exchange | undefined)[] = [];
  readonly #evictedScenarioNames = new Set<string>();
  #headIndex = 0;
  #totalBytes = 0;

  constructor(limit: number = LIMITS.journalEntries) {
    this.limit = limit;
  }

  get size(): number {
    return this.#entries.length - this.#headIndex;
  }

  add(exchange: Exchange): void {
    if (this.limit === 0) return;
    this.#entries.push(exchange);
    exchange.retainedBytes = 0;
    this.addRetainedBytes(exchange, exchange.request.bodyByteCount);
  }

  /**
   * Adds `bytes` to the size of `exchange`, and evicts the oldest entries while a limit is
   * exceeded.
   */
  addRetainedBytes(exchange: Exchange, bytes: number): void {
    if (exchange.retainedBytes < 0) return;
    exchange.retainedBytes += bytes;
    this.#totalBytes += bytes;
    while (this.size > this.limit || (this.#totalBytes > LIMITS.journalBytes && this.size > 1))
      this.#evictOldest();
  }

  /** Reduces the memory that a completed `exchange` retains. */
  compactEntry(exchange: Exchange): void {
    const { request, stub, result } = exchange;
    request.clearParsedValues();
    // A stream is still in flight, and the body of a request with no stub may fail to decode again.
    if (this.size > MAX_UNPACKED_ENTRIES && stub && (result?.fault || !result?.chunks))
      exchange.packRequest();
  }

  /**
   * Returns the entries that have not been evicted, oldest first. Throws if the journal is
   * disabled.
   */
  listRetainedEntries(): Exchange[] {
    if (this.limit === 0) {
      throw new MockwrightError(
        'The request journal is disabled. Start the mock with a journalLimit above 0.',
        'unsupported',
      );
    }
    return this.#entries.slice(this.#headIndex) as Exchange[];
  }

  /**
   * Returns every entry, oldest first. Throws after an eviction, since an assertion could then be
   * wrong.
   */
  requireCompleteEntries(): Exchange[] {
    if (this.evictedCount === 0) return this.listRetainedEntries();
    throw new MockwrightError(
      `The journal is incomplete: it evicted ${formatCount(this.evictedCount, 'request')} ` +
        `(journalLimit is ${this.limit}; the body limit is ${formatBytes(LIMITS.journalBytes)}). ` +
        'Increase journalLimit, or call mock.reset() more often.',
      'too-large',
    );
  }

  /** Removes and returns the entries that satisfy `predicate`. */
  remove(predicate: (exchange: Exchange) => boolean): Exchange[] {
    const entries = this.listRetainedEntries();
    const removed = entries.filter(predicate);
    for (const exchange of removed) this.#releaseBytes(exchange);
    this.#entries = entries.filter(({ retainedBytes }) => retainedBytes >= 0);
    this.#headIndex = 0;
    return removed;
  }

  clear(): void {
    if (this.size > 0) this.remove(() => true);
    this.#evictedScenarioNames.clear();
    this.evictedCount = 0;
  }

  /** The journal stays incomplete while an entry of another scenario has been evicted. */
  clearScenario(scenarioName: string): void {
    if (this.size > 0) this.remove(({ scenario }) => scenario === scenarioName);
    this.#evictedScenarioNames.delete(scenarioName);
    if (this.#evictedScenarioNames.size === 0) this.evictedCount = 0;
  }

  #evictOldest(): void {
    const oldest = this.#entries[this.#headIndex] as Exchange;
    this.#releaseBytes(oldest);
    this.#evictedScenarioNames.add(oldest.scenario);
    this.#entries[this.#headIndex++] = undefined;
    this.evictedCount++;
    if (this.#headIndex < this.size) return;
    this.#entries = this.#entries.slice(this.#headIndex);
    this.#headIndex = 0;
  }

  #releaseBytes(exchange: Exchange): void {
    this.#totalBytes -= exchange.retainedBytes;
    exchange.retainedBytes = -1;
  }
}
