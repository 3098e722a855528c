import { ABSENT_LABEL, createDifference } from '../../core/match/difference.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { Difference, RequestMatcher } from '../../core/match/request-matcher.js';
import type { Stub } from '../../core/stubs/stub.js';
import { isTruncated, MASK } from '../../support/mask.js';

// Two things cannot be verified when a request is matched again: a predicate in the test's code,
// and a value that was masked or truncated when the request was saved.

const PREDICATE_FIELD = 'a condition in the test';
const URL_FIELD = /^(url|path)$/;
const BODY_FIELD = /^(body|form|multipart|graphql)/;
const EXACT_TEXT = /^"[^"\\]*"$/;
/** Matches a URL segment that is a template parameter or a regular expression. */
const VARIABLE_URL_PART = /[{[(*+]/;

/** Replaces a predicate. It never matches, and `isUnverifiable` recognizes its difference. */
export const UNVERIFIABLE_MATCHER: RequestMatcher = {
  test: () => false,
  explainMismatch: () => [createDifference(PREDICATE_FIELD, 'true', 'not run')],
};

/**
 * A predicate is user code that may count its calls or read changed state, so it is never called
 * again.
 */
export function hasPredicate({ mapping }: Stub): boolean {
  return mapping.request.customMatcher?.name === 'where';
}

/** A predicate is always the last of `statelessMatchers`. */
export function getMatchersWithoutPredicate(stub: Stub): readonly RequestMatcher[] {
  return hasPredicate(stub) ? stub.statelessMatchers.slice(0, -1) : stub.statelessMatchers;
}

/**
 * Whether `fieldDifference` may be caused by masking, truncation or a predicate, rather than by the
 * original request.
 */
export function isUnverifiable(request: MockRequest, fieldDifference: Difference): boolean {
  const { field, expected, received } = fieldDifference;
  if (field === PREDICATE_FIELD) return true;
  const isInBody = BODY_FIELD.test(field);
  if (isInBody && isTruncated(request.body?.text)) return true;
  if (!received.includes(MASK) || expected === ABSENT_LABEL) return false;
  if (URL_FIELD.test(field)) return canMatchMaskedUrl(received, expected);
  return isInBody || !EXACT_TEXT.test(expected) || canMatchMaskedText(received, expected);
}

/**
 * Compares only the text before the first mask and after the last, such as the scheme in `Basic
 * [masked]`.
 */
function canMatchMaskedText(masked: string, expected: string): boolean {
  const [prefix = '', ...rest] = masked.split(MASK);
  const suffix = rest.at(-1);
  return suffix === undefined
    ? masked === expected
    : expected.startsWith(prefix) && expected.endsWith(suffix);
}

function canMatchMaskedUrl(masked: string, expected: string): boolean {
  const receivedParts = splitUrl(masked);
  const expectedParts = splitUrl(
    expected.replace(/^a match for \^?|\$$|\\/g, '').replaceAll('[^/]', '[]'),
  );
  return (
    expectedParts.length === receivedParts.length &&
    expectedParts.every(
      (part, index) =>
        VARIABLE_URL_PART.test(part) || canMatchMaskedText(receivedParts[index] ?? '', part),
    )
  );
}

function splitUrl(url: string): string[] {
  const [path = '', ...query] = url.split('?');
  return [...path.split('/'), ...query.join('?').split('&')];
}
