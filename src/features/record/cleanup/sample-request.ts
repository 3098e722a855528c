import { MockRequest } from '../../../core/match/mock-request.js';
import { matchesAll } from '../../../core/match/request-matcher.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { getExactText } from '../../../formats/json/exact-json.js';
import type {
  GraphqlPattern,
  RequestPattern,
  ValuePattern,
} from '../../../formats/wiremock/types.js';
import { OPTIONAL_FIELD_WILDCARD } from '../graphql-request.js';
import { parseJsonDocument, rewriteJsonLeaves } from '../json-leaves.js';
import { REDACTED } from '../rewrite-capture.js';
import { WILDCARDS } from '../to-request-pattern.js';

const JSON_REGEX_PREFIX = '${json-unit.regex}(?s)';

/**
 * Reconstructs the request that a stub was recorded from, or returns `undefined` if its pattern
 * does not describe a single request.
 */
export function createSampleRequest({ mapping, statelessMatchers }: Stub): MockRequest | undefined {
  const { request } = mapping;
  const url = createSampleUrl(request);
  const body = createSampleBody(request);
  if (url === undefined || body === undefined || (request.method ?? 'ANY') === 'ANY')
    return undefined;
  const headers = createSamplePairs(request.headers)?.flat() ?? [];
  const formHeaders = request.formParameters
    ? ['Content-Type', 'application/x-www-form-urlencoded']
    : [];
  const cookieHeaders = (createSamplePairs(request.cookies) ?? []).flatMap((pair) => [
    'Cookie',
    pair.join('='),
  ]);
  const sample = new MockRequest({
    method: request.method as string,
    url,
    rawHeaders: [...headers, ...cookieHeaders, ...formHeaders],
    rawBody: body,
  });
  return matchesAll(statelessMatchers, sample) ? sample : undefined;
}

/**
 * Returns the text that `regex` matches, with `REDACTED` for each of `WILDCARDS`, or
 * `undefined` if it contains any other regex syntax.
 */
function createTextFromRegex(regex: string): string | undefined {
  const { segment, parameter, text } = WILDCARDS;
  const substitutedSource = regex.replace(/\\.|\[\^[^\]]*\][+*]|\.\*/gs, (token) =>
    token === segment || token === parameter || token === text ? REDACTED : token,
  );
  const isLiteral = !/[\\^$.*+?()[\]{}|]/.test(substitutedSource.replace(/\\\W/g, ''));
  return isLiteral ? substitutedSource.replace(/\\(\W)/g, '$1') : undefined;
}

function createSampleText({ equalTo, matches }: ValuePattern): string | undefined {
  return equalTo ?? (matches === undefined ? undefined : createTextFromRegex(matches));
}

function createSamplePairs(
  patterns: Record<string, ValuePattern> = {},
): [string, string][] | undefined {
  const pairs = Object.entries(patterns).flatMap(([name, pattern]) =>
    pattern.absent === undefined
      ? (pattern.hasExactly ?? [pattern]).map((itemPattern) => [
          name,
          createSampleText(itemPattern),
        ])
      : [],
  );
  return pairs.every(([, value]) => value !== undefined)
    ? (pairs as [string, string][])
    : undefined;
}

function encodeSamplePairs(patterns: Record<string, ValuePattern> | undefined): string | undefined {
  const pairs = createSamplePairs(patterns);
  return pairs && new URLSearchParams(pairs).toString();
}

function createSampleUrl({
  url,
  urlPattern,
  urlPath,
  queryParameters,
}: RequestPattern): string | undefined {
  if (url !== undefined) return url;
  if (urlPattern !== undefined)
    return urlPattern.includes(WILDCARDS.text) ? undefined : createTextFromRegex(urlPattern);
  const query = encodeSamplePairs(queryParameters);
  return urlPath === undefined || query === undefined
    ? undefined
    : urlPath + (query && `?${query}`);
}

export function getExpectedJsonText({ equalToJson }: ValuePattern): string {
  return typeof equalToJson === 'string' ? equalToJson : getExactText(equalToJson);
}

function createSampleBody({
  formParameters,
  bodyPatterns = [],
  graphql,
}: RequestPattern): Buffer | undefined {
  const [firstPattern] = bodyPatterns;
  if (firstPattern?.binaryEqualTo !== undefined)
    return Buffer.from(firstPattern.binaryEqualTo, 'base64');
  const parts = formParameters
    ? [encodeSamplePairs(formParameters)]
    : bodyPatterns.map(createSampleBodyPart);
  if (parts.includes(undefined)) return undefined;
  const text = parts.join('\r\n');
  return Buffer.from(
    graphql && parseJsonDocument(text) ? restoreGraphqlFields(text, graphql) : text,
  );
}

/** Replaces the wildcards that a recording puts in place of the fields that `graphql` matches. */
function restoreGraphqlFields(text: string, graphql: GraphqlPattern): string {
  return rewriteJsonLeaves(text, ({ path, value, rawText }) =>
    path.length === 1 && value === OPTIONAL_FIELD_WILDCARD
      ? JSON.stringify(Reflect.get(graphql, String(path[0])) ?? null)
      : rawText,
  );
}

function createSampleBodyPart(pattern: ValuePattern): string | undefined {
  if (pattern.absent !== undefined) return '';
  if (pattern.equalToJson === undefined)
    return pattern.contains ?? pattern.equalToXml ?? createSampleText(pattern);
  const text = getExpectedJsonText(pattern);
  if (!text.includes(JSON_REGEX_PREFIX) || !parseJsonDocument(text)) return text;
  return rewriteJsonLeaves(text, ({ value, rawText }) =>
    typeof value === 'string' && value.startsWith(JSON_REGEX_PREFIX)
      ? JSON.stringify(createTextFromRegex(value.slice(JSON_REGEX_PREFIX.length)) ?? value)
      : rawText,
  );
}
