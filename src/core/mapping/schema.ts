import * as v from 'valibot';
import type { ResponseDefinition, StubMapping } from '../../formats/wiremock/types.js';
import { HTTP_TOKEN } from '../../support/headers.js';
import { UUID_PATTERN } from '../../support/ids.js';
import { isRecord } from '../../support/objects.js';
import {
  createMustBeMessage,
  createStrictObjectSchema,
  FieldError,
} from '../../support/validation.js';
import { assertStreamable } from './assert-streamable.js';
import { assertShapeWithCoercion } from './coerce-fields.js';
import { entitySchema, toBodyFields } from './entity-body.js';
import type { Entity } from './entity-body.js';
import {
  integerSchema,
  millisecondsSchema,
  optionalBase64Schema,
  optionalBooleanSchema,
  optionalStringArraySchema,
  optionalStringSchema,
  recordSchema,
  requestPatternSchema,
  singleLineSchema,
} from './pattern-schema.js';
import { listBodyFields } from './response-body.js';
import { createPresentFieldsSchema } from './sparse-schema.js';
import { streamSchema } from './stream-schema.js';

const optionalUuidSchema = v.nullish(
  v.pipe(
    v.string(),
    v.regex(new RegExp(`^\\s*${UUID_PATTERN}\\s*$`), createMustBeMessage('a UUID')),
  ),
);
const headersSchema = v.nullish(
  v.record(
    v.pipe(v.string(), v.regex(HTTP_TOKEN, 'is not a valid header name.')),
    v.union([v.string(), v.array(v.string())]),
  ),
);

export const delayDistributionSchema: v.GenericSchema = v.variant('type', [
  createStrictObjectSchema({
    type: v.literal('uniform'),
    lower: millisecondsSchema,
    upper: millisecondsSchema,
  }),
  createStrictObjectSchema({
    type: v.literal('lognormal'),
    median: millisecondsSchema,
    sigma: v.number(),
    maxValue: v.nullish(millisecondsSchema),
  }),
  createStrictObjectSchema({ type: v.literal('fixed'), milliseconds: millisecondsSchema }),
]);

const responseSchema = createStrictObjectSchema({
  status: v.nullish(v.pipe(integerSchema, v.minValue(100), v.maxValue(999))),
  statusMessage: v.nullish(singleLineSchema),
  headers: headersSchema,
  body: v.nullish(v.union([v.string(), entitySchema])),
  jsonBody: v.optional(v.unknown()),
  base64Body: optionalBase64Schema,
  bodyFileName: optionalStringSchema,
  fixedDelayMilliseconds: v.nullish(millisecondsSchema),
  delayDistribution: v.nullish(delayDistributionSchema),
  chunkedDribbleDelay: v.nullish(
    createStrictObjectSchema({
      numberOfChunks: v.pipe(integerSchema, v.minValue(1)),
      totalDuration: millisecondsSchema,
    }),
  ),
  fault: v.nullish(
    v.picklist([
      'CONNECTION_RESET_BY_PEER',
      'EMPTY_RESPONSE',
      'MALFORMED_RESPONSE_CHUNK',
      'RANDOM_DATA_THEN_CLOSE',
      'ECONNRESET',
      'ECONNREFUSED',
      'ETIMEDOUT',
      'ENOTFOUND',
    ]),
  ),
  proxyBaseUrl: optionalStringSchema,
  proxyUrlPrefixToRemove: optionalStringSchema,
  additionalProxyRequestHeaders: headersSchema,
  removeProxyRequestHeaders: optionalStringArraySchema,
  transformers: optionalStringArraySchema,
  transformerParameters: v.nullish(recordSchema),
  fromConfiguredStub: optionalBooleanSchema,
  stream: v.nullish(streamSchema),
});

const serveActionsSchema = v.array(
  createStrictObjectSchema({
    name: v.string(),
    parameters: v.nullish(recordSchema),
    requestPhases: optionalStringArraySchema,
  }),
);

const fullMappingSchema = createStrictObjectSchema({
  $schema: optionalStringSchema,
  id: optionalUuidSchema,
  uuid: optionalUuidSchema,
  name: optionalStringSchema,
  priority: v.nullish(integerSchema),
  persistent: optionalBooleanSchema,
  insertionIndex: v.nullish(integerSchema),
  scenarioName: optionalStringSchema,
  requiredScenarioState: optionalStringSchema,
  newScenarioState: optionalStringSchema,
  request: requestPatternSchema,
  response: createPresentFieldsSchema(responseSchema),
  postServeActions: v.nullish(v.union([serveActionsSchema, v.record(v.string(), recordSchema)])),
  serveEventListeners: v.nullish(serveActionsSchema),
  metadata: v.nullish(recordSchema),
});

export const mappingSchema: v.GenericSchema = fullMappingSchema;
const sparseMappingSchema = createPresentFieldsSchema(fullMappingSchema, ['request', 'response']);

/**
 * Validates and normalizes `value` in place, or throws a `FieldError`. Deletes `null` fields, which
 * WireMock writes for unset values.
 */
export function validateAndNormalizeMapping(value: unknown): StubMapping {
  if (!isRecord(value)) {
    throw new FieldError([], 'must be an object with a "request" and a "response".');
  }
  renameLegacyFields(value['request']);
  assertBodyIsNotJson(value['response']);
  assertShapeWithCoercion(sparseMappingSchema, value);
  const mapping = value as unknown as StubMapping;
  deleteNullFields(mapping);
  deleteNullFields(mapping.request);
  deleteNullFields(mapping.response);
  if (typeof mapping.response.body === 'object') replaceEntityBody(mapping.response);
  if (mapping.response.stream) {
    assertStreamable(mapping.response, mapping.response.stream);
  }
  return mapping;
}

/** JSON in `body` is a common mistake, which must not be reported as an invalid entity. */
function assertBodyIsNotJson(response: unknown): void {
  const body = isRecord(response) ? response['body'] : undefined;
  if (typeof body !== 'object' || body === null) return;
  const entityFields = Object.keys(entitySchema.entries).map((name) => name.toLowerCase());
  const fields = Object.keys(body);
  const isEntity = fields.every((name) => entityFields.includes(name.toLowerCase()));
  if (isEntity && fields.length > 0) return;
  throw new FieldError(
    ['response', 'body'],
    `must be a string, or an entity with only these fields: ${Object.keys(entitySchema.entries).join(', ')}. To send JSON, use "jsonBody".`,
  );
}

/** In WireMock 4, any other body field takes precedence over an entity in `body`. */
function replaceEntityBody(response: ResponseDefinition): void {
  const bodyFields = toBodyFields(response.body as unknown as Entity, ['response', 'body']);
  delete response.body;
  if (listBodyFields(response).length === 0) Object.assign(response, bodyFields);
}

/** WireMock accepts `basicAuth` as an alias of `basicAuthCredentials`. */
function renameLegacyFields(request: unknown): void {
  if (!isRecord(request) || !('basicAuth' in request)) return;
  request['basicAuthCredentials'] ??= request['basicAuth'];
  delete request['basicAuth'];
}

function deleteNullFields(record: object): void {
  for (const key in record) {
    if (record[key as keyof typeof record] === null) Reflect.deleteProperty(record, key);
  }
}
