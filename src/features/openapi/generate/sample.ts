import { LIMITS } from '../../../support/limits.js';
import { isRecord, toArray } from '../../../support/objects.js';
import { matchesSchema } from '../schema/schema-errors.js';
import { flattenAllOf, getItemSchemas, getPropertySchemas } from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';
import { markAsLastPage } from './last-page.js';
import {
  addDependentProperties,
  disambiguateValue,
  generatePropertyNames,
  listAlternatives,
  listCandidateTypes,
  listDeclaredValues,
  sortBySimilarity,
} from './sample-candidates.js';
import { generateScalarCandidates } from './sample-scalar.js';

/** Describes the position in a body of the value to generate. */
interface SampleContext {
  name: string;
  /**
   * Differs between the items of an array with `uniqueItems`, so that they get different values.
   */
  variant: number;
  /** The schemas of the enclosing objects, used to detect recursion. */
  ancestors: readonly Schema[];
  /** The example's value at this position. Its valid parts are preserved. */
  example: unknown;
  /** Whether the value can be omitted, in which case recursion stops one level earlier. */
  isOptional: boolean;
}

/** If no valid value is found, `strict` returns `undefined` and `best-effort` returns an invalid value. */
type SamplingMode = 'strict' | 'best-effort';

/**
 * The depths to which optional properties are generated, tried in order until the body is small
 * enough.
 */
const OPTIONAL_PROPERTY_DEPTHS = [8, 3, 2, 1, 0];
const MAX_SAMPLE_DEPTH = 40;
/**
 * The limit on sampling steps when optional properties are included, so that the body stays
 * readable.
 */
const MAX_DETAILED_VALUE_COUNT = 2000;
/** A value built from valid members satisfies these keywords, so it needs no further validation. */
const STRUCTURAL_KEYWORDS = new Set(
  'type properties additionalProperties required items allOf anyOf examples formatHint xml discriminator'.split(
    ' ',
  ),
);

const sampleCache = new WeakMap<Schema, unknown>();

/**
 * Returns a value that matches `schema` and preserves as much of `example` as possible, or
 * `undefined` if none is found. openapi-sampler generates only the scalars: it does not validate
 * its result, and mishandles cycles, `oneOf`, `uniqueItems` and a `required` that spans an `allOf`.
 */
export function generateSample(schema: Schema, example?: unknown): unknown {
  if (example !== undefined) return searchSample(schema, example, 'strict');
  return sampleCache.getOrInsertComputed(schema, () =>
    markAsLastPage(searchSample(schema, undefined, 'strict'), schema),
  );
}

/**
 * The fallback for when `generateSample` fails. Returns a value with the structure of `schema`,
 * which may be invalid.
 */
export function generateBestEffortSample(schema: Schema): unknown {
  return searchSample(schema, undefined, 'best-effort');
}

function searchSample(schema: Schema, example: unknown, mode: SamplingMode): unknown {
  const context = { name: '', variant: 0, ancestors: [], example, isOptional: false };
  for (const optionalDepth of OPTIONAL_PROPERTY_DEPTHS) {
    const sampler = new SchemaSampler(optionalDepth, mode);
    const value = sampler.sampleValue([schema], context);
    if (sampler.isOverBudget) continue;
    // The members were validated separately, so validate the complete value.
    return mode === 'best-effort' || value === undefined || matchesSchema(value, schema)
      ? value
      : undefined;
  }
  return undefined;
}

class SchemaSampler {
  readonly #optionalDepth: number;
  readonly #mode: SamplingMode;
  #stepCount = 0;

  constructor(optionalDepth: number, mode: SamplingMode) {
    this.#mode = mode;
    this.#optionalDepth = optionalDepth;
  }

  get isOverBudget(): boolean {
    return (
      this.#stepCount > (this.#optionalDepth > 0 ? MAX_DETAILED_VALUE_COUNT : LIMITS.sampleValues)
    );
  }

