import * as v from 'valibot';
import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { createStrictObjectSchema, FieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import {
  optionalBase64Schema,
  optionalBooleanSchema,
  optionalStringSchema,
  recordSchema,
} from './pattern-schema.js';

/**
 * WireMock 4's object form of a body. `format`, `encoding`, `compression` and `isBinary` only
 * describe the data: WireMock sends the same bytes and headers whatever their values.
 */
export const entitySchema = createStrictObjectSchema({
  data: v.nullish(v.union([v.string(), v.array(v.unknown()), recordSchema])),
  base64Data: optionalBase64Schema,
  filePath: optionalStringSchema,
  dataStore: optionalStringSchema,
  dataRef: optionalStringSchema,
  charset: optionalStringSchema,
  format: optionalStringSchema,
  encoding: optionalStringSchema,
  compression: optionalStringSchema,
  isBinary: optionalBooleanSchema,
});

export type Entity = v.InferOutput<typeof entitySchema>;

type BodyFields = Pick<ResponseDefinition, 'body' | 'jsonBody' | 'base64Body' | 'bodyFileName'>;

/** As in Java, a character that the charset lacks becomes `?`, and `UTF-16` has a byte order mark. */
const ENCODERS_BY_CHARSET = new Map<string, (text: string) => Buffer>([
  ['UTF-8', (text) => Buffer.from(text)],
  ['ISO-8859-1', (text) => Buffer.from(text.replace(/[^\0-\xff]/gu, '?'), 'latin1')],
  ['US-ASCII', (text) => Buffer.from(text.replace(/\P{ASCII}/gu, '?'))],
  ['UTF-16LE', (text) => Buffer.from(text, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(text, 'utf16le').swap16()],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
]);

/** Returns the WireMock 3 field with the same content as the valid `entity`, which is at `path`. */
export function toBodyFields(entity: Entity, path: FieldPath): BodyFields {
  const { data, base64Data, filePath, dataStore, dataRef, charset } = entity;
  const sources = [data ?? base64Data, filePath, dataStore ?? dataRef];
  if (sources.filter((source) => source !== undefined && source !== null).length > 1) {
    throw new FieldError(path, 'must have only one of data, base64Data, filePath and dataRef.');
  }
  if (typeof data === 'string') return encodeText(data, charset ?? 'UTF-8', [...path, 'charset']);
  if (data) return { jsonBody: data };
  if (typeof base64Data === 'string') return { base64Body: base64Data };
  if (typeof filePath === 'string') return { bodyFileName: filePath };
  if (!dataStore && !dataRef) return {};
  if (dataStore === '__files' && dataRef) return { bodyFileName: dataRef };
  throw new FieldError(
    [...path, 'dataStore'],
    'must be "__files", with a file name in dataRef. Other stores need a Java extension.',
  );
}

function encodeText(text: string, charset: string, charsetPath: FieldPath): BodyFields {
  const bytes = ENCODERS_BY_CHARSET.get(charset.toUpperCase())?.(text);
  if (!bytes) {
    throw new FieldError(
      charsetPath,
      `must be one of ${[...ENCODERS_BY_CHARSET.keys()].join(', ')}, but is "${charset}". For another charset, put the bytes in base64Data.`,
    );
  }
  return bytes.equals(Buffer.from(text))
    ? { body: text }
    : { base64Body: bytes.toString('base64') };
}
