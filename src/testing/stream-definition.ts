import { types } from 'node:util';
import * as v from 'valibot';
import { optionalUnknownSchema } from '../core/mapping/pattern-schema.js';
import type { ComputedResponse } from '../core/respond/computed-response.js';
import { isStreamSource, openStreamReader } from '../core/respond/stream-reader.js';
import type { ResponseDefinition } from '../formats/wiremock/types.js';
import { isRecord } from '../support/objects.js';
import {
  assertShape,
  createStrictObjectSchema,
  FieldError,
  isFieldError,
  rejectArrays,
} from '../support/validation.js';
import { withResultErrors } from './computed-reply.js';
import {
  cloneJsonValue,
  toResponseDefinition,
  validateResponseDefinition,
} from './response-definition.js';
import type { StreamOptions } from './stub-builder.js';

const streamOptionsSchema = rejectArrays(
  createStrictObjectSchema({
    interval: optionalUnknownSchema,
    end: optionalUnknownSchema,
    status: optionalUnknownSchema,
    headers: optionalUnknownSchema,
  }),
);
const JSON_FIELD_BY_STREAM_KIND = { events: 'data', chunks: 'jsonBody' } as const;

export type StreamKind = keyof typeof JSON_FIELD_BY_STREAM_KIND;

/** Converts the arguments of `sse()` or `stream()`. Throws a `FieldError` if one is invalid. */
export function toStreamDefinition(
  streamKind: StreamKind,
  streamItems: readonly unknown[],
  options: StreamOptions,
): ResponseDefinition {
  assertShape(v.array(v.unknown()), streamItems, [streamKind]);
  assertShape(streamOptionsSchema, options, ['options']);
  const { status, headers, ...pacingOptions } = options;
  const clonedItems = streamItems.map((streamItem) => cloneStreamItem(streamItem, streamKind));
  try {
    return validateResponseDefinition({
      ...toResponseDefinition({ status, headers }),
      stream: { [streamKind]: clonedItems, ...pacingOptions },
    });
  } catch (error) {
    if (!isFieldError(error) || error.path[0] !== 'stream') throw error;
    const isUnknownItemField = error.path.length > 3 && error.code === 'unknown-field';
    const hint = isUnknownItemField
      ? ` JSON to send goes inside { ${JSON_FIELD_BY_STREAM_KIND[streamKind]}: … }.`
      : '';
    throw new FieldError(error.path.slice(1), error.message + hint);
  }
}

/** Converts the result of an `sse(fn)` or `stream(fn)` function: an array or an async iterable. */
export function parseComputedStream(
  streamKind: StreamKind,
  result: unknown,
  options: StreamOptions,
): ComputedResponse {
  const parseItems = (items: unknown): ResponseDefinition =>
    withResultErrors(
      `${streamKind === 'events' ? 'sse' : 'stream'}(fn) must return an array or an async iterable of ${streamKind}`,
      () => toStreamDefinition(streamKind, items as unknown[], options),
    );
  if (!isStreamSource(result)) return parseItems(result);
  const reader = openStreamReader(result);
  return {
    ...parseItems([]),
    bodyReader: {
      async read() {
        const { done, value } = await reader.read();
        return done ? { done } : { value: parseItems([value]).stream?.[streamKind]?.[0] };
      },
      cancel: () => reader.cancel(),
    },
  };
}

function cloneStreamItem(streamItem: unknown, streamKind: StreamKind): unknown {
  if (streamKind === 'chunks' && types.isUint8Array(streamItem))
    return { base64Body: Buffer.from(streamItem).toString('base64') };
  const jsonField = JSON_FIELD_BY_STREAM_KIND[streamKind];
  if (!isRecord(streamItem)) return streamItem;
  return streamItem[jsonField] === undefined
    ? { ...streamItem }
    : { ...streamItem, [jsonField]: cloneJsonValue(streamItem[jsonField]) };
}
