import { types } from 'node:util';
import * as v from 'valibot';
import { parseParameters } from '../../formats/url-encoding.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import { isRecord, mapValues, toOneOrMany } from '../../support/objects.js';
import { truncate } from '../../support/text.js';
import {
  createMustBeMessage,
  createStrictObjectSchema,
  findFieldError,
  formatPath,
  rejectArrays,
} from '../../support/validation.js';
import { parseRoute } from '../mapping/parse-route.js';
import type {
  FieldMatches,
  NestedFieldMatches,
  RequestMatch,
  TextMatch,
} from '../mapping/request-match.js';
import {
  compileFieldMatches,
  compileParameterMatches,
  FORM_SOURCE,
  QUERY_SOURCE,
} from './compile-field-matches.js';
import { createDifference } from './difference.js';
import {
  compileTextMatch,
  containsRegExpOrAsymmetricMatcher,
  getJsonComparison,
  isAsymmetricMatcher,
  isFlatFieldMatch,
  isTextMatch,
  toExpectedJson,
} from './expected-value.js';
import {
  createBodyMatcher,
  createCookieExtractor,
  createHeaderExtractor,
} from './field-matchers.js';
import { PARSABLE_FORM_MATCHER } from './form-fields.js';
import { describeJson } from './json-compare.js';
import { JsonMatcher } from './json-matcher.js';
import { ABSENT_MATCHER, createBinaryEqualToMatcher } from './operators/text.js';
import { createOriginMatcher, toOriginPattern } from './origin-matcher.js';
import type { RequestMatcher } from './request-matcher.js';
import { compileRequestPattern } from './request-pattern.js';
import { createStubRequestFactory } from './request-view.js';
import { createDecodedPathMatcher, getMethodMatcher } from './method-and-url-matchers.js';

export interface CompiledRouteMatch {
  matchers: RequestMatcher[];
  /** The origin that the route names. */
  origin: string | undefined;
  /** An approximation as a WireMock pattern, for listings. Only `matchers` are evaluated. */
  pattern: RequestPattern;
}

const FIELD_GROUPS = ['query', 'headers', 'cookies', 'form'] as const;

type FieldGroup = (typeof FIELD_GROUPS)[number];

interface NormalizedMatch extends Omit<RequestMatch, FieldGroup> {
  query?: NestedFieldMatches;
  headers?: FieldMatches;
  cookies?: FieldMatches;
  form?: NestedFieldMatches;
}

/**
 * Replaces `expect.objectContaining(fields)` with `fields` in the `FIELD_GROUPS`, which
 * already match a subset.
 */
function unwrapObjectContaining(match: RequestMatch): unknown {
  if (!isRecord(match)) return match;
  return mapValues(match, (value, key) => {
    if (!isAsymmetricMatcher(value) || !FIELD_GROUPS.includes(key as FieldGroup)) return value;
    const matcher = value as { sample?: unknown; inverse?: boolean; toString(): string };
    return matcher.toString() === 'ObjectContaining' && !matcher.inverse ? matcher.sample : value;
  });
}

function isNestedFieldMatch(value: unknown): boolean {
  if (value === null || isTextMatch(value) || types.isUint8Array(value)) return true;
  const isContainer =
    Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]';
  return isContainer && Object.values(value as object).every(isNestedFieldMatch);
}

function createFieldsSchema(
  isValid: (value: unknown) => boolean,
  containers: string,
): v.GenericSchema {
  const valueSchema = v.custom(
    isValid,
    createMustBeMessage(
      `a string, a number, a RegExp, an asymmetric matcher, ${containers} of these, or null for absent`,
    ),
  );
  return v.optional(
    v.pipe(
      v.custom(
        (value) => !isAsymmetricMatcher(value),
        'must be a plain object or expect.objectContaining(), with other matchers as its values.',
      ),
      v.custom(
        (value) => !(Symbol.iterator in Object(value)),
        'must be a plain object of names and values.',
      ),
      rejectArrays(v.record(v.string(), valueSchema)),
    ),
  );
}

const flatFieldsSchema = createFieldsSchema(isFlatFieldMatch, 'a list');
const nestedFieldsSchema = createFieldsSchema(isNestedFieldMatch, 'a list or an object');

const matchSchema = createStrictObjectSchema({
  query: nestedFieldsSchema,
  headers: flatFieldsSchema,
  cookies: flatFieldsSchema,
  form: nestedFieldsSchema,
  json: v.optional(v.unknown()),
  body: v.optional(
    v.custom(
      (value) => isTextMatch(value) || types.isUint8Array(value),
      'must be text, bytes or a RegExp; use "json" for an object.',
    ),
  ),
  graphql: v.optional(v.unknown()),
  exact: v.optional(v.boolean()),
  where: v.optional(v.function()),
});

function assertValidMatch(route: string, match: unknown): asserts match is NormalizedMatch {
  const error = findFieldError(matchSchema, match);
  if (!error) return;
  throw new MockwrightError(
    `In the match for '${route}': ${formatPath(error.path) || 'the match'} ${error.message}`,
  );
}

