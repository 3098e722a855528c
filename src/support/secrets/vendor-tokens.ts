import { UUID_PATTERN } from '../ids.js';
import { defineLazyModule } from '../lazy-module.js';
import { countRandomCharacters } from './entropy.js';
import { iterateMatches } from './iterate-matches.js';
import { findFloorIndex } from './secret-span.js';
import type { ReportSpan } from './secret-span.js';

const loadSecretlintRules = defineLazyModule(
  () => require('./secretlint-rules.js') as typeof import('./secretlint-rules.js'),
);

const TOKEN_RUN = /(?<![\w.+/=-])[\w.+/=-]{20}[\w.+/=-]*/g;
const ANY_UUID = new RegExp(UUID_PATTERN, 'g');
const MIN_RANDOM_CHARACTERS = 14;
/** Bounds the input of each rule, so that the total time is linear whatever its pattern is. */
const MAX_CANDIDATE_CHARACTERS = 2048;

/**
 * Collects the random-looking runs of several texts, and passes them to the secretlint rules in one
 * batch. The rules are loaded only if there is such a run.
 */
export class VendorTokenScanner {
  readonly #candidates: { run: string; start: number; report: ReportSpan }[] = [];

  addText(text: string, report: ReportSpan): void {
    for (const { 0: run, index } of iterateMatches(text, TOKEN_RUN)) {
      const prefix = run.slice(0, MAX_CANDIDATE_CHARACTERS).replace(ANY_UUID, '');
      if (/[^\da-f]/.test(prefix) && countRandomCharacters(prefix) >= MIN_RANDOM_CHARACTERS)
        this.#candidates.push({ run, start: index, report });
    }
  }

  reportTokens(): void {
    if (this.#candidates.length === 0) return;
    const lineOffsets: number[] = [];
    let batch = '';
    for (const { run } of this.#candidates) {
      lineOffsets.push(batch.length);
      batch += `${run.slice(0, MAX_CANDIDATE_CHARACTERS)}\n`;
    }
    for (const [batchStart, batchEnd] of loadSecretlintRules().findTokenRanges(batch)) {
      const index = findFloorIndex(lineOffsets, batchStart);
      const candidate = this.#candidates[index];
      if (!candidate) continue;
      const { run, start, report } = candidate;
      const offset = batchStart - (lineOffsets[index] as number);
      const end = offset + batchEnd - batchStart;
      const value = run.slice(offset, end < MAX_CANDIDATE_CHARACTERS ? end : undefined);
      report({ start: start + offset, end: start + offset + value.length, value });
    }
  }
}
