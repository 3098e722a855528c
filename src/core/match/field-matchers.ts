import { explainValueMismatch } from './difference.js';
import { createBodyKeys } from './index-keys.js';
import { createAnyValueMatcher, createValueListMatcher } from './multi-value-matcher.js';
import type { ListMatchMode, MultiValueMatcher } from './multi-value-matcher.js';
import type { FieldExtractor, RequestMatcher, ValueMatcher } from './request-matcher.js';

const NO_VALUES: readonly string[] = [];

export function createHeaderExtractor(name: string): FieldExtractor {
  const lowerCaseName = name.toLowerCase();
  return {
    id: `header ${lowerCaseName}`,
    read: (request) => request.getHeaderValues(lowerCaseName),
  };
}

export function createQueryExtractor(name: string): FieldExtractor {
  return { id: `query ${name}`, read: ({ query }) => query.get(name) ?? NO_VALUES };
}

export function createFormExtractor(name: string): FieldExtractor {
  return { id: `form ${name}`, read: ({ form }) => form.get(name) ?? NO_VALUES };
}

export function createCookieExtractor(name: string): FieldExtractor {
  return { id: `cookie ${name}`, read: ({ cookies }) => cookies.get(name) ?? NO_VALUES };
}

export function createMultiValueFieldMatcher(
  extractor: FieldExtractor,
  matcher: MultiValueMatcher,
): RequestMatcher {
  return {
    test: (request) => matcher.test(extractor.read(request)),
    explainMismatch: (request) =>
      matcher.explainMismatch(extractor.read(request), extractor.label ?? extractor.id),
    getIndexKeys: () => matcher.getIndexKeys(extractor),
  };
}

/** Matches if any value of the field satisfies `matcher`. */
export function createFieldMatcher(
  extractor: FieldExtractor,
  matcher: ValueMatcher,
): RequestMatcher {
  return createMultiValueFieldMatcher(extractor, createAnyValueMatcher(matcher));
}

/** Matches all the values of a repeated field against `matchers`, as `mode` specifies. */
export function createListFieldMatcher(
  extractor: FieldExtractor,
  matchers: readonly ValueMatcher[],
  mode: ListMatchMode,
): RequestMatcher {
  return createMultiValueFieldMatcher(extractor, createValueListMatcher(matchers, mode));
}

export function createBodyMatcher(matcher: ValueMatcher): RequestMatcher {
  return {
    test: ({ body }) => matcher.test(body),
    explainMismatch: ({ body }) => explainValueMismatch(matcher, body, 'body'),
    getIndexKeys: () => createBodyKeys(matcher),
  };
}
