import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import type { FieldPath } from '../../support/validation.js';
import { createContentTypeMatcher } from './content-type-matcher.js';
import {
  createBodyMatcher,
  createCookieExtractor,
  createFieldMatcher,
  createFormExtractor,
  createHeaderExtractor,
  createMultiValueFieldMatcher,
  createQueryExtractor,
} from './field-matchers.js';
import { createFormFieldExtractor } from './form-fields.js';
import { compileGraphqlPattern } from './graphql-pattern.js';
import { compileMultipartPattern } from './multipart-pattern.js';
import { ABSENT_MATCHER, createEqualToMatcher, createTextMatcher } from './operators/text.js';
import { PathTemplate } from './path-template.js';
import { collectDiagnostics, reportIgnoredField } from './pattern-diagnostics.js';
import type { PatternDiagnostic } from './pattern-diagnostics.js';
import type { FieldExtractor, RequestMatcher } from './request-matcher.js';
import { compileUrlPattern, getMethodMatcher } from './method-and-url-matchers.js';
import {
  compileMultiValuePattern,
  compileValuePattern,
  compileValuePatterns,
} from './value-pattern.js';

type PatternFieldCompiler<Name extends keyof RequestPattern> = (
  value: NonNullable<RequestPattern[Name]>,
  fieldPath: FieldPath,
  pattern: RequestPattern,
) => RequestMatcher[];

const SCHEME_EXTRACTOR: FieldExtractor = { id: 'scheme', read: ({ scheme }) => [scheme] };
const HOST_EXTRACTOR: FieldExtractor = { id: 'host', read: ({ hostname }) => [hostname] };
const PORT_EXTRACTOR: FieldExtractor = { id: 'port', read: ({ port }) => [String(port)] };
const CLIENT_IP_EXTRACTOR: FieldExtractor = { id: 'client IP', read: ({ clientIp }) => [clientIp] };

/** The compilers of the fields other than method and URL, in evaluation order: cheapest first. */
const DETAIL_COMPILERS: { [Name in keyof RequestPattern]: PatternFieldCompiler<Name> } = {
  scheme: (scheme) => [createFieldMatcher(SCHEME_EXTRACTOR, createEqualToMatcher(scheme))],
  host: (pattern, fieldPath) => [
    createFieldMatcher(HOST_EXTRACTOR, compileValuePattern(pattern, fieldPath)),
  ],
  port: (port) => [createFieldMatcher(PORT_EXTRACTOR, createEqualToMatcher(String(port)))],
  clientIp: (pattern, fieldPath) => [
    createFieldMatcher(CLIENT_IP_EXTRACTOR, compileValuePattern(pattern, fieldPath)),
  ],
  pathParameters: compilePathParameterPatterns,
  queryParameters: (patterns, fieldPath) =>
    compileNamedPatterns(patterns, fieldPath, createQueryExtractor),
  headers: compileHeaderPatterns,
  cookies: (patterns, fieldPath) =>
    Object.entries(patterns).map(([name, pattern]) =>
      compileCookiePattern(name, pattern, [...fieldPath, name]),
    ),
  basicAuthCredentials: ({ username, password }) => [createBasicAuthMatcher(username, password)],
  formParameters: (patterns, fieldPath) =>
    compileNamedPatterns(patterns, fieldPath, createFormExtractor),
  bodyPatterns: (patterns, fieldPath) =>
    compileValuePatterns(patterns, fieldPath).map(createBodyMatcher),
  multipartPatterns(patterns, fieldPath) {
    return patterns.map((pattern, index) =>
      compileMultipartPattern(pattern, [...fieldPath, index]),
    );
  },
  graphql(pattern) {
    return compileGraphqlPattern(pattern);
  },
  customMatcher: ({ name }) => [createUnsupportedCustomMatcher(name)],
};
const DETAIL_FIELDS = Object.keys(DETAIL_COMPILERS) as (keyof RequestPattern)[];

/** Compiles the `request` of a mapping. Throws a `FieldError` for an invalid field. */
export function compileRequestPattern(pattern: RequestPattern): RequestMatcher[] {
  const matchers: RequestMatcher[] = [];
  if (pattern.method !== undefined && pattern.method !== 'ANY')
    matchers.push(getMethodMatcher(pattern.method));
  const urlMatcher = compileUrlPattern(pattern);
  if (urlMatcher) matchers.push(urlMatcher);
  for (const name of listDetailFields(pattern)) {
    const value = pattern[name];
    const compile = DETAIL_COMPILERS[name] as PatternFieldCompiler<keyof RequestPattern>;
    if (value !== undefined) matchers.push(...compile(value, ['request', name], pattern));
  }
  return matchers;
}

