import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import type { MockResponse } from '../../core/respond/response.js';
import { hasHeader, toHeaderPairs, toReasonPhrase } from '../../support/headers.js';
import { createNetworkError } from './dispatch-request.js';
import type { InProcessResponse } from './dispatch-request.js';
import { hasFramingHeader } from './in-process-request.js';
import type { InProcessRequest } from './in-process-request.js';
import { webGlobals } from './web-globals.js';

/** The number of chunks that are buffered ahead of the reader, to imitate a socket's buffer. */
const MAX_BUFFERED_CHUNKS = 1024;
const MAX_WEB_STATUS = 599;
const MAX_STRING_BODY_BYTES = 2048;

const stringBodyCache = new WeakMap<MockResponse, string | undefined>();

export function toWebResponse<WebResponse extends Response>(
  ResponseClass: new (body: RequestInit['body'], init: ResponseInit) => WebResponse,
  request: InProcessRequest,
  result: InProcessResponse,
): WebResponse {
  const { status, statusMessage, headers, chunks } = result.response;
  const stream = chunks && result.hasBody ? toReadableStream(chunks, request, result) : undefined;
  const headerEntries = toHeaderPairs(headers);
  // Node's server adds this header to a stream. Without it, a client treats an aborted body as
  // complete.
  if (stream && !hasFramingHeader(headers)) headerEntries.push(['Transfer-Encoding', 'chunked']);
  const response = new ResponseClass(
    result.hasBody ? (stream ?? getBufferedBody(result.response)) : null,
    {
      status: Math.min(status, MAX_WEB_STATUS),
      statusText:
        statusMessage === undefined
          ? (STATUS_CODES[status] ?? 'unknown')
          : toReasonPhrase(statusMessage),
      headers: headerEntries,
    },
  );
  return status > MAX_WEB_STATUS
    ? Object.defineProperty(response, 'status', { value: status })
    : response;
}

/**
 * A `Response` is constructed faster from a short string than from bytes, but it adds a
 * `content-type` to a string that has none.
 */
function getBufferedBody(response: MockResponse): RequestInit['body'] {
  const body = response.body as Buffer<ArrayBuffer>;
  if (!response.isBodyShared || body.length > MAX_STRING_BODY_BYTES) return body;
  if (!stringBodyCache.has(response)) {
    const isText = hasHeader(response.headers, 'content-type') && isUtf8(body);
    stringBodyCache.set(response, isText ? body.toString() : undefined);
  }
  return stringBodyCache.get(response) ?? body;
}

function toReadableStream(
  chunks: AsyncIterable<Uint8Array>,
  request: InProcessRequest,
  { completeExchange }: InProcessResponse,
): ReadableStream<Uint8Array> {
  const chunkIterator = chunks[Symbol.asyncIterator]();
  let state: 'open' | 'draining' | 'closed' = 'open';
  let abortStream: () => void;
  const closeStream = (): void => {
    state = 'closed';
    request.signal?.removeEventListener('abort', abortStream);
    completeExchange();
    chunkIterator.return?.().catch(() => undefined);
  };
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const iteration =
      state === 'open' ? await chunkIterator.next().catch(() => undefined) : undefined;
    if (state === 'closed') return;
    // Copies the chunk, so that a reader cannot mutate the bytes of the next response.
    if (iteration && !iteration.done) return controller.enqueue(new Uint8Array(iteration.value));
    state = 'draining';
    // `controller.error()` discards the queue, so defer it until the reader has consumed every
    // chunk.
    if (!iteration && controller.desiredSize !== MAX_BUFFERED_CHUNKS) return completeExchange();
    closeStream();
    if (iteration) controller.close();
    else controller.error(createNetworkError(undefined, 'terminated'));
  };
  const start = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
    abortStream = () => {
      closeStream();
      controller.error(request.signal?.reason);
    };
    request.signal?.addEventListener('abort', abortStream);
  };
  return new webGlobals.ReadableStream(
    { start, pull, cancel: closeStream },
    { highWaterMark: MAX_BUFFERED_CHUNKS },
  );
}
