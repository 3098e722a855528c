import type { Validator } from '@cfworker/json-schema';
import { getExactText } from '../../../formats/json/exact-json.js';
import { getLeadingJson, isTooDeep, LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import type { ValuePattern } from '../../../formats/wiremock/types.js';
import { isRecord } from '../../../support/objects.js';
import { FieldError } from '../../../support/validation.js';
import type { FieldPath } from '../../../support/validation.js';
import { SUBSET_COMPARISON } from '../expected-value.js';
import { JsonMatcher } from '../json-matcher.js';
import { createSchemaValidator } from '../json-schema/create-validator.js';
import { selectDialect } from '../json-schema/dialect.js';
import { createViolationDifference, listSchemaViolations } from '../json-schema/violations.js';
import { compileOrNeverMatch, isCollectingDiagnostics } from '../pattern-diagnostics.js';
import type { ValueMatcher } from '../request-matcher.js';
import { explainParseError } from './selection.js';

const EXPECTED_DESCRIPTION = 'JSON that matches the schema';

function createValidatingMatcher(validator: Validator): ValueMatcher {
  return {
    expected: EXPECTED_DESCRIPTION,
    test(content) {
      if (content === undefined) return false;
      const { json } = getLeadingJson(content);
      if ('errorMessage' in json) return !isTooDeep(json) && validator.is(content.text);
      const { value } = json;
      // A query value such as 123 is validated as a number, and then as a string.
      const isUnquoted = value === null || typeof value === 'number' || typeof value === 'boolean';
      return validator.is(value) || (isUnquoted && validator.is(content.text));
    },
    explainMismatch(content, field) {
      const { json } = getLeadingJson(content);
      const value = 'errorMessage' in json ? content.text : json.value;
      const violations = listSchemaViolations(validator, value);
      const firstCause = violations.find(({ keyword }) => !/^(?:anyOf|oneOf)$/.test(keyword));
      if ('errorMessage' in json && (isTooDeep(json) || firstCause?.keyword === 'type'))
        return explainParseError(field, EXPECTED_DESCRIPTION, json.errorMessage, content);
      return violations.map((violation) =>
        createViolationDifference(violation, validator, value, `${field} $`),
      );
    },
  };
}

/**
 * Returns the required properties for which `schema` allows only one primitive value, as a JSON
 * subset of every valid object. `RouteIndex` uses them to distinguish mappings with the same URL.
 */
function getConstantFields(schema: unknown): unknown {
  if (!isRecord(schema) || '$ref' in schema || schema['nullable']) return undefined;
  const { type, required, properties, enum: values } = schema;
  const constant: unknown =
    Array.isArray(values) && values.length === 1 ? values[0] : schema['const'];
  if (['string', 'number', 'boolean'].includes(typeof constant)) return constant;
  if (type !== 'object' || !Array.isArray(required) || !isRecord(properties)) return undefined;
  const entries = Object.entries(properties)
    .filter(([name]) => required.includes(name))
    .map(([name, propertySchema]) => [name, getConstantFields(propertySchema)] as const)
    .filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The validator is created for the first request that needs it, so that mappings load quickly. */
export function createJsonSchemaMatcher(pattern: ValuePattern, fieldPath: FieldPath): ValueMatcher {
  const operand = pattern.matchesJsonSchema;
  const { json } = new LazyParsedValue(
    typeof operand === 'string' ? operand : getExactText(operand),
  );
  if ('errorMessage' in json)
    throw new FieldError(fieldPath, `must contain a schema, but is ${json.errorMessage}.`);
  const dialect = selectDialect(json.value, pattern.schemaVersion ?? 'V202012');
  let cachedMatcher: ValueMatcher | undefined;
  const getMatcher = (): ValueMatcher =>
    (cachedMatcher ??= compileOrNeverMatch(fieldPath, () =>
      createValidatingMatcher(createSchemaValidator(json.value, dialect)),
    ));
  if (isCollectingDiagnostics()) return getMatcher();
  const constantFields = getConstantFields(json.value);
  const constantFieldsMatcher = isRecord(constantFields)
    ? new JsonMatcher(constantFields, SUBSET_COMPARISON)
    : undefined;
  return {
    get expected() {
      return cachedMatcher?.expected ?? EXPECTED_DESCRIPTION;
    },
    test: (content) =>
      constantFieldsMatcher?.test(content && getLeadingJson(content)) !== false &&
      getMatcher().test(content),
    getBodyIndexKeys: () => constantFieldsMatcher?.getBodyIndexKeys() ?? [],
    explainMismatch: (content, field) => getMatcher().explainMismatch?.(content, field) ?? [],
  };
}
