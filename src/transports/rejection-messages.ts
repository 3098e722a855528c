import { METHODS } from 'node:http';
import { formatRequestLine } from '../core/journal/describe-request.js';
import { MockRequest } from '../core/match/mock-request.js';
import { formatBytes, LIMITS } from '../support/limits.js';

export interface RequestLine {
  method: string;
  url: string;
}

export const HEADER_OVERFLOW_REASON: string = `Its URL and headers exceed the limit of ${formatBytes(LIMITS.headerBytes)}. Send large values in the body.`;
export const HTTP2_REASON: string =
  'The client uses HTTP/2, as gRPC does, but this connection is HTTP/1.1. The option "http2" must not be false, and over TLS the client must offer "h2" by ALPN.';

const TLS_REASON =
  'The client started a TLS handshake, but this port serves plain HTTP. Use an http:// URL, or set the option "https".';
const NOT_HTTP_REASON =
  'The data is not an HTTP request, and the mock supports no other protocol. If the client does use HTTP/1.1, the body of its previous request was longer than its Content-Length.';
const REQUEST_LINE = /^([A-Za-z_-]{1,32}) ([^\r\n]+) HTTP\/\d\.\d\r?\n/;
const TLS_HANDSHAKE_RECORD = Buffer.from([0x16, 0x03]);

/** Returns the masked failure message. `subject` is the request, or else a noun phrase. */
export function formatRejection(subject: RequestLine | string, reason: string): string {
  const label =
    typeof subject === 'string'
      ? subject
      : formatRequestLine(
          new MockRequest({ method: subject.method, url: subject.url, rawHeaders: [] }),
        );
  return `The mock rejected ${label}. ${reason}`;
}

/** Returns `undefined` unless `bytes` starts with a complete request line. */
export function parseRequestLine(bytes: Buffer): RequestLine | undefined {
  const [, method, url] = REQUEST_LINE.exec(bytes.toString('latin1', 0, LIMITS.headerBytes)) ?? [];
  return method === undefined || url === undefined ? undefined : { method, url };
}

export function describeInvalidMethod(method: string): string {
  const upperCaseMethod = method.toUpperCase();
  return method === upperCaseMethod
    ? `Node's HTTP parser does not support the method "${method}". Use a method in http.METHODS, or send the request with mock.fetch.`
    : `HTTP methods are case-sensitive, and fetch sends "${method}" unchanged. Use "${upperCaseMethod}".`;
}

/**
 * Returns the failure message for `bytes` that an HTTP parser rejected at the start of a request.
 * It quotes only a request line, because the secrets of another protocol cannot be masked.
 */
export function describeUnparsableData(bytes: Buffer): string {
  if (bytes.subarray(0, 2).equals(TLS_HANDSHAKE_RECORD))
    return formatRejection('a connection', TLS_REASON);
  const requestLine = parseRequestLine(bytes);
  if (!requestLine) return formatRejection('a connection', NOT_HTTP_REASON);
  const { method } = requestLine;
  if (method === 'PRI') return formatRejection('a connection', HTTP2_REASON);
  return formatRejection(
    requestLine,
    METHODS.includes(method)
      ? 'It is not valid HTTP/1.1. Check its URL, its headers and the length of its body.'
      : describeInvalidMethod(method),
  );
}