  /**
   * `resolvedAlternatives` lists the `oneOf`, `anyOf` and `if` alternatives whose selected branch
   * is already in `schemas`.
   */
  sampleValue(
    schemas: readonly Schema[],
    context: SampleContext,
    resolvedAlternatives: readonly Schema[][] = [],
  ): unknown {
    this.#stepCount++;
    if (this.isOverBudget || context.ancestors.length > MAX_SAMPLE_DEPTH) return undefined;
    const matchesAll = (value: unknown): boolean =>
      schemas.every((schema) => matchesSchema(value, schema));
    if (context.example !== undefined && matchesAll(context.example)) return context.example;
    let firstCandidate: unknown;
    for (const { value, isKnownValid } of this.#generateCandidates(
      schemas,
      context,
      resolvedAlternatives,
    )) {
      if (this.isOverBudget) break;
      if (value === undefined) continue;
      if ((isKnownValid && this.#mode === 'strict') || matchesAll(value)) return value;
      firstCandidate ??= value;
    }
    return this.#mode === 'best-effort' && !context.isOptional ? firstCandidate : undefined;
  }

  /**
   * `isKnownValid` lets the caller skip validation, which would otherwise traverse the body once
   * for each nesting level.
   */
  *#generateCandidates(
    schemas: readonly Schema[],
    context: SampleContext,
    resolvedAlternatives: readonly Schema[][],
  ): Generator<{ value: unknown; isKnownValid?: boolean }> {
    const parts = flattenAllOf(schemas);
    const isRepair = typeof context.example === 'object' && context.example !== null;
    const declaredValues = listDeclaredValues(parts, context.variant).map((value) => ({ value }));
    if (!isRepair) yield* declaredValues;
    const branches = parts
      .flatMap(listAlternatives)
      .find((list) => !resolvedAlternatives.includes(list));
    if (branches) {
      for (const value of this.#sampleBranches(schemas, branches, context, resolvedAlternatives))
        yield { value, isKnownValid: true };
      if (!context.isOptional && parts.some(({ oneOf }) => oneOf === branches))
        yield {
          value: this.#sampleExclusiveBranch(schemas, branches, context, resolvedAlternatives),
        };
    }
    const isKnownValid = parts.every((part) =>
      Object.keys(part).every((key) => STRUCTURAL_KEYWORDS.has(key)),
    );
    for (const type of branches ? [] : listCandidateTypes(parts))
      for (const value of this.#sampleType(type, parts, context)) yield { value, isKnownValid };
    if (isRepair) yield* declaredValues;
  }

  /**
   * Repairs an object example against the most similar branch only: for any other branch, a new
   * sample is better.
   */
  *#sampleBranches(
    schemas: readonly Schema[],
    branches: Schema[],
    context: SampleContext,
    resolvedAlternatives: readonly Schema[][],
  ): Generator {
    const isRepair = isRecord(context.example);
    for (const branch of sortBySimilarity(branches, context.example).slice(
      0,
      isRepair ? 1 : undefined,
    ))
      yield this.sampleValue([...schemas, branch], context, [...resolvedAlternatives, branches]);
    if (isRepair && resolvedAlternatives.length === 0)
      yield generateSample(schemas.length === 1 ? (schemas[0] as Schema) : { allOf: [...schemas] });
  }

  /** For a `oneOf` in which the sample of each branch also matches another branch. */
  #sampleExclusiveBranch(
    schemas: readonly Schema[],
    branches: Schema[],
    context: SampleContext,
    resolvedAlternatives: readonly Schema[][],
  ): unknown {
    const [branch, ...others] = sortBySimilarity(branches, context.example);
    const rest = flattenAllOf(schemas).map(({ allOf: _all, oneOf, ...keywords }) =>
      oneOf === branches ? keywords : { ...keywords, oneOf },
    );
    return disambiguateValue(
      this.sampleValue([...rest, branch as Schema], context, [...resolvedAlternatives, branches]),
      others,
    );
  }

  #sampleType(type: string, parts: readonly Schema[], context: SampleContext): Iterable<unknown> {
    if (type === 'null') return [null];
    if (type === 'array') return [this.#sampleArray(parts, context)];
    if (type === 'object') return this.#sampleObjects(parts, context);
    const contentSchemas = parts.flatMap(({ contentSchema }) => contentSchema ?? []);
    if (type === 'string' && contentSchemas.length > 0)
      return [JSON.stringify(this.sampleValue(contentSchemas, { ...context, example: undefined }))];
    return generateScalarCandidates(type, parts, context.name, context.variant);
  }

