import { validateAndNormalizeMapping } from '../core/mapping/schema.js';
import { copyBytes, isStreamSource } from '../core/respond/stream-reader.js';
import type { ResponseDefinition } from '../formats/wiremock/types.js';
import { getErrorMessage } from '../support/errors.js';
import { isRecord, mapValues } from '../support/objects.js';
import { FieldError, isFieldError } from '../support/validation.js';
import type { ComputedReply, ReplyHeaders } from './stub-builder.js';

/** These may have enumerable fields, which are not their content. */
const NON_JSON_TYPE_NAME = /^(Promise|Error|Blob|File|Request|Response)$/;
const BOXED_TYPE_NAME = /^(String|Number|Boolean)$/;

/** Returns the type of `value` if `JSON.stringify` would lose its content or expose its internals. */
function getNonJsonTypeName(value: object): string | undefined {
  if (Array.isArray(value)) return undefined;
  if (isStreamSource(value) || typeof Reflect.get(value, 'pipe') === 'function') return 'stream';
  const typeName = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (typeName === 'Object') return Symbol.iterator in value ? 'custom iterable' : undefined;
  if (BOXED_TYPE_NAME.test(typeName)) return undefined;
  const losesContent =
    NON_JSON_TYPE_NAME.test(typeName) ||
    Symbol.iterator in value ||
    Object.keys(value).length === 0;
  return losesContent ? typeName : undefined;
}

/** A `JSON.stringify` replacer. It throws for a value that would be sent as `{}` or not at all. */
function rejectNonJsonValue(key: string, value: unknown): unknown {
  const typeName =
    typeof value === 'object'
      ? value && getNonJsonTypeName(value)
      : key === '' && /^(function|symbol)$/.exec(typeof value)?.[0];
  if (!typeName) return value;
  const noun = `${/^[AEIO]/.test(typeName) ? 'an' : 'a'} ${typeName}`;
  const description = key === '' ? `is ${noun}` : `has ${noun} under the key "${key}"`;
  throw new FieldError(
    ['body'],
    `${description}. Pass text, bytes, plain data or a readable stream, or use reply(fn).`,
  );
}

export function cloneJsonValue(value: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(value, rejectNonJsonValue));
  } catch (error) {
    if (error instanceof FieldError) throw error;
    throw new FieldError(
      ['body'],
      `cannot be sent as JSON: ${getErrorMessage(error).split('\n')[0]}.`,
    );
  }
}

function toBodyDefinition({
  body,
  json,
}: ComputedReply): [contentType: string, bodyFields: ResponseDefinition] | undefined {
  const bodyValue = json === undefined ? body : json;
  if (bodyValue === undefined) return undefined;
  if (json === undefined && typeof body === 'string')
    return ['text/plain; charset=utf-8', { body }];
  if (json === undefined && isStreamSource(body)) return ['application/octet-stream', {}];
  const bytes = json === undefined ? copyBytes(body) : undefined;
  if (bytes) return ['application/octet-stream', { base64Body: bytes.toString('base64') }];
  const jsonBody = cloneJsonValue(bodyValue);
  // In a mapping, a jsonBody of null means that there is no body.
  return ['application/json', jsonBody === null ? { body: 'null' } : { jsonBody }];
}

function toResponseHeaders(
  headers: ReplyHeaders,
  contentType: string | undefined,
): ResponseDefinition['headers'] {
  if (!isRecord(headers) || Symbol.iterator in headers) {
    throw new FieldError(['headers'], 'must be a plain object of names and values.');
  }
  const normalizedHeaders = mapValues(headers, (value) =>
    typeof value === 'number' ? String(value) : (value as string | string[]),
  );
  const hasContentType = Object.keys(normalizedHeaders).some(
    (name) => name.toLowerCase() === 'content-type',
  );
  return hasContentType || contentType === undefined
    ? normalizedHeaders
    : { 'Content-Type': contentType, ...normalizedHeaders };
}

/** Throws a `FieldError` if `reply` is invalid. The result has no body if `reply.body` is a stream. */
export function toResponseDefinition(reply: ComputedReply): ResponseDefinition {
  const [contentType, bodyFields] = toBodyDefinition(reply) ?? [];
  return validateResponseDefinition({
    status: reply.status ?? 200,
    headers: toResponseHeaders(reply.headers ?? {}, contentType),
    ...bodyFields,
  });
}

/**
 * Throws a `FieldError` whose path omits the leading `response`, to match the builder's arguments.
 */
export function validateResponseDefinition(response: ResponseDefinition): ResponseDefinition {
  try {
    return validateAndNormalizeMapping({ request: {}, response }).response;
  } catch (error) {
    throw isFieldError(error)
      ? new FieldError(error.path.slice(1), error.message, error.code)
      : error;
  }
}
