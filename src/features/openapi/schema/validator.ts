import { Validator } from '@cfworker/json-schema';
import type { OutputUnit, SchemaObject } from '@cfworker/json-schema';
import { getMaxSafeLength, runWithTimeout } from '../../../formats/java-regex/timeout.js';
import type { FieldPath } from '../../../support/validation.js';
import { parsePointer } from '../specification.js';
import type { Schema } from './schema.js';

/** A keyword that a value violates. */
export interface KeywordViolation {
  keyword: string;
  /** The schema that contains `keyword`. */
  owner: Schema;
  actual: unknown;
  path: FieldPath;
}

/**
 * An error for one of these keywords only repeats that a subschema failed, which has a separate
 * error.
 */
const WRAPPER_KEYWORD =
  /^(allOf|if|propertyNames|dependentSchemas|(prefix|unevaluated)?items|(pattern|additional|unevaluated)?properties)$/i;
/**
 * These keywords are reported as one error, because the value need not match each of their
 * subschemas.
 */
const ALTERNATIVE_KEYWORD = /^(anyOf|oneOf|(min|max)?contains)$/i;
const compiledPatterns = new Map<string, Pick<RegExp, 'test'>>();

/** Compiles a `pattern` once, with a time limit if it can backtrack exponentially. */
function compilePattern(pattern: string): Pick<RegExp, 'test'> {
  return compiledPatterns.getOrInsertComputed(pattern, () => {
    const regex = new RegExp(pattern, 'u');
    if (getMaxSafeLength(pattern, 1) >= 0) return regex;
    return { test: (text) => runWithTimeout(pattern, () => regex.test(text)) };
  });
}

/**
 * `new Validator` indexes every path through its schema to resolve `$ref`, which does not terminate
 * on a cyclic `Schema`. A `Schema` has no `$ref`, so the validators index this empty root once, and
 * `selectSchema` puts the schema to evaluate into `ROOT.allOf`.
 */
const ROOT: { allOf: SchemaObject[] } = { allOf: [{}] };
const firstErrorValidator = new Validator(ROOT, { regExp: compilePattern });
const allErrorsValidator = new Validator(ROOT, { regExp: compilePattern, shortCircuit: false });

function selectSchema(schema: Schema): void {
  ROOT.allOf[0] = schema as SchemaObject;
}

function listErrors(value: unknown, schema: Schema): OutputUnit[] {
  selectSchema(schema);
  return allErrorsValidator.validate(value).errors;
}

export function isValid(value: unknown, schema: Schema): boolean {
  selectSchema(schema);
  return firstErrorValidator.is(value);
}

export function findKeywordViolations(
  value: unknown,
  schema: Schema,
  basePath: FieldPath,
): KeywordViolation[] {
  const violations: KeywordViolation[] = [];
  let skippedPrefix: string | undefined;
  let previousLocation = '';
  for (const { keyword, keywordLocation, instanceLocation } of listErrors(value, schema)) {
    if (
      WRAPPER_KEYWORD.test(keyword) ||
      (skippedPrefix && keywordLocation.startsWith(skippedPrefix))
    )
      continue;
    skippedPrefix = ALTERNATIVE_KEYWORD.test(keyword) ? `${keywordLocation}/` : undefined;
    // `required` produces one error for each missing property. Keep the first: the caller lists
    // them all.
    if (previousLocation === (previousLocation = `${keywordLocation} ${instanceLocation}`))
      continue;
    const owner = followPointer(ROOT, keywordLocation.slice(0, keywordLocation.lastIndexOf('/')));
    const { value: actual, path } = followPointer(value, instanceLocation);
    violations.push({
      keyword,
      owner: owner.value as Schema,
      actual,
      path: [...basePath, ...path],
    });
  }
  return violations;
}

function followPointer(root: unknown, pointer: string): { value: unknown; path: FieldPath } {
  const path: (string | number)[] = [];
  let value = root;
  for (const key of parsePointer(pointer)) {
    path.push(Array.isArray(value) ? Number(key) : key);
    value = Reflect.get(Object(value) as object, key);
  }
  return { value, path };
}
