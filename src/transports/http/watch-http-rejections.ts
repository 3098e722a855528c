import { errorMonitor } from 'node:events';
import type { IncomingMessage, RequestListener, Server } from 'node:http';
import type { Socket } from 'node:net';
import { LIMITS } from '../../support/limits.js';
import {
  describeUnparsableData,
  formatRejection,
  HEADER_OVERFLOW_REASON,
  HTTP2_REASON,
  parseRequestLine,
} from '../rejection-messages.js';
import type { RequestLine } from '../rejection-messages.js';

/** Receives a masked message for traffic that cannot become a `MockRequest`. */
export type RejectionListener = (message: string) => void;

/** A socket error. Node sets the fields other than `code` for an error of its HTTP parser. */
interface ClientError {
  code?: string;
  reason?: string;
  rawPacket?: Buffer;
  bytesParsed?: number;
}

export const TIMEOUT_REASON: string = `It was incomplete after the timeout of ${LIMITS.requestMilliseconds / 1000} s. End the request, and check that its Content-Length does not exceed its body.`;
const MISSING_HOST_REASON = 'It has no Host header, which HTTP/1.1 requires.';
export const EXPECT_REASON: string =
  'The only supported value of the Expect header is "100-continue".';
export const CONNECT_REASON: string =
  'The mock is not a tunneling proxy. Give the app the URL of the mock as its base URL, or use the option "intercept".';
const EXCESS_DATA_REASON =
  'The client sent more data after its end. Check that its Content-Length is the length of its body in bytes.';

/**
 * Passes each valid request of `server` to `handler`, and reports each that Node would reject
 * without an event. `server` must have `requireHostHeader: false`, since that check is silent.
 */
export function watchHttpRejections(
  server: Server,
  connectionEvent: 'connection' | 'secureConnection',
  handler: RequestListener,
  onRejection: RejectionListener,
): void {
  const latestRequests = new WeakMap<Socket, IncomingMessage>();
  const rejectRequest = (request: IncomingMessage, reason: string): void =>
    onRejection(formatRejection(request as RequestLine, reason));
  server.on('request', (request, response) => {
    latestRequests.set(request.socket, request);
    if (request.headers.host !== undefined || request.httpVersion !== '1.1')
      return handler(request, response);
    rejectRequest(request, MISSING_HOST_REASON);
    response.writeHead(400, ['Connection', 'close']).end();
  });
  server.on('checkExpectation', (request, response) => {
    rejectRequest(request, EXPECT_REASON);
    response.writeHead(417).end();
  });
  server.on('connect', (request, socket) => {
    rejectRequest(request, CONNECT_REASON);
    // Node has removed its own error listener from `socket`.
    socket.on('error', () => socket.destroy());
    socket.end('HTTP/1.1 501 CONNECT is not supported\r\nConnection: close\r\n\r\n', () =>
      socket.destroy(),
    );
  });
  // A `clientError` listener would replace Node's 400, 408 and 431 responses. The socket emits the
  // same error on the next tick, which is before any client in this process can read the response.
  server.on(connectionEvent, (socket: Socket) => {
    socket.once(errorMonitor, (error: ClientError) => {
      const message = describeClientError(error, socket, latestRequests.get(socket));
      if (message !== undefined) onRejection(message);
    });
  });
}

/** Returns `undefined` if the client only disconnected or stayed idle. */
function describeClientError(
  { code = '', reason = code, rawPacket = Buffer.alloc(0), bytesParsed = 0 }: ClientError,
  socket: Socket,
  latestRequest: IncomingMessage | undefined,
): string | undefined {
  const incompleteRequest =
    latestRequest?.complete === false ? (latestRequest as RequestLine) : undefined;
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') {
    // The timeout also closes a connection on which the client has sent nothing.
    if (socket.bytesRead === 0) return undefined;
    return formatRejection(incompleteRequest ?? 'a request', TIMEOUT_REASON);
  }
  if (!code.startsWith('HPE_') || code === 'HPE_INVALID_EOF_STATE') return undefined;
  if (code === 'HPE_PAUSED_H2_UPGRADE') return formatRejection('a connection', HTTP2_REASON);
  if (code === 'HPE_CLOSED_CONNECTION' && latestRequest)
    return formatRejection(latestRequest as RequestLine, EXCESS_DATA_REASON);
  if (code === 'HPE_INVALID_METHOD') {
    // The packet may start with an earlier, valid request.
    const lineStart = latestRequest ? rawPacket.subarray(0, bytesParsed).lastIndexOf('\n') + 1 : 0;
    return describeUnparsableData(rawPacket.subarray(lineStart));
  }
  return formatRejection(
    incompleteRequest ?? parseRequestLine(rawPacket) ?? 'a request',
    code === 'HPE_HEADER_OVERFLOW'
      ? HEADER_OVERFLOW_REASON
      : `It is not valid HTTP/1.1: ${reason} (${code}).`,
  );
}
