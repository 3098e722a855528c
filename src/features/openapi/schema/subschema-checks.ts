import { isRecord } from '../../../support/objects.js';
import { getItemSchemas, getPropertySchemas } from './schema.js';
import type { Schema } from './schema.js';

/**
 * `SchemaWalker` evaluates these keywords itself, and passes the others to the validator. The
 * validator would visit a value once for each schema path to it, which is exponential for nested
 * `oneOf`, and compare every pair for `uniqueItems`.
 */
const WALKED_KEYWORD = /^((all|any|one)Of|(pattern|additional)?properties|(prefix|unique)?items)$/i;

const partitionCache = new WeakMap<Schema, { walked: Schema; rest: Schema }>();

export function partitionKeywords(schema: Schema): { walked: Schema; rest: Schema } {
  return partitionCache.getOrInsertComputed(schema, () => {
    const walked: Schema = {};
    const rest: Schema = {};
    // These two keywords depend on what all the others evaluated, so the validator gets the entire schema.
    const hasUnevaluatedKeyword = 'unevaluatedProperties' in schema || 'unevaluatedItems' in schema;
    for (const [keyword, value] of Object.entries(schema))
      Reflect.set(
        !hasUnevaluatedKeyword && WALKED_KEYWORD.test(keyword) ? walked : rest,
        keyword,
        value,
      );
    return { walked, rest };
  });
}

interface SubschemaCheck {
  value: unknown;
  schema: Schema;
  /** The array index or property name; absent for the value itself. */
  key?: string | number;
}

/**
 * Returns the checks that must all pass: `value` against each `allOf` member, then its items or
 * properties.
 */
export function listSubschemaChecks(value: unknown, owner: Schema): SubschemaCheck[] {
  const checks: SubschemaCheck[] = owner.allOf?.map((schema) => ({ value, schema })) ?? [];
  if (Array.isArray(value)) {
    for (const [key, item] of value.entries())
      for (const schema of getItemSchemas([owner], key)) checks.push({ value: item, schema, key });
  } else if (isRecord(value)) {
    const { properties = {}, patternProperties, additionalProperties } = owner;
    const declared = Object.keys(properties).filter((name) => Object.hasOwn(value, name));
    const constrainsUndeclared = patternProperties ?? additionalProperties;
    for (const key of constrainsUndeclared
      ? new Set([...declared, ...Object.keys(value)])
      : declared)
      for (const schema of getPropertySchemas([owner], key))
        checks.push({ value: value[key], schema, key });
  }
  return checks;
}

export function hasDuplicates(items: readonly unknown[]): boolean {
  return new Set(items.map((item) => JSON.stringify(item, sortObjectKeys))).size < items.length;
}

function sortObjectKeys(_name: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)),
  );
}
