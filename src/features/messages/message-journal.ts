import { Exchange } from '../../core/journal/exchange.js';
import { Journal } from '../../core/journal/journal.js';
import { MockwrightError } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { formatCount } from '../../support/text.js';
import type { MessageStub } from './message-stub.js';
import type { Message } from './message.js';

export type MessageDirection = 'received' | 'sent';

export class MessageEntry extends Exchange {
  direction: MessageDirection = 'received';
  /** Orders the entries of both directions. */
  sequenceNumber: number = 0;
  /** The stub that matched a received message. */
  messageStub: MessageStub | undefined = undefined;

  get message(): Message {
    return this.request as Message;
  }
}

/** Each direction has its own limit, so that sent messages never evict those that tests assert on. */
export class MessageJournal {
  readonly #journals: Record<MessageDirection, Journal>;
  #lastSequenceNumber = 0;

  constructor(limit: number) {
    this.#journals = { received: new Journal(limit), sent: new Journal(limit) };
  }

  get isEnabled(): boolean {
    return this.#journals.received.limit > 0;
  }

  get evictedCount(): number {
    return this.#journals.received.evictedCount + this.#journals.sent.evictedCount;
  }

  add(direction: MessageDirection, message: Message, scenarioName: string): MessageEntry {
    const entry = new MessageEntry(message, scenarioName);
    entry.direction = direction;
    entry.sequenceNumber = ++this.#lastSequenceNumber;
    this.#journals[direction].add(entry);
    return entry;
  }

  /** Oldest first. Throws if the journal is disabled, or if `requireComplete` and it has evicted entries. */
  list(direction: MessageDirection, requireComplete: boolean): MessageEntry[] {
    const journal = this.#journals[direction];
    if (!requireComplete || journal.evictedCount === 0)
      return journal.listRetainedEntries() as MessageEntry[];
    throw new MockwrightError(
      `The journal is incomplete: it evicted ${formatCount(journal.evictedCount, `${direction} message`)} ` +
        `(journalLimit is ${journal.limit}; the size limit is ${formatBytes(LIMITS.journalBytes)}). ` +
        'Increase journalLimit, or call mock.reset() more often.',
      'too-large',
    );
  }

  /** The entries of both directions, oldest first. Empty if the journal is disabled. */
  listAll(requireComplete: boolean): MessageEntry[] {
    if (!this.isEnabled) return [];
    return [...this.list('received', requireComplete), ...this.list('sent', requireComplete)].sort(
      (left, right) => left.sequenceNumber - right.sequenceNumber,
    );
  }

  remove(entries: ReadonlySet<Exchange>): void {
    if (entries.size === 0) return;
    for (const journal of Object.values(this.#journals))
      journal.remove((entry) => entries.has(entry));
  }

  /** Removes the entries of the scenario `scenarioName`, or all entries. */
  clear(scenarioName?: string): void {
    for (const journal of Object.values(this.#journals)) {
      if (scenarioName === undefined) journal.clear();
      else journal.clearScenario(scenarioName);
    }
  }
}
