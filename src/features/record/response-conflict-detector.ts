import { computeSha256 } from '../../support/bytes.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters } from '../../support/text.js';
import { splitUrl } from '../../support/urls.js';
import type { Capture } from './capture.js';

/**
 * Logs a warning when two tests receive different first responses to the same request. State
 * machines reset before each test, so no mapping can replay both.
 */
export class ResponseConflictDetector {
  readonly #firstResponseByRequest = new Map<string, string>();
  readonly #requestsInCurrentTest = new Set<string>();

  startTest(): void {
    this.#requestsInCurrentTest.clear();
  }

  /** The capture must be redacted; otherwise each new token would count as a different response. */
  warnOnConflict({ request, response }: Capture): void {
    const requestKey = `${request.method} ${request.url} ${computeSha256(request.body ?? '')}`;
    if (this.#requestsInCurrentTest.has(requestKey)) return;
    this.#requestsInCurrentTest.add(requestKey);
    const responseKey = `${response.status} ${computeSha256(response.body)}`;
    if (this.#firstResponseByRequest.getOrInsert(requestKey, responseKey) === responseKey) return;
    log(
      'WARN',
      `${request.method} ${escapeControlCharacters(splitUrl(request.url)[0])} received a different response than in a previous test, and a replay starts each test with the previous response. Select a separate scenario for this test with selectScenario().`,
    );
  }
}
