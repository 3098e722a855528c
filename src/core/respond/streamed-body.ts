import { inspect } from 'node:util';
import type { ServerSentEvent } from '../../formats/wiremock/stream.js';
import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { getErrorMessage, isMockwrightError, MockwrightError } from '../../support/errors.js';
import { getHeaderValues, toRawHeaders } from '../../support/headers.js';
import { LIMITS } from '../../support/limits.js';
import { truncate } from '../../support/text.js';
import { createResponse } from './response.js';
import type { MockResponse, ResponderContext } from './response.js';
import { copyBytes } from './stream-reader.js';
import type { StreamReader } from './stream-reader.js';
import { addDefaultHeaders, encodeStream, streamChunks } from './stream.js';
import type { TimedChunk } from './stream.js';

/**
 * Returns a response whose body comes from `reader`. If `definition.stream` is set, `reader` yields
 * its events or chunks, and otherwise text or bytes.
 */
export function createStreamedResponse(
  definition: ResponseDefinition,
  reader: StreamReader,
  context: ResponderContext,
): MockResponse {
  const { status = 200, statusMessage, stream } = definition;
  const declaredHeaders = toRawHeaders(definition.headers);
  const headers = stream ? addDefaultHeaders(declaredHeaders, stream) : declaredHeaders;
  const response = { ...createResponse(status, headers, Buffer.alloc(0), statusMessage), headers };
  if (context.request.method === 'HEAD' || status < 200 || [204, 205, 304].includes(status)) {
    reader.cancel();
    return { ...response, hasWrongContentLength: false };
  }
  const { signal } = context;
  if (signal.aborted) reader.cancel();
  else signal.addEventListener('abort', () => reader.cancel(), { once: true });
  const retainedChunks: Buffer[] = [];
  const sourceChunks = readChunks(definition, reader, context, retainedChunks);
  return {
    ...response,
    hasWrongContentLength: false,
    chunks: streamChunks(sourceChunks, stream ?? {}, signal),
    get body() {
      if (retainedChunks.length !== 1) retainedChunks.push(Buffer.concat(retainedChunks.splice(0)));
      return retainedChunks[0] as Buffer;
    },
  };
}

/** Appends the first `LIMITS.bodyBytes` to `retainedChunks`, and reports an error of `reader`. */
async function* readChunks(
  definition: ResponseDefinition,
  reader: StreamReader,
  context: ResponderContext,
  retainedChunks: Buffer[],
): AsyncGenerator<TimedChunk> {
  const [declaredLength] = getHeaderValues(toRawHeaders(definition.headers), 'content-length');
  let byteCount = 0;
  try {
    for (let index = 0; ; index++) {
      const { done, value } = await readUnlessAborted(reader, context.signal);
      if (done) break;
      const chunk = toTimedChunk(value, index, definition);
      byteCount += chunk.bytes.length;
      if (byteCount > Number(declaredLength)) break;
      if (byteCount <= LIMITS.bodyBytes) {
        retainedChunks.push(chunk.bytes);
        context.addJournalBytes(chunk.bytes.length);
      }
      // A client stops reading at `declaredLength`, so the body is complete before `done`.
      if (byteCount === Number(declaredLength) && byteCount <= LIMITS.bodyBytes)
        context.completeStream?.();
      yield chunk;
    }
    if (declaredLength === undefined) {
      if (byteCount <= LIMITS.bodyBytes) context.completeStream?.();
    } else if (byteCount !== Number(declaredLength)) {
      throw new MockwrightError(
        `The Content-Length header is ${declaredLength}, but the body stream produced ${byteCount} bytes.`,
      );
    }
  } catch (error) {
    if (!context.signal.aborted) context.reportError(describeStreamError(error));
    throw error;
  }
}

function describeStreamError(error: unknown): string {
  return isMockwrightError(error)
    ? error.message
    : `The body stream failed: ${getErrorMessage(error)}\nTo abort a response on purpose, use .stream(chunks, { end: 'break' }).`;
}

function readUnlessAborted(
  reader: StreamReader,
  signal: AbortSignal,
): ReturnType<StreamReader['read']> {
  return new Promise((resolve, reject) => {
    const cancelRead = (): void => reject(new Error('The response was cancelled.'));
    if (signal.aborted) return cancelRead();
    signal.addEventListener('abort', cancelRead, { once: true });
    void reader
      .read()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', cancelRead));
  });
}

function toTimedChunk(value: unknown, index: number, { stream }: ResponseDefinition): TimedChunk {
  if (stream) {
    const items = { [stream.events ? 'events' : 'chunks']: [value as ServerSentEvent] };
    return encodeStream({ ...stream, ...items }, index)[0] as TimedChunk;
  }
  const bytes = typeof value === 'string' ? Buffer.from(value) : copyBytes(value);
  if (bytes) return { bytes, delayMilliseconds: 0 };
  throw new MockwrightError(
    `Chunk ${index} of the body stream must be text or bytes, but is ${truncate(inspect(value, { depth: 0 }), 80)}.`,
  );
}
