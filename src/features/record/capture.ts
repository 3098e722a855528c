import type { MockRequest } from '../../core/match/mock-request.js';
import type { MockResponse } from '../../core/respond/response.js';
import { decompress, SUPPORTED_ENCODINGS } from '../../formats/compression.js';
import { MockwrightError } from '../../support/errors.js';
import { getHeaderValues } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';

export interface CapturedRequest {
  method: string;
  /** The path and query, percent-encoded. */
  url: string;
  headers: RawHeaders;
  /** `undefined` if the request had a body that the HAR file does not contain. */
  body: Buffer | undefined;
}

export interface CapturedResponse {
  status: number;
  headers: RawHeaders;
  body: Buffer;
}

/** One request and its complete response, with both bodies decompressed. */
export interface Capture {
  request: CapturedRequest;
  response: CapturedResponse;
  /** The upstream URL that `request.url` is relative to, without a trailing slash. */
  baseUrl: string;
}

export const EMPTY_BODY: Buffer = Buffer.alloc(0);

export function createCapture(
  request: MockRequest,
  response: MockResponse,
  baseUrl: string,
): Capture {
  const { method, url, rawHeaders, body } = request;
  const { status, headers } = response;
  return {
    request: { method, url, headers: rawHeaders, body: body?.bytes ?? EMPTY_BODY },
    response: { status, headers, body: decodeResponseBody(response) },
    baseUrl,
  };
}

export function hasSameResponse(
  { response: left }: Capture,
  { response: right }: Capture,
): boolean {
  return (
    left.status === right.status &&
    left.body.equals(right.body) &&
    getHeaderValues(left.headers, 'location')[0] === getHeaderValues(right.headers, 'location')[0]
  );
}

/** Throws if `body` cannot be decompressed, because its secrets could not be redacted. */
function decodeResponseBody({ headers, body }: MockResponse): Buffer {
  if (body.length === 0) return body;
  const encoding = getHeaderValues(headers, 'content-encoding').join(', ');
  const decodedBytes = decompress(body, encoding);
  if (decodedBytes) return decodedBytes;
  throw new MockwrightError(
    `The response's Content-Encoding is "${encoding}", and its body cannot be decoded with it. Recording supports ${SUPPORTED_ENCODINGS.join(', ')}.`,
  );
}
