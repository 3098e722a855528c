import { createHeaderExtractor } from './field-matchers.js';
import type { MultiValueMatcher } from './multi-value-matcher.js';
import type { FieldExtractor, RequestMatcher } from './request-matcher.js';

/** The `Content-Type` values whose letter case WireMock's server normalizes. */
const NORMALIZED_CONTENT_TYPES =
  /^(application\/(?:json|x-www-form-urlencoded)|text\/(?:plain|html|xml|json))(?:(; ?charset=)(utf-8|iso-8859-1))?/i;
const CONTENT_TYPE_EXTRACTOR = createHeaderExtractor('content-type');
const RAW_AND_NORMALIZED_EXTRACTOR: FieldExtractor = {
  id: 'raw and normalized content-type',
  read: (request) => [
    ...new Set(
      CONTENT_TYPE_EXTRACTOR.read(request).flatMap((value) => [value, normalizeContentType(value)]),
    ),
  ],
};

function normalizeContentType(value: string): string {
  return value.replace(
    NORMALIZED_CONTENT_TYPES,
    (_match, mediaType: string, separator: string = '', charset: string = '') =>
      (mediaType + separator).toLowerCase() + charset.toUpperCase(),
  );
}

/**
 * Applies `matcher` to the `Content-Type` header, both as sent and normalized. WireMock's server
 * rewrites `application/json; charset=utf-8` to `…; charset=UTF-8` before matching, so mappings
 * written for it expect that form, whichever the client sends.
 */
export function createContentTypeMatcher(matcher: MultiValueMatcher): RequestMatcher {
  return {
    test(request) {
      const values = CONTENT_TYPE_EXTRACTOR.read(request);
      return matcher.test(values) || matcher.test(values.map(normalizeContentType));
    },
    explainMismatch: (request) =>
      matcher.explainMismatch(CONTENT_TYPE_EXTRACTOR.read(request), CONTENT_TYPE_EXTRACTOR.id),
    getIndexKeys: () => matcher.getIndexKeys(RAW_AND_NORMALIZED_EXTRACTOR),
  };
}
