import { defineLazyModule } from '../../support/lazy-module.js';
import type { FieldMatches, NestedFieldMatches, TextMatch } from '../mapping/request-match.js';
import { ABSENT_LABEL, createDifference, formatJson } from './difference.js';
import {
  compileTextMatch,
  isAsymmetricMatcher,
  isFlatFieldMatch,
  isTextMatch,
} from './expected-value.js';
import {
  createFieldMatcher,
  createListFieldMatcher,
  createQueryExtractor,
} from './field-matchers.js';
import {
  createFormFieldExtractor,
  getFormFields,
  isNestedName,
  listFormFiles,
} from './form-fields.js';
import type { FormFields } from './form-fields.js';
import type { MockRequest } from './mock-request.js';
import { ABSENT_MATCHER } from './operators/text.js';
import type { FieldExtractor, RequestMatcher } from './request-matcher.js';

/** The query or the form: fields that may be nested, and to which `exact` applies. */
export interface ParameterSource {
  label: string;
  getFields(request: MockRequest): FormFields;
  createExtractor(name: string): FieldExtractor;
  listFiles(request: MockRequest): ReturnType<typeof listFormFiles>;
}

export const QUERY_SOURCE: ParameterSource = {
  label: 'query',
  getFields: ({ query }) => query,
  createExtractor: createQueryExtractor,
  listFiles: () => [],
};
export const FORM_SOURCE: ParameterSource = {
  label: 'form',
  getFields: getFormFields,
  createExtractor: createFormFieldExtractor,
  listFiles: listFormFiles,
};

const MAX_LISTED_EXTRA_FIELDS = 20;

const loadNestedMatcher = defineLazyModule(
  () => require('./nested-field-matcher.js') as typeof import('./nested-field-matcher.js'),
);

export function compileFieldMatches(
  expected: FieldMatches | undefined,
  createExtractor: (name: string) => FieldExtractor,
): RequestMatcher[] {
  return Object.entries(expected ?? {}).map(([name, value]) =>
    compileFlatFieldMatch(createExtractor(name), value, false),
  );
}

export function compileParameterMatches(
  expected: NestedFieldMatches | undefined,
  source: ParameterSource,
  isExact: boolean,
): RequestMatcher[] {
  if (expected === undefined) return [];
  const matchers = Object.entries(expected).map(([name, value]) =>
    compileParameterMatch(source, name, value, isExact),
  );
  if (isExact) matchers.push(createNoExtraFieldsMatcher(source, Object.keys(expected)));
  return matchers;
}

function compileFlatFieldMatch(
  extractor: FieldExtractor,
  expected: FieldMatches[string],
  isExact: boolean,
): RequestMatcher {
  if (expected === null) return createFieldMatcher(extractor, ABSENT_MATCHER);
  if (Array.isArray(expected))
    return createListFieldMatcher(extractor, expected.map(compileTextMatch), 'in order');
  const valueMatcher = compileTextMatch(expected as TextMatch);
  const anyValueMatcher = createFieldMatcher(extractor, valueMatcher);
  if (!isExact) return anyValueMatcher;
  return {
    ...anyValueMatcher,
    test: (request) => extractor.read(request).length === 1 && anyValueMatcher.test(request),
  };
}

function compileParameterMatch(
  source: ParameterSource,
  name: string,
  expected: NestedFieldMatches[string],
  isExact: boolean,
): RequestMatcher {
  const createNestedMatcher = (): RequestMatcher =>
    loadNestedMatcher().createNestedMatcher(source, name, expected, isExact);
  if (!isFlatFieldMatch(expected)) return createNestedMatcher();
  const flatMatcher = compileFlatFieldMatch(source.createExtractor(name), expected, isExact);
  if (isTextMatch(expected) && !isAsymmetricMatcher(expected)) return flatMatcher;
  // A list, `null` or an asymmetric matcher also applies to `name[0]`, `name[]` and `name[key]`.
  const nestedMatcher = createNestedMatcher();
  const selectMatcher = (request: MockRequest): RequestMatcher => {
    const fields = source.getFields(request);
    const isNested = !fields.has(name) && fields.keys().some((key) => isNestedName(key, name));
    return isNested ? nestedMatcher : flatMatcher;
  };
  return {
    test: (request) => selectMatcher(request).test(request),
    explainMismatch: (request) => selectMatcher(request).explainMismatch(request),
  };
}

function createNoExtraFieldsMatcher(
  source: ParameterSource,
  expectedNames: readonly string[],
): RequestMatcher {
  const expectedNameSet = new Set(expectedNames);
  const listExtraFields = (request: MockRequest): [string, readonly string[]][] => {
    const fields = source.getFields(request);
    const isExpected = (fieldName: string): boolean =>
      expectedNameSet.has(fieldName) ||
      expectedNames.some((name) => !fields.has(name) && isNestedName(fieldName, name));
    return [...fields].filter(([fieldName]) => !isExpected(fieldName));
  };
  return {
    test: (request) => listExtraFields(request).length === 0,
    explainMismatch: (request) =>
      listExtraFields(request)
        .slice(0, MAX_LISTED_EXTRA_FIELDS)
        .map(([name, values]) =>
          createDifference(
            `${source.label} ${name}`,
            ABSENT_LABEL,
            formatJson(values.length === 1 ? values[0] : values),
          ),
        ),
  };
}
