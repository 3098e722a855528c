import { sortBySimilarity } from '../../openapi/generate/sample-candidates.js';
import {
  flattenAllOf,
  flattenCombinators,
  getPropertySchemas,
} from '../../openapi/schema/schema.js';
import type { Schema } from '../../openapi/schema/schema.js';

/** The properties of an object schema, with one branch of each `oneOf` and `anyOf` selected. */
export class ObjectShape {
  readonly declaredNames: readonly string[];
  readonly requiredNames: readonly string[];
  readonly #parts: readonly Schema[];
  readonly #schemasByDeclaredName: ReadonlyMap<string, Schema>;

  constructor(parts: readonly Schema[]) {
    this.#parts = parts;
    this.declaredNames = [
      ...new Set(parts.flatMap(({ properties = {} }) => Object.keys(properties))),
    ];
    this.requiredNames = [...new Set(parts.flatMap(({ required = [] }) => required))];
    this.#schemasByDeclaredName = new Map(
      this.declaredNames.map((name) => [name, this.#combinePropertySchemas(name)]),
    );
  }

  declares(name: string): boolean {
    return this.#schemasByDeclaredName.has(name);
  }

  getPropertySchema(name: string): Schema {
    return this.#schemasByDeclaredName.get(name) ?? this.#combinePropertySchemas(name);
  }

  #combinePropertySchemas(name: string): Schema {
    const schemas = getPropertySchemas(this.#parts, name);
    return schemas.length === 1 ? (schemas[0] as Schema) : { allOf: schemas };
  }
}

/** Contains only the shapes that do not depend on a value. */
const shapeCache = new WeakMap<Schema, ObjectShape>();

export function isObjectSchema(schema: Schema): boolean {
  return flattenCombinators(schema).some(({ type, properties, required, additionalProperties }) =>
    type ? type.includes('object') : (properties ?? required ?? additionalProperties),
  );
}

/** Returns the schema of the elements, or `undefined` if `schema` allows no array. */
export function findElementSchema(schema: Schema): Schema | undefined {
  const variants = flattenCombinators(schema);
  const declaredSchema = variants.find(
    ({ items, type }) => items && type?.includes('array') !== false,
  )?.items;
  return declaredSchema ?? (variants.some(({ type }) => type?.includes('array')) ? {} : undefined);
}

/** Selects the branches that are most similar to `value`, or else the first object branches. */
export function getObjectShape(schema: Schema, value: object = {}): ObjectShape {
  const cachedShape = shapeCache.get(schema);
  if (cachedShape) return cachedShape;
  const parts = new Set(flattenAllOf([schema]));
  let dependsOnValue = false;
  for (const { oneOf = [], anyOf = [] } of parts) {
    for (const alternatives of [oneOf, anyOf]) {
      const branches = alternatives.filter(isObjectSchema);
      dependsOnValue ||= branches.length > 1;
      const selected =
        branches.length > 1 ? sortBySimilarity(branches, value).slice(0, 1) : branches;
      for (const part of flattenAllOf(selected)) parts.add(part);
    }
  }
  const shape = new ObjectShape([...parts]);
  if (!dependsOnValue) shapeCache.set(schema, shape);
  return shape;
}

/** Returns the `enum` values of `schema` and of its branches. */
export function listChoices(schema: Schema): unknown[] {
  return flattenCombinators(schema).flatMap((variant) => variant.enum ?? []);
}
