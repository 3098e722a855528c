import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { compareNumberTexts } from '../../../../formats/json/exact-number.js';
import { isJsonNumber } from '../../../../formats/jsonpath/document.js';
import type { JsonNumber } from '../../../../formats/jsonpath/document.js';
import { toJsonText } from '../../../../formats/jsonpath/index.js';
import { throwInlineError } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { evaluateWithNullForMissingProperties, tryCompileJsonPath } from './json-path.js';
import { parseMutableJson } from './json.js';

const WILDCARD = '[*]';

/** Returns whether the option `name` is `alternative`, rather than `defaultValue` or unset. */
function isAlternativeSelected(
  { options }: HelperCall,
  name: string,
  defaultValue: string,
  alternative: string,
): boolean {
  const value = options[name] ?? defaultValue;
  if (typeof value !== 'string') return throwInlineError(`${name} parameter must be a string`);
  if (value === defaultValue || value === alternative) return value === alternative;
  return throwInlineError(`${name} parameter must be '${defaultValue}' or '${alternative}'`);
}

/** Returns the array before the first wildcard of `expression`, and the sort key of each item. */
function selectSortKeys(document: unknown, expression: string): [unknown[], unknown[]] {
  const arrayExpression = expression.slice(0, expression.indexOf(WILDCARD)) || '$';
  const path = tryCompileJsonPath(expression);
  if (!path) return throwInlineError(`Invalid JSONPath expression ('${expression}')`);
  const keys = evaluateWithNullForMissingProperties(path, document);
  if (!Array.isArray(keys))
    return throwInlineError(`JSONPath expression did not match any values ('${expression}')`);
  const arrayPath = tryCompileJsonPath(arrayExpression);
  const items = arrayPath?.isDefinite ? arrayPath.evaluate(document) : undefined;
  if (!Array.isArray(items))
    return throwInlineError(`JSONPath does not reference an array ('${arrayExpression}')`);
  if (keys.length === items.length) return [items, keys];
  const wildcardCount = expression.split(WILDCARD).length - 1;
  const hint =
    wildcardCount > 1
      ? `. JSONPath contains ${wildcardCount} wildcards [*] but only single-level array sorting is supported`
      : '';
  return throwInlineError(
    `Number of sort values (${keys.length}) does not match array size (${items.length})${hint}`,
  );
}

function assertComparableKeys(keys: readonly unknown[]): void {
  const types = new Set(
    keys.filter((key) => key !== null).map((key) => (isJsonNumber(key) ? 'number' : typeof key)),
  );
  if (types.size <= 1 && !types.has('object')) return;
  throwInlineError(
    'All sort field values must be of the same comparable type (Number, String, or Boolean)',
  );
}

/** Only numbers that round to the same double need the slower exact comparison. */
function compareJsonNumbers(left: JsonNumber, right: JsonNumber): number {
  const [leftText, rightText] = [left.toString(), right.toString()];
  return Number(leftText) - Number(rightText) || compareNumberTexts(leftText, rightText);
}

function compareKeys(left: unknown, right: unknown, areNullsLast: boolean): number {
  if (left === null || right === null)
    return (Number(right === null) - Number(left === null)) * (areNullsLast ? -1 : 1);
  if (typeof left === 'object' || typeof right === 'object')
    return compareJsonNumbers(left as JsonNumber, right as JsonNumber);
  return (
    Number((left as string) > (right as string)) - Number((left as string) < (right as string))
  );
}

/** The error texts are WireMock's. As there, `order='desc'` also reverses the position of nulls. */
function sortJson(subject: TemplateValue, call: HelperCall): string {
  const [expression] = call.restParams;
  if (typeof subject !== 'string') return throwInlineError('Input JSON must be a string');
  if (subject === 'null')
    return throwInlineError('Cannot sort a JSON null value - input must be a JSON array');
  if (call.restParams.length !== 1)
    return throwInlineError('A single JSONPath expression parameter must be supplied');
  if (typeof expression !== 'string')
    return throwInlineError('JSONPath parameter must be a string');
  const direction = isAlternativeSelected(call, 'order', 'asc', 'desc') ? -1 : 1;
  const areNullsLast = isAlternativeSelected(call, 'nulls', 'first', 'last');
  if (!expression.includes(WILDCARD)) {
    return throwInlineError(
      "JSONPath must include [*] to specify array location (e.g., '$[*].name' or '$.users[*].name')",
    );
  }
  const document = parseMutableJson(subject);
  if (document === undefined) {
    const reason = 'Input JSON string is not valid JSON';
    return throwInlineError(`${reason} ('${subject}')`, reason);
  }
  const [items, keys] = selectSortKeys(document, expression);
  assertComparableKeys(keys);
  const entries = items
    .map((item, index) => ({ item, key: keys[index] }))
    .sort((left, right) => direction * compareKeys(left.key, right.key, areNullsLast));
  for (const [index, { item }] of entries.entries()) items[index] = item;
  return toJsonText(document);
}

export const JSON_SORT_HELPERS: TemplateHelpers = { jsonSort: sortJson };
