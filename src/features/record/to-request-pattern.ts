import { isUtf8 } from 'node:buffer';
import { applyEdits, modify } from 'jsonc-parser';
import { getCharset, LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import { parseParameters } from '../../formats/url-encoding.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import { getContentType, getHeaderValues, hasFormContentType } from '../../support/headers.js';
import { escapeRegex } from '../../support/text.js';
import { splitUrl } from '../../support/urls.js';
import type { CapturedRequest } from './capture.js';
import { createGraphqlPattern, OPTIONAL_FIELD_WILDCARD } from './graphql-request.js';
import { toJsonField } from './json-field.js';
import { listJsonLeaves, parseJsonDocument, rewriteJsonLeaves } from './json-leaves.js';
import { ACCOUNT_PLACEHOLDER_PREFIX, REDACTED } from './rewrite-capture.js';

/** The wildcard that replaces `REDACTED` in each kind of pattern. */
export const WILDCARDS = {
  segment: '[^/?]+',
  parameter: '[^&]*',
  text: '.*',
  json: '${json-unit.ignore}',
} as const;

/** WireMock's `requestBodyPattern`. `matcher` applies only to the bodies that it can parse. */
export interface BodyPatternRule {
  matcher?: 'auto' | 'equalTo' | 'equalToJson' | 'equalToXml';
  caseInsensitive?: boolean;
  ignoreArrayOrder?: boolean;
  ignoreExtraElements?: boolean;
}

export interface PatternRules {
  matchHeaders?: readonly string[] | undefined;
  /** The subset of `matchHeaders` whose values are compared case-insensitively. */
  caseInsensitiveHeaders?: readonly string[] | undefined;
  bodyRule?: BodyPatternRule | undefined;
}

const USUALLY_BODILESS_METHODS = /^(GET|HEAD|OPTIONS|DELETE)$/;

/** Returns a pattern that matches only `request`, with a wildcard for each redacted value. */
export function toRequestPattern(
  request: CapturedRequest,
  { matchHeaders = [], caseInsensitiveHeaders = [], bodyRule = {} }: PatternRules,
): RequestPattern {
  const headers = matchHeaders.map(
    (name) =>
      [name, createHeaderPattern(request, name, caseInsensitiveHeaders.includes(name))] as const,
  );
  const graphql =
    (bodyRule.matcher ?? 'auto') === 'auto' ? createGraphqlPattern(request) : undefined;
  const isQueryInUrl = graphql !== undefined && request.body?.length === 0;
  return {
    method: request.method,
    ...(isQueryInUrl ? createGraphqlUrlPattern(request.url) : createUrlPattern(request.url)),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
    ...(graphql
      ? { graphql, ...createGraphqlBodyPattern(request, bodyRule) }
      : createBodyPattern(request, bodyRule)),
  };
}

/** The fields of a GraphQL request that `graphql` matches, or that depend on the document's text. */
const GRAPHQL_DOCUMENT_FIELDS = ['query', 'operationName', 'extensions'];

/**
 * `graphql` allows additional variables, so a request for the second page would match the first.
 * This pattern requires the rest of the body exactly.
 */
function createGraphqlBodyPattern(
  { body }: CapturedRequest,
  rule: BodyPatternRule,
): RequestPattern {
  let text = body?.toString() ?? '';
  if (!parseJsonDocument(text)) return {};
  for (const field of GRAPHQL_DOCUMENT_FIELDS)
    text = applyEdits(text, modify(text, [field], OPTIONAL_FIELD_WILDCARD, {}));
  return { bodyPatterns: [createJsonPattern(text, rule)] };
}

function createGraphqlUrlPattern(url: string): RequestPattern {
  const [urlPath, query] = splitUrl(url);
  const [variables = ''] = parseParameters(query).get('variables') ?? [];
  const patterns = createParameterPatterns(query).filter(
    ([name]) => !GRAPHQL_DOCUMENT_FIELDS.includes(name),
  );
  return {
    urlPath,
    queryParameters: {
      variables: { absent: true },
      ...Object.fromEntries(patterns),
      ...(parseJsonDocument(variables) && { variables: createJsonPattern(variables, {}) }),
    },
  };
}

/**
 * Returns the offset from the default priority: 1 if the request's pattern also matches other
 * recorded requests, -1 if another pattern could match this request, otherwise 0.
 */
export function getPriorityOffset({ method, url, body }: CapturedRequest): number {
  if ([url, body].some((part) => part?.includes(ACCOUNT_PLACEHOLDER_PREFIX))) return -1;
  if (body === undefined || splitUrl(url)[0].includes(REDACTED)) return 1;
  return body.length > 0 && USUALLY_BODILESS_METHODS.test(method) ? -1 : 0;
}

function createHeaderPattern(
  { headers }: CapturedRequest,
  name: string,
  isCaseInsensitive: boolean = false,
): ValuePattern {
  const [value] = getHeaderValues(headers, name.toLowerCase());
  return value === undefined ? { absent: true } : createTextPattern(value, isCaseInsensitive);
}

export function toWildcardRegex(text: string, wildcard: string): string {
  return text.split(REDACTED).map(escapeRegex).join(wildcard);
}

export function createTextPattern(text: string, isCaseInsensitive: boolean = false): ValuePattern {
  return text.includes(REDACTED)
    ? { matches: (isCaseInsensitive ? '(?i)' : '') + toWildcardRegex(text, WILDCARDS.text) }
    : { equalTo: text, ...(isCaseInsensitive && { caseInsensitive: true }) };
}

function createUrlPattern(url: string): RequestPattern {
  if (!url.includes(REDACTED)) return { url };
  const [path, query] = splitUrl(url);
  const queryRegex = query && `\\?${toWildcardRegex(query, WILDCARDS.parameter)}`;
  // Redundant with `urlPattern`, but `RouteIndex` cannot index a regular expression's query.
  const literalParameters = createParameterPatterns(query).filter(
    ([, { equalTo }]) => equalTo !== undefined,
  );
  return {
    urlPattern: toWildcardRegex(path, WILDCARDS.segment) + queryRegex,
    ...(literalParameters.length > 0 && { queryParameters: Object.fromEntries(literalParameters) }),
  };
}

export function createParameterPatterns(text: string): [name: string, pattern: ValuePattern][] {
  return [...parseParameters(text)]
    .filter(([name]) => !name.includes(REDACTED))
    .map(([name, values]) => [
      name,
      values.length === 1
        ? createTextPattern(values[0] as string)
        : { hasExactly: values.map((value) => createTextPattern(value)) },
    ]);
}

/** `formParameters` alone would also accept a form with more fields. */
function createFormPattern(text: string): RequestPattern {
  return {
    formParameters: Object.fromEntries(createParameterPatterns(text)),
    bodyPatterns: [{ matches: `[^&]*(&[^&]*){${text.split('&').length - 1}}` }],
  };
}

export function getMultipartBoundary(contentType: string): string | undefined {
  return /^multipart\/.*boundary="?([^";]+)/i.exec(contentType)?.[1];
}

