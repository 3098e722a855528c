import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Http2Request } from '../http2/request.js';
import type { Http2Response } from '../http2/response.js';

// Node's compatibility objects cost a fifth of the time of an HTTP/2 request. So a listener gets an
// `Http2Request` and an `Http2Response` in their place, which have only what the mock's own needs.

export function asHttp2Request(request: IncomingMessage): Http2Request | undefined {
  return request.httpVersionMajor === 2 ? (request as unknown as Http2Request) : undefined;
}

export function asHttp2Response(response: ServerResponse): Http2Response | undefined {
  return response.req.httpVersionMajor === 2 ? (response as unknown as Http2Response) : undefined;
}

/** Returns objects with Node's complete API. Any listener but the mock's own must call it first. */
export function toNodeObjects(
  request: IncomingMessage,
  response: ServerResponse,
): [IncomingMessage, ServerResponse] {
  return asHttp2Response(response)?.createNodeObjects() ?? [request, response];
}
