import { listPatternDiagnostics } from '../../core/match/request-pattern.js';
import { listOperators } from '../../core/match/value-pattern.js';
import { getUrlCondition, URL_FIELDS } from '../../formats/wiremock/describe-route.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import type { FieldPath } from '../../support/validation.js';
import type { FieldDiagnostic } from './finding.js';

const NAMED_PATTERN_FIELDS = [
  'pathParameters',
  'queryParameters',
  'formParameters',
  'headers',
  'cookies',
] as const;
const LIST_OPERATORS = ['and', 'or', 'hasExactly', 'includes'] as const;

type LocatedPattern = [pattern: ValuePattern, path: FieldPath];

/** Yields diagnostics for fields of `request` that WireMock accepts but interprets unexpectedly. */
export function* checkRequestPattern(request: RequestPattern): Generator<FieldDiagnostic> {
  yield* checkRoute(request);
  yield* listPatternDiagnostics(request);
  for (const [pattern, path] of listValuePatterns(request).flatMap(flattenNestedPatterns))
    yield* checkValuePattern(pattern, path);
  for (const [index, { name, headers }] of (request.multipartPatterns ?? []).entries()) {
    const hasDispositionPattern = Object.keys(headers ?? {}).some((key) =>
      /^content-disposition$/i.test(key),
    );
    if (!name || hasDispositionPattern) continue;
    const suggestedHeaders = JSON.stringify({
      'Content-Disposition': { contains: `name="${name}"` },
    });
    yield {
      rule: 'multipart-name',
      field: ['request', 'multipartPatterns', index, 'name'],
      message: `is only a label, so a part of any name can match. To require it, add "headers": ${suggestedHeaders}.`,
    };
  }
}

function* checkRoute(request: RequestPattern): Generator<FieldDiagnostic> {
  const { method } = request;
  const names = typeof method === 'object' ? (method.oneOf ?? method.noneOf ?? []) : [method ?? ''];
  for (const name of names.filter((candidate) => candidate !== candidate.toUpperCase())) {
    const message = `is case-sensitive. Write "${name.toUpperCase()}".`;
    yield { rule: 'never-matches', field: ['request', 'method'], message };
  }
  const url = getUrlCondition(request);
  if (!url) return;
  for (const field of URL_FIELDS) {
    if (field === url.field || request[field] === undefined) continue;
    const message = `is ignored, because "${url.field}" is set too. Keep one of them.`;
    yield { rule: 'ignored-field', field: ['request', field], message };
  }
  const message = getUnmatchableUrlReason(url.field, url.value);
  if (message) yield { rule: 'never-matches', field: ['request', url.field], message };
}

function getUnmatchableUrlReason(field: string, value: string): string | undefined {
  if (field === 'urlPattern') return undefined;
  if (field === 'urlPathPattern') {
    return /^[^[|(]*(?<!\\)\\\?(?![?*{])[^|]*$/.test(value)
      ? 'requires a query, which is never part of the path. Use "urlPattern", or "queryParameters".'
      : undefined;
  }
  if (!value.startsWith('/') && !/^(\*\*|\{)/.test(value))
    return 'does not start with "/", as every request does. Omit the origin, and start with "/".';
  if (field !== 'url' && value.includes('?'))
    return 'includes a query, which is never part of the path. Use "url", or move it to "queryParameters".';
  const [character] =
    /[ #]|[^\p{ASCII}\p{Surrogate}]/u.exec(value.replace(/\{[^{}/]*\}/g, '')) ?? [];
  if (character === undefined) return undefined;
  return `contains "${character}", which clients send encoded, and URLs are not decoded. Write ${encodeURIComponent(character)}.`;
}

function locateListPatterns(
  patterns: readonly ValuePattern[] | undefined,
  path: FieldPath,
): LocatedPattern[] {
  return (patterns ?? []).map((pattern, index) => [pattern, [...path, index]]);
}

function locateNamedPatterns(
  patterns: Record<string, ValuePattern> | undefined,
  path: FieldPath,
): LocatedPattern[] {
  return Object.entries(patterns ?? {}).map(([name, pattern]) => [pattern, [...path, name]]);
}

function listValuePatterns(request: RequestPattern): LocatedPattern[] {
  const { host, clientIp, bodyPatterns, multipartPatterns = [] } = request;
  return [
    ...locateNamedPatterns({ ...(host && { host }), ...(clientIp && { clientIp }) }, ['request']),
    ...NAMED_PATTERN_FIELDS.flatMap((field) =>
      locateNamedPatterns(request[field], ['request', field]),
    ),
    ...locateListPatterns(bodyPatterns, ['request', 'bodyPatterns']),
    ...multipartPatterns.flatMap((part, index) => [
      ...locateNamedPatterns(part.headers, ['request', 'multipartPatterns', index, 'headers']),
      ...locateListPatterns(part.bodyPatterns, [
        'request',
        'multipartPatterns',
        index,
        'bodyPatterns',
      ]),
    ]),
  ];
}

function flattenNestedPatterns([pattern, path]: LocatedPattern): LocatedPattern[] {
  const nestedPatterns = LIST_OPERATORS.flatMap((name) =>
    locateListPatterns(pattern[name], [...path, name]),
  );
  for (const name of ['not', 'matchesJsonPath', 'matchesXPath'] as const) {
    const operand = pattern[name];
    if (operand && typeof operand === 'object') nestedPatterns.push([operand, [...path, name]]);
  }
  return [[pattern, path], ...nestedPatterns.flatMap(flattenNestedPatterns)];
}

function* checkValuePattern(pattern: ValuePattern, path: FieldPath): Generator<FieldDiagnostic> {
  const [activeOperator, ...ignoredOperators] = listOperators(pattern);
  for (const name of ignoredOperators) {
    const message = `is ignored: only the first operator of an object applies, here "${activeOperator}". Put both in "and": [...].`;
    yield { rule: 'ignored-field', field: [...path, name], message };
  }
  if (activeOperator === 'absent' && pattern.absent === false) {
    const message = 'is false, but still means absent. To require a value, write "matches": ".*".';
    yield { rule: 'absent-false', field: [...path, 'absent'], message };
  }
  if (activeOperator === 'matchesXPath' && isBooleanXPath(pattern.matchesXPath ?? '')) {
    const message =
      'evaluates to true or false, and matches for either. Use the condition as a predicate, as in /*[condition].';
    yield { rule: 'boolean-xpath', field: [...path, 'matchesXPath'], message };
  }
}

/**
 * Returns whether `operand` is an XPath comparison or boolean function without a result matcher.
 */
function isBooleanXPath(operand: NonNullable<ValuePattern['matchesXPath']>): boolean {
  if (typeof operand !== 'string' && listOperators(operand).length > 0) return false;
  const expression = typeof operand === 'string' ? operand : operand.expression;
  let depth = 0;
  const topLevelText = expression.replace(/"[^"]*"|'[^']*'|./gs, (token) => {
    if ('(['.includes(token)) depth++;
    const isTopLevel = depth === 0 || (depth === 1 && token === '(');
    if (')]'.includes(token)) depth--;
    return isTopLevel && token.length === 1 ? token : '';
  });
  return /[=<>]|\s(and|or)\s|^\s*(boolean|not|true|false|contains|starts-with)\s*\(/.test(
    topLevelText,
  );
}
