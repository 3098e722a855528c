import * as v from 'valibot';
import { createStrictObjectSchema } from '../../support/validation.js';
import { millisecondsSchema, optionalUnknownSchema, singleLineSchema } from './pattern-schema.js';

const optionalDelaySchema = v.optional(millisecondsSchema);

const eventSchema = createStrictObjectSchema({
  data: optionalUnknownSchema,
  event: v.optional(singleLineSchema),
  id: v.optional(v.union([singleLineSchema, v.number()])),
  retry: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  comment: v.optional(v.string()),
  delay: optionalDelaySchema,
});

const chunkSchema = createStrictObjectSchema({
  body: v.optional(v.string()),
  jsonBody: optionalUnknownSchema,
  base64Body: v.optional(v.string()),
  delay: optionalDelaySchema,
});

export const streamSchema: v.GenericSchema = createStrictObjectSchema({
  events: v.optional(v.array(v.union([v.string(), eventSchema]))),
  chunks: v.optional(v.array(v.union([v.string(), chunkSchema]))),
  interval: optionalDelaySchema,
  end: v.optional(v.picklist(['close', 'break', 'hold'])),
});