/** Compiles the route and match arguments of a stub, a journal query or an assertion. */
export function compileRouteMatch(
  route: string,
  inputMatch: RequestMatch = {},
): CompiledRouteMatch {
  const { method, origin, path, search } = parseRoute(route);
  const match = unwrapObjectContaining(inputMatch);
  assertValidMatch(route, match);

  const fullMatch: NormalizedMatch = search
    ? { ...match, query: { ...toOneOrMany(parseParameters(search)), ...match.query } }
    : match;
  // `expect.objectContaining()` asks for a subset, even beside `exact`.
  const isExact = (group: FieldGroup): boolean =>
    match.exact === true && !isAsymmetricMatcher(inputMatch[group]);
  const { query, headers, cookies, form, json, body, graphql, exact = false, where } = fullMatch;
  const matchers = [
    ...(method === 'ANY' ? [] : [getMethodMatcher(method)]),
    ...(origin === undefined ? [] : [createOriginMatcher(origin)]),
    createDecodedPathMatcher(path),
    ...compileParameterMatches(query, QUERY_SOURCE, isExact('query')),
    ...compileFieldMatches(headers, createHeaderExtractor),
    ...compileFieldMatches(cookies, createCookieExtractor),
    ...(form === undefined ? [] : [PARSABLE_FORM_MATCHER]),
    ...compileParameterMatches(form, FORM_SOURCE, isExact('form')),
    ...(json === undefined
      ? []
      : [createBodyMatcher(new JsonMatcher(toExpectedJson(json), getJsonComparison(exact)))]),
    ...(body === undefined ? [] : [compileBodyMatch(body)]),
    ...(graphql === undefined ? [] : compileRequestPattern({ graphql })),
    ...(where === undefined ? [] : [createWhereMatcher(route, path, where)]),
  ];
  const pattern = toRequestPattern(method, path, fullMatch);
  return {
    matchers,
    origin,
    pattern: origin ? { ...pattern, ...toOriginPattern(origin) } : pattern,
  };
}

function compileBodyMatch(body: NonNullable<RequestMatch['body']>): RequestMatcher {
  if (!types.isUint8Array(body))
    return createBodyMatcher(body === '' ? ABSENT_MATCHER : compileTextMatch(body));
  if (body.length === 0) return createBodyMatcher(ABSENT_MATCHER);
  const bytes = Buffer.from(body);
  const matcher = createBodyMatcher(createBinaryEqualToMatcher(bytes.toString('base64')));
  // An uploaded gzip file is decompressed like an encoded body, so `rawBody` matches too.
  return { ...matcher, test: (request) => bytes.equals(request.rawBody) || matcher.test(request) };
}

function createWhereMatcher(
  route: string,
  pathTemplate: string,
  where: NonNullable<RequestMatch['where']>,
): RequestMatcher {
  const createStubRequest = createStubRequestFactory(pathTemplate);
  return {
    test(request) {
      const result: unknown = where(createStubRequest(request));
      if (types.isPromise(result))
        throw new MockwrightError(
          `match.where for '${route}' returned a Promise. It must return a boolean synchronously.`,
        );
      return Boolean(result);
    },
    explainMismatch: () => [
      createDifference(
        'where',
        `true from ${truncate(String(where).replace(/\s+/g, ' '), 200)}`,
        'false',
      ),
    ],
  };
}

function toRequestPattern(method: string, path: string, match: NormalizedMatch): RequestPattern {
  const { query, headers, cookies, form, json, body, graphql, exact = false, where } = match;
  const bodyPatterns: ValuePattern[] = [];
  if (json !== undefined) {
    const expected = toExpectedJson(json);
    bodyPatterns.push({
      equalToJson:
        containsRegExpOrAsymmetricMatcher(json) || typeof expected === 'string'
          ? describeJson(expected, Infinity)
          : expected,
      ignoreExtraElements: !exact,
    });
  }
  if (body !== undefined) {
    bodyPatterns.push(
      types.isUint8Array(body)
        ? { binaryEqualTo: Buffer.from(body).toString('base64') }
        : toValuePattern(body),
    );
  }
  const needsCustomMatcher =
    where !== undefined ||
    [query, form].some(
      (fields) => fields && (exact || !Object.values(fields).every(isFlatFieldMatch)),
    ) ||
    containsRegExpOrAsymmetricMatcher([
      query,
      headers,
      cookies,
      form,
      json,
      typeof body === 'object' && !types.isUint8Array(body) && body,
    ]);
  return {
    method,
    [/\{|\*\*/.test(path) ? 'urlPathTemplate' : 'urlPath']: path,
    ...(query && { queryParameters: mapValues(query, toValuePattern) }),
    ...(headers && { headers: mapValues(headers, toValuePattern) }),
    ...(cookies && { cookies: mapValues(cookies, toValuePattern) }),
    ...(form && { formParameters: mapValues(form, toValuePattern) }),
    ...(bodyPatterns.length > 0 && { bodyPatterns }),
    ...(graphql && { graphql }),
    ...(needsCustomMatcher && { customMatcher: { name: where ? 'where' : 'test-matcher' } }),
  };
}

function toValuePattern(expected: NestedFieldMatches[string]): ValuePattern {
  if (!isFlatFieldMatch(expected)) return { anything: true };
  if (expected === null) return { absent: true };
  if (Array.isArray(expected)) return { hasExactly: expected.map(toValuePattern) };
  const { exactValue } = compileTextMatch(expected as TextMatch);
  return exactValue === undefined ? { anything: true } : { equalTo: exactValue };
}
