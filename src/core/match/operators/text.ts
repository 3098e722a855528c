import { compileJavaRegex } from '../../../formats/java-regex/java-regex.js';
import type { FieldPath } from '../../../support/validation.js';
import { ABSENT_LABEL } from '../difference.js';
import {
  createLowerCaseExtractor,
  createRegexLiteralKeys,
  createSubstringKeys,
} from '../index-keys.js';
import { PathTemplate } from '../path-template.js';
import type { ValueMatcher } from '../request-matcher.js';
import { withFieldPath } from '../with-field-path.js';

export function createTextMatcher(
  expected: string,
  test: (text: string) => boolean,
  { exactValue, getIndexKeys }: Pick<ValueMatcher, 'exactValue' | 'getIndexKeys'> = {},
): ValueMatcher {
  return {
    expected,
    test: (value) => value !== undefined && test(value.text),
    exactValue,
    getIndexKeys,
  };
}

export function createEqualToMatcher(expected: string, ignoreCase: boolean = false): ValueMatcher {
  const description = JSON.stringify(expected);
  if (!ignoreCase)
    return createTextMatcher(description, (text) => text === expected, { exactValue: expected });
  const lowerCaseExpected = expected.toLowerCase();
  return createTextMatcher(
    `${description} in any letter case`,
    (text) => text.toLowerCase() === lowerCaseExpected,
    {
      getIndexKeys: (extractor) => [
        { extractor: createLowerCaseExtractor(extractor), value: lowerCaseExpected },
      ],
    },
  );
}

export function createBinaryEqualToMatcher(base64: string): ValueMatcher {
  const bytes = Buffer.from(base64, 'base64');
  return {
    expected: `the bytes ${base64} (base64)`,
    test: (value) => (value ? value.bytes.equals(bytes) : bytes.length === 0),
  };
}

export function createContainsMatcher(substring: string): ValueMatcher {
  return createTextMatcher(
    `a value containing ${JSON.stringify(substring)}`,
    (text) => text.includes(substring),
    {
      getIndexKeys: (extractor) => createSubstringKeys(extractor, [substring]),
    },
  );
}

export function createRegexMatcher(source: string, fieldPath: FieldPath): ValueMatcher {
  const regex = withFieldPath(fieldPath, () => compileJavaRegex(source, 's'));
  return createTextMatcher(`a match for ${source}`, (text) => regex.test(text), {
    getIndexKeys: (extractor) => createRegexLiteralKeys(extractor, source),
  });
}

export function createPathTemplateMatcher(source: string): ValueMatcher {
  const template = new PathTemplate(source);
  return createTextMatcher(`a path like ${source}`, (text) =>
    template.test(text.split('?', 1).join('')),
  );
}

export const ABSENT_MATCHER: ValueMatcher = {
  expected: ABSENT_LABEL,
  test: (value) => value === undefined,
};

export const ANYTHING_MATCHER: ValueMatcher = { expected: 'anything', test: () => true };
