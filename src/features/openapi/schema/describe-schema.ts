import { formatCount } from '../../../support/text.js';
import { isIntegerFormatBound } from './integer-formats.js';
import { flattenCombinators, listAllowedTypes, WRITE_ONLY_SCHEMA } from './schema.js';
import type { Schema } from './schema.js';

function describeTypes(types: readonly string[]): string {
  const addArticle = (type: string): string =>
    type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
  return [...new Set(types)].map(addArticle).join(' or ');
}

/** For example, `an integer or null`. */
export function describeSchema(schema: Schema | undefined): string {
  const allowedTypes = listAllowedTypes(schema ?? {});
  if (allowedTypes?.length === 0) return 'nothing: the types in its schema contradict each other';
  const types = allowedTypes ?? flattenCombinators(schema ?? {}).flatMap(({ type }) => type ?? []);
  return describeTypes(types) || 'a value';
}

function describeEnum(values: readonly unknown[]): string {
  if (values.length === 0) return 'nothing: its enum is empty';
  const listed = values.map((value) => JSON.stringify(value)).join(', ');
  return values.length === 1 ? listed : `one of ${listed}`;
}

function describeNot(schema: Schema): string {
  if (schema.evaluationError) return `a value that can be checked, but ${schema.evaluationError}`;
  if (schema === WRITE_ONLY_SCHEMA) return 'nothing: it is writeOnly, so a response must omit it';
  return Object.keys(schema.not ?? {}).length === 0
    ? 'nothing: the schema does not allow it'
    : 'a value that does not match the schema under "not"';
}

const COUNT_NOUNS: Record<string, [noun: string, plural?: string]> = {
  Length: ['character'],
  Items: ['item'],
  Properties: ['property', 'properties'],
  Contains: ['item that matches "contains"', 'items that match "contains"'],
};

const KEYWORD_FORMATTERS: Record<string, (schema: Schema) => string> = {
  type: ({ type = [] }) => describeTypes(type),
  const: (schema) => describeEnum([schema.const]),
  enum: (schema) => describeEnum(schema.enum ?? []),
  not: describeNot,
  format: ({ format }) => `a string in the format ${format}`,
  pattern: ({ pattern, patternSource = pattern }) => `a match for ${patternSource}`,
  minimum: ({ minimum }) => `at least ${minimum}`,
  maximum: ({ maximum }) => `at most ${maximum}`,
  exclusiveMinimum: ({ exclusiveMinimum }) => `more than ${exclusiveMinimum}`,
  exclusiveMaximum: ({ exclusiveMaximum }) => `less than ${exclusiveMaximum}`,
  multipleOf: ({ multipleOf }) => `a multiple of ${multipleOf}`,
  uniqueItems: () => 'unique items',
  contains: () => 'an item that matches "contains"',
};

/** Describes the constraint that `keyword` of `schema` imposes, such as `at least 2 items`. */
export function describeKeyword(keyword: string, schema: Schema): string {
  if (isIntegerFormatBound(schema, keyword)) return `a number in the range of ${schema.formatHint}`;
  const value: unknown = Reflect.get(schema, keyword);
  const nouns = COUNT_NOUNS[keyword.slice(3)];
  if (nouns)
    return `at ${keyword.startsWith('min') ? 'least' : 'most'} ${formatCount(Number(value), ...nouns)}`;
  return (
    KEYWORD_FORMATTERS[keyword]?.(schema) ??
    `a value that matches ${keyword}: ${JSON.stringify(value)}`
  );
}
