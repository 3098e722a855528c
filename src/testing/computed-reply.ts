import { optionalUnknownSchema } from '../core/mapping/pattern-schema.js';
import type { ComputedResponse } from '../core/respond/computed-response.js';
import { copyBytes, isStreamSource, openStreamReader } from '../core/respond/stream-reader.js';
import type { StreamReader } from '../core/respond/stream-reader.js';
import { waitForEventLoop } from '../support/clock.js';
import { MockwrightError } from '../support/errors.js';
import { appendToGroup, isRecord } from '../support/objects.js';
import type { MaybePromise } from '../support/promises.js';
import {
  assertShape,
  createStrictObjectSchema,
  FieldError,
  formatPath,
  isFieldError,
  rejectArrays,
} from '../support/validation.js';
import { toResponseDefinition, validateResponseDefinition } from './response-definition.js';
import type { ComputedReply, FaultReply } from './stub-builder.js';

const computedReplySchema = rejectArrays(
  createStrictObjectSchema({
    status: optionalUnknownSchema,
    body: optionalUnknownSchema,
    json: optionalUnknownSchema,
    headers: optionalUnknownSchema,
    fault: optionalUnknownSchema,
  }),
);

/** Validates the result of a `reply(fn)` function, and converts it to a response. */
export function parseComputedReply(result: unknown): MaybePromise<ComputedResponse> {
  return withResultErrors(
    'reply(fn) must return { status, body, headers }, { fault } or a Response',
    () => {
      if (isWebResponse(result)) return convertWebResponse(result);
      assertShape(computedReplySchema, result);
      const { fault, ...reply } = result as ComputedReply & Partial<FaultReply>;
      if (fault !== undefined) {
        if (Object.values(reply).every((value) => value === undefined))
          return validateResponseDefinition({ fault: fault ?? '' });
        throw new FieldError(['fault'], 'cannot be combined with other fields.');
      }
      const definition = toResponseDefinition(reply);
      return reply.json === undefined && isStreamSource(reply.body)
        ? { ...definition, bodyReader: openStreamReader(reply.body) }
        : definition;
    },
  );
}

/** Rethrows a `FieldError` of `parseResult` as a message that starts with `requirement`. */
export function withResultErrors<Result>(requirement: string, parseResult: () => Result): Result {
  try {
    return parseResult();
  } catch (error) {
    if (!isFieldError(error)) throw error;
    const field = formatPath(error.path) || 'its result';
    throw new MockwrightError(`${requirement}: ${field} ${error.message}`);
  }
}

/** Avoids `instanceof`, because undici, node-fetch and DOM environments each have their own class. */
function isWebResponse(value: unknown): value is Response {
  return isRecord(value) && typeof value['arrayBuffer'] === 'function' && 'status' in value;
}

function convertWebResponse(response: Response): MaybePromise<ComputedResponse> {
  if (response.type === 'error') return { fault: 'ECONNRESET' };
  if (response.bodyUsed)
    throw new FieldError(['body'], 'has already been read. Create a Response for each request.');
  const headers = new Map<string, string[]>();
  for (const [name, value] of response.headers) {
    // `fetch` decodes the body that it receives, and leaves the headers of the encoded body.
    if (!response.url || !/^(content-(encoding|length)|transfer-encoding|connection)$/i.test(name))
      appendToGroup(headers, name, value);
  }
  const definition = validateResponseDefinition({
    status: response.status,
    statusMessage: response.statusText || undefined,
    headers: Object.fromEntries(headers),
  });
  const { body } = response;
  if (isStreamSource(body)) return bufferIfComplete(definition, openStreamReader(body));
  return response
    .arrayBuffer()
    .then((bytes) => ({ ...definition, base64Body: Buffer.from(bytes).toString('base64') }));
}

/**
 * The body of every `Response` is a stream. One that is already complete in one chunk, as from
 * `Response.json()`, is sent with a `Content-Length`.
 */
async function bufferIfComplete(
  definition: ComputedResponse,
  reader: StreamReader,
): Promise<ComputedResponse> {
  const firstRead = reader.read();
  const secondRead = firstRead.then(() => reader.read());
  const bytes = await Promise.race([
    Promise.all([firstRead, secondRead]).then(
      ([first, second]) => (second.done ? copyBytes(first.value) : undefined),
      () => undefined,
    ),
    waitForEventLoop(),
  ]);
  if (bytes) return { ...definition, base64Body: bytes.toString('base64') };
  const startedReads = [firstRead, secondRead];
  return {
    ...definition,
    bodyReader: {
      read: () => startedReads.shift() ?? reader.read(),
      cancel: () => reader.cancel(),
    },
  };
}