  *#sampleObjects(parts: readonly Schema[], context: SampleContext): Generator {
    const objectSchema = parts.findLast(({ properties }) => properties) ?? parts[0] ?? {};
    const recursionCount = context.ancestors.filter((schema) => schema === objectSchema).length;
    const example = isRecord(context.example) ? context.example : undefined;
    // Expand a recursive schema once, with only its required properties, and then stop.
    if (!example && recursionCount > (context.isOptional ? 1 : 2)) return;
    const childContext: SampleContext = {
      ...context,
      ancestors: [...context.ancestors, objectSchema],
    };
    const required = addDependentProperties(
      parts,
      parts.flatMap((part) => part.required ?? []),
    );
    const declared = parts.flatMap(({ properties = {} }) => Object.keys(properties));
    const isDetailed = recursionCount === 0 && context.ancestors.length < this.#optionalDepth;
    const optional = example
      ? Object.keys(example)
      : isDetailed
        ? listOptionalNames(parts, declared)
        : [];
    const entries: [string, unknown][] = [];
    for (const name of new Set([...optional, ...required])) {
      const value = this.#sampleProperty(parts, name, childContext, !required.has(name));
      if (value !== undefined) entries.push([name, value]);
      else if (required.has(name) && this.#mode === 'strict') return;
    }
    yield Object.fromEntries(entries);
    const minCount = Math.max(...parts.map(({ minProperties = 0 }) => minProperties));
    const requiredEntries = entries.filter(([name]) => required.has(name));
    const optionalEntries = entries.filter(([name]) => !required.has(name));
    for (const name of [...declared, ...generatePropertyNames(parts, minCount)]) {
      if (requiredEntries.length + optionalEntries.length >= minCount) break;
      const isNew = entries.every(([entryName]) => entryName !== name);
      const value = isNew ? this.#sampleProperty(parts, name, childContext, true) : undefined;
      if (value !== undefined) optionalEntries.push([name, value]);
    }
    yield Object.fromEntries([
      ...requiredEntries,
      ...optionalEntries.slice(0, Math.max(0, minCount - requiredEntries.length)),
    ]);
  }

  #sampleProperty(
    parts: readonly Schema[],
    name: string,
    parentContext: SampleContext,
    isOptional: boolean,
  ): unknown {
    const hasExampleValue =
      isRecord(parentContext.example) && Object.hasOwn(parentContext.example, name);
    const example: unknown = hasExampleValue
      ? Reflect.get(parentContext.example as object, name)
      : undefined;
    const value = this.sampleValue(getPropertySchemas(parts, name), {
      ...parentContext,
      name,
      example,
      isOptional,
    });
    // Omit an optional `null` unless the example has it: validators disagree on where `nullable`
    // applies.
    return value === null && isOptional && !hasExampleValue ? undefined : value;
  }

  #sampleArray(parts: readonly Schema[], context: SampleContext): unknown[] {
    const examples: readonly unknown[] = Array.isArray(context.example) ? context.example : [];
    const minCount = Math.max(...parts.map(({ minItems = 0 }) => minItems));
    const maxCount = Math.min(...parts.map(({ maxItems = Infinity }) => maxItems));
    const tupleLength = Math.max(...parts.map(({ prefixItems = [] }) => prefixItems.length));
    const contained = parts.flatMap(({ contains, minContains = 1 }) =>
      contains ? Array.from({ length: Math.min(minContains, 100) }, () => contains) : [],
    );
    const isUnique = parts.some(({ uniqueItems }) => uniqueItems);
    const defaultLength = examples.length || Number(parts.some(({ items }) => items));
    const length = Math.min(
      maxCount,
      Math.max(minCount, tupleLength + contained.length, defaultLength),
    );
    const items: unknown[] = [];
    for (let index = 0; index < length; index++) {
      const schemas = [...getItemSchemas(parts, index), ...toArray(contained[index - tupleLength])];
      if (isUnique && index > 0) schemas.push({ not: { enum: [...items] } });
      const variant = isUnique ? index : context.variant;
      const isOptional = index >= minCount;
      const item = this.sampleValue(schemas, {
        ...context,
        variant,
        isOptional,
        example: examples[index],
      });
      if (item === undefined) break;
      items.push(item);
    }
    return items;
  }
}

/**
 * Returns `declared`, or one generated name for a dictionary schema, which declares no properties.
 */
function listOptionalNames(parts: readonly Schema[], declared: string[]): string[] {
  const isDictionary = parts.some(
    ({ additionalProperties: rest }) => Object.keys(rest ?? {}).length > 0,
  );
  return declared.length === 0 && isDictionary ? generatePropertyNames(parts, 1) : declared;
}
