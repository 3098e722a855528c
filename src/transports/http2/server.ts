import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { constants, performServerHandshake } from 'node:http2';
import type { IncomingHttpHeaders, ServerHttp2Session, ServerHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import { createTextResponse } from '../../core/respond/response.js';
import { realSetImmediate, startTimer, stopTimer } from '../../support/clock.js';
import { getErrorCode } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { CONNECT_REASON, EXPECT_REASON, TIMEOUT_REASON } from '../http/watch-http-rejections.js';
import type { RejectionListener } from '../http/watch-http-rejections.js';
import { formatRejection, HEADER_OVERFLOW_REASON } from '../rejection-messages.js';
import { Http2Request } from './request.js';
import { Http2Response } from './response.js';

const MEBIBYTE = 1024 * 1024;

/**
 * Node enforces its own limits by resetting a stream without an event. They are set beyond
 * `LIMITS`, so that the mock is the one that rejects, and can say why.
 */
const SESSION_OPTIONS = {
  settings: { initialWindowSize: MEBIBYTE, maxHeaderListSize: 16 * MEBIBYTE - 1 },
  connectionWindowSize: 16 * MEBIBYTE,
  maxHeaderListPairs: LIMITS.headerBytes,
  maxSendHeaderBlockLength: MEBIBYTE,
  /** In megabytes, including the response bodies that wait to be sent. */
  maxSessionMemory: 16_384,
  streamResetBurst: 1_000_000,
  streamResetRate: 1_000_000,
  strictSingleValueFields: false,
};

const CONNECTION_LIMIT_REASON = `The limit is ${LIMITS.http2Connections} open HTTP/2 connections. Close each client, or share one.`;
const STREAM_LIMIT_REASON = `The limit is ${LIMITS.http2Streams} open streams on one HTTP/2 connection. End or cancel the earlier requests.`;

type Rejection = [status: number, reason: string];

/** Serves the HTTP/2 connections of one listener with its HTTP/1.1 `handler`. */
export class Http2Server {
  readonly #handler: RequestListener;
  readonly #onRejection: RejectionListener | undefined;
  readonly #sessions = new Set<ServerHttp2Session>();

  constructor(handler: RequestListener, onRejection: RejectionListener | undefined) {
    this.#handler = handler;
    this.#onRejection = onRejection;
  }

  acceptConnection(socket: Socket): void {
    // The HTTP/1.1 server allows half-open sockets, and a session would not notice the client's end.
    socket.allowHalfOpen = false;
    const session = performServerHandshake(socket, SESSION_OPTIONS);
    session.on('error', (error: Error) => this.#reportSessionError(error));
    if (this.#sessions.size >= LIMITS.http2Connections) {
      this.#onRejection?.(formatRejection('a connection', CONNECTION_LIMIT_REASON));
      // Node reads the buffered preface on the next tick, and throws if the session is destroyed.
      return void realSetImmediate(() =>
        session.destroy(undefined, constants.NGHTTP2_ENHANCE_YOUR_CALM),
      );
    }
    this.#sessions.add(session);
    session.once('close', () => this.#sessions.delete(session));
    let streamCount = 0;
    const releaseStream = (): number => streamCount--;
    const acceptStream = (
      stream: ServerHttp2Stream,
      headers: IncomingHttpHeaders,
      _flags: number,
      rawHeaders: string[],
    ): void => {
      streamCount++;
      stream.on('close', releaseStream).on('error', ignoreError);
      this.#handleRequest(new Http2Request(stream, socket, headers, rawHeaders), streamCount);
    };
    session.on('stream', acceptStream);
  }

  /** Sends GOAWAY, without which a Node client emits the closed connection as an `error`. */
  closeConnections(): void {
    for (const session of this.#sessions) session.destroy();
  }

  #handleRequest(request: Http2Request, streamCount: number): void {
    const response = new Http2Response(request);
    const rejection = findRejection(request, streamCount);
    if (rejection) return this.#rejectRequest(request, response, rejection);
    if (request.headers.expect !== undefined) request.stream.additionalHeaders({ ':status': 100 });
    this.#handler(request as unknown as IncomingMessage, response as unknown as ServerResponse);
    if (request.stream.endAfterHeaders || request.isBodyStreamed) return;
    const timer = startTimer(
      () => this.#rejectRequest(request, response, [408, TIMEOUT_REASON]),
      LIMITS.requestMilliseconds,
    ).unref();
    const cancelTimeout = (): void => stopTimer(timer);
    request.stream.on('end', cancelTimeout).on('close', cancelTimeout);
  }

  #rejectRequest(
    { method, url, stream }: Http2Request,
    response: Http2Response,
    [status, reason]: Rejection,
  ): void {
    if (stream.headersSent) return stream.close();
    const message = formatRejection({ method, url }, reason);
    this.#onRejection?.(message);
    response.sendResponse(createTextResponse(status, message));
    // The rest of the body must not reach the handler.
    stream.close();
  }

  /** Any other code means that the client has disconnected or sent GOAWAY. */
  #reportSessionError(error: Error): void {
    if (getErrorCode(error) !== 'ERR_HTTP2_ERROR') return;
    this.#onRejection?.(
      formatRejection('a connection', `Its data is not valid HTTP/2: ${error.message}.`),
    );
  }
}

/** A stream emits an error for each reset, whichever side has sent it. */
function ignoreError(): void {}

function findRejection(
  { method, url, headers, rawHeaders }: Http2Request,
  streamCount: number,
): Rejection | undefined {
  if (streamCount > LIMITS.http2Streams) return [429, STREAM_LIMIT_REASON];
  if (method === 'CONNECT') return [501, CONNECT_REASON];
  if (headers.expect !== undefined && headers.expect.toLowerCase() !== '100-continue')
    return [417, EXPECT_REASON];
  const headerBytes = rawHeaders.reduce((sum, text) => sum + text.length, url.length);
  return headerBytes > LIMITS.headerBytes ? [431, HEADER_OVERFLOW_REASON] : undefined;
}
