import { isRecord } from '../../../support/objects.js';
import { matchesSchema } from '../schema/schema-errors.js';
import { declaresProperties, flattenAllOf, intersectTypes } from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';
import { generateScalarCandidates } from './sample-scalar.js';

// Lists the candidate values, types and branches for a schema, in order of preference.

const KEYWORDS_BY_TYPE = Object.entries({
  object: ['properties', 'required', 'additionalProperties', 'patternProperties', 'minProperties'],
  array: ['items', 'prefixItems', 'contains', 'minItems'],
  string: ['pattern', 'format', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
});

/**
 * Returns the examples and then the `const` or `enum` values of `parts`, the most specific first.
 * `variant` rotates the `enum` values.
 */
export function listDeclaredValues(parts: readonly Schema[], variant: number): unknown[] {
  const isComplete = (example: unknown, index: number): boolean =>
    // The example of one `allOf` member lacks the properties of the other members.
    index === 0 || !isRecord(example) || parts.filter(declaresProperties).length < 2;
  const examples = parts.flatMap(({ examples: partExamples = [] }, index) =>
    partExamples.filter((example) => example !== null && isComplete(example, index)),
  );
  const choices = parts.flatMap((part) => ('const' in part ? [part.const] : (part.enum ?? [])));
  const offset = variant % (choices.length || 1);
  const rotated = [...choices.slice(offset), ...choices.slice(0, offset)];
  return [...examples, ...rotated.filter((choice) => choice !== null)];
}

const conditionalCache = new WeakMap<Schema, Schema[]>();

export function listAlternatives(schema: Schema): Schema[][] {
  const { oneOf, anyOf, if: condition, then = {}, else: otherwise = {} } = schema;
  if (condition && !conditionalCache.has(schema))
    conditionalCache.set(schema, [{ allOf: [condition, then] }, otherwise]);
  return [oneOf, anyOf, conditionalCache.get(schema)].filter((list) => list !== undefined);
}

/**
 * Sorts `branches` by how many properties of `example` they match, descending. A `null` branch is
 * last.
 */
export function sortBySimilarity(branches: readonly Schema[], example: unknown): Schema[] {
  const getSimilarity = (branch: Schema): number => {
    const parts = flattenAllOf([branch]);
    if (listCandidateTypes(parts)[0] === 'null') return -1;
    if (!isRecord(example))
      return Number(Array.isArray(example) && listCandidateTypes(parts)[0] === 'array');
    const declared = parts.flatMap(({ properties = {} }) => Object.entries(properties));
    return declared.filter(
      ([name, schema]) => Object.hasOwn(example, name) && matchesSchema(example[name], schema),
    ).length;
  };
  const ranked = branches.map((branch) => ({ branch, rank: getSimilarity(branch) }));
  return ranked.sort((left, right) => right.rank - left.rank).map(({ branch }) => branch);
}

/** Returns the types that all `parts` allow, with `null` last. */
export function listCandidateTypes(parts: readonly Schema[]): string[] {
  const lists = parts.flatMap(({ type }) => (type ? [type] : []));
  if (lists.length === 0) {
    if (parts.some(({ discriminator }) => discriminator !== undefined)) return ['object'];
    const implied = KEYWORDS_BY_TYPE.filter(([, keywords]) =>
      keywords.some((keyword) => parts.some((part) => keyword in part)),
    );
    return [...new Set([...implied.map(([type]) => type), 'object', 'string', 'integer', 'null'])];
  }
  return intersectTypes(lists).sort(
    (left, right) => Number(left === 'null') - Number(right === 'null'),
  );
}

/** Returns `names` and the properties that they require through `dependentRequired`. */
export function addDependentProperties(
  parts: readonly Schema[],
  names: readonly string[],
): Set<string> {
  const allNames = new Set(names);
  const rules = parts.flatMap(({ dependentRequired }) => Object.entries(dependentRequired ?? {}));
  for (const name of allNames)
    for (const [owner, dependents] of rules)
      if (owner === name) for (const dependent of dependents) allNames.add(dependent);
  return allNames;
}

/** Generates `count` names, at most 100, for properties that `parts` allow but do not declare. */
export function generatePropertyNames(parts: readonly Schema[], count: number): string[] {
  const rules = flattenAllOf(
    parts.flatMap(({ propertyNames, patternProperties = {} }) => [
      ...(propertyNames ? [propertyNames] : []),
      ...Object.keys(patternProperties)
        .slice(0, 1)
        .map((pattern) => ({ pattern })),
    ]),
  );
  return Array.from({ length: Math.min(count, 100) }, (_unused, index) => {
    const defaultName = `property${index + 1}`;
    const isAllowed = (name: unknown): boolean =>
      matchesSchema(name, { type: ['string'], allOf: rules });
    if (rules.length === 0 || isAllowed(defaultName)) return defaultName;
    const names = [
      ...listDeclaredValues(rules, index),
      ...generateScalarCandidates('string', rules, '', index),
    ];
    return (names.find(isAllowed) as string | undefined) ?? defaultName;
  });
}

/**
 * Makes the object `value` fail each of `otherBranches` by adding a `null` property that the branch
 * rejects. Returns `undefined` if that is impossible.
 */
export function disambiguateValue(value: unknown, otherBranches: readonly Schema[]): unknown {
  if (!isRecord(value)) return undefined;
  let result = value;
  for (const branch of otherBranches) {
    if (!matchesSchema(result, branch)) continue;
    const [name] =
      flattenAllOf([branch])
        .flatMap(({ properties = {} }) => Object.entries(properties))
        .find(([key, schema]) => !Object.hasOwn(value, key) && !matchesSchema(null, schema)) ?? [];
    if (name === undefined) return undefined;
    result = { ...result, [name]: null };
  }
  return result;
}
