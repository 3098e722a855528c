import { isRecord, mapValues } from '../../../support/objects.js';
import type { SchemaDialect } from './dialect.js';

/** Keywords whose values are data, in which no key is a keyword. */
const DATA_KEYWORDS = new Set(['const', 'enum', 'dependentRequired']);
/** Keywords whose values map user-defined names to schemas. */
const SCHEMA_MAP_KEYWORDS = new Set([
  '$defs',
  'definitions',
  'dependencies',
  'dependentSchemas',
  'patternProperties',
  'properties',
  // OpenAPI's `components.schemas`.
  'schemas',
]);
const EXCLUSIVE_KEYWORDS = { minimum: 'exclusiveMinimum', maximum: 'exclusiveMaximum' };

/**
 * Returns a copy of `schema` in standard `dialect.draft` syntax. Unknown keywords are normalized
 * too, because a `$ref` can point into them, as in `#/components/schemas/Order`.
 */
export function normalizeSchema(schema: unknown, dialect: SchemaDialect): unknown {
  const normalizeChild = (child: unknown): unknown => normalizeSchema(child, dialect);
  if (Array.isArray(schema)) return schema.map(normalizeChild);
  if (!isRecord(schema)) return schema;
  const copy = mapValues(schema, (value, keyword) => {
    if (DATA_KEYWORDS.has(keyword)) return value;
    return SCHEMA_MAP_KEYWORDS.has(keyword) && isRecord(value)
      ? mapValues(value, normalizeChild)
      : normalizeChild(value);
  });
  // The validator throws for a `$schema` that is draft 6, unknown, or different from the root's.
  delete copy['$schema'];
  // WireMock ignores draft 3's `"required": true`.
  if (!Array.isArray(copy['required'])) delete copy['required'];
  if (copy['nullable'] === true) allowNull(copy);
  if (dialect.usesDraft4Syntax) convertDraft4Keywords(copy);
  // Schema generators write `"$id": "#/properties/name"`, which is a duplicate once it is copied.
  if (typeof copy['$id'] === 'string' && copy['$id'].startsWith('#/')) delete copy['$id'];
  return copy;
}

/** WireMock supports OpenAPI's `nullable` in every dialect. */
function allowNull(schema: Record<string, unknown>): void {
  const { type, enum: values } = schema;
  if (type !== undefined) schema['type'] = [...new Set([type, 'null'].flat())];
  if (Array.isArray(values)) schema['enum'] = [...(values as unknown[]), null];
}

function convertDraft4Keywords(schema: Record<string, unknown>): void {
  delete schema['$id'];
  if (typeof schema['id'] === 'string') schema['$id'] = schema['id'];
  for (const [limitKeyword, exclusiveKeyword] of Object.entries(EXCLUSIVE_KEYWORDS)) {
    const isExclusive = schema[exclusiveKeyword];
    if (typeof isExclusive !== 'boolean' || schema[limitKeyword] === undefined) continue;
    schema[exclusiveKeyword] = schema[limitKeyword];
    delete schema[isExclusive ? limitKeyword : exclusiveKeyword];
  }
}
