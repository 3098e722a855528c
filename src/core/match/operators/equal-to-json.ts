import { compileJavaRegex } from '../../../formats/java-regex/java-regex.js';
import { getExactText } from '../../../formats/json/exact-json.js';
import { compareNumberTexts, ExactNumber } from '../../../formats/json/exact-number.js';
import {
  isExactNumber,
  isJsonObject,
  parseWithNumbers,
} from '../../../formats/json/json-numbers.js';
import { getLeadingJson, LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import type { ParsedJson } from '../../../formats/lazy-parsed-value.js';
import type { ValuePattern } from '../../../formats/wiremock/types.js';
import { mapValues } from '../../../support/objects.js';
import { FieldError } from '../../../support/validation.js';
import type { FieldPath } from '../../../support/validation.js';
import { JsonPredicate } from '../json-compare.js';
import { JsonMatcher } from '../json-matcher.js';
import type { ValueMatcher } from '../request-matcher.js';
import { withFieldPath } from '../with-field-path.js';

const POSSIBLY_INEXACT_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{3})/;
const PLACEHOLDER_PATTERN = /^[$#]\{json-unit\.([\w-]+)\}(.*)$/s;
const PLACEHOLDER_PREDICATES: Record<string, (value: unknown) => boolean> = {
  ignore: (value) => value !== undefined,
  'ignore-element': () => true,
  'any-string': (value) => typeof value === 'string',
  'any-boolean': (value) => typeof value === 'boolean',
  'any-number': (value) => typeof value === 'number' || isExactNumber(value),
};

class ExactJsonMatcher extends JsonMatcher {
  protected override parseContent(content: LazyParsedValue): ParsedJson {
    return content.getView(parseLosslessJson);
  }
}

export function createEqualToJsonMatcher(
  pattern: ValuePattern,
  fieldPath: FieldPath,
): ValueMatcher {
  const operand = pattern.equalToJson;
  const json = parseLosslessJson(
    new LazyParsedValue(typeof operand === 'string' ? operand : getExactText(operand)),
  );
  if ('errorMessage' in json)
    throw new FieldError(fieldPath, `must contain JSON, but is ${json.errorMessage}.`);
  const ignoresExtraElements = pattern.ignoreExtraElements === true;
  return new ExactJsonMatcher(
    json.source.includes('{json-unit.') ? replacePlaceholders(json.value, fieldPath) : json.value,
    {
      allowsExtraFields: ignoresExtraElements,
      allowsExtraItems: ignoresExtraElements,
      ignoresArrayOrder: pattern.ignoreArrayOrder === true,
    },
  );
}

/** Parses the first JSON value. A number that a double would round becomes an `ExactNumber`. */
function parseLosslessJson(content: LazyParsedValue): ParsedJson {
  const { json } = getLeadingJson(content);
  if ('errorMessage' in json || !POSSIBLY_INEXACT_NUMBER.test(json.source)) return json;
  const value = parseWithNumbers(json.source, (text) =>
    isExactAsDouble(text) ? Number(text) : new ExactNumber(text),
  );
  return { value, source: json.source };
}

function isExactAsDouble(text: string): boolean {
  return Number.isFinite(Number(text)) && compareNumberTexts(text, String(Number(text))) === 0;
}

function replacePlaceholders(value: unknown, fieldPath: FieldPath): unknown {
  if (Array.isArray(value)) return value.map((item) => replacePlaceholders(item, fieldPath));
  if (isJsonObject(value))
    return mapValues(value, (child) => replacePlaceholders(child, fieldPath));
  const [placeholder, name = '', argument = ''] =
    (typeof value === 'string' && PLACEHOLDER_PATTERN.exec(value)) || [];
  if (placeholder === undefined) return value;
  if (name === 'regex') {
    const regex = withFieldPath(fieldPath, () => compileJavaRegex(argument));
    return new JsonPredicate(
      `a string matching ${argument}`,
      (actual) => typeof actual === 'string' && regex.test(actual),
    );
  }
  const accepts =
    argument === '' && Object.hasOwn(PLACEHOLDER_PREDICATES, name)
      ? PLACEHOLDER_PREDICATES[name]
      : undefined;
  return accepts ? new JsonPredicate(placeholder, accepts) : value;
}
