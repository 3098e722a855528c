import { getExactText } from '../../formats/json/exact-json.js';
import type {
  ServerSentEvent,
  StreamChunk,
  StreamDefinition,
} from '../../formats/wiremock/stream.js';
import type { ResponseDefinition, StubMapping } from '../../formats/wiremock/types.js';
import { sleep } from '../../support/clock.js';
import { hasHeader, toRawHeaders } from '../../support/headers.js';
import { formatCount } from '../../support/text.js';
import { loadTemplating } from './load-templating.js';
import { createResponse } from './response.js';
import type { MockResponse, Responder } from './response.js';
import { getInlineBody } from './static-responder.js';

export interface TimedChunk {
  bytes: Buffer;
  /** The delay before `bytes` is sent. */
  delayMilliseconds: number;
}

/**
 * A client discards unread data when the connection is aborted, so `end: 'break'` waits at least
 * this long.
 */
const MIN_DELAY_BEFORE_ABORT_MILLISECONDS = 20;

export function createStreamResponder(mapping: StubMapping, isTemplate: boolean): Responder {
  const { response } = mapping;
  if (!isTemplate)
    return createStaticStreamResponder(response, toRawHeaders(response.headers), true);
  const { createTemplatedStreamResponder } = loadTemplating();
  return createTemplatedStreamResponder(mapping);
}

/**
 * Encodes the chunks once. `isBodyShared` is true if the responder serves more than one request.
 */
export function createStaticStreamResponder(
  definition: ResponseDefinition,
  declaredHeaders: string[],
  isBodyShared: boolean,
): Responder {
  const { status = 200, statusMessage, stream = {} } = definition;
  const timedChunks = encodeStream(stream);
  const headers = addDefaultHeaders(declaredHeaders, stream);
  const completeBody = Buffer.concat(timedChunks.map(({ bytes }) => bytes));
  // `headers` replaces the result of `createResponse` to omit `Content-Length`, so that the
  // transfer is chunked.
  const response: MockResponse = {
    ...createResponse(status, headers, completeBody, statusMessage),
    headers,
    isBodyShared,
  };
  return (context) =>
    context.request.method === 'HEAD'
      ? response
      : { ...response, chunks: streamChunks(timedChunks, stream, context.signal) };
}

export async function* streamChunks(
  timedChunks: readonly TimedChunk[] | AsyncIterable<TimedChunk>,
  { end, interval = 0 }: StreamDefinition,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  let chunkCount = 0;
  for await (const { bytes, delayMilliseconds } of timedChunks) {
    chunkCount++;
    if (delayMilliseconds > 0 || signal.aborted) await sleep(delayMilliseconds, signal);
    if (bytes.length > 0) yield bytes;
  }
  if (end === undefined || end === 'close') return;
  if (end === 'break') await sleep(Math.max(interval, MIN_DELAY_BEFORE_ABORT_MILLISECONDS), signal);
  else if (!signal.aborted)
    await new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }));
  throw new Error(
    `The response stream was aborted after ${formatCount(chunkCount, 'chunk')} (stream.end is "${end}").`,
  );
}

/** `firstIndex` is the index of the first event or chunk in the complete stream. */
export function encodeStream(
  { events, chunks = [], interval = 0 }: StreamDefinition,
  firstIndex: number = 0,
): TimedChunk[] {
  const encoded = events
    ? events.map((event) => encodeEvent(typeof event === 'string' ? { data: event } : event))
    : chunks.map((chunk) => encodeChunk(typeof chunk === 'string' ? { body: chunk } : chunk));
  return encoded.map(([bytes, delay], index) => ({
    bytes,
    delayMilliseconds: delay ?? (firstIndex + index === 0 ? 0 : interval),
  }));
}

type EncodedChunk = [bytes: Buffer, delay: number | undefined];

/**
 * Prefixes each line of a value with its field name, so that a value cannot inject a field or an
 * event.
 */
function encodeEvent({ comment, event, id, retry, data, delay }: ServerSentEvent): EncodedChunk {
  const text = data === undefined || typeof data === 'string' ? data : getExactText(data);
  const lines = Object.entries({ '': comment, event, id, retry, data: text })
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value]) =>
      String(value)
        .split(/\r\n|[\r\n]/)
        .map((line) => `${name}: ${line}\n`),
    );
  return [Buffer.from(lines.length === 0 ? '' : `${lines.join('')}\n`), delay];
}

function encodeChunk(chunk: StreamChunk): EncodedChunk {
  const { jsonBody, delay } = chunk;
  return [
    jsonBody === undefined ? getInlineBody(chunk) : Buffer.from(`${getExactText(jsonBody)}\n`),
    delay,
  ];
}

function inferContentType({ events, chunks = [] }: StreamDefinition): string {
  if (events) return 'text/event-stream';
  const hasField = (field: keyof StreamChunk) => (chunk: string | StreamChunk) =>
    typeof chunk !== 'string' && chunk[field] !== undefined;
  if (chunks.some(hasField('base64Body'))) return 'application/octet-stream';
  return chunks.some(hasField('jsonBody')) ? 'application/x-ndjson' : 'text/plain; charset=utf-8';
}

export function addDefaultHeaders(headers: string[], stream: StreamDefinition): string[] {
  const defaults = { 'Content-Type': inferContentType(stream), 'Cache-Control': 'no-cache' };
  const missingHeaders = Object.entries(defaults).filter(
    ([name]) => !hasHeader(headers, name.toLowerCase()),
  );
  return [...missingHeaders.flat(), ...headers];
}
