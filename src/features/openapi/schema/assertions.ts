import { mapValues } from '../../../support/objects.js';
import { toList, toNode, toOptionalString } from '../specification.js';
import type { OpenapiNode } from '../specification.js';
import { getIntegerFormatBounds } from './integer-formats.js';
import { toUnicodePattern } from './pattern-dialects.js';
import type { Schema } from './schema.js';

const TYPES = new Set(['null', 'boolean', 'integer', 'number', 'string', 'array', 'object']);
const NUMERIC_KEYWORD = /^((min|max)(imum|Length|Items|Contains|Properties)|multipleOf)$/;
const TYPE_BY_KEYWORD_SUFFIX: Record<string, string> = {
  Length: 'string',
  Items: 'array',
  Contains: 'array',
  Properties: 'object',
};
/** Only formats with a standard definition are validated. `url`, for example, has none. */
const CHECKED_FORMAT =
  /^(date|time|date-time|duration|uuid|email|hostname|ipv[46]|uri|uri-reference)$/;

/** Converts the keywords of `node` that contain no subschema to JSON Schema 2020-12. */
export function readAssertions(node: OpenapiNode): Schema {
  const schema: Schema = {};
  for (const keyword in node) {
    if (NUMERIC_KEYWORD.test(keyword)) readNumber(schema, keyword, node[keyword]);
    else KEYWORD_READERS.get(keyword)?.(schema, node[keyword], node);
  }
  if (isTrue(node['exclusiveMinimum'])) delete schema.minimum;
  if (isTrue(node['exclusiveMaximum'])) delete schema.maximum;
  const bounds = getIntegerFormatBounds(schema.formatHint);
  if (bounds && schema.type?.join() !== 'string') {
    schema.exclusiveMinimum = Math.max(
      bounds.exclusiveMinimum,
      schema.exclusiveMinimum ?? -Infinity,
    );
    schema.exclusiveMaximum = Math.min(
      bounds.exclusiveMaximum,
      schema.exclusiveMaximum ?? Infinity,
    );
  }
  return schema;
}

/** Documents that are generated from annotations often quote a boolean or a number. */
function isTrue(value: unknown): boolean {
  return value === true || value === 'true';
}

function readNumber(schema: Schema, keyword: string, value: unknown): void {
  if (value === undefined || value === null || value === '') return;
  const number = typeof value === 'string' ? Number(value) : value;
  if (typeof number === 'number' && !Number.isNaN(number)) {
    Reflect.set(schema, keyword, number);
    return;
  }
  const type = TYPE_BY_KEYWORD_SUFFIX[keyword.slice(3)] ?? 'number';
  rejectType(schema, type, `its ${keyword} ${JSON.stringify(value)} is not a number`);
}

/** Rejects the values of `type`, because a keyword that applies to them cannot be evaluated. */
export function rejectType(schema: Schema, type: string, evaluationError: string): void {
  (schema.allOf ??= []).push({ not: { type: [type] }, evaluationError });
}

type KeywordReader = (schema: Schema, value: unknown, node: OpenapiNode) => void;

function createCopyReader(keyword: string): [string, KeywordReader] {
  return [keyword, (schema, value) => void Reflect.set(schema, keyword, value)];
}

/**
 * Before OpenAPI 3.1, `keyword` is a boolean that modifies `boundKeyword`; from 3.1 it is the bound
 * itself.
 */
function createExclusiveBoundReader(
  keyword: 'exclusiveMinimum' | 'exclusiveMaximum',
  boundKeyword: string,
): [string, KeywordReader] {
  const read: KeywordReader = (schema, value, node) => {
    if (value !== false && value !== 'false')
      readNumber(schema, keyword, isTrue(value) ? node[boundKeyword] : value);
  };
  return [keyword, read];
}

const readType: KeywordReader = (schema, value, { format }) => {
  const declaredTypes = (Array.isArray(value) ? value : [value]).map(String);
  const types = declaredTypes.map((type) => (type === 'file' ? 'string' : type));
  if (types.length > 0 && types.every((type) => TYPES.has(type))) schema.type = types;
  if (declaredTypes.includes('file') && format === undefined) schema.formatHint = 'binary';
};

/**
 * Converts the `enum` values of a string schema to strings, because YAML parses an unquoted `1` or
 * `true` as another type.
 */
const readEnum: KeywordReader = (schema, value, { type }) => {
  if (!Array.isArray(value)) return;
  schema.enum =
    type === 'string' ? value.map((choice) => toOptionalString(choice) ?? choice) : value;
};

const readExamples: KeywordReader = (schema, _value, node) => {
  const examples = [node['example'], ...toList(node['examples']), node['default']];
  schema.examples = examples.filter((example) => example !== undefined);
};

const KEYWORD_READERS = new Map<string, KeywordReader>([
  ...['const', 'xml'].map(createCopyReader),
  ['uniqueItems', (schema, value) => void (schema.uniqueItems = isTrue(value))],
  [
    'dependentRequired',
    (schema, value) => {
      schema.dependentRequired = mapValues(toNode(value), (names) => toList(names).map(String));
    },
  ],
  createExclusiveBoundReader('exclusiveMinimum', 'minimum'),
  createExclusiveBoundReader('exclusiveMaximum', 'maximum'),
  ['type', readType],
  ['enum', readEnum],
  ['example', readExamples],
  ['examples', readExamples],
  ['default', readExamples],
  [
    'format',
    (schema, value) => {
      schema[CHECKED_FORMAT.test(String(value)) ? 'format' : 'formatHint'] = String(value);
    },
  ],
  [
    'pattern',
    (schema, value) => {
      const source = toOptionalString(value) ?? '';
      const pattern = toUnicodePattern(source);
      if (pattern === undefined) rejectType(schema, 'string', describeInvalidPattern(source));
      else Object.assign(schema, { pattern, patternSource: source });
    },
  ],
]);

export function describeInvalidPattern(source: string): string {
  return `its pattern ${source} is not a valid regular expression`;
}
