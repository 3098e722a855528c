import { LIMITS } from '../../support/limits.js';
import { formatCount } from '../../support/text.js';

export type FailureKind = 'unmatched' | 'contract' | 'error';

/** An event that must fail the test, even if the app caught the error that it caused. */
export interface VerificationFailure {
  /** Unique within the mock. */
  readonly id: number;
  readonly kind: FailureKind;
  /** Secrets are masked. */
  readonly message: string;
  /** The number of occurrences; a client that retries causes the same failure many times. */
  count: number;
  /** `verify()` or the lifecycle has thrown it, so it must not fail a test again. */
  isReported: boolean;
  /** Its request started before the test body, so a `reset()` in the body does not discard it. */
  isFromHook?: boolean;
}

const MAX_DISPLAYED_FAILURES = 5;
const OVERFLOW_MESSAGE = `Further verification failures were omitted: the limit is ${LIMITS.verificationFailures} distinct failures per test.`;

/** The failures since the last reset, deduplicated by message. */
export class VerificationFailures {
  readonly #failuresByMessage = new Map<string, VerificationFailure>();
  #lastId = 0;

  /** Returns a failure with a new ID, and does not store it. */
  createFailure(kind: FailureKind, message: string): VerificationFailure {
    return { id: ++this.#lastId, kind, message, count: 1, isReported: false };
  }

  add(kind: FailureKind, message: string): void {
    const failures = this.#failuresByMessage;
    const isFull = failures.size >= LIMITS.verificationFailures && !failures.has(message);
    const key = isFull ? OVERFLOW_MESSAGE : message;
    const previous = failures.get(key);
    if (previous && !previous.isReported) previous.count++;
    else failures.set(key, this.createFailure(kind, key));
  }

  /** Calls `callback`, and returns its result with the failures that it added. */
  collectAdded<Result>(callback: () => Result): [Result, VerificationFailure[]] {
    const previousLastId = this.#lastId;
    const result = callback();
    if (this.#lastId === previousLastId) return [result, []];
    return [result, this.list().filter(({ id }) => id > previousLastId)];
  }

  list(): VerificationFailure[] {
    return [...this.#failuresByMessage.values()];
  }

  clear(): void {
    this.#failuresByMessage.clear();
  }
}

export function describeFailures(failures: readonly VerificationFailure[]): string {
  const descriptions = failures
    .slice(0, MAX_DISPLAYED_FAILURES)
    .map(({ message, count }) =>
      count === 1 ? message : `${message}\n\nThis happened ${count} times.`,
    );
  const summaries = failures
    .slice(MAX_DISPLAYED_FAILURES)
    .map(({ message }) => `  ${message.split('\n')[0]}`);
  if (summaries.length > 0)
    descriptions.push(
      `And ${formatCount(summaries.length, 'more failure')}:\n${summaries.join('\n')}`,
    );
  return descriptions.join(`\n\n${'-'.repeat(40)}\n\n`);
}
