import { LIMITS } from '../../../support/limits.js';

const MAX_EVENTS_PER_READ = 100;

export type SequencedEvent<Event> = Event & { seq: number };

export interface FeedPage<Event> {
  events: SequencedEvent<Event>[];
  /** The `seq` at which the next read starts. */
  cursor: number;
  /** Why events between the requested cursor and `events` are missing. */
  gap?: 'restart' | 'too-old' | undefined;
}

/**
 * A bounded event history that callers read with a cursor. Sequence numbers start at the current
 * timestamp, so a cursor from a previous process is out of range and is reported as a `restart`
 * gap.
 */
export class EventFeed<Event> {
  readonly #firstSequence: number;
  #nextSequence: number;
  readonly #retainedEvents: SequencedEvent<Event>[] = [];
  readonly #waiters = new Set<() => void>();

  constructor(firstSequence: number = Date.now()) {
    this.#firstSequence = firstSequence;
    this.#nextSequence = firstSequence;
  }

  get cursor(): number {
    return this.#nextSequence;
  }

  add(event: Event): void {
    this.#retainedEvents.push({ seq: this.#nextSequence++, ...event });
    if (this.#retainedEvents.length > LIMITS.shareEvents) this.#retainedEvents.shift();
    for (const notifyWaiter of this.#waiters) notifyWaiter();
  }

  /**
   * Returns the events from the cursor `since` that satisfy `predicate`. A `since` of 0 means the
   * start of this process.
   */
  read(since: number, predicate: (event: Event) => boolean): FeedPage<Event> {
    const isFromOtherProcess =
      since !== 0 && (since < this.#firstSequence || since > this.#nextSequence);
    const startSequence = isFromOtherProcess || since === 0 ? this.#firstSequence : since;
    const oldestSequence = this.#nextSequence - this.#retainedEvents.length;
    const matchingEvents = this.#retainedEvents
      .slice(Math.max(startSequence - oldestSequence, 0))
      .filter(predicate);
    const evictionGap = startSequence < oldestSequence ? 'too-old' : undefined;
    return {
      events: matchingEvents.slice(0, MAX_EVENTS_PER_READ),
      cursor: matchingEvents[MAX_EVENTS_PER_READ]?.seq ?? this.#nextSequence,
      gap: isFromOtherProcess ? 'restart' : evictionGap,
    };
  }

  /**
   * Resolves at the first event that satisfies `predicate`, at a gap, after `timeoutMilliseconds`,
   * or when `signal` aborts.
   */
  waitForEvents(
    since: number,
    predicate: (event: Event) => boolean,
    timeoutMilliseconds: number,
    signal: AbortSignal,
  ): Promise<FeedPage<Event>> {
    return new Promise((resolve) => {
      let page: FeedPage<Event> = { events: [], cursor: since };
      const stopWaiting = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', stopWaiting);
        this.#waiters.delete(checkForEvents);
        resolve(page);
      };
      const checkForEvents = (): void => {
        page = this.read(page.cursor, predicate);
        if (page.events.length > 0 || page.gap || signal.aborted) stopWaiting();
      };
      const timer = setTimeout(stopWaiting, timeoutMilliseconds);
      signal.addEventListener('abort', stopWaiting);
      this.#waiters.add(checkForEvents);
      checkForEvents();
    });
  }
}
