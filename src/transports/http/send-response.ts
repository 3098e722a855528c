import type { ServerResponse } from 'node:http';
import type { HandlerResult } from '../../core/request-context.js';
import { createTextResponse } from '../../core/respond/response.js';
import type { MockResponse } from '../../core/respond/response.js';
import type { Fault } from '../../formats/wiremock/types.js';
import { getErrorMessage } from '../../support/errors.js';
import { toHeaderPairs, toReasonPhrase } from '../../support/headers.js';
import { asHttp2Response } from './node-objects.js';
import { separateTrailers } from './trailers.js';
import { writeChunks } from './write-chunks.js';

const MAX_CONCATENATED_BODY_BYTES = 1024;
const INVALID_HTTP_DATA = 'this is not HTTP~^~^~\r\n';

export function sendResult(serverResponse: ServerResponse, result: HandlerResult): void {
  if (result.type === 'fault') injectFault(serverResponse, result.fault);
  else sendResponse(serverResponse, result.response);
}

export function sendResponse(serverResponse: ServerResponse, mockResponse: MockResponse): void {
  const http2Response = asHttp2Response(serverResponse);
  if (http2Response) return http2Response.sendResponse(mockResponse);
  const response = separateTrailers(mockResponse);
  const { status, statusMessage } = response;
  const headers = (
    response.getTrailers ? toChunkedHeaders(serverResponse, response) : response.headers
  ) as string[];
  try {
    if (statusMessage === undefined) serverResponse.writeHead(status, headers);
    else serverResponse.writeHead(status, toReasonPhrase(statusMessage), headers);
  } catch (error) {
    return sendHeaderError(serverResponse, error);
  }
  if (response.chunks) void sendChunks(serverResponse, response, response.chunks);
  else if (hasWrongLength(serverResponse, response)) serverResponse.destroy();
  else {
    addTrailers(serverResponse, response);
    sendBody(serverResponse, response.body);
  }
}

/**
 * Only a chunked body has trailers. Node chunks one that has no `Content-Length`, and rejects a
 * `Trailer` header on a response that it cannot chunk.
 */
function toChunkedHeaders({ req }: ServerResponse, { status, headers }: MockResponse): string[] {
  const isChunked =
    req.httpVersion === '1.1' && req.method !== 'HEAD' && status !== 204 && status !== 304;
  const omittedName = isChunked ? 'content-length' : 'trailer';
  return toHeaderPairs(headers)
    .filter(([name]) => name.toLowerCase() !== omittedName)
    .flat();
}

function addTrailers(serverResponse: ServerResponse, { getTrailers }: MockResponse): void {
  if (getTrailers) serverResponse.addTrailers(toHeaderPairs(getTrailers()));
}

/** Node concatenates a string body with the headers, but writes a `Buffer` as a separate chunk. */
function sendBody(serverResponse: ServerResponse, body: Buffer): void {
  if (body.length > MAX_CONCATENATED_BODY_BYTES) serverResponse.end(body);
  else serverResponse.end(body.toString('latin1'), 'latin1');
}

/** Uncaught, an error for a header that Node rejects would end the process. */
function sendHeaderError(serverResponse: ServerResponse, error: unknown): void {
  const { headers, body } = createTextResponse(
    500,
    `The mapping's headers cannot be sent: ${getErrorMessage(error)}.`,
  );
  serverResponse.writeHead(500, 'Internal Server Error', headers as string[]).end(body);
}

/**
 * As in WireMock, a wrong `Content-Length` aborts the response, so that the client does not hang.
 */
function hasWrongLength({ req }: ServerResponse, { hasWrongContentLength }: MockResponse): boolean {
  return hasWrongContentLength === true && req.method !== 'HEAD';
}

async function sendChunks(
  serverResponse: ServerResponse,
  response: MockResponse,
  chunks: AsyncIterable<Uint8Array>,
): Promise<void> {
  serverResponse.flushHeaders();
  try {
    await writeChunks(serverResponse, chunks);
    addTrailers(serverResponse, response);
    serverResponse.end();
  } catch {
    serverResponse.destroy();
  }
}

function injectFault(serverResponse: ServerResponse, fault: Fault): void {
  const http2Response = asHttp2Response(serverResponse);
  if (http2Response) return http2Response.injectFault(fault);
  const { socket } = serverResponse;
  if (!socket || socket.destroyed) return;
  if (fault === 'RANDOM_DATA_THEN_CLOSE') socket.end(INVALID_HTTP_DATA);
  else if (fault === 'MALFORMED_RESPONSE_CHUNK')
    socket.end(`HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${INVALID_HTTP_DATA}`);
  // Node can send a reset on a plain TCP socket only.
  else if (fault !== 'EMPTY_RESPONSE' && !('encrypted' in socket)) socket.resetAndDestroy();
  else socket.destroy();
}