/** Compiles the listed pattern of a builder stub, whose `formParameters` also read multipart. */
export function compileBuilderPattern({
  formParameters = {},
  ...otherFields
}: RequestPattern): RequestMatcher[] {
  return [
    ...compileRequestPattern(otherFields),
    ...compileNamedPatterns(
      formParameters,
      ['request', 'formParameters'],
      createFormFieldExtractor,
    ),
  ];
}

/**
 * Returns the `DETAIL_FIELDS` that `pattern` has, in evaluation order. Iterates over the few keys
 * of `pattern`, because looking up every possible field slows the loading of many mappings.
 */
function listDetailFields(pattern: RequestPattern): (keyof RequestPattern)[] {
  const declaredFields = (Object.keys(pattern) as (keyof RequestPattern)[]).filter(isDetailField);
  return declaredFields.length < 2
    ? declaredFields
    : DETAIL_FIELDS.filter((name) => declaredFields.includes(name));
}

function isDetailField(name: string): boolean {
  return Object.hasOwn(DETAIL_COMPILERS, name);
}

/** Returns the fields of `pattern` that are ignored or can never match. `pattern` must compile. */
export function listPatternDiagnostics(pattern: RequestPattern): PatternDiagnostic[] {
  return collectDiagnostics(() => compileRequestPattern(pattern));
}

function compileNamedPatterns(
  patterns: Record<string, ValuePattern>,
  fieldPath: FieldPath,
  createExtractor: (name: string) => FieldExtractor,
): RequestMatcher[] {
  return Object.entries(patterns).map(([name, pattern]) =>
    createMultiValueFieldMatcher(
      createExtractor(name),
      compileMultiValuePattern(pattern, [...fieldPath, name]),
    ),
  );
}

/** `basicAuthCredentials` overrides a pattern for the `Authorization` header. */
function compileHeaderPatterns(
  patterns: Record<string, ValuePattern>,
  fieldPath: FieldPath,
  { basicAuthCredentials }: RequestPattern,
): RequestMatcher[] {
  const { Authorization: _overriddenPattern, ...otherPatterns } = patterns;
  return Object.entries(basicAuthCredentials ? otherPatterns : patterns).map(([name, pattern]) => {
    const matcher = compileMultiValuePattern(pattern, [...fieldPath, name]);
    return /^content-type$/i.test(name)
      ? createContentTypeMatcher(matcher)
      : createMultiValueFieldMatcher(createHeaderExtractor(name), matcher);
  });
}

/**
 * Returns a matcher that always throws. It is evaluated last, so only for a request that matches
 * the rest of the mapping.
 */
function createUnsupportedCustomMatcher(name: string): RequestMatcher {
  const throwUnsupportedError = (): never => {
    throw new MockwrightError(
      `This request needs the custom matcher "${name}", which is a Java extension and cannot run here. Replace it with built-in matchers, or with a "where" function in mock.stub().`,
      'unsupported',
    );
  };
  return { test: throwUnsupportedError, explainMismatch: throwUnsupportedError };
}

/** Unlike a missing header, a missing cookie satisfies only the `absent` operator. */
function compileCookiePattern(
  name: string,
  pattern: ValuePattern,
  fieldPath: FieldPath,
): RequestMatcher {
  const matcher = compileValuePattern(pattern, fieldPath);
  const extractor = createCookieExtractor(name);
  const fieldMatcher = createFieldMatcher(extractor, matcher);
  if (matcher === ABSENT_MATCHER) return fieldMatcher;
  return {
    ...fieldMatcher,
    test: (request) => extractor.read(request).length > 0 && fieldMatcher.test(request),
  };
}

function createBasicAuthMatcher(username: string, password: string): RequestMatcher {
  const encodedCredentials = Buffer.from(`${username}:${password}`).toString('base64');
  const matcher = createTextMatcher(
    `"Basic ${encodedCredentials}"`,
    (text) => /^basic /i.test(text) && text.slice(6) === encodedCredentials,
  );
  return createFieldMatcher(createHeaderExtractor('authorization'), matcher);
}

function compilePathParameterPatterns(
  patterns: Record<string, ValuePattern>,
  fieldPath: FieldPath,
  { urlPathTemplate }: RequestPattern,
): RequestMatcher[] {
  if (Object.keys(patterns).length === 0) return [];
  if (urlPathTemplate === undefined) {
    reportIgnoredField(
      fieldPath,
      'is ignored without a "urlPathTemplate" that names the parameters.',
    );
    return [];
  }
  const template = new PathTemplate(urlPathTemplate);
  return compileNamedPatterns(patterns, fieldPath, (name) => ({
    // The `id` includes the template, because `name` can be a different segment in another one.
    id: `path ${urlPathTemplate} {${name}}`,
    read({ path }) {
      const value = template.extractVariables(path)?.[name];
      return value === undefined ? [] : [value];
    },
  }));
}
