import { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import { ABSENT_LABEL, createDifference, explainValueMismatch, formatJson } from './difference.js';
import { createValueKeys } from './index-keys.js';
import type { Difference, FieldExtractor, IndexKey, ValueMatcher } from './request-matcher.js';

/** One condition on all the values of a repeatable field, such as a header or a query parameter. */
export interface MultiValueMatcher {
  test(values: readonly string[]): boolean;
  explainMismatch(values: readonly string[], field: string): Difference[];
  getIndexKeys(extractor: FieldExtractor): IndexKey[];
}

export type ListMatchMode = 'exactly' | 'including' | 'in order';

function formatValues(values: readonly string[]): string {
  return values.length === 0 ? ABSENT_LABEL : formatJson(values);
}

function matchesValue(matcher: ValueMatcher, value: string): boolean {
  return matcher.test(new LazyParsedValue(value));
}

/** Matches if any value satisfies `matcher`. With no values, `matcher` receives `undefined`. */
export function createAnyValueMatcher(matcher: ValueMatcher): MultiValueMatcher {
  return {
    test: (values) =>
      values.length === 0
        ? matcher.test(undefined)
        : values.some((value) => matchesValue(matcher, value)),
    explainMismatch(values, field) {
      if (values.length > 1)
        return [createDifference(field, matcher.expected, formatValues(values))];
      const [singleValue] = values;
      return explainValueMismatch(
        matcher,
        singleValue === undefined ? undefined : new LazyParsedValue(singleValue),
        field,
      );
    },
    getIndexKeys: (extractor) => createValueKeys(extractor, matcher),
  };
}

/**
 * Matches if each of `matchers` accepts a value: the one at the same index for `in order`, and
 * otherwise any, so that, as in WireMock, one value may satisfy several. Only `including` allows
 * the number of values to differ from the number of `matchers`.
 */
export function createValueListMatcher(
  matchers: readonly ValueMatcher[],
  mode: ListMatchMode,
): MultiValueMatcher {
  return {
    test(values) {
      if (mode !== 'including' && values.length !== matchers.length) return false;
      if (mode === 'in order')
        return matchers.every((matcher, index) => matchesValue(matcher, values[index] as string));
      return (
        values.length > 0 &&
        matchers.every((matcher) => values.some((value) => matchesValue(matcher, value)))
      );
    },
    explainMismatch(values, field) {
      const expected = `${mode} [${matchers.map((matcher) => matcher.expected).join(',')}]`;
      return [createDifference(field, expected, formatValues(values))];
    },
    getIndexKeys: (extractor) => matchers.flatMap((matcher) => createValueKeys(extractor, matcher)),
  };
}
