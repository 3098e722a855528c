import { isRecord } from '../../../support/objects.js';
import type { SchemaDialect } from './dialect.js';

/** The JSON type that the value of a keyword must have. */
export interface KeywordType {
  /** Completes the sentence `"keyword" must be …`. */
  description: string;
  isValid(value: unknown): boolean;
  /** Set if the value is a schema (`self`), or an array or object of schemas (`children`). */
  subschemas?: 'self' | 'children';
}

const TYPE_NAMES = ['array', 'boolean', 'integer', 'null', 'number', 'object', 'string'];

const NUMBER: KeywordType = {
  description: 'a number',
  isValid: (value) => typeof value === 'number',
};
const STRING: KeywordType = {
  description: 'a string',
  isValid: (value) => typeof value === 'string',
};
const SCHEMA: KeywordType = {
  description: 'an object or a boolean',
  isValid: (value) => isRecord(value) || typeof value === 'boolean',
  subschemas: 'self',
};
const SCHEMA_ARRAY: KeywordType = {
  description: 'an array of schemas',
  isValid: (value) => Array.isArray(value) && !value.includes(null),
  subschemas: 'children',
};
const SCHEMA_MAP: KeywordType = {
  description: 'an object whose values are schemas',
  isValid: (value) => isRecord(value) && !Object.values(value).includes(null),
  subschemas: 'children',
};

const DRAFT_7_KEYWORDS: Record<string, KeywordType> = {
  $ref: STRING,
  type: {
    description: `one of ${TYPE_NAMES.join(', ')}, or a non-empty array of them`,
    isValid(value) {
      const names = [value].flat();
      return names.length > 0 && names.every((name) => TYPE_NAMES.includes(name as string));
    },
  },
  enum: {
    description: 'a non-empty array',
    isValid: (value) => Array.isArray(value) && value.length > 0,
  },
  allOf: SCHEMA_ARRAY,
  anyOf: SCHEMA_ARRAY,
  oneOf: SCHEMA_ARRAY,
  not: SCHEMA,
  if: SCHEMA,
  // oxlint-disable-next-line unicorn/no-thenable -- `then` is a JSON Schema keyword.
  then: SCHEMA,
  else: SCHEMA,
  minimum: NUMBER,
  maximum: NUMBER,
  exclusiveMinimum: NUMBER,
  exclusiveMaximum: NUMBER,
  multipleOf: NUMBER,
  minLength: NUMBER,
  maxLength: NUMBER,
  pattern: STRING,
  format: STRING,
  items: SCHEMA,
  additionalItems: SCHEMA,
  contains: SCHEMA,
  minItems: NUMBER,
  maxItems: NUMBER,
  uniqueItems: { description: 'a boolean', isValid: (value) => typeof value === 'boolean' },
  properties: SCHEMA_MAP,
  patternProperties: SCHEMA_MAP,
  additionalProperties: SCHEMA,
  propertyNames: SCHEMA,
  dependencies: SCHEMA_MAP,
  minProperties: NUMBER,
  maxProperties: NUMBER,
};

const DRAFT_2019_KEYWORDS: Record<string, KeywordType> = {
  ...DRAFT_7_KEYWORDS,
  minContains: NUMBER,
  maxContains: NUMBER,
  unevaluatedItems: SCHEMA,
  unevaluatedProperties: SCHEMA,
  dependentSchemas: SCHEMA_MAP,
  dependentRequired: {
    description: 'an object whose values are arrays of property names',
    isValid: (value) => isRecord(value) && Object.values(value).every(Array.isArray),
  },
};

const { additionalItems: _removedIn2020, ...KEYWORDS_RETAINED_IN_2020 } = DRAFT_2019_KEYWORDS;

const KEYWORDS_BY_DRAFT: Record<SchemaDialect['draft'], Record<string, KeywordType>> = {
  '7': DRAFT_7_KEYWORDS,
  '2019-09': DRAFT_2019_KEYWORDS,
  '2020-12': { ...KEYWORDS_RETAINED_IN_2020, $dynamicRef: STRING, prefixItems: SCHEMA_ARRAY },
};

/** Returns `undefined` for a keyword that accepts any value, or that `draft` does not define. */
export function getKeywordType(
  keyword: string,
  value: unknown,
  draft: SchemaDialect['draft'],
): KeywordType | undefined {
  // 2020-12 replaced the array form of `items` with `prefixItems`.
  if (keyword === 'items' && Array.isArray(value) && draft !== '2020-12') return SCHEMA_ARRAY;
  const keywordTypes = KEYWORDS_BY_DRAFT[draft];
  return Object.hasOwn(keywordTypes, keyword) ? keywordTypes[keyword] : undefined;
}
