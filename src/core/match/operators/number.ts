import { FieldError } from '../../../support/validation.js';
import type { FieldPath } from '../../../support/validation.js';
import type { ValueMatcher } from '../request-matcher.js';
import { createTextMatcher } from './text.js';

/** The decimal forms of Java's `Double.parseDouble`, which allows a type suffix such as `1.5f`. */
const JAVA_DOUBLE = /^[+-]?(?:Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?[dDfF]?)$/;

const COMPARISONS = {
  equalToNumber: ['equal to', (actual, expected) => actual === expected],
  greaterThanNumber: ['greater than', (actual, expected) => actual > expected],
  greaterThanEqualNumber: ['of at least', (actual, expected) => actual >= expected],
  lessThanNumber: ['less than', (actual, expected) => actual < expected],
  lessThanEqualNumber: ['of at most', (actual, expected) => actual <= expected],
} satisfies Record<string, [string, (actual: number, expected: number) => boolean]>;

export type NumberOperator = keyof typeof COMPARISONS;

/** Returns `NaN`, which fails every comparison, if `text` is not a number. */
function parseJavaDouble(text: string): number {
  return JAVA_DOUBLE.test(text.trim()) ? Number.parseFloat(text) : Number.NaN;
}

export function createNumberMatcher(
  operator: NumberOperator,
  operand: number | string,
  fieldPath: FieldPath,
): ValueMatcher {
  const expected = parseJavaDouble(String(operand));
  if (Number.isNaN(expected))
    throw new FieldError(fieldPath, `must be a number, but is ${JSON.stringify(operand)}.`);
  const [relation, compareNumbers] = COMPARISONS[operator];
  return createTextMatcher(`a number ${relation} ${expected}`, (text) =>
    compareNumbers(parseJavaDouble(text), expected),
  );
}
