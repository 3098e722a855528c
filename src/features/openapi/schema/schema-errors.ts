import { MockwrightError } from '../../../support/errors.js';
import type { FieldPath } from '../../../support/validation.js';
import { toNode } from '../specification.js';
import { describeKeyword, describeSchema } from './describe-schema.js';
import type { Schema } from './schema.js';
import { hasDuplicates, listSubschemaChecks, partitionKeywords } from './subschema-checks.js';
import { findKeywordViolations, isValid } from './validator.js';
import type { KeywordViolation } from './validator.js';

/** One location in a value that violates its schema. */
export interface SchemaError {
  path: FieldPath;
  keyword: string;
  expected: string;
  /** `undefined` for a property that is missing. */
  actual: unknown;
}

const DISCRIMINATING_KEYWORD = /^(type|enum|const)$/;

export function matchesSchema(value: unknown, schema: Schema): boolean {
  return withSchemaWalker((walker) => walker.matches(value, schema));
}

export function findSchemaErrors(value: unknown, schema: Schema): SchemaError[] {
  const errors = withSchemaWalker((walker) =>
    walker.matches(value, schema) ? [] : walker.listErrors(value, schema, []),
  );
  // A parent schema applies once by itself and once through its subtype.
  const errorsByKey = new Map(
    errors.map((error) => [JSON.stringify([error.path, error.expected]), error]),
  );
  return [...errorsByKey.values()];
}

function withSchemaWalker<Result>(run: (walker: SchemaWalker) => Result): Result {
  try {
    return run(new SchemaWalker());
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
    throw new MockwrightError(
      'A schema includes itself through allOf, anyOf or oneOf, or the value is nested too deeply to be validated.',
    );
  }
}

type ValidationCache<Result> = Map<Schema, Map<unknown, Result>>;

/**
 * Caches the result of `compute` only for an array or object under `allOf`, `anyOf` or `oneOf`: no
 * other value is visited twice.
 */
function computeCached<Result>(
  cache: ValidationCache<Result>,
  value: unknown,
  schema: Schema,
  compute: () => Result,
): Result {
  if (typeof value !== 'object' || !value || !(schema.allOf ?? schema.anyOf ?? schema.oneOf))
    return compute();
  return cache.getOrInsertComputed(schema, () => new Map()).getOrInsertComputed(value, compute);
}

class SchemaWalker {
  readonly #matchCache: ValidationCache<boolean> = new Map();
  readonly #errorCache: ValidationCache<SchemaError[]> = new Map();

  matches(value: unknown, schema: Schema): boolean {
    return computeCached(this.#matchCache, value, schema, () => {
      const { walked, rest } = partitionKeywords(schema);
      return (
        isValid(value, rest) &&
        listSubschemaChecks(value, walked).every((part) => this.matches(part.value, part.schema)) &&
        this.#listFailedKeywords(value, walked).length === 0
      );
    });
  }

  listErrors(actual: unknown, schema: Schema, path: FieldPath): SchemaError[] {
    return computeCached(this.#errorCache, actual, schema, () => {
      const { walked, rest } = partitionKeywords(schema);
      const violations = [
        ...findKeywordViolations(actual, rest, path),
        ...this.#listFailedKeywords(actual, walked).map((keyword) => ({
          keyword,
          owner: rest,
          actual,
          path,
        })),
      ].map((violation) =>
        violation.owner === rest ? { ...violation, owner: schema } : violation,
      );
      const childErrors = listSubschemaChecks(actual, walked).flatMap(
        ({ value, schema: part, key }) =>
          this.listErrors(value, part, key === undefined ? path : [...path, key]),
      );
      return [
        ...violations.flatMap((violation) => this.#explainViolation(violation)),
        ...new Set(childErrors),
      ];
    });
  }

  #listFailedKeywords(value: unknown, { anyOf, oneOf, uniqueItems }: Schema): string[] {
    const matchesBranch = (branch: Schema): boolean => this.matches(value, branch);
    const failedKeywords: string[] = [];
    if (anyOf && !anyOf.some(matchesBranch)) failedKeywords.push('anyOf');
    if (oneOf && oneOf.filter(matchesBranch).length !== 1) failedKeywords.push('oneOf');
    if (uniqueItems && Array.isArray(value) && hasDuplicates(value))
      failedKeywords.push('uniqueItems');
    return failedKeywords;
  }

  #explainViolation({ keyword, owner, actual, path }: KeywordViolation): SchemaError[] {
    if (keyword === 'anyOf' || keyword === 'oneOf') {
      const branchErrors = (owner[keyword] ?? []).map((branch) =>
        this.listErrors(actual, branch, path),
      );
      const selectedErrors = selectByDiscriminator(branchErrors, owner.discriminator, path.length);
      return explainAlternatives(selectedErrors, actual, path);
    }
    if (keyword !== 'required')
      return [{ path, keyword, expected: describeKeyword(keyword, owner), actual }];
    const missing = owner.required?.filter((name) => !Object.hasOwn(toNode(actual), name)) ?? [];
    return missing.map((name) => ({
      path: [...path, name],
      keyword,
      expected: `${describeSchema(owner.properties?.[name])} (required)`,
      actual: undefined,
    }));
  }
}

/**
 * Returns the errors of the branches that accept the value of `propertyName`. If none does, returns
 * only the errors of that property. `depth` is the length of the path of the object.
 */
function selectByDiscriminator(
  branchErrors: readonly SchemaError[][],
  propertyName: string | undefined,
  depth: number,
): readonly SchemaError[][] {
  const isDiscriminatorError = ({ path }: SchemaError): boolean =>
    path.length === depth + 1 && path[depth] === propertyName;
  const selected = branchErrors.filter((errors) => !errors.some(isDiscriminatorError));
  return selected.length > 0
    ? selected
    : branchErrors.map((errors) => errors.filter(isDiscriminatorError).slice(-1));
}

/**
 * Returns the errors of the branch that was most likely intended, instead of those of every branch.
 */
function explainAlternatives(
  branchErrors: readonly SchemaError[][],
  actual: unknown,
  path: FieldPath,
): SchemaError[] {
  const matchCount = branchErrors.filter((errors) => errors.length === 0).length;
  if (matchCount > 1) {
    const expected = `a value that matches exactly one schema of a oneOf, but it matches ${matchCount}`;
    return [{ path, keyword: 'oneOf', expected, actual }];
  }
  const findMismatch = (errors: SchemaError[], depth: number): SchemaError | undefined =>
    errors.find(
      ({ keyword, path: { length } }) =>
        length === path.length + depth &&
        DISCRIMINATING_KEYWORD.test(keyword) &&
        !(depth && keyword === 'type'),
    );
  let candidates = branchErrors;
  // Eliminate branches by a mismatch of the value itself (depth 0), then of a discriminating
  // property (depth 1).
  for (const depth of [0, 1]) {
    const remaining = candidates.filter((errors) => !findMismatch(errors, depth));
    if (remaining.length > 0) candidates = remaining;
    else {
      const merged = mergeErrors(candidates.flatMap((errors) => findMismatch(errors, depth) ?? []));
      if (merged && (depth === 0 || candidates.length > 1)) return [merged];
    }
  }
  return candidates.reduce((best, errors) => (errors.length < best.length ? errors : best));
}

function mergeErrors(errors: readonly SchemaError[]): SchemaError | undefined {
  const [first] = errors;
  if (!first || errors.some(({ path }) => path.at(-1) !== first.path.at(-1))) return undefined;
  return { ...first, expected: [...new Set(errors.map(({ expected }) => expected))].join(' or ') };
}
