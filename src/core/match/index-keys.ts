import { extractLiteralRuns } from '../../formats/java-regex/regex-literals.js';
import type { FieldExtractor, IndexKey, ValueMatcher } from './request-matcher.js';

/** Bounds the work of `SubstringFinder` at each position of the searched text. */
const MAX_SUBSTRING_CHARACTERS = 64;

const BODY_EXTRACTOR: FieldExtractor = {
  id: 'body',
  read: ({ body }) => (body ? [body.text] : []),
};

/** Returns keys that require each of `substrings` to occur in a value of the extractor. */
export function createSubstringKeys(
  { id, read }: FieldExtractor,
  substrings: readonly string[],
): IndexKey[] {
  const extractor: FieldExtractor = { id: `substring of ${id}`, read, usesSubstringSearch: true };
  return substrings
    .flatMap((substring) =>
      substring.length > MAX_SUBSTRING_CHARACTERS
        ? [substring.slice(0, MAX_SUBSTRING_CHARACTERS), substring.slice(-MAX_SUBSTRING_CHARACTERS)]
        : substring,
    )
    .filter((value) => value !== '')
    .map((value) => ({ extractor, value }));
}

export function createLowerCaseExtractor({ id, read }: FieldExtractor): FieldExtractor {
  return {
    id: `lower case of ${id}`,
    read: (request) => read(request).map((text) => text.toLowerCase()),
  };
}

/** Returns keys for the literal text that every match of the Java regex `source` contains. */
export function createRegexLiteralKeys(extractor: FieldExtractor, source: string): IndexKey[] {
  // Only for ASCII: the lower case of another letter can depend on the adjacent letters.
  const [, caseInsensitiveSource] = /^\(\?(?:is?|si)\)([ -~]*)$/.exec(source) ?? [];
  if (caseInsensitiveSource === undefined)
    return createSubstringKeys(extractor, extractLiteralRuns(source) ?? []);
  const literals = (extractLiteralRuns(caseInsensitiveSource) ?? []).map((literal) =>
    literal.toLowerCase(),
  );
  return createSubstringKeys(createLowerCaseExtractor(extractor), literals);
}

/** Returns keys that a request satisfies whenever `matcher` accepts a value of `extractor`. */
export function createValueKeys(extractor: FieldExtractor, matcher: ValueMatcher): IndexKey[] {
  const { exactValue } = matcher;
  return exactValue === undefined
    ? (matcher.getIndexKeys?.(extractor) ?? [])
    : [{ extractor, value: exactValue }];
}

/** Returns keys that a request satisfies whenever `matcher` accepts its body. */
export function createBodyKeys(matcher: ValueMatcher): IndexKey[] {
  return matcher.getBodyIndexKeys?.() ?? createValueKeys(BODY_EXTRACTOR, matcher);
}
