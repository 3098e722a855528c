import * as v from 'valibot';
import { assertShapeWithCoercion } from '../../core/mapping/coerce-fields.js';
import {
  integerSchema,
  millisecondsSchema,
  optionalBase64Schema,
  optionalStringSchema,
  optionalUnknownSchema,
  recordSchema,
  requestPatternSchema,
  valuePatternSchema,
} from '../../core/mapping/pattern-schema.js';
import type { MessageMapping } from '../../formats/wiremock/message-mapping.js';
import { isUuid } from '../../support/ids.js';
import { isRecord } from '../../support/objects.js';
import {
  createMustBeMessage,
  createStrictObjectSchema,
  FieldError,
  rejectArrays,
} from '../../support/validation.js';
import { protocolSchema } from './channel.js';
import { closeCodeSchema, closeReasonSchema } from './close-frame.js';

/** The fields that contain the user's JSON, in which `null` is a value. */
const DATA_FIELDS = new Set([
  'data',
  'metadata',
  'transformerParameters',
  'equalToJson',
  'absent',
  'matchesJsonSchema',
  'variables',
]);
const ONLY_WEBSOCKETS = 'mockwright has no fixed channels or SSE channels.';

const uuidSchema = v.pipe(v.string(), v.check(isUuid, createMustBeMessage('a UUID')));

function defineObject(entries: v.ObjectEntries): v.GenericSchema {
  return rejectArrays(createStrictObjectSchema(entries));
}

function defineUnsupportedField(advice: string): v.GenericSchema {
  const isEmpty = (value: unknown): boolean => Object.keys(Object(value) as object).length === 0;
  return v.optional(v.custom(isEmpty, `is not supported. ${advice}`));
}

function createChoiceMessage(choices: string): (issue: v.BaseIssue<unknown>) => string {
  return (issue) => `${createMustBeMessage(choices)(issue)} ${ONLY_WEBSOCKETS}`;
}

export const channelTypeSchema: v.GenericSchema = v.optional(
  v.pipe(v.string(), v.regex(/^websocket$/i, createChoiceMessage('"websocket"'))),
);

const entitySchema = defineObject({
  data: optionalUnknownSchema,
  base64Data: optionalBase64Schema,
  filePath: optionalStringSchema,
  format: optionalStringSchema,
  encoding: optionalStringSchema,
  charset: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^utf-?8$/i, createMustBeMessage('"UTF-8", the only charset of WebSocket text')),
    ),
  ),
  // As in WireMock, it describes the data, which is sent unchanged.
  compression: optionalStringSchema,
  dataStore: defineUnsupportedField('Use "filePath" with a file in __files.'),
  dataRef: defineUnsupportedField('Use "filePath" with a file in __files.'),
});

export const messageDefinitionSchema: v.GenericSchema = defineObject({
  body: v.lazy((body) => (typeof body === 'string' ? v.string() : entitySchema)),
  headers: defineUnsupportedField('A WebSocket message has no headers.'),
});

export const messagePatternSchema: v.GenericSchema = defineObject({
  channel: v.optional(requestPatternSchema),
  body: v.optional(rejectArrays(valuePatternSchema)),
});

const channelSchema = v.optional(
  defineObject({
    type: channelTypeSchema,
    initiatingRequestPattern: v.optional(requestPatternSchema),
    protocol: v.optional(protocolSchema),
  }),
);

const triggerSchema = v.variant(
  'type',
  [
    createStrictObjectSchema({
      type: v.optional(v.literal('message')),
      channel: channelSchema,
      message: v.optional(messagePatternSchema),
    }),
    createStrictObjectSchema({ type: v.literal('connect'), channel: channelSchema }),
    createStrictObjectSchema({ type: v.literal('http-stub'), stubId: uuidSchema }),
    createStrictObjectSchema({
      type: v.literal('http-request'),
      requestPattern: requestPatternSchema,
    }),
  ],
  createMustBeMessage('"message", "connect", "http-stub" or "http-request"'),
);

const targetSchema = v.optional(
  v.variant(
    'type',
    [
      createStrictObjectSchema({ type: v.literal('originating') }),
      createStrictObjectSchema({
        type: v.literal('request-initiated'),
        channelType: channelTypeSchema,
        requestPattern: requestPatternSchema,
      }),
    ],
    createChoiceMessage('"originating" or "request-initiated"'),
  ),
);

const actionSchema = v.variant('type', [
  createStrictObjectSchema({
    type: v.literal('send'),
    message: messageDefinitionSchema,
    channelTarget: targetSchema,
    transformers: v.optional(
      v.array(
        v.literal('message-template', 'is a Java extension, which cannot run. Use a template.'),
      ),
    ),
    transformerParameters: v.optional(recordSchema),
  }),
  createStrictObjectSchema({
    type: v.literal('close'),
    code: v.optional(closeCodeSchema),
    reason: v.optional(closeReasonSchema),
    channelTarget: targetSchema,
  }),
  createStrictObjectSchema({ type: v.literal('delay'), milliseconds: millisecondsSchema }),
]);

const mappingSchema = createStrictObjectSchema({
  $schema: optionalStringSchema,
  id: v.optional(uuidSchema),
  // WireMock ignores these two.
  uuid: optionalUnknownSchema,
  insertionIndex: optionalUnknownSchema,
  name: optionalStringSchema,
  priority: v.optional(integerSchema),
  trigger: v.optional(rejectArrays(triggerSchema)),
  actions: v.optional(v.array(actionSchema)),
  serveEventListeners: defineUnsupportedField('A listener is a Java extension, which cannot run.'),
  metadata: v.optional(recordSchema),
});

/** Deletes the `null` fields of `value` at every depth, which WireMock reads as unset. */
export function deleteUnsetFields(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  for (const [name, field] of Object.entries(value)) {
    const isOperand = name === 'equalToJson' || name === 'absent';
    if (field === null && !isOperand && !Array.isArray(value)) Reflect.deleteProperty(value, name);
    else if (!DATA_FIELDS.has(name)) deleteUnsetFields(field);
  }
}

/** Validates and normalizes `value` in place, or throws a `FieldError`. */
export function validateMessageMapping(value: unknown): MessageMapping {
  if (!isRecord(value))
    throw new FieldError([], 'must be an object with a "trigger" and "actions".');
  deleteUnsetFields(value);
  assertShapeWithCoercion(mappingSchema, value);
  return value;
}
