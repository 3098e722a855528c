import * as v from 'valibot';
import type { Fault } from '../../formats/wiremock/types.js';
import type { MaskedExchange } from '../authoring/masked-exchange.js';
import { PROVIDER_NAMES } from './tunnel/provider.js';

// The stored format. A later release may add optional fields; any other change needs a new version.

/** An ID is used in file paths and command arguments, so it must be a UUID. */
export const idSchema = v.pipe(v.string(), v.uuid('must be a UUID.'));
const stringSchema = v.string();
const optionalStringSchema = v.optional(stringSchema);

export const shareSchema = v.object({
  id: idSchema,
  name: stringSchema,
  provider: v.picklist(PROVIDER_NAMES),
  localURL: v.pipe(stringSchema, v.url('must be a URL.')),
  collaboration: v.boolean(),
  createdAt: stringSchema,
});

const messageFields = {
  headers: v.array(stringSchema),
  body: optionalStringSchema,
  base64Body: optionalStringSchema,
};

const trafficSchema: v.GenericSchema<MaskedExchange> = v.object({
  id: optionalStringSchema,
  at: v.optional(v.number()),
  scenario: optionalStringSchema,
  matched: v.boolean(),
  mappingId: optionalStringSchema,
  request: v.object({ method: stringSchema, url: stringSchema, ...messageFields }),
  response: v.optional(v.object({ status: v.number(), ...messageFields })),
  fault: v.optional(v.custom<Fault>((fault) => typeof fault === 'string')),
});

const errorSchema = v.object({
  kind: v.picklist(['error', 'rejection', 'console', 'network']),
  message: stringSchema,
  source: optionalStringSchema,
  line: v.optional(v.number()),
  path: stringSchema,
  at: stringSchema,
});

const threadMessageFields = {
  id: idSchema,
  author: stringSchema,
  /** Absent for an agent. */
  authorId: optionalStringSchema,
  color: stringSchema,
  fromHost: v.boolean(),
  text: stringSchema,
  createdAt: stringSchema,
  editedAt: optionalStringSchema,
};

const replySchema = v.object({ ...threadMessageFields, agent: optionalStringSchema });

export const commentSchema = v.object({
  ...threadMessageFields,
  path: stringSchema,
  title: optionalStringSchema,
  label: optionalStringSchema,
  anchor: optionalStringSchema,
  fingerprint: v.optional(
    v.object({
      selector: stringSchema,
      depth: v.number(),
      index: v.number(),
      count: v.number(),
      hashes: v.array(v.number()),
      textHash: v.optional(v.number()),
    }),
  ),
  /** The pin's position in its element, as fractions (0 to 1) of the width and height. */
  offset: v.optional(v.object({ x: v.number(), y: v.number() })),
  resolved: v.boolean(),
  replies: v.array(replySchema),
  screenshot: v.optional(v.picklist(['png', 'jpeg'])),
  environment: v.optional(
    v.object({
      browser: stringSchema,
      os: stringSchema,
      viewport: stringSchema,
      dpr: v.number(),
      language: stringSchema,
    }),
  ),
  errors: v.array(errorSchema),
  scenario: stringSchema,
  traffic: v.array(trafficSchema),
});

export type ShareRecord = v.InferOutput<typeof shareSchema>;
export type CommentRecord = v.InferOutput<typeof commentSchema>;
export type ReplyRecord = v.InferOutput<typeof replySchema>;
export type ErrorRecord = v.InferOutput<typeof errorSchema>;
export type CommentAuthor = Pick<
  ReplyRecord,
  'author' | 'authorId' | 'color' | 'fromHost' | 'agent'
>;
