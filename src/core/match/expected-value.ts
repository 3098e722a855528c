import { inspect, types } from 'node:util';
import { isRecord, mapValues } from '../../support/objects.js';
import type { AsymmetricMatcher, FieldMatches, TextMatch } from '../mapping/request-match.js';
import { JsonPredicate } from './json-compare.js';
import type { JsonComparisonOptions } from './json-compare.js';
import { createEqualToMatcher, createTextMatcher } from './operators/text.js';
import type { ValueMatcher } from './request-matcher.js';

/** The semantics of `toMatchObject`. */
export const SUBSET_COMPARISON: JsonComparisonOptions = {
  allowsExtraFields: true,
  allowsExtraItems: false,
  ignoresArrayOrder: false,
};

const EXACT_COMPARISON: JsonComparisonOptions = { ...SUBSET_COMPARISON, allowsExtraFields: false };

export function getJsonComparison(isExact: boolean): JsonComparisonOptions {
  return isExact ? EXACT_COMPARISON : SUBSET_COMPARISON;
}

export function isTextMatch(value: unknown): value is TextMatch {
  return (
    ['string', 'number', 'boolean'].includes(typeof value) ||
    types.isRegExp(value) ||
    isAsymmetricMatcher(value)
  );
}

export function isFlatFieldMatch(value: unknown): value is FieldMatches[string] {
  return value === null || [value].flat().every(isTextMatch);
}

export function isAsymmetricMatcher(value: unknown): value is AsymmetricMatcher {
  return isRecord(value) && typeof value['asymmetricMatch'] === 'function';
}

function describeAsymmetricMatcher(matcher: AsymmetricMatcher): string {
  const { sample, toAsymmetricMatcher } = matcher as {
    sample?: unknown;
    toAsymmetricMatcher?: () => string;
  };
  const name = (matcher as { toString(): string }).toString();
  return (
    toAsymmetricMatcher?.call(matcher) ??
    `${name} ${inspect(sample, { breakLength: Infinity, depth: 4 })}`
  );
}

/**
 * A RegExp is applied with `String#search`, which ignores `lastIndex`, so the `g` flag is harmless.
 */
function toJsonPredicate(expected: unknown): JsonPredicate | undefined {
  if (isAsymmetricMatcher(expected))
    return new JsonPredicate(describeAsymmetricMatcher(expected), (value) =>
      expected.asymmetricMatch(value),
    );
  if (!types.isRegExp(expected)) return undefined;
  return new JsonPredicate(
    `a match for ${String(expected)}`,
    (value) => typeof value === 'string' && value.search(expected) >= 0,
  );
}

export function compileTextMatch(expected: TextMatch): ValueMatcher {
  const wildcard = toJsonPredicate(expected);
  if (wildcard) return createTextMatcher(wildcard.description, wildcard.accepts);
  return createEqualToMatcher(typeof expected === 'string' ? expected : JSON.stringify(expected));
}

/**
 * Returns a deep copy of `expected` in which each RegExp and asymmetric matcher is a
 * `JsonPredicate`. Later mutations of `expected` do not affect the copy.
 */
export function toExpectedJson(expected: unknown): unknown {
  const wildcard = toJsonPredicate(expected);
  if (wildcard) return wildcard;
  if (Array.isArray(expected)) return expected.map(toExpectedJson);
  if (!isRecord(expected)) return expected;
  const { toJSON } = expected;
  return typeof toJSON === 'function' ? toJSON.call(expected) : mapValues(expected, toExpectedJson);
}

export function containsRegExpOrAsymmetricMatcher(value: unknown): boolean {
  if (isAsymmetricMatcher(value) || types.isRegExp(value)) return true;
  return (
    typeof value === 'object' &&
    value !== null &&
    !types.isUint8Array(value) &&
    Object.values(value).some(containsRegExpOrAsymmetricMatcher)
  );
}
