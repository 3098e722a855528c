import { isJsonObject } from '../../../formats/json/json-numbers.js';
import {
  getJsonDocument,
  getPlainJsonDocument,
  JsonPath,
  narrowContent,
  toJavaText,
  toPrettyJsonText,
} from '../../../formats/jsonpath/index.js';
import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { isMockwrightError } from '../../../support/errors.js';
import type { FieldPath } from '../../../support/validation.js';
import { ABSENT_LABEL, createDifference } from '../difference.js';
import { describeJson } from '../json-compare.js';
import { createNeverMatcher } from '../pattern-diagnostics.js';
import type { ValueMatcher } from '../request-matcher.js';
import { withFieldPath } from '../with-field-path.js';
import { createJsonPathKeys } from './json-path-keys.js';
import { createSelectionMatcher, explainParseError } from './selection.js';
import type { SelectionResult } from './selection.js';
import { ABSENT_MATCHER } from './text.js';

function isNonEmptyValue(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isJsonObject(value)
    ? Object.keys(value).length > 0
    : value !== undefined && value !== null;
}

/**
 * Returns the value to which the path's first filter applies, to display when it selects nothing.
 */
function getFirstFilterInput({ syntax }: JsonPath, document: unknown): unknown {
  const filterIndex = syntax.steps.findIndex(({ kind }) => kind === 'filter');
  if (filterIndex < 0 || syntax.steps[filterIndex - 1]?.kind === 'scan') return undefined;
  return new JsonPath({ from: '$', steps: syntax.steps.slice(0, filterIndex) }).evaluate(document);
}

function createPresenceMatcher(expression: string, path: JsonPath): ValueMatcher {
  const expected = `JSON with a value at ${expression}`;
  return {
    expected,
    test: (value) => value !== undefined && isNonEmptyValue(path.evaluateContent(value)),
    explainMismatch(value, field) {
      const json = getJsonDocument(narrowContent(value, path.syntax.steps));
      if ('errorMessage' in json)
        return explainParseError(field, expected, json.errorMessage, value);
      const input = getFirstFilterInput(path, json.value);
      if (input !== undefined)
        return [
          createDifference(field, `a match for ${expression}`, `none in ${describeJson(input)}`),
        ];
      const selectedValue = path.isDefinite ? path.evaluate(json.value) : undefined;
      const received = selectedValue === undefined ? ABSENT_LABEL : describeJson(selectedValue);
      return [
        createDifference(`${field} ${expression}`, 'a value other than null, [] or {}', received),
      ];
    },
    getBodyIndexKeys: () => createJsonPathKeys(path.syntax),
  };
}

function omitNullFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(omitNullFields);
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([name, field]) => [name, omitNullFields(field)]));
}

/**
 * Returns the strings that the nested matcher tests: one for each item of an array, unless
 * `comparesJson` is true, which means that the nested operator is `equalToJson`.
 */
function toCandidateTexts(selectedValue: unknown, comparesJson: boolean): string[] {
  // WireMock omits null fields here, so mappings written for it omit them too.
  if (isJsonObject(selectedValue) || (comparesJson && Array.isArray(selectedValue)))
    return [
      ...new Set([
        toPrettyJsonText(selectedValue),
        toPrettyJsonText(omitNullFields(selectedValue)),
      ]),
    ];
  const values: unknown[] = Array.isArray(selectedValue) ? selectedValue : [selectedValue];
  return values.filter((value) => value !== undefined && value !== null).map(toJavaText);
}

export function createJsonPathMatcher(
  expression: string,
  nestedMatcher: ValueMatcher | undefined,
  comparesJson: boolean,
  fieldPath: FieldPath,
): ValueMatcher {
  let path: JsonPath;
  try {
    path = withFieldPath(fieldPath, () => new JsonPath(expression));
  } catch (error) {
    // WireMock loads a mapping with an unknown function or operator, so this must not throw.
    if (!isMockwrightError(error) || error.code !== 'unsupported') throw error;
    return createNeverMatcher(fieldPath, error.message);
  }
  if (!nestedMatcher) return createPresenceMatcher(expression, path);
  const selectValues = (content: LazyParsedValue): SelectionResult => {
    const json = getPlainJsonDocument(narrowContent(content, path.syntax.steps));
    // WireMock's Jayway JsonPath parses plain text as a string, in which a path selects nothing.
    // nothing.
    if ('errorMessage' in json)
      return nestedMatcher === ABSENT_MATCHER && !/^\s*[<{[]/.test(content.text) ? [] : json;
    return toCandidateTexts(path.evaluateContent(content), comparesJson).map(
      (text) => new LazyParsedValue(text),
    );
  };
  const id = `JSONPath ${JSON.stringify([expression, comparesJson, nestedMatcher === ABSENT_MATCHER])}`;
  return createSelectionMatcher(
    { id, expression, selectValues },
    nestedMatcher,
    nestedMatcher === ABSENT_MATCHER,
  );
}
