import type { RecordingRules } from '../../storage/settings/record-option.js';
import { MockwrightError } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import type { Capture } from './capture.js';
import { Redactor } from './redactor.js';
import { findSignificantSecrets } from './significant-secrets.js';
import type { RedactedCapture } from './significant-secrets.js';
import { getStableHeaders } from './stable-headers.js';
import { toRecordedRequests } from './to-recorded-requests.js';
import type { MappingRules, RecordedRequest } from './to-recorded-requests.js';

interface StoredCapture extends RedactedCapture {
  order: number;
  /** Shares each body that has no secret with `capture`. */
  original: Capture;
}

/**
 * Accumulates captures and converts them to mappings. Both are redacted before they are returned.
 */
export class Recording {
  readonly redactor: Redactor;
  readonly #rules: RecordingRules & MappingRules;
  readonly #captures: StoredCapture[] = [];
  #bodyBytes = 0;

  constructor(rules: RecordingRules & MappingRules) {
    this.#rules = rules;
    this.redactor = new Redactor(rules);
  }

  get captureCount(): number {
    return this.#captures.length;
  }

  /**
   * Stores `capture` and returns it after the first redaction pass. `order` is the request's
   * arrival index, because responses can complete out of order.
   */
  add(capture: Capture, order: number = this.captureCount): Capture {
    const bodyBytes =
      this.#bodyBytes + (capture.request.body?.length ?? 0) + capture.response.body.length;
    if (bodyBytes > LIMITS.recordingBytes) {
      throw new MockwrightError(
        `The recording contains ${formatBytes(LIMITS.recordingBytes)} of bodies, which is the limit. Stop it, and start another.`,
        'too-large',
      );
    }
    this.#bodyBytes = bodyBytes;
    const response = {
      ...capture.response,
      headers: getStableHeaders(capture, this.#rules.keep ?? []),
    };
    const stored = this.#redact({ ...capture, response }, order);
    this.#captures.push(stored);
    return stored.capture;
  }

  #redact(original: Capture, order: number): StoredCapture {
    const capture = this.redactor.redactDetectedSecrets(original);
    return { capture, occurrences: this.redactor.occurrences, order, original };
  }

  /** Redacts a capture again if `REDACTED` made requests with different responses equal. */
  #preserveSignificantSecrets(): void {
    const { replacements, locations } = this.redactor;
    const changedValues = new Set<string>();
    for (const [value, replacement] of findSignificantSecrets(this.#captures)) {
      if (replacements.get(value) !== replacement) changedValues.add(value);
      replacements.set(value, replacement);
    }
    if (changedValues.size === 0) return;
    for (const stored of this.#captures) {
      const changed = stored.occurrences.filter(({ value }) => changedValues.has(value));
      for (const { location } of changed) locations.delete(location);
      if (changed.length > 0) Object.assign(stored, this.#redact(stored.original, stored.order));
    }
    for (const { occurrences } of this.#captures)
      for (const { location } of occurrences) locations.add(location);
  }

  /** Reprocesses every capture, because a later one can reveal a secret in a previous one. */
  toRecordedRequests(
    onProgress?: (completedCount: number, totalCount: number) => void,
  ): RecordedRequest[] {
    this.#captures.sort((left, right) => left.order - right.order);
    this.#preserveSignificantSecrets();
    const captures = this.#captures.map(({ capture }, index) => {
      onProgress?.(index + 1, this.captureCount);
      return this.redactor.redactKnownSecrets(capture);
    });
    return toRecordedRequests(captures, this.#rules);
  }
}
