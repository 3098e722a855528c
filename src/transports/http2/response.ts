import type { IncomingMessage, ServerResponse } from 'node:http';
import { constants, Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import type { OutgoingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import { createTextResponse } from '../../core/respond/response.js';
import type { MockResponse } from '../../core/respond/response.js';
import type { Fault } from '../../formats/wiremock/types.js';
import { getErrorMessage } from '../../support/errors.js';
import { hasHeader } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { separateTrailers } from '../http/trailers.js';
import { writeChunks } from '../http/write-chunks.js';
import type { Http2Request } from './request.js';

const { NGHTTP2_INTERNAL_ERROR, NGHTTP2_PROTOCOL_ERROR } = constants;

/** RFC 9113, section 8.2.2, forbids these, and a mapping written for HTTP/1.1 may have them. */
const CONNECTION_HEADER_NAMES = new Set([
  'connection',
  'http2-settings',
  'keep-alive',
  'proxy-connection',
  'te',
  'transfer-encoding',
  'upgrade',
]);

/** The part of `ServerResponse` that the mock's listener uses. */
export class Http2Response {
  readonly req: Http2Request;

  constructor(request: Http2Request) {
    this.req = request;
  }

  once(event: 'close', listener: () => void): void {
    this.req.stream.once(event, listener);
  }

  destroy(): void {
    resetStream(this.req.stream);
  }

  /** Returns the objects of Node's compatibility API, on which `sendResponse` also works. */
  createNodeObjects(): [IncomingMessage, ServerResponse] {
    const { stream, headers, rawHeaders } = this.req;
    const request = new Http2ServerRequest(stream, headers, {}, rawHeaders);
    const response = new Http2ServerResponse(stream);
    const objects = [request, response] as unknown as [IncomingMessage, ServerResponse];
    Object.assign(response, {
      createNodeObjects: () => objects,
      sendResponse: (mockResponse: MockResponse) =>
        this.sendResponse(mockResponse, response.getHeaders()),
      setHeaders: (fields: ReadonlyMap<string, string>) =>
        fields.forEach((value, name) => response.setHeader(name, value)),
    });
    return objects;
  }

  /** A header of `mockResponse` replaces the one in `defaultHeaders`. */
  sendResponse(mockResponse: MockResponse, defaultHeaders?: OutgoingHttpHeaders): void {
    const { stream } = this.req;
    if (isClosed(stream)) return;
    const response = separateTrailers(mockResponse);
    const { status, body, chunks, getTrailers } = response;
    const isHead = this.req.method === 'HEAD';
    if (response.hasWrongContentLength && !isHead) return resetStream(stream);
    const hasNoBody = isHead || status === 204 || status === 205 || status === 304;
    const endStream = hasNoBody || (!chunks && !getTrailers && body.length === 0);
    const headers = toHttp2Headers([':status', String(status)], response.headers);
    for (const [name, values] of defaultHeaders ? Object.entries(defaultHeaders) : [])
      if (!hasHeader(headers, name)) headers.push(name, String(values));
    try {
      stream.respond(headers, { endStream, waitForTrailers: !endStream && !!getTrailers });
    } catch (error) {
      const message = `The mapping's response cannot be sent over HTTP/2: ${getErrorMessage(error)}.`;
      return this.sendResponse(createTextResponse(500, message));
    }
    if (endStream) return;
    if (getTrailers) {
      stream
        .removeAllListeners('wantTrailers')
        .on('wantTrailers', () => sendTrailers(stream, getTrailers()));
    }
    if (!chunks) return void stream.end(body);
    writeChunks(stream, chunks).then(
      () => stream.end(),
      () => resetStream(stream),
    );
  }

  /** Only a fault of the connection affects the other streams. */
  injectFault(fault: Fault): void {
    const { stream } = this.req;
    if (isClosed(stream)) return;
    if (fault === 'EMPTY_RESPONSE') resetStream(stream);
    else if (fault === 'RANDOM_DATA_THEN_CLOSE') stream.close(NGHTTP2_PROTOCOL_ERROR);
    else if (fault === 'MALFORMED_RESPONSE_CHUNK') {
      stream.respond({ ':status': 200 });
      stream.write('invalid', () => stream.close(NGHTTP2_PROTOCOL_ERROR));
    } else {
      // If a write of the handshake is what hits the reset, Node's client emits no error. After the
      // round trip of a ping, the client is only reading.
      const { socket } = this.req;
      stream.session?.ping(() => resetConnection(socket));
    }
  }
}

/** Node can send a reset on a plain TCP socket only, which for TLS is the one below `socket`. */
function resetConnection(socket: Socket): void {
  const tcpSocket = (socket as { _parent?: Socket | null })._parent ?? socket;
  if (!socket.destroyed && !tcpSocket.destroyed) tcpSocket.resetAndDestroy();
}

function isClosed({ destroyed, closed }: ServerHttp2Stream): boolean {
  return destroyed || closed;
}

function resetStream(stream: ServerHttp2Stream): void {
  stream.close(NGHTTP2_INTERNAL_ERROR);
}

function sendTrailers(stream: ServerHttp2Stream, trailers: RawHeaders): void {
  const fields = toHttp2Headers([], trailers);
  const record: Record<string, string[]> = Object.create(null);
  for (let index = 0; index < fields.length; index += 2)
    (record[fields[index] as string] ??= []).push(fields[index + 1] as string);
  stream.sendTrailers(record);
}

/** Appends `headers` to `fields`, and returns that. */
function toHttp2Headers(fields: string[], headers: RawHeaders): string[] {
  for (let index = 0; index < headers.length; index += 2) {
    const name = (headers[index] as string).toLowerCase();
    const value = headers[index + 1] as string;
    if (CONNECTION_HEADER_NAMES.has(name)) continue;
    // A client drops a field whose value starts or ends with a space or a tab.
    fields.push(name, value === value.trim() ? value : value.replace(/^[ \t]+|[ \t]+$/g, ''));
  }
  return fields;
}
