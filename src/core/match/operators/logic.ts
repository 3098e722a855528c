import { explainValueMismatch } from '../difference.js';
import { createBodyKeys, createValueKeys } from '../index-keys.js';
import type { ValueMatcher } from '../request-matcher.js';

export function createNotMatcher(matcher: ValueMatcher): ValueMatcher {
  return { expected: `anything but ${matcher.expected}`, test: (value) => !matcher.test(value) };
}

export function createAndMatcher(matchers: readonly ValueMatcher[]): ValueMatcher {
  return {
    expected: matchers.map(({ expected }) => expected).join(' and '),
    test: (value) => matchers.every((matcher) => matcher.test(value)),
    explainMismatch: (value, field) =>
      matchers.flatMap((matcher) =>
        matcher.test(value) ? [] : explainValueMismatch(matcher, value, field),
      ),
    getIndexKeys: (extractor) => matchers.flatMap((matcher) => createValueKeys(extractor, matcher)),
    getBodyIndexKeys: () => matchers.flatMap(createBodyKeys),
  };
}

export function createOrMatcher(matchers: readonly ValueMatcher[]): ValueMatcher {
  return {
    expected: `(${matchers.map(({ expected }) => expected).join(' or ')})`,
    test: (value) => matchers.some((matcher) => matcher.test(value)),
  };
}
