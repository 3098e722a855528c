import { printValue } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { isJsonObject } from '../../../../formats/json/json-numbers.js';
import { toJsonText, toPrettyJsonText } from '../../../../formats/jsonpath/index.js';
import type { JsonPathMatch } from '../../../../formats/jsonpath/index.js';
import { LazyParsedValue } from '../../../../formats/lazy-parsed-value.js';
import { throwInlineError, throwInvalidValue } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { parseLosslessJson } from '../json-reader.js';
import { toPlainValue, toPrettyJson, toTemplateValue } from '../json-values.js';
import { createFormatterHelper } from './formatter-helper.js';
import { tryCompileJsonPath } from './json-path.js';

/** Parses `text` without the render cache, so the caller may mutate the result. */
export function parseMutableJson(text: string): unknown {
  return parseLosslessJson(new LazyParsedValue(text));
}

/** Returns the rendered block, or the second argument if there is no block. */
function getBlockOrSecondArgument(call: HelperCall): TemplateValue {
  return call.callSite.isBlock ? call.renderBranch() : call.restParams[0];
}

function parseJson(subject: TemplateValue, call: HelperCall): TemplateValue {
  const { callSite, scope, restParams } = call;
  if (subject === undefined) return new Map();
  if (!callSite.isBlock && !callSite.hasSubject)
    return throwInlineError('Missing required JSON string parameter');
  const text = callSite.isBlock ? call.renderBranch() : printValue(subject);
  const plainValue =
    text.trim() === '' ? {} : scope.renderState.getParsedValue(text).getView(parseLosslessJson);
  if (!isJsonObject(plainValue) && !Array.isArray(plainValue))
    throwInvalidValue('the input', 'a JSON object or array', text);
  const name = callSite.isBlock && callSite.hasSubject ? subject : restParams[0];
  const value = toTemplateValue(plainValue);
  return name === undefined ? value : scope.renderState.assignVariable(printValue(name), value);
}

function mergeMaps(
  base: Map<string, TemplateValue>,
  overrides: Map<string, TemplateValue>,
  shouldRemoveNulls: boolean,
): void {
  for (const [key, value] of overrides) {
    const existingValue = base.get(key);
    if (existingValue instanceof Map && value instanceof Map)
      mergeMaps(existingValue, value, shouldRemoveNulls);
    else if (value === undefined && shouldRemoveNulls) base.delete(key);
    else base.set(key, value);
  }
}

function parseJsonObject(text: string, argumentName: string): Map<string, TemplateValue> {
  const plainValue = parseMutableJson(text);
  if (plainValue === undefined)
    return throwInlineError(
      `${argumentName} is not valid JSON ('${text}')`,
      `${argumentName} is not valid JSON`,
    );
  const value = toTemplateValue(plainValue);
  return value instanceof Map
    ? value
    : throwInlineError(
        `${argumentName} is not a JSON object ('${text}')`,
        `${argumentName} is not a JSON object`,
      );
}

function mergeJson(subject: TemplateValue, call: HelperCall): string {
  if (typeof subject !== 'string') return throwInlineError('Base JSON parameter must be a string');
  const base = parseJsonObject(subject, 'Base JSON');
  const text = getBlockOrSecondArgument(call);
  if (typeof text !== 'string') return throwInlineError('JSON to merge must be a string');
  const overrides = parseJsonObject(text, 'JSON to merge');
  mergeMaps(base, overrides, call.options['removeNulls'] === true);
  return toJsonText(toPlainValue(base));
}

/**
 * Deletes all array items before it compacts the arrays, so that the indexes in `matches` stay
 * valid.
 */
function removeMatches(matches: readonly JsonPathMatch[]): void {
  const lists = new Set<unknown[]>();
  for (const { parent, key } of matches) {
    Reflect.deleteProperty(parent as object, key as string | number);
    if (Array.isArray(parent)) lists.add(parent);
  }
  for (const list of lists) {
    let writeIndex = 0;
    list.forEach((item) => (list[writeIndex++] = item));
    list.length = writeIndex;
  }
}

