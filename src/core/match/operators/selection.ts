import type { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import {
  createDifference,
  explainNearestCandidate,
  explainValueMismatch,
  formatContent,
} from '../difference.js';
import { createValueKeys } from '../index-keys.js';
import type { Difference, FieldExtractor, IndexKey, ValueMatcher } from '../request-matcher.js';

/** The values that a JSONPath or an XPath selects, or the reason why the input cannot be parsed. */
export type SelectionResult = LazyParsedValue[] | { errorMessage: string };

export interface ValueSelector {
  /** The cache key. Selectors with the same `id` must return the same results. */
  id: string;
  expression: string;
  selectValues(content: LazyParsedValue): SelectionResult;
}

/** Caches the result on `content`, so that mappings with the same expression evaluate it once. */
function getCachedSelection(selector: ValueSelector, content: LazyParsedValue): SelectionResult {
  return content.getKeyedView(selector.id, () => selector.selectValues(content));
}

/** Returns an extractor that applies `read` to the request body, and caches the result by `id`. */
export function createBodyExtractor(
  id: string,
  read: (body: LazyParsedValue) => string[],
): FieldExtractor {
  return { id, read: ({ body }) => (body ? body.getKeyedView(`extractor ${id}`, read) : []) };
}

function createSelectionKeys(selector: ValueSelector, nestedMatcher: ValueMatcher): IndexKey[] {
  const extractor = createBodyExtractor(selector.id, (body) => {
    const selection = getCachedSelection(selector, body);
    return 'errorMessage' in selection ? [] : selection.map(({ text }) => text);
  });
  return createValueKeys(extractor, nestedMatcher);
}

export function explainParseError(
  field: string,
  expected: string,
  errorMessage: string,
  value: LazyParsedValue,
): Difference[] {
  return [createDifference(field, expected, `${errorMessage}: ${formatContent(value)}`)];
}

/**
 * Matches if any selected value satisfies `nestedMatcher`. If `expectsEmptySelection` is true,
 * matches only if no value is selected.
 */
export function createSelectionMatcher(
  selector: ValueSelector,
  nestedMatcher: ValueMatcher,
  expectsEmptySelection: boolean,
): ValueMatcher {
  const expected = `${nestedMatcher.expected} at ${selector.expression}`;
  return {
    expected,
    test(value) {
      const selection = value ? getCachedSelection(selector, value) : [];
      if ('errorMessage' in selection) return false;
      return expectsEmptySelection
        ? selection.length === 0
        : selection.some((item) => nestedMatcher.test(item));
    },
    explainMismatch(value, field) {
      const selection = getCachedSelection(selector, value);
      if ('errorMessage' in selection)
        return explainParseError(field, expected, selection.errorMessage, value);
      const selectedField = `${field} ${selector.expression}`;
      if (selection.length === 0)
        return explainValueMismatch(nestedMatcher, undefined, selectedField);
      return explainNearestCandidate(selection, (item) =>
        explainValueMismatch(nestedMatcher, item, selectedField),
      );
    },
    getBodyIndexKeys: () => createSelectionKeys(selector, nestedMatcher),
  };
}
