/**
 * A JSON Schema 2020-12, for any document version. Subschemas are direct object references and may
 * be cyclic. No schema has a `$ref` or is a boolean.
 */
export interface Schema {
  type?: string[];
  const?: unknown;
  enum?: readonly unknown[];
  format?: string;
  pattern?: string;
  /** `pattern` as the document has it, for messages. */
  patternSource?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  items?: Schema;
  prefixItems?: Schema[];
  contains?: Schema;
  minContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema;
  unevaluatedProperties?: Schema;
  dependentSchemas?: Record<string, Schema>;
  propertyNames?: Schema;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  minProperties?: number;
  maxProperties?: number;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
  /** The schema's examples, followed by its `default`. */
  examples?: readonly unknown[];
  /** A format that affects samples but is not validated, such as `binary` or `double`. */
  formatHint?: string;
  xml?: Record<string, unknown>;
  /** The schema of the JSON in a string. It is validated only for the `data` of an event. */
  contentSchema?: Schema;
  /** The property whose value selects the branch of `anyOf`, or the only one in `properties`. */
  discriminator?: string;
  /** Set on a schema that rejects a value because it cannot be evaluated. Explains the cause. */
  evaluationError?: string;
}

export const ANY_SCHEMA: Schema = {};
export const NEVER_SCHEMA: Schema = { not: ANY_SCHEMA };
/** Replaces the schema of a `writeOnly` property in a response. */
export const WRITE_ONLY_SCHEMA: Schema = { not: ANY_SCHEMA };

/** Returns `schemas` and every schema that they include through `allOf`. */
export function flattenAllOf(schemas: readonly Schema[]): Schema[] {
  const found = new Set(schemas);
  for (const schema of found) for (const part of schema.allOf ?? []) found.add(part);
  return [...found];
}

/** Returns `schema` and every schema that it includes through `allOf`, `anyOf` or `oneOf`. */
export function flattenCombinators(schema: Schema): Schema[] {
  const found = new Set([schema]);
  for (const { allOf = [], anyOf = [], oneOf = [] } of found)
    for (const part of [...allOf, ...anyOf, ...oneOf]) found.add(part);
  return [...found];
}

/** Whether `schema` lists properties in the document, and not only to constrain a discriminator. */
export function declaresProperties({ properties, discriminator, anyOf }: Schema): boolean {
  return properties !== undefined && (discriminator === undefined || anyOf !== undefined);
}

export function allowsType(schema: Schema, type: string): boolean {
  return flattenCombinators(schema).some((variant) => variant.type?.includes(type));
}

/** Returns the types that `schema` allows, or `undefined` if it has no constraint on the type. */
export function listAllowedTypes(
  schema: Schema,
  ancestors: readonly Schema[] = [],
): readonly string[] | undefined {
  if (ancestors.includes(schema)) return undefined;
  const listTypes = (part: Schema): readonly string[] | undefined =>
    listAllowedTypes(part, [...ancestors, schema]);
  const unions = [schema.anyOf, schema.oneOf].map((branches) => {
    const lists = branches?.map(listTypes);
    return lists?.every((list) => list !== undefined) ? lists.flat() : undefined;
  });
  const lists = [schema.type, ...(schema.allOf ?? []).map(listTypes), ...unions].filter(
    (list) => list !== undefined,
  );
  return lists.length === 0 ? undefined : intersectTypes(lists);
}

/** An `integer` is also a `number`. */
export function intersectTypes(lists: readonly (readonly string[])[]): string[] {
  return [...new Set(lists.flat())].filter((type) =>
    lists.every((list) => list.includes(type) || (type === 'integer' && list.includes('number'))),
  );
}

/** Returns the schemas that `parts` apply to the property `name`. */
export function getPropertySchemas(parts: readonly Schema[], name: string): Schema[] {
  const found: Schema[] = [];
  for (const { properties, patternProperties, additionalProperties } of parts) {
    const previousCount = found.length;
    if (properties && Object.hasOwn(properties, name)) found.push(properties[name] as Schema);
    for (const pattern in patternProperties)
      if (new RegExp(pattern, 'u').test(name)) found.push(patternProperties[pattern] as Schema);
    if (additionalProperties && found.length === previousCount) found.push(additionalProperties);
  }
  return found;
}

export function getItemSchemas(parts: readonly Schema[], index: number): Schema[] {
  return parts.flatMap(({ prefixItems, items }) => prefixItems?.[index] ?? items ?? []);
}
