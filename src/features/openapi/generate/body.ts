import { isUtf8 } from 'node:buffer';
import { stringify } from 'node:querystring';
import type { ParsedUrlQueryInput } from 'node:querystring';
import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import type { ResponseDefinition } from '../../../formats/wiremock/types.js';
import { getMediaTypeEssence, isJsonMediaType } from '../../../support/media-types.js';
import { isRecord } from '../../../support/objects.js';
import { formatPath } from '../../../support/validation.js';
import { isXmlMediaType } from '../contract/media-types.js';
import { isSequentialMediaType } from '../contract/sequential-body.js';
import { findXmlSyntaxError } from '../contract/xml-syntax.js';
import type { MediaTypeMap } from '../message-contracts.js';
import { findUndeclaredProperties } from '../schema/applicable-schemas.js';
import { convertSchema } from '../schema/convert.js';
import { matchesSchema } from '../schema/schema-errors.js';
import { allowsType } from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';
import { toNode, toOptionalString } from '../specification.js';
import type { OpenapiNode } from '../specification.js';
import { hasExample, selectValue } from './examples.js';
import type { GenerationContext, SelectedValue } from './examples.js';
import { markAsLastPage } from './last-page.js';
import { hasLongInteger, toExactJson } from './long-integers.js';
import { serializeXml } from './xml-body.js';

export interface GeneratedBody {
  type: string;
  fields: Pick<ResponseDefinition, 'body' | 'jsonBody' | 'base64Body'>;
}

/**
 * Generates a body for the first JSON media type in `content`, or else for its first media type.
 */
export async function generateBody(
  context: GenerationContext,
  content: MediaTypeMap,
): Promise<GeneratedBody | undefined> {
  const types = Object.keys(content);
  const documentedType = types.find(isJsonMediaType) ?? types[0];
  if (documentedType === undefined) return undefined;
  const media = content[documentedType] ?? {};
  const isSequence = media['schema'] === undefined && media['itemSchema'] !== undefined;
  const raw = media[isSequence ? 'itemSchema' : 'schema'];
  const schema = convertSchema(context.specification, raw, 'response');
  const type = getConcreteMediaType(documentedType, schema);
  if (raw === undefined && !hasExample(media))
    return { type, fields: isJsonMediaType(type) ? { jsonBody: {} } : {} };
  const selected = await selectValue(
    context,
    { owner: media, schema, subject: 'the body' },
    (example) => parseExample(example, type, schema),
  );
  if (!selected) return { type, fields: {} };
  if ('bytes' in selected) return { type, fields: toBinaryBodyFields(selected.bytes) };
  const value = adaptValue(context, selected.value, schema);
  if (isSequence || (isSequentialMediaType(type) && typeof value === 'object')) {
    const items = !isSequence && Array.isArray(value) ? value : [value];
    return {
      type,
      fields: { body: items.map((item) => serializeStreamItem(context, item, type)).join('') },
    };
  }
  if (isXmlMediaType(type) && (typeof value !== 'string' || findXmlSyntaxError(value)))
    return { type, fields: { body: generateXmlBody(context, media, schema, value) } };
  return { type, fields: toBodyFields(context, value, type) };
}

function getConcreteMediaType(documentedType: string, schema: Schema): string {
  if (!getMediaTypeEssence(documentedType).includes('*'))
    return documentedType.replace(/[^\x20-\x7e]/g, '');
  if (isJsonMediaType(documentedType)) return 'application/json';
  if (/^text\//i.test(documentedType)) return 'text/plain';
  if (/^(\*|application)\//i.test(documentedType))
    return schema.formatHint === 'binary' ? 'application/octet-stream' : 'application/json';
  return documentedType.replace('*', /^image/i.test(documentedType) ? 'png' : 'octet-stream');
}

/**
 * Parses `example` if it is a string, because documents often contain serialized examples instead
 * of data.
 */
function parseExample(example: unknown, type: string, schema: Schema): SelectedValue {
  if (typeof example !== 'string') return { value: example };
  // A malformed XML example is treated as data, so a sample replaces it unless it fits the schema.
  if (isXmlMediaType(type) && findXmlSyntaxError(example)) return { value: example };
  if (!isJsonMediaType(type))
    return allowsType(schema, 'string') ? { value: example } : { bytes: Buffer.from(example) };
  const isStringValue = allowsType(schema, 'string') || (!schema.type && !/^\s*[[{]/.test(example));
  return { value: isStringValue ? example : (new LazyParsedValue(example).json.value ?? example) };
}

function toBinaryBodyFields(bytes: Buffer): GeneratedBody['fields'] {
  return isUtf8(bytes) ? { body: bytes.toString() } : { base64Body: bytes.toString('base64') };
}

function toBodyFields(
  context: GenerationContext,
  value: unknown,
  type: string,
): GeneratedBody['fields'] {
  if (
    isJsonMediaType(type) &&
    typeof value === 'object' &&
    value !== null &&
    !hasLongInteger(value)
  )
    return { jsonBody: value };
  if (getMediaTypeEssence(type) === 'application/x-www-form-urlencoded' && isRecord(value))
    return { body: stringify(value as ParsedUrlQueryInput) };
  return {
    body: typeof value === 'string' && !isJsonMediaType(type) ? value : toExactJson(context, value),
  };
}

/** Serializes one item of an OpenAPI 3.2 sequential media type. */
function serializeStreamItem(context: GenerationContext, item: unknown, type: string): string {
  if (getMediaTypeEssence(type) !== 'text/event-stream')
    return `${/json-seq/i.test(type) ? '\x1e' : ''}${toExactJson(context, item)}\n`;
  // A client drops an event without `data`, and a schema may describe only that field's value.
  const fields = toNode(item);
  const isEvent = Object.keys(fields).every((field) => /^(data|event|id|retry)$/.test(field));
  const lines = Object.entries(
    isEvent && isRecord(item) ? { ...fields, data: fields['data'] ?? '' } : { data: item },
  ).flatMap(([field, value]) =>
    (typeof value === 'string' ? value : toExactJson(context, value))
      .split('\n')
      .map((line) => `${field}: ${line}\n`),
  );
  return `${lines.join('')}\n`;
}

/** An element takes the name of its schema component, unless `xml.name` is set. */
function generateXmlBody(
  { specification }: GenerationContext,
  media: OpenapiNode,
  schema: Schema,
  value: unknown,
): string {
  const getComponentName = (raw: unknown): string | undefined =>
    toOptionalString(toNode(raw)['$ref'])?.split('/').at(-1);
  const itemName = getComponentName(specification.resolve(media['schema'])['items']);
  return serializeXml(
    value,
    schema,
    getComponentName(media['schema']) ?? 'root',
    itemName ?? 'item',
  );
}

/** Applies `openapi.strict` and ends paging, so that a test can use the value as it is. */
function adaptValue(context: GenerationContext, value: unknown, schema: Schema): unknown {
  const lastPage = markAsLastPage(value, schema);
  const undeclared = context.specification.isStrict
    ? findUndeclaredProperties(lastPage, [schema])
    : [];
  if (!undeclared[0]) return lastPage;
  const copy = structuredClone(lastPage);
  for (const { path } of undeclared) {
    const owner = path
      .slice(0, -1)
      .reduce((parent, key) => Reflect.get(parent as object, key), copy);
    Reflect.deleteProperty(owner as object, path.at(-1) as string);
  }
  if (!matchesSchema(copy, schema)) return lastPage;
  context.warn(
    `the example of the body was repaired: ${formatPath(undeclared[0].path, '$')} is not declared, and openapi.strict is set.`,
  );
  return copy;
}
