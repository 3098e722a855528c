import type { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import type { MockRequest } from './mock-request.js';

/** One field in which a request differs from a pattern. The values are not masked yet. */
export interface Difference {
  /** As in `header accept` or `body $.items[0].qty`. */
  field: string;
  expected: string;
  received: string;
  /** The weight of this difference in the ranking of near misses. A lower total ranks first. */
  cost: number;
  /** Set if `received` is a secret because of a sibling, which `field` does not show. */
  isSecret?: boolean;
}

/** Reads the values of a request field. Extractors with the same `id` must be interchangeable. */
export interface FieldExtractor {
  id: string;
  /** The name of the field in a difference. Defaults to `id`. */
  label?: string;
  read: (request: MockRequest) => readonly string[];
  /** If true, the `value` of an `IndexKey` only has to be a substring of a value from `read`. */
  usesSubstringSearch?: boolean;
}

/**
 * Necessary condition used by `RouteIndex`: the matcher can return true only if
 * `extractor.read(request)` includes `value`.
 */
export interface IndexKey {
  extractor: FieldExtractor;
  value: string;
}

/** One condition on a request. The same object tests a request and explains a mismatch. */
export interface RequestMatcher {
  test(request: MockRequest): boolean;
  /** Called only after `test` returned false. Returns at least one difference. */
  explainMismatch(request: MockRequest): Difference[];
  /** Returns the total cost of the differences from `explainMismatch`, without creating them. */
  getMismatchCost?(request: MockRequest): number;
  /** Called only when a node of `RouteIndex` has enough items to split. */
  getIndexKeys?(): IndexKey[];
  /** True for the matchers of the method and the URL. */
  isRoute?: boolean;
}

/** One condition on a value. The value is `undefined` if the request does not have the field. */
export interface ValueMatcher {
  /** Describes the accepted values, as in `"abc"` or `a value containing "abc"`. */
  expected: string;
  test(value: LazyParsedValue | undefined): boolean;
  /**
   * Returns differences inside `value`, such as JSON fields. If it is omitted or returns none, the
   * difference consists of `expected` and the complete value.
   */
  explainMismatch?(value: LazyParsedValue, field: string): Difference[];
  /** Set if the matcher accepts exactly one string. */
  exactValue?: string;
  /** Returns keys that a request satisfies whenever `test` accepts a value of `extractor`. */
  getIndexKeys?(extractor: FieldExtractor): IndexKey[];
  /** Replaces `getIndexKeys` with more selective keys when the value is the request body. */
  getBodyIndexKeys?(): IndexKey[];
}

export function matchesAll(matchers: readonly RequestMatcher[], request: MockRequest): boolean {
  for (const matcher of matchers) {
    if (!matcher.test(request)) return false;
  }
  return true;
}

/** Returns whether the method and the URL of `request` match. Ignores all other `matchers`. */
export function matchesRoute(matchers: readonly RequestMatcher[], request: MockRequest): boolean {
  return matchers.every((matcher) => !matcher.isRoute || matcher.test(request));
}
