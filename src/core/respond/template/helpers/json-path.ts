import { MultiValue } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { isJsonObject } from '../../../../formats/json/json-numbers.js';
import { JsonPathEvaluation } from '../../../../formats/jsonpath/evaluate.js';
import { JsonPath } from '../../../../formats/jsonpath/index.js';
import { throwInlineError, throwInvalidValue } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { parseJsonLikeJayway } from '../json-reader.js';
import {
  addMapEntries,
  JsonPathList,
  JsonPathMap,
  JsonPathRootMap,
  toPlainValue,
  toTemplateValue,
} from '../json-values.js';
import { memoizeIgnoringErrors } from '../memoize.js';

export const tryCompileJsonPath: (expression: string) => JsonPath | undefined =
  memoizeIgnoringErrors((expression) => new JsonPath(expression));

/** Caches the conversion, because a loop may query the same subject many times. */
const documentsBySubject = new WeakMap<object, unknown>();

function getJsonDocument(subject: TemplateValue, { scope }: HelperCall): unknown {
  if (typeof subject === 'string')
    return scope.renderState.getParsedValue(subject).getView(parseJsonLikeJayway);
  if (typeof subject !== 'object') return subject;
  return documentsBySubject.getOrInsertComputed(subject, () =>
    toPlainValue(subject instanceof MultiValue ? [...subject] : subject),
  );
}

/** In a template, `$.items[*].name` returns `null` for each item that has no `name`. */
export function evaluateWithNullForMissingProperties(path: JsonPath, document: unknown): unknown {
  const { steps } = path.syntax;
  const lastStep = steps.at(-1);
  const hasNullLeaves =
    !path.isDefinite && lastStep?.kind === 'names' && steps.at(-2)?.kind !== 'scan';
  if (!hasNullLeaves || lastStep.names.length > 1) return path.evaluate(document);
  const name = lastStep.names[0] as string;
  return new JsonPathEvaluation(document)
    .findMatches({ ...path.syntax, steps: steps.slice(0, -1) }, document, false)
    ?.map(({ value }) => value)
    .filter(isJsonObject)
    .map((parent) => (Object.hasOwn(parent, name) ? parent[name] : null));
}

function evaluateJsonPath(subject: TemplateValue, call: HelperCall): TemplateValue {
  if (subject === undefined || subject === '') return '';
  if (call.restParams[0] === undefined) return throwInlineError('The JSONPath cannot be empty');
  const expression =
    call.getStringParam(0) || throwInvalidValue('the path', 'an expression such as $.id', '');
  const document = getJsonDocument(subject, call);
  if (document === undefined)
    return throwInlineError(
      `${subject as string} is not valid JSON`,
      'the input is not valid JSON',
    );
  const path = tryCompileJsonPath(expression);
  if (!path) return throwInlineError(`${expression} is not a valid JSONPath expression`);
  const result = evaluateWithNullForMissingProperties(path, document);
  if (result === undefined || result === null) return call.options['default'] ?? '';
  const isJson =
    typeof subject === 'string' ||
    subject instanceof JsonPathList ||
    subject instanceof JsonPathMap;
  const isFunctionResult = path.syntax.steps.at(-1)?.kind === 'function';
  const listFormat = (isJson && !isFunctionResult) || !path.isDefinite ? 'json' : 'java';
  return isJsonObject(result)
    ? addMapEntries(new JsonPathRootMap(), result, listFormat)
    : toTemplateValue(result, listFormat);
}

export const JSON_PATH_HELPERS: TemplateHelpers = { jsonPath: evaluateJsonPath };
