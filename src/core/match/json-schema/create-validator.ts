import { Validator } from '@cfworker/json-schema';
import type { Schema } from '@cfworker/json-schema';
import { compileJavaRegex } from '../../../formats/java-regex/java-regex.js';
import { getErrorMessage, MockwrightError } from '../../../support/errors.js';
import { isRecord } from '../../../support/objects.js';
import { describeJson } from '../json-compare.js';
import type { SchemaDialect } from './dialect.js';
import { getKeywordType } from './keywords.js';
import { normalizeSchema } from './normalize-schema.js';

/** With a base URI, every validation error has an `absoluteKeywordLocation`. It is never fetched. */
const BASE_URI = 'https://schema.invalid/';
/** Bounds the cost of an explanation. Each enclosing keyword of a violation counts as an error. */
const MAX_VALIDATION_ERRORS = 2000;
const MAX_DISPLAYED_VALUE_CHARACTERS = 80;

type PatternCompiler = (source: string) => Pick<RegExp, 'test'>;

/** Throws a `MockwrightError` if `schema` is invalid or has a `$ref` that it does not define. */
export function createSchemaValidator(schema: unknown, dialect: SchemaDialect): Validator {
  try {
    if (!isRecord(schema) && typeof schema !== 'boolean')
      throw new MockwrightError('it must be an object or a boolean');
    const root = normalizeSchema(schema, dialect) as Schema;
    const compilePattern = createPatternCompiler();
    const validator = new Validator(root, {
      defaultDraft: dialect.draft,
      // From 2019-09 on, `format` is only an annotation.
      formatAssertions: dialect.draft === '7',
      regExp: compilePattern,
      retrievalURI: BASE_URI,
      // Lets `#/components/schemas/id` resolve, although `id` is also a keyword.
      schemaKeywords: { schemas: 'map' },
      maxErrors: MAX_VALIDATION_ERRORS,
    });
    assertValidSubschemas(root, validator, dialect, compilePattern);
    return validator;
  } catch (error) {
    const reason = getErrorMessage(error).replace(/\.$/, '');
    throw new MockwrightError(`The schema is not valid: ${reason}.`, 'invalid', { cause: error });
  }
}

/** Patterns use Java's syntax, and have the same time limit as the `matches` operator. */
function createPatternCompiler(): PatternCompiler {
  // The validator requests a pattern each time that it evaluates one.
  const patternsBySource = new Map<string, Pick<RegExp, 'test'>>();
  const compilePattern: PatternCompiler = (source) => {
    const regex = compileJavaRegex(source);
    return { test: (text) => regex.findAll(text, 1).length > 0 };
  };
  return (source) => patternsBySource.getOrInsertComputed(source, compilePattern);
}

/**
 * Checks the keyword types, references and patterns of every schema that is reachable from `root`.
 * The validator would ignore such an error, or throw only for a request that reaches it.
 */
function assertValidSubschemas(
  root: Schema,
  validator: Validator,
  { draft }: SchemaDialect,
  compilePattern: PatternCompiler,
): void {
  // The loop also visits the schemas that it adds to the set, each once.
  const reachableSchemas = new Set<unknown>([root]);
  for (const schema of reachableSchemas) {
    if (!isRecord(schema)) continue;
    // Before 2019-09, the siblings of a `$ref` are ignored.
    const keywords = draft === '7' && '$ref' in schema ? ['$ref'] : Object.keys(schema);
    for (const keyword of keywords) {
      const value = schema[keyword];
      const keywordType = getKeywordType(keyword, value, draft);
      if (!keywordType) continue;
      if (!keywordType.isValid(value)) {
        const received = describeJson(value, MAX_DISPLAYED_VALUE_CHARACTERS);
        throw new MockwrightError(
          `"${keyword}" must be ${keywordType.description}, but is ${received}`,
        );
      }
      if (keywordType.subschemas === 'self') reachableSchemas.add(value);
      if (keywordType.subschemas === 'children')
        for (const child of Object.values(value as object)) reachableSchemas.add(child);
      if (keyword === '$ref' || keyword === '$dynamicRef')
        reachableSchemas.add(resolveReference(value as string, schema, validator));
      if (keyword === 'pattern') compilePattern(value as string);
      if (keyword === 'patternProperties')
        for (const source of Object.keys(value as object)) compilePattern(source);
    }
  }
}

function resolveReference(reference: string, referrer: Schema, validator: Validator): Schema {
  const target = validator.resolve(reference, referrer);
  if (target !== undefined) return target;
  throw new MockwrightError(
    `the reference "${reference}" cannot be resolved. URLs and files are never loaded, so define its target in the schema`,
  );
}
