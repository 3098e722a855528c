import { isDeepStrictEqual } from 'node:util';
import { Type } from 'protobufjs';
import { getExactText } from '../../formats/json/exact-json.js';
import type { StreamChunk } from '../../formats/wiremock/stream.js';
import type {
  ResponseDefinition,
  StubMapping,
  ValuePattern,
} from '../../formats/wiremock/types.js';
import { maskAndTruncate } from '../../support/mask.js';
import { isRecord, toArray } from '../../support/objects.js';
import { computeDissimilarity } from '../../support/text.js';
import { FieldError, isFieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import { parseMessageJson } from './message-codec.js';
import { getJsonName, hasSpecialJson, normalizeMessage, requireField } from './message-json.js';
import type { NormalizeOptions } from './message-json.js';
import { createMessageCountError, isMessageList } from './reply.js';
import type { GrpcMethod, GrpcSchema } from './schema.js';
import { assertStatusName, STATUS_NAME_HEADER } from './status.js';

const METHOD_PATH = /^\/(([\w.]+)\/\w+)$/;
/** A qualified name this close to that of a service is a misspelling, and not an HTTP route. */
const MAX_SERVICE_DISSIMILARITY = 0.25;

const PLACEHOLDER_OPTIONS: NormalizeOptions = {
  isWildcard: (value) => typeof value === 'string' && /^[$#]\{json-unit\./.test(value),
};
const TEMPLATE_OPTIONS: NormalizeOptions = { isWildcard: isTemplate };

/**
 * Throws a `FieldError` if `mapping` is for a gRPC method and contradicts `schema`. A body file and
 * the output of a template are validated when they are sent.
 */
export function validateMapping(schema: GrpcSchema, mapping: StubMapping): void {
  const method = mapping.metadata?.['contract'] === false ? undefined : findMethod(schema, mapping);
  if (!method) return;
  mapping.request.bodyPatterns?.forEach((pattern, index) =>
    validateBodyPattern(method.requestType, pattern, ['request', 'bodyPatterns', index]),
  );
  validateResponse(method, mapping.response);
}

function findMethod(
  schema: GrpcSchema,
  { request, response }: StubMapping,
): GrpcMethod | undefined {
  const field = (['urlPath', 'url', 'urlPathTemplate'] as const).find((name) => request[name]);
  const [, name, serviceName = ''] = METHOD_PATH.exec((field && request[field]) ?? '') ?? [];
  if (!field || name === undefined || request.method === 'OPTIONS') return undefined;
  const method = schema.methods.get(name);
  const isForGrpc =
    schema.serviceNames.has(serviceName) ||
    findStatusHeader(response) !== undefined ||
    (serviceName.includes('.') &&
      schema.serviceNames
        .values()
        .some((other) => computeDissimilarity(serviceName, other) <= MAX_SERVICE_DISSIMILARITY));
  if (method || !isForGrpc) return method;
  throw new FieldError(['request', field], schema.describeUnknownMethod(name));
}

function validateBodyPattern(type: Type, pattern: ValuePattern, path: FieldPath): void {
  const { equalToJson, matchesJsonPath } = pattern;
  const expression: unknown = isRecord(matchesJsonPath)
    ? matchesJsonPath['expression']
    : matchesJsonPath;
  if (typeof expression === 'string')
    validateJsonPath(type, expression, [...path, 'matchesJsonPath']);
  if (equalToJson === undefined) return;
  const json = readJson(equalToJson);
  if (json === undefined) return;
  const jsonPath = [...path, 'equalToJson'];
  const canonicalJson = normalizeMessage(type, json, jsonPath, PLACEHOLDER_OPTIONS);
  // Through JSON text, both have the prototypes of one realm.
  const copy = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? 0 : item)));
  if (isDeepStrictEqual(copy(json), copy(canonicalJson))) return;
  throw new FieldError(
    jsonPath,
    `can never match, because a message is compared as canonical JSON: names are in camelCase, 64-bit integers are strings, and default values are omitted. Write ${maskAndTruncate(JSON.stringify(canonicalJson), 300)}.`,
  );
}

/** Validates the field names that `expression` starts with, as in `$.customer.name`. */
function validateJsonPath(rootType: Type, expression: string, path: FieldPath): void {
  const names = /^\$((?:\.\w+(?![\w(]))+)/.exec(expression)?.[1]?.split('.').slice(1) ?? [];
  let type = rootType;
  for (const name of names) {
    if (hasSpecialJson(type)) return;
    let field;
    try {
      field = requireField(type, name, []);
    } catch (error) {
      if (!isFieldError(error)) throw error;
      throw new FieldError(path, `has "${name}", which ${error.message}`, error.code);
    }
    if (getJsonName(field) !== name)
      throw new FieldError(path, `has "${name}", whose name in JSON is "${getJsonName(field)}".`);
    if (field.map || field.repeated || !(field.resolvedType instanceof Type)) return;
    type = field.resolvedType;
  }
}

function validateResponse(method: GrpcMethod, response: ResponseDefinition): void {
  const [headerName, statusName] = findStatusHeader(response) ?? [];
  if (headerName !== undefined && !isTemplate(statusName))
    assertStatusName(statusName, ['response', 'headers', headerName]);
  const { status = 200, stream } = response;
  if (status >= 300 || ((statusName ?? 'OK') !== 'OK' && !method.isServerStreaming)) return;
  if (stream?.events) {
    throw new FieldError(
      ['response', 'stream', 'events'],
      'cannot be sent over gRPC. Use "chunks", each with a "jsonBody".',
    );
  }
  const chunks = stream?.chunks ?? [];
  if (stream && chunks.length !== 1 && !method.isServerStreaming)
    throw new FieldError(['response', 'stream'], createMessageCountError(method));
  validateBody(method, response, ['response']);
  chunks.forEach((chunk, index) => {
    if (typeof chunk !== 'string')
      validateBody(method, chunk, ['response', 'stream', 'chunks', index]);
  });
}

function validateBody(method: GrpcMethod, { body, jsonBody }: StreamChunk, path: FieldPath): void {
  const bodyPath = [...path, body === undefined ? 'jsonBody' : 'body'];
  const source = body ?? (jsonBody === undefined ? '' : getExactText(jsonBody));
  const json = readJson(source);
  if (json === undefined) {
    if (source.trim() === '' || isTemplate(source)) return;
    throw new FieldError(bodyPath, `must be JSON, because ${method.name} is a gRPC method.`);
  }
  const validateMessage = (message: unknown, messagePath: FieldPath): unknown =>
    normalizeMessage(method.responseType, message, messagePath, TEMPLATE_OPTIONS);
  if (!isMessageList(method, json)) validateMessage(json, bodyPath);
  else json.forEach((message, index) => validateMessage(message, [...bodyPath, index]));
}

/** `value` is JSON text or a parsed value. Returns `undefined` if the text is not standard JSON. */
function readJson(value: unknown): unknown {
  try {
    return parseMessageJson(typeof value === 'string' ? value : getExactText(value));
  } catch {
    return undefined;
  }
}

function findStatusHeader({ headers = {} }: ResponseDefinition): [string, unknown] | undefined {
  const name = Object.keys(headers).find((key) => key.toLowerCase() === STATUS_NAME_HEADER);
  return name === undefined ? undefined : [name, toArray(headers[name])[0]];
}

function isTemplate(value: unknown): boolean {
  return typeof value === 'string' && value.includes('{{');
}
