import type { FeatureHost } from '../../control/feature-host.js';
import type { Exchange } from '../../core/journal/exchange.js';
import { getRealTimestamp, waitForEventLoop } from '../../support/clock.js';
import { MockwrightError } from '../../support/errors.js';
import { createRandomId } from '../../support/ids.js';
import type { SecretMasker } from '../authoring/secret-masker.js';
import { getMessageState } from '../messages/message-state.js';
import { JournalSecrets } from './journal-secrets.js';
import { createRowBuilder } from './traffic-row.js';
import type { TrafficChanges, TrafficCursor, TrafficRow } from './types.js';

/** The longest time for which the feed keeps the mock from handling requests. */
const TIME_SLICE_MILLISECONDS = 5;
/** Bounds the memory that the secrets of removed entries retain. */
const MAX_SCANS_OF_REMOVED_ENTRIES = 50_000;

interface EntryState {
  readonly sequenceNumber: number;
  revision: number;
  fingerprint: number;
}

export interface FeedEntry {
  exchange: Exchange;
  row: TrafficRow;
  secrets: SecretMasker;
}

/**
 * Compares the journal with its previous state on each call. It registers no listener, so traffic
 * costs nothing extra between calls, and a reset, a removal or an eviction needs no event.
 */
export class TrafficFeed {
  readonly #host: FeatureHost;
  readonly #id = createRandomId();
  readonly #states = new WeakMap<Exchange, EntryState>();
  #secrets = new JournalSecrets();
  #revision = 0;
  #lastSequenceNumber = 0;

  constructor(host: FeatureHost) {
    this.#host = host;
  }

  async listChanges(after: TrafficCursor | undefined): Promise<TrafficChanges> {
    const previousRevision = after?.feedId === this.#id ? after.revision : 0;
    const entries = this.#updateStates();
    const cursor = { feedId: this.#id, revision: this.#revision };
    const buildRow = createRowBuilder(await this.#collectSecrets(entries));
    const rows: TrafficRow[] = [];
    await forEachInTimeSlices(
      entries.filter((exchange) => this.#getState(exchange).revision > previousRevision),
      (exchange) => rows.push(buildRow(exchange, this.#getState(exchange).sequenceNumber)),
    );
    return {
      cursor,
      rows,
      retainedRanges: toRanges(entries.map((entry) => this.#getState(entry).sequenceNumber)),
      evictedCount:
        this.#host.journal.evictedCount + getMessageState(this.#host).journal.evictedCount,
    };
  }

  async requireEntry(id: string): Promise<FeedEntry> {
    const entries = this.#updateStates();
    const exchange = entries.findLast((entry) => entry.id === id);
    if (!exchange)
      throw new MockwrightError('This entry is no longer in the journal.', 'not-found');
    const secrets = await this.#collectSecrets(entries);
    const row = createRowBuilder(secrets)(exchange, this.#getState(exchange).sequenceNumber);
    return { exchange, row, secrets };
  }

  getSecrets(): Promise<SecretMasker> {
    return this.#collectSecrets(this.#updateStates());
  }

  readonly #createState = (): EntryState => ({
    sequenceNumber: ++this.#lastSequenceNumber,
    revision: 0,
    fingerprint: NaN,
  });

  #getState(exchange: Exchange): EntryState {
    return this.#states.get(exchange) as EntryState;
  }

  /** Returns the requests and the messages, and gives each new or changed one a new revision. */
  #updateStates(): Exchange[] {
    const { journal } = getMessageState(this.#host);
    const entries = [...this.#host.journal.listEntries(), ...journal.listAll(false)].sort(
      (left, right) => left.receivedAt - right.receivedAt,
    );
    for (const exchange of entries) {
      const state = this.#states.getOrInsertComputed(exchange, this.#createState);
      const fingerprint = computeFingerprint(exchange);
      if (fingerprint === state.fingerprint) continue;
      state.fingerprint = fingerprint;
      state.revision = ++this.#revision;
    }
    return entries;
  }

  /** A value may be recognizable as a credential only in another entry, so all are scanned. */
  async #collectSecrets(entries: readonly Exchange[]): Promise<SecretMasker> {
    if (this.#secrets.scanCount > entries.length + MAX_SCANS_OF_REMOVED_ENTRIES)
      this.#secrets = new JournalSecrets();
    const secrets = this.#secrets;
    const revision = this.#revision;
    await forEachInTimeSlices(
      entries.filter((exchange) => this.#getState(exchange).revision > secrets.completeRevision),
      (exchange) => secrets.scanExchange(exchange, this.#getState(exchange).revision),
    );
    secrets.completeRevision = Math.max(secrets.completeRevision, revision);
    return secrets.masker;
  }
}

/** Changes whenever the row or the body of the entry does. A field never reverts to `undefined`. */
function computeFingerprint({ result, duration, violation, retainedBytes }: Exchange): number {
  return retainedBytes + Number(!!result) + Number(duration !== undefined) + Number(!!violation);
}

function createTrafficFeed(host: FeatureHost): TrafficFeed {
  return new TrafficFeed(host);
}

export function getTrafficFeed(host: FeatureHost): TrafficFeed {
  return host.getFeatureState(createTrafficFeed);
}

async function forEachInTimeSlices<Item>(
  items: readonly Item[],
  callback: (item: Item) => unknown,
): Promise<void> {
  let deadline = getRealTimestamp() + TIME_SLICE_MILLISECONDS;
  for (const item of items) {
    callback(item);
    if (getRealTimestamp() < deadline) continue;
    await waitForEventLoop();
    deadline = getRealTimestamp() + TIME_SLICE_MILLISECONDS;
  }
}

function toRanges(numbers: readonly number[]): TrafficChanges['retainedRanges'] {
  const ranges: TrafficChanges['retainedRanges'] = [];
  for (const number of Float64Array.from(numbers).sort()) {
    const lastRange = ranges.at(-1);
    if (lastRange?.[1] === number - 1) lastRange[1] = number;
    else ranges.push([number, number]);
  }
  return ranges;
}
