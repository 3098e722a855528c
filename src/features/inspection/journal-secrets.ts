import type { Exchange } from '../../core/journal/exchange.js';
import { toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { createDecodableCapture, truncateCapture } from '../authoring/masked-exchange.js';
import { SecretMasker } from '../authoring/secret-masker.js';
import { EMPTY_BODY } from '../record/capture.js';

/** These determine how a body is parsed. */
const BODY_HEADER = /^content-/i;

/**
 * The credentials of a journal, collected incrementally. Real traffic repeats most headers and
 * many bodies, and each is scanned only once.
 */
export class JournalSecrets {
  readonly masker: SecretMasker = new SecretMasker([]);
  /** Includes the exchanges that have left the journal. */
  scanCount: number = 0;
  /** Every exchange with this revision or a lower one has been scanned. */
  completeRevision: number = 0;
  readonly #scannedHeaders = new Set<string>();
  readonly #scannedBodies = new WeakSet<Buffer>();
  readonly #revisionsByExchange = new WeakMap<Exchange, number>();

  /** Does nothing if `exchange` was scanned at `revision`. */
  scanExchange(exchange: Exchange, revision: number): void {
    if (this.#revisionsByExchange.get(exchange) === revision) return;
    this.#revisionsByExchange.set(exchange, revision);
    this.scanCount++;
    const { request, response, baseUrl } = createDecodableCapture(exchange);
    const capture = {
      request: { ...request, headers: this.#selectNewHeaders(request.headers) },
      response: {
        ...response,
        headers: this.#selectNewHeaders(response.headers),
        body: this.#scannedBodies.has(response.body) ? EMPTY_BODY : response.body,
      },
      baseUrl,
    };
    this.#scannedBodies.add(response.body);
    this.masker.addCapture(truncateCapture(capture, 0));
  }

  #selectNewHeaders(headers: RawHeaders): RawHeaders {
    return toHeaderPairs(headers).flatMap(([name, value]) => {
      const line = `${name}:${value}`;
      if (this.#scannedHeaders.has(line)) return [];
      if (!BODY_HEADER.test(name)) this.#scannedHeaders.add(line);
      return [name, value];
    });
  }
}