function removeFromJson(subject: TemplateValue, { restParams }: HelperCall): string {
  const [expression] = restParams;
  if (typeof subject !== 'string') return throwInlineError('Input JSON must be a string');
  if (subject === 'null') return subject;
  if (restParams.length !== 1) {
    return throwInlineError('A single JSONPath expression parameter must be supplied');
  }
  if (typeof expression !== 'string')
    return throwInlineError('JSONPath parameter must be a string');
  const document = parseMutableJson(subject);
  if (document === undefined)
    return throwInlineError(
      `Input JSON string is not valid JSON ('${subject}')`,
      'Input JSON string is not valid JSON',
    );
  const matches =
    expression === '' ? undefined : tryCompileJsonPath(expression)?.findMatches(document);
  if (!matches) {
    return throwInlineError(
      `JSONPath parameter is not a valid JSONPath expression ('${expression}')`,
    );
  }
  if (matches.some(({ parent }) => !parent)) {
    return throwInlineError(
      `Delete operation cannot be applied to JSONPath expression ('${expression}')`,
    );
  }
  removeMatches(matches);
  return toJsonText(document);
}

/** Returns the array that the option `jsonPath` selects, or else the root. */
function getTargetArray(document: unknown, source: string, { options }: HelperCall): unknown[] {
  const { jsonPath: expression } = options;
  if (expression === undefined) {
    return Array.isArray(document)
      ? document
      : throwInlineError(
          `Target JSON is not a JSON array ('${source}')`,
          'Target JSON is not a JSON array',
        );
  }
  if (typeof expression !== 'string') return throwInlineError('jsonPath option must be a string');
  const path = expression === '' ? undefined : tryCompileJsonPath(expression);
  if (!path)
    return throwInlineError(`jsonPath option is not valid JSONPath expression ('${expression}')`);
  const target = path.evaluate(document);
  if (Array.isArray(target)) return target;
  return throwInlineError(
    `Target JSON is not a JSON array (root: '${source}', jsonPath: '${expression}')`,
    `Target JSON is not a JSON array at '${expression}'`,
  );
}

function addToJsonArray(subject: TemplateValue, call: HelperCall): string {
  const { flatten = false, maxItems = Number.MAX_SAFE_INTEGER } = call.options;
  if (typeof subject !== 'string') return throwInlineError('Base JSON must be a string');
  const document = parseMutableJson(subject);
  if (document === undefined)
    return throwInlineError(
      `Base JSON is not valid JSON ('${subject}')`,
      'Base JSON is not valid JSON',
    );
  const list = getTargetArray(document, subject, call);
  const text = getBlockOrSecondArgument(call);
  if (typeof text !== 'string') return throwInlineError('Item-to-add JSON must be a string');
  const item = parseMutableJson(text);
  if (item === undefined)
    return throwInlineError(
      `Item-to-add JSON is not valid JSON ('${text}')`,
      'Item-to-add JSON is not valid JSON',
    );
  if (typeof flatten !== 'boolean') return throwInlineError('flatten option must be a boolean');
  if (typeof maxItems !== 'number') return throwInlineError('maxItems option must be an integer');
  if (maxItems < 0) return throwInlineError('maxItems option integer must be positive');
  for (const newItem of flatten && Array.isArray(item) ? item : [item]) list.push(newItem);
  list.splice(0, Math.max(list.length - maxItems, 0));
  return toJsonText(document);
}

export const JSON_HELPERS: TemplateHelpers = {
  parseJson,
  jsonMerge: mergeJson,
  jsonRemove: removeFromJson,
  jsonArrayAdd: addToJsonArray,
  toJson: (subject) => (subject === undefined ? '' : toPrettyJson(subject)),

  formatJson: createFormatterHelper('formatJson', 'JSON', (text, isPretty) => {
    const plainValue = parseMutableJson(text);
    if (plainValue !== undefined)
      return isPretty ? toPrettyJsonText(plainValue) : toJsonText(plainValue);
    if (isPretty) throwInvalidValue('the input', 'JSON', text);
    return throwInlineError(
      'There was an error parsing the json. Please make sure the json is valid',
    );
  }),
};
