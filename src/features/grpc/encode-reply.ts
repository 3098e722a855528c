import { createResponse } from '../../core/respond/response.js';
import type { MockResponse } from '../../core/respond/response.js';
import { GRPC_STATUS_NAMES } from '../../formats/grpc.js';
import type { GrpcStatusName } from '../../formats/grpc.js';
import { getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import { createFrame } from './frames.js';
import type { CompleteReply, Reply, StreamedReply } from './reply.js';
import { decodeStatusDetails, encodeStatusMessage, STATUS_DETAILS_HEADER } from './status.js';
import type { CallStatus } from './status.js';
import type { WireFormat } from './wire-format.js';

const EMPTY_BODY = Buffer.alloc(0);
const GRPC_WEB_TRAILER_FLAG = 0x80;
const CONNECT_END_FLAG = 0x02;

/** From the Connect protocol's table of error codes. Any other code is a 500. */
const CONNECT_HTTP_STATUSES: Partial<Record<GrpcStatusName, number>> = {
  CANCELLED: 499,
  INVALID_ARGUMENT: 400,
  DEADLINE_EXCEEDED: 504,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  PERMISSION_DENIED: 403,
  RESOURCE_EXHAUSTED: 429,
  FAILED_PRECONDITION: 400,
  ABORTED: 409,
  OUT_OF_RANGE: 400,
  UNIMPLEMENTED: 501,
  UNAVAILABLE: 503,
  UNAUTHENTICATED: 401,
};

/** Returns the HTTP response that carries `reply`, which must be complete for a Connect unary call. */
export function encodeReply(format: WireFormat, reply: Reply): MockResponse {
  if ('stream' in reply) return encodeStreamedReply(format, reply);
  if (format.protocol === 'connect-unary') return encodeConnectUnary(format, reply);
  const { metadata, messages, status } = reply;
  const headers = ['content-type', format.contentType, ...metadata];
  const frames = messages.map((message) => createFrame(message));
  if (format.protocol !== 'grpc') {
    const body = Buffer.concat([...frames, createEndFrame(format, status)]);
    return createResponse(200, headers, encodeText(format, body));
  }
  const trailers = toGrpcTrailers(status);
  // A client retries only a "Trailers-Only" response, since headers commit it to the attempt.
  if (messages.length === 0 && metadata.length === 0 && status.name !== 'OK')
    return { status: 200, headers: [...headers, ...trailers], body: EMPTY_BODY };
  return { status: 200, headers, body: Buffer.concat(frames), getTrailers: () => trailers };
}

function encodeStreamedReply(format: WireFormat, reply: StreamedReply): MockResponse {
  const { metadata, stream } = reply;
  const hasTrailers = format.protocol === 'grpc';
  let trailers: string[] = [];
  async function* streamFrames(): AsyncGenerator<Buffer> {
    let next = await stream.next();
    for (; !next.done; next = await stream.next())
      yield encodeText(format, createFrame(next.value));
    if (hasTrailers) trailers = toGrpcTrailers(next.value);
    else yield encodeText(format, createEndFrame(format, next.value));
  }
  return {
    status: 200,
    headers: ['content-type', format.contentType, ...metadata],
    body: EMPTY_BODY,
    chunks: streamFrames(),
    getTrailers: hasTrailers ? () => trailers : undefined,
  };
}

function encodeText({ protocol }: WireFormat, bytes: Buffer): Buffer {
  return protocol === 'grpc-web-text' ? Buffer.from(bytes.toString('base64')) : bytes;
}

function toGrpcTrailers({ name, message, trailers }: CallStatus): string[] {
  const code = String(GRPC_STATUS_NAMES.indexOf(name));
  const messageField = message === '' ? [] : ['grpc-message', encodeStatusMessage(message)];
  return ['grpc-status', code, ...messageField, ...trailers];
}

/** gRPC-Web and Connect send the status in the body, because browsers cannot read trailers. */
function createEndFrame({ protocol }: WireFormat, status: CallStatus): Buffer {
  if (protocol !== 'connect-stream') {
    const lines = toHeaderPairs(toGrpcTrailers(status)).map(
      ([name, text]) => `${name}: ${text}\r\n`,
    );
    return createFrame(Buffer.from(lines.join(''), 'latin1'), GRPC_WEB_TRAILER_FLAG);
  }
  const metadata = Object.fromEntries(
    [...Map.groupBy(listConnectTrailers(status), ([name]) => name)].map(([name, pairs]) => [
      name,
      pairs.map(([, value]) => value),
    ]),
  );
  const end = { error: status.name === 'OK' ? undefined : toConnectError(status), metadata };
  return createFrame(Buffer.from(JSON.stringify(end)), CONNECT_END_FLAG);
}

function encodeConnectUnary(format: WireFormat, reply: CompleteReply): MockResponse {
  const { metadata, messages, status } = reply;
  const trailers = listConnectTrailers(status).map(([name, value]) => [`trailer-${name}`, value]);
  const headers = [...metadata, ...trailers.flat()];
  if (trailers.length > 0 && getHeaderValues(metadata, 'access-control-expose-headers').length > 0)
    headers.push('access-control-expose-headers', trailers.map(([name]) => name).join(', '));
  if (status.name === 'OK')
    return createResponse(
      200,
      ['content-type', format.contentType, ...headers],
      messages[0] ?? EMPTY_BODY,
    );
  return createResponse(
    CONNECT_HTTP_STATUSES[status.name] ?? 500,
    ['content-type', 'application/json', ...headers],
    Buffer.from(JSON.stringify(toConnectError(status))),
  );
}

function listConnectTrailers({ trailers }: CallStatus): [name: string, value: string][] {
  return toHeaderPairs(trailers).filter(([name]) => name !== STATUS_DETAILS_HEADER);
}

function toConnectError({ name, message, trailers }: CallStatus): object {
  const details = getHeaderValues(trailers, STATUS_DETAILS_HEADER)
    .flatMap(decodeStatusDetails)
    .map(({ typeUrl, value }) => ({
      type: typeUrl.slice(typeUrl.lastIndexOf('/') + 1),
      value: Buffer.from(value).toString('base64').replace(/=+$/, ''),
    }));
  const code = name === 'CANCELLED' ? 'canceled' : name.toLowerCase();
  return { code, message, ...(details.length > 0 && { details }) };
}
