import type { FeatureHost } from '../../control/feature-host.js';
import { describeRequest, formatRequestLine } from '../../core/journal/describe-request.js';
import type { Exchange } from '../../core/journal/exchange.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import type { MappingSource } from '../../core/mapping/mapping-source.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { LIMITS } from '../../support/limits.js';
import { escapeControlCharacters, formatCount, indent } from '../../support/text.js';

const FLUSH_INTERVAL_MILLISECONDS = 50;
const INDENT_WIDTH = 9;
const MAX_REPARSED_FILE_CHARACTERS = 100_000;

export function logRequests(host: FeatureHost, level: 'summary' | 'verbose'): void {
  const log = new RequestLog(level === 'verbose');
  host.events.on('response', (exchange) => log.addExchange(exchange));
  host.events.on('failure', (_kind, message) => log.addFailure(message));
  host.onStop(() => log.flush());
}

/**
 * Buffers exchanges on the request path. `flush` formats them later and writes them in one call.
 */
class RequestLog {
  readonly #isVerbose: boolean;
  readonly #loggedFailures = new Set<string>();
  #entries: (Exchange | string)[] = [];
  /** A failure is emitted before the response of its request, but is logged after it. */
  #pendingFailures: string[] = [];
  #skippedCount = 0;
  #skippedUnmatchedCount = 0;
  #rateWindowStart = 0;
  #remainingQuota = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(isVerbose: boolean) {
    this.#isVerbose = isVerbose;
  }

  addExchange(exchange: Exchange): void {
    if (this.#tryConsumeQuota(exchange.receivedAt))
      this.#entries.push(exchange, ...this.#pendingFailures.splice(0));
    else {
      this.#skippedCount++;
      if (exchange.isUnmatched) this.#skippedUnmatchedCount++;
    }
    this.#scheduleFlush();
  }

  /** Logs each distinct `message` once, because a client that retries repeats the same failure. */
  addFailure(message: string): void {
    if (
      this.#loggedFailures.has(message) ||
      this.#pendingFailures.length >= LIMITS.verificationFailures
    )
      return;
    if (this.#loggedFailures.size >= LIMITS.verificationFailures) this.#loggedFailures.clear();
    this.#loggedFailures.add(message);
    this.#pendingFailures.push(message);
    this.#scheduleFlush();
  }

  flush(): void {
    stopTimer(this.#timer);
    this.#timer = undefined;
    const lines = [...this.#entries, ...this.#pendingFailures].map((entry) =>
      this.#formatEntry(entry),
    );
    [this.#entries, this.#pendingFailures] = [[], []];
    // Drops the output while stderr is not being read, so that its buffer cannot grow.
    if (process.stderr.writableNeedDrain) return;
    if (this.#skippedCount > 0) {
      const count = formatCount(this.#skippedCount, 'more request');
      lines.push(
        indent(`… and ${count}, ${this.#skippedUnmatchedCount} of them unmatched`, INDENT_WIDTH),
      );
    }
    this.#skippedCount = this.#skippedUnmatchedCount = 0;
    if (lines.length > 0) process.stderr.write(`${lines.join('\n')}\n`);
  }

  #tryConsumeQuota(time: number): boolean {
    if (this.#isVerbose) return true;
    if (time >= this.#rateWindowStart + 1000)
      [this.#rateWindowStart, this.#remainingQuota] = [time, LIMITS.loggedRequestsPerSecond];
    return this.#remainingQuota-- > 0;
  }

  #scheduleFlush(): void {
    this.#timer ??= startTimer(
      () => this.flush(),
      this.#skippedCount > 0 ? 1000 : FLUSH_INTERVAL_MILLISECONDS,
    ).unref();
  }

  #formatEntry(entry: Exchange | string): string {
    if (typeof entry === 'string') return `${indent(entry, INDENT_WIDTH)}\n`;
    const line = describeExchange(entry);
    if (!this.#isVerbose) return line;
    const [, ...details] = describeRequest(entry.request).split('\n');
    return [line, ...details.map((detail) => indent(detail, INDENT_WIDTH + 4))].join('\n');
  }
}

/** Returns a line such as `09:30:05 200 GET /orders  mocks/mappings/orders.json:1`. */
function describeExchange({ receivedAt, request, result, stub, isUnmatched }: Exchange): string {
  const time = new Date(receivedAt).toTimeString().slice(0, 8);
  const location = stub ? describeLocation(stub.source) : isUnmatched ? 'no mapping' : 'forwarded';
  const statusOrFault = result?.fault ?? result?.status;
  return `${time} ${statusOrFault} ${formatRequestLine(request)}  ${escapeControlCharacters(location)}`;
}

/** Omits the line number for a large file, because parsing it again would block requests. */
function describeLocation(source: MappingSource): string {
  if (source.kind !== 'file' || source.file.text.length < MAX_REPARSED_FILE_CHARACTERS)
    return describeSource(source);
  const { label, isList } = source.file;
  return isList ? `${label}, mappings[${source.index}]` : label;
}
