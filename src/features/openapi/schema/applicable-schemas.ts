import { isRecord } from '../../../support/objects.js';
import type { FieldPath } from '../../../support/validation.js';
import { matchesSchema } from './schema-errors.js';
import { declaresProperties, getItemSchemas, getPropertySchemas } from './schema.js';
import type { Schema } from './schema.js';

/**
 * Returns `schemas` and each subschema that describes `value` itself: the members of `allOf`, and
 * the alternatives and conditional schemas that apply to it.
 */
export function listApplicableSchemas(value: unknown, schemas: readonly Schema[]): Schema[] {
  const found = new Set(schemas);
  const matchesValue = (schema: Schema): boolean => matchesSchema(value, schema);
  for (const schema of found) {
    const { allOf = [], anyOf = [], oneOf = [], if: condition, dependentSchemas = {} } = schema;
    const conditionalParts =
      condition && (matchesValue(condition) ? [condition, schema.then] : [schema.else]);
    const dependentParts = Object.entries(dependentSchemas)
      .filter(([name]) => isRecord(value) && Object.hasOwn(value, name))
      .map(([, dependent]) => dependent);
    const alternatives = [...anyOf, ...oneOf].filter(matchesValue);
    for (const part of [...allOf, ...alternatives, ...(conditionalParts ?? []), ...dependentParts])
      if (part) found.add(part);
  }
  return [...found];
}

export interface UndeclaredProperty {
  path: FieldPath;
  value: unknown;
  /** The properties that the schema declares for the same object. */
  declaredNames: string[];
}

/**
 * Finds the properties in `value` that `schemas` allow only because they do not mention them. An
 * object whose schema lists no properties, or has `additionalProperties`, may have any.
 */
export function findUndeclaredProperties(
  value: unknown,
  schemas: readonly Schema[],
  path: FieldPath = [],
): UndeclaredProperty[] {
  if (typeof value !== 'object' || value === null || schemas.length === 0) return [];
  const parts = listApplicableSchemas(value, schemas);
  if (Array.isArray(value))
    return value.flatMap((item, index) =>
      findUndeclaredProperties(item, getItemSchemas(parts, index), [...path, index]),
    );
  const listedNames = parts
    .filter(declaresProperties)
    .flatMap(({ properties = {} }) => Object.keys(properties));
  const isClosed =
    (listedNames.length > 0 || parts.some(({ patternProperties }) => patternProperties)) &&
    !parts.some(({ unevaluatedProperties }) => unevaluatedProperties);
  return Object.entries(value).flatMap(([name, child]) => {
    const childSchemas = getPropertySchemas(parts, name);
    const isDeclared =
      childSchemas.length > 0 || parts.some(({ required }) => required?.includes(name));
    return isClosed && !isDeclared
      ? [{ path: [...path, name], value: child, declaredNames: listedNames }]
      : findUndeclaredProperties(child, childSchemas, [...path, name]);
  });
}
