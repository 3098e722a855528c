import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { percentDecode } from '../../../formats/url-encoding.js';
import { appendToGroup } from '../../../support/objects.js';
import type { OpenapiParameter } from '../message-contracts.js';
import { matchesSchema } from '../schema/schema-errors.js';
import {
  allowsType,
  flattenCombinators,
  getItemSchemas,
  getPropertySchemas,
} from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';

/** String values by name: a query, a form, headers, cookies or path variables. */
export type TextFields = ReadonlyMap<string, readonly string[]>;

export interface SerializationStyle extends Pick<OpenapiParameter, 'name' | 'style' | 'explode'> {
  /** Whether the form's `encoding` declares this field as JSON. */
  isJson?: boolean;
  /** The field's values before percent-decoding, in which `%2C` differs from a delimiter. */
  encodedTexts?: readonly string[] | undefined;
}

export const DELIMITER_BY_STYLE: Record<string, string> = {
  spaceDelimited: ' ',
  tabDelimited: '\t',
  pipeDelimited: '|',
};

/**
 * Deserializes `parameter` from `fields` by its style and `schema`. Returns `undefined` if it is
 * absent.
 */
export function deserializeParameter(
  fields: TextFields,
  parameter: SerializationStyle,
  schema: Schema,
): unknown {
  const { name, style, explode, encodedTexts } = parameter;
  const texts = fields.get(name);
  if (style === 'json') return texts && parseJsonOrText(texts[0] ?? '');
  const isArray = allowsType(schema, 'array');
  if (!texts) {
    const items = isArray ? deserializeBracketedItems(fields, name, schema) : [];
    if (items.length > 0) return items;
    return isObjectSchema(schema)
      ? deserializeExplodedObject(fields, parameter, schema)
      : undefined;
  }
  const [first = '', ...others] = texts.map((text) => stripStylePrefix(text, parameter));
  const scalar = toScalar(first, schema);
  if (others.length === 0 && matchesSchema(scalar, schema)) return scalar;
  // A multipart field may contain the entire array as JSON.
  const jsonArrayPattern = parameter.isJson ? /^\s*\[/ : /^\s*\[\s*\{/;
  if (others.length === 0 && jsonArrayPattern.test(first)) return parseJsonOrText(first);
  if (!isArray && !isObjectSchema(schema))
    return (
      others.map((text) => toScalar(text, schema)).find((value) => !matchesSchema(value, schema)) ??
      scalar
    );
  if (!isArray && /^\s*\{/.test(first)) return parseJsonOrText(first);
  const deserializeParts = (parts: readonly string[]): unknown =>
    isArray
      ? deserializeArray(parts, schema)
      : deserializePairs(toPairs(explode ? parts.flatMap(splitPair) : parts), schema);
  const decodedParts = [first, ...others].flatMap((text) => splitByStyle(text, parameter));
  // The delimiters in `DELIMITER_BY_STYLE` are themselves percent-encoded in a URL.
  if (!encodedTexts || style in DELIMITER_BY_STYLE) return deserializeParts(decodedParts);
  const encodedParts = encodedTexts.flatMap((text) =>
    splitByStyle(stripStylePrefix(text, parameter), parameter),
  );
  if (encodedParts.length === decodedParts.length) return deserializeParts(decodedParts);
  const value = deserializeParts(encodedParts.map(percentDecode));
  // `URLSearchParams` also encodes the delimiters, and servers accept that.
  const hasLiteralDelimiter = encodedParts.length > encodedTexts.length;
  return hasLiteralDelimiter || matchesSchema(value, schema)
    ? value
    : deserializeParts(decodedParts);
}

function isObjectSchema(schema: Schema): boolean {
  return flattenCombinators(schema).some(
    ({ type, properties }) => properties ?? type?.includes('object'),
  );
}

function parseJsonOrText(text: string): unknown {
  const { json } = new LazyParsedValue(text);
  return 'errorMessage' in json ? text : json.value;
}

function stripStylePrefix(text: string, { name, style }: SerializationStyle): string {
  if (style === 'label') return text.replace(/^\./, '');
  return style === 'matrix' ? text.replaceAll(`;${name}=`, ';').replace(/^;/, '') : text;
}

function splitByStyle(text: string, { style, explode }: SerializationStyle): string[] {
  if (text === '') return [];
  if (style === 'simple') return text.split(/, */);
  if (!explode) return text.split(DELIMITER_BY_STYLE[style] ?? ',');
  if (style === 'label' || style === 'matrix') return text.split(style === 'label' ? '.' : ';');
  return [text];
}

function splitPair(text: string): string[] {
  const [name = '', ...value] = text.split('=');
  return [name, value.join('=')];
}

function toPairs(parts: readonly string[]): [string, string][] {
  return parts.flatMap((name, index) => (index % 2 ? [] : [[name, parts[index + 1] ?? '']]));
}

/**
 * Coerces `text` to the first scalar type that matches `schema`. If none matches, returns the most
 * likely intended type, for the error message.
 */
function toScalar(text: string, schema: Schema): unknown {
  const candidates: unknown[] = [text];
  if (/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text)) candidates.push(Number(text));
  if (/^(true|false)$/i.test(text)) candidates.push(/^t/i.test(text));
  if (text === '' || text === 'null') candidates.push(null);
  const validIndex = candidates.findIndex((candidate) => matchesSchema(candidate, schema));
  if (validIndex >= 0) return candidates[validIndex];
  return typeof candidates[1] === 'number' && !allowsType(schema, 'string') ? candidates[1] : text;
}

function createAnyOfSchema(schemas: Schema[]): Schema {
  return schemas.length > 0 ? { anyOf: schemas } : {};
}

function deserializeMember(text: string, schemas: Schema[]): unknown {
  const schema = createAnyOfSchema(schemas);
  const isStructured = isObjectSchema(schema) || allowsType(schema, 'array');
  return isStructured && /^\s*[[{]/.test(text) ? parseJsonOrText(text) : toScalar(text, schema);
}

function deserializeArray(texts: readonly string[], schema: Schema): unknown[] {
  const parts = flattenCombinators(schema);
  return texts.map((text, index) => deserializeMember(text, getItemSchemas(parts, index)));
}

function deserializePairs(
  pairs: readonly [string, string][],
  schema: Schema,
): Record<string, unknown> {
  const parts = flattenCombinators(schema);
  return Object.fromEntries(
    pairs.map(([name, text]) => [name, deserializeMember(text, getPropertySchemas(parts, name))]),
  );
}

/**
 * Parses `ids[]=1`, `ids[0]=1` and `lines[0][price]=2`, the array formats of axios, qs and Stripe's
 * clients.
 */
function deserializeBracketedItems(fields: TextFields, name: string, schema: Schema): unknown[] {
  const items = new Map<string, Map<string, string[]>>();
  for (const [key, texts] of fields) {
    const tail = key.startsWith(name) ? key.slice(name.length) : '';
    const [, index, rest] = /^\[(\d*)\](\[.*)?$/s.exec(tail) ?? [];
    if (index === undefined) continue;
    for (const [occurrenceIndex, text] of texts.entries()) {
      const position = index || String(occurrenceIndex);
      const item = items.getOrInsertComputed(position, () => new Map());
      appendToGroup(item, `${name}${rest ?? ''}`, text);
    }
  }
  const parts = flattenCombinators(schema);
  return [...items.values()].map((item, index) =>
    deserializeParameter(
      item,
      { name, style: 'form', explode: true },
      createAnyOfSchema(getItemSchemas(parts, index)),
    ),
  );
}

/** Deserializes an object whose properties are separate fields: `filter[size]=2`, or `size=2`. */
function deserializeExplodedObject(
  fields: TextFields,
  { name, style, explode }: SerializationStyle,
  schema: Schema,
): unknown {
  const nested = [...fields]
    .filter(([key]) => key.startsWith(`${name}[`))
    .map(([key, values]) => [key.slice(name.length + 1).replace(']', ''), values] as const);
  if (nested.length > 0) return deserializeForm(new Map(nested), schema);
  if ((style !== 'form' && style !== 'cookie') || !explode) return undefined;
  const declaredNames = new Set(
    flattenCombinators(schema).flatMap(({ properties = {} }) => Object.keys(properties)),
  );
  const propertyFields = [...fields].filter(
    ([key]) => declaredNames.size === 0 || declaredNames.has(key),
  );
  return propertyFields.length > 0 ? deserializeForm(new Map(propertyFields), schema) : undefined;
}

/**
 * Deserializes form `fields` to an object. `getEncoding` returns the style of a field that declares
 * one.
 */
export function deserializeForm(
  fields: TextFields,
  schema: Schema,
  getEncoding?: (name: string) => Partial<SerializationStyle>,
): Record<string, unknown> {
  const parts = flattenCombinators(schema);
  const isDeclared = (key: string): boolean =>
    parts.some(({ properties = {} }) => Object.hasOwn(properties, key));
  const names = [...fields.keys()].map((key) => (isDeclared(key) ? key : key.split('[')[0] || key));
  const entries = [...new Set(names)].map((name) => {
    const schemas = getPropertySchemas(parts, name);
    const style = { name, style: 'form', explode: true, ...getEncoding?.(name) };
    const value = deserializeParameter(fields, style, createAnyOfSchema(schemas));
    return [name, value === undefined ? '' : value] as const;
  });
  return Object.fromEntries(entries);
}