function createBodyPattern(
  { method, headers, body }: CapturedRequest,
  rule: BodyPatternRule,
): RequestPattern {
  if (body === undefined) return {};
  if (body.length === 0)
    return USUALLY_BODILESS_METHODS.test(method) ? {} : { bodyPatterns: [{ absent: true }] };
  const contentType = getContentType(headers);
  const boundary = getMultipartBoundary(contentType);
  if (boundary !== undefined)
    return { bodyPatterns: createMultipartPatterns(body.toString(), boundary) };
  const { text } = new LazyParsedValue(body, getCharset(contentType));
  if (rule.matcher !== 'equalTo') {
    if (parseJsonDocument(text)) return { bodyPatterns: [createJsonPattern(text, rule)] };
    if (hasFormContentType(headers)) return createFormPattern(text);
  }
  if (rule.matcher === 'equalToXml' && /xml/i.test(contentType) && !text.includes(REDACTED))
    return { bodyPatterns: [{ equalToXml: text }] };
  const isBinary = !isUtf8(body) && !text.includes(REDACTED);
  if (isBinary && body.includes(Buffer.from(REDACTED, 'utf16le'))) return {};
  return {
    bodyPatterns: [
      isBinary
        ? { binaryEqualTo: body.toString('base64') }
        : createTextPattern(text, rule.caseInsensitive),
    ],
  };
}

function createJsonPattern(
  text: string,
  { ignoreArrayOrder, ignoreExtraElements }: BodyPatternRule,
): ValuePattern {
  const flags = {
    ...(ignoreArrayOrder && { ignoreArrayOrder }),
    ...(ignoreExtraElements && { ignoreExtraElements }),
  };
  if (!text.includes(REDACTED)) return { equalToJson: toJsonField(text) ?? text, ...flags };
  if (
    listJsonLeaves(text).some(
      ({ isPropertyName, rawText }) => isPropertyName && rawText.includes(REDACTED),
    )
  )
    return createTextPattern(text);
  const textWithPlaceholders = rewriteJsonLeaves(text, ({ value, rawText }) => {
    if (typeof value !== 'string' || !value.includes(REDACTED)) return rawText;
    const regex = `\${json-unit.regex}(?s)${toWildcardRegex(value, WILDCARDS.text)}`;
    return JSON.stringify(value === REDACTED || parseJsonDocument(value) ? WILDCARDS.json : regex);
  });
  return { equalToJson: toJsonField(textWithPlaceholders) ?? textWithPlaceholders, ...flags };
}

/**
 * Matches each part separately, because the boundary differs per request. A file upload is matched
 * by its field name, not its content.
 */
function createMultipartPatterns(text: string, boundary: string): ValuePattern[] {
  return text.split(`--${boundary}`).flatMap((part) => {
    const [, field, value = ''] = /(\bname="[^"]*")(?:\r\n\r\n(.*)\r\n$)?/s.exec(part) ?? [];
    if (field === undefined || field.includes(REDACTED)) return [];
    const isLiteralText = value !== '' && !value.includes(REDACTED) && !value.includes('\ufffd');
    return { contains: isLiteralText ? `${field}\r\n\r\n${value}\r\n--` : field };
  });
}
