import { STATUS_CODES } from 'node:http';
import type { MockResponse } from '../../core/respond/response.js';
import { percentDecode } from '../../formats/url-encoding.js';
import { getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { isRecord } from '../../support/objects.js';
import { truncate } from '../../support/text.js';
import { FieldError } from '../../support/validation.js';
import { separateTrailers } from '../../transports/http/trailers.js';
import { encodeMessage, parseMessageJson } from './message-codec.js';
import type { GrpcMethod } from './schema.js';
import {
  assertStatusName,
  decodeStatusDetails,
  isStatusName,
  STATUS_DETAILS_HEADER,
  STATUS_MESSAGE_HEADER,
  STATUS_NAME_HEADER,
  STATUS_REASON_HEADER,
  toStatusName,
} from './status.js';
import type { CallStatus } from './status.js';

/** Encoded messages, and then the status. If it throws, the stream is reset. */
export type MessageStream = AsyncGenerator<Buffer, CallStatus>;

export interface CompleteReply {
  readonly metadata: RawHeaders;
  readonly messages: readonly Buffer[];
  readonly status: CallStatus;
}

export interface StreamedReply {
  readonly metadata: RawHeaders;
  readonly stream: MessageStream;
}

/** A response of any of the protocols, before it is framed. */
export type Reply = CompleteReply | StreamedReply;

/** These describe the JSON body or the status, and so are not metadata. */
const RESERVED_HEADER =
  /^(content-(type|length|encoding)|transfer-encoding|trailer|cache-control|x-content-type-options|grpc-(status(-name|-reason|-details-bin)?|message))$/i;
/** Other gRPC implementations reject metadata over 8 KiB, and percent-encoding adds to this. */
const MAX_BODY_MESSAGE_LENGTH = 2000;

/**
 * Converts the JSON `response` of a stub. It and its stream throw a `FieldError` if that is not
 * valid for `method`.
 */
export function createReply(method: GrpcMethod, response: MockResponse, isJson: boolean): Reply {
  const { headers, getTrailers } = separateTrailers(response);
  const metadata = selectMetadata(headers);
  const status = readStatus(response, selectMetadata(getTrailers?.() ?? []));
  const encode = (json: unknown): Buffer => encodeMessage(method.responseType, json, isJson);
  // The body of a response such as a 503 is the text of the error.
  const hasMessages = status.name === 'OK' || (method.isServerStreaming && response.status < 300);
  const { chunks, body } = response;
  if (chunks && hasMessages)
    return { metadata, stream: streamMessages(method, chunks, encode, status) };
  const messages = hasMessages ? parseMessages(method, body.toString()).map(encode) : [];
  return { metadata, messages, status };
}

/** An array is several messages of a server stream, and an empty body is none. */
export function parseMessages(method: GrpcMethod, text: string): unknown[] {
  if (text.trim() === '') return method.isServerStreaming ? [] : [{}];
  const json = tryParseJson(text);
  if (json === undefined) throw new FieldError([], 'is not JSON.');
  return isMessageList(method, json) ? json : [json];
}

export function isMessageList(
  { isServerStreaming, responseType }: GrpcMethod,
  value: unknown,
): value is unknown[] {
  const isArrayMessage = /^\.google\.protobuf\.(List)?Value$/.test(responseType.fullName);
  return isServerStreaming && Array.isArray(value) && !isArrayMessage;
}

export function createMessageCountError({ name }: GrpcMethod): string {
  return `must be exactly one message, because ${name} does not stream its responses.`;
}

/** A message may span several chunks, as under `chunkedDribbleDelay`. */
async function* streamMessages(
  method: GrpcMethod,
  chunks: AsyncIterable<Uint8Array>,
  encode: (json: unknown) => Buffer,
  status: CallStatus,
): MessageStream {
  const decoder = new TextDecoder();
  let text = '';
  let messageCount = 0;
  for await (const chunk of chunks) {
    text += decoder.decode(chunk, { stream: true });
    const json = tryParseJson(text);
    if (json === undefined) continue;
    text = '';
    for (const message of isMessageList(method, json) ? json : [json]) {
      if (++messageCount > 1 && !method.isServerStreaming) break;
      yield encode(message);
    }
  }
  if (text.trim() !== '') throw new FieldError([], 'is not JSON.');
  if (messageCount !== 1 && !method.isServerStreaming)
    throw new FieldError([], createMessageCountError(method));
  return status;
}

function tryParseJson(text: string): unknown {
  try {
    return parseMessageJson(text);
  } catch {
    return undefined;
  }
}

function selectMetadata(headers: RawHeaders): string[] {
  return toHeaderPairs(headers)
    .filter(([name]) => !RESERVED_HEADER.test(name))
    .flatMap(([name, value]) => [name.toLowerCase(), value]);
}

function readStatus(response: MockResponse, trailers: string[]): CallStatus {
  const getHeader = (name: string): string | undefined =>
    getHeaderValues(response.headers, name)[0];
  const bodyStatus = response.status < 300 ? undefined : readErrorBody(response);
  const name = getHeader(STATUS_NAME_HEADER) ?? bodyStatus?.name ?? 'OK';
  assertStatusName(name, ['headers', STATUS_NAME_HEADER]);
  const message =
    getHeader(STATUS_REASON_HEADER) ??
    (percentDecode(getHeader(STATUS_MESSAGE_HEADER) ?? '') || bodyStatus?.message) ??
    '';
  const details = getHeader(STATUS_DETAILS_HEADER);
  if (details === undefined) return { name, message, trailers };
  try {
    decodeStatusDetails(details);
  } catch {
    throw new FieldError(
      ['headers', STATUS_DETAILS_HEADER],
      'is not a google.rpc.Status in base64.',
    );
  }
  return { name, message, trailers: [...trailers, STATUS_DETAILS_HEADER, details] };
}

/** The body may be a Connect error, as in a proxied or recorded response. */
function readErrorBody({ status, body }: MockResponse): Pick<CallStatus, 'name' | 'message'> {
  const text = body.toString().trim();
  const json = tryParseJson(text);
  const { code, message = '' } = isRecord(json) ? json : {};
  const name = String(code).toUpperCase().replace('CANCELED', 'CANCELLED');
  if (isStatusName(name) && name !== 'OK' && typeof message === 'string') return { name, message };
  return {
    name: toStatusName(status),
    message: truncate(text, MAX_BODY_MESSAGE_LENGTH) || (STATUS_CODES[status] ?? ''),
  };
}
