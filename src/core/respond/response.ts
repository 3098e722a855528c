import type { Fault } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import {
  getHeaderValues,
  hasHeader,
  sanitizeHeaderValue,
  toHeaderPairs,
} from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import type { MockRequest } from '../match/mock-request.js';

export interface MockResponse {
  readonly fault?: undefined;
  readonly status: number;
  readonly statusMessage?: string | undefined;
  readonly headers: RawHeaders;
  /** The complete body. If `chunks` is set, it is used only by the journal and may be empty. */
  readonly body: Buffer;
  /** Streamed instead of `body`. If the iterator throws, the connection is destroyed. */
  readonly chunks?: AsyncIterable<Uint8Array> | undefined;
  /** Called after the body has been sent. */
  readonly getTrailers?: (() => RawHeaders) | undefined;
  /**
   * Many responses reference the same `body`, so it does not count toward the journal's size limit.
   */
  readonly isBodyShared?: boolean;
  /** The mapping declares a `Content-Length` that differs from the length of `body`. */
  readonly hasWrongContentLength?: boolean;
}

export type ResponseResult = MockResponse | { readonly fault: Fault };

export interface BodyFileReader {
  /** Reads `name` from `__files`, or throws an error that lists the searched directories. */
  readBodyFile(name: string): Buffer;
  /** Reads `name` from the root's `data` directory, if it is there. */
  readDataFile?(name: string): Buffer | undefined;
}

/** The data and services that a responder may use while it handles one request. */
export interface ResponderContext {
  readonly request: MockRequest;
  /** The ID of the request's journal entry, if it has one. */
  readonly requestId?: string;
  /** Regular expressions for the environment variables that a template may read. */
  readonly permittedSystemKeys?: readonly string[];
  /** The scenario that serves the request. */
  readonly scenarioName?: string;
  readonly bodyFiles: BodyFileReader;
  /** Aborts when the exchange ends, the client disconnects, or the mock is reset or stopped. */
  readonly signal: AbortSignal;
  /** Aborts when the mock is reset or stopped; for work that outlives the exchange. */
  readonly resetSignal: AbortSignal;
  /** Fails the test with an `error` that does not replace the response. */
  reportError(error: unknown): void;
  /**
   * Counts the `bytes` that a streamed response added to its `body` after the responder returned.
   */
  addJournalBytes(bytes: number): void;
  /** Announces that the `body` of a streamed response is complete, so that it can be checked. */
  completeStream?(): void;
}

/** If it throws, the mock responds with 500 and the test fails. */
export type Responder = (context: ResponderContext) => ResponseResult | Promise<ResponseResult>;

/**
 * Adds `Content-Length` unless `declaredHeaders` has a framing header or `status` allows no body.
 */
export function createResponse(
  status: number,
  declaredHeaders: RawHeaders,
  body: Buffer,
  statusMessage?: string,
): MockResponse {
  const isChunked = hasHeader(declaredHeaders, 'transfer-encoding');
  // Recordings may contain both `Transfer-Encoding` and `Content-Length`, and clients reject that.
  // Unlike with 204 and 304, clients wait for the body that the length of a 205 announces.
  const headers =
    isChunked || status === 205
      ? toHeaderPairs(declaredHeaders)
          .filter(([name]) => !/^content-length$/i.test(name))
          .flat()
      : declaredHeaders;
  const [declaredLength] = getHeaderValues(headers, 'content-length');
  const hasFramingHeader = declaredLength !== undefined || isChunked;
  const hasNoBody = status === 204 || status === 205 || status === 304 || status < 200;
  assertValidHeaderValues(headers);
  return {
    status,
    statusMessage,
    headers:
      hasFramingHeader || hasNoBody ? headers : [...headers, 'Content-Length', String(body.length)],
    body: hasNoBody ? Buffer.alloc(0) : body,
    // Initialized here, because a spread copy that adds a field gets a new V8 hidden class, which
    // slows every read.
    isBodyShared: false,
    chunks: undefined,
    hasWrongContentLength:
      declaredLength !== undefined && !hasNoBody && Number(declaredLength) !== body.length,
  };
}

/** Returns the length of the body, or 0 for a fault or a shared body. */
export function countUnsharedBytes(result: ResponseResult): number {
  return result.fault || result.isBodyShared ? 0 : result.body.length;
}

export function createTextResponse(status: number, text: string): MockResponse {
  const headers = [
    'Content-Type',
    'text/plain; charset=utf-8',
    'X-Content-Type-Options',
    'nosniff',
  ];
  return createResponse(status, headers, Buffer.from(`${text}\n`));
}

function assertValidHeaderValues(headers: RawHeaders): void {
  for (const [name, value] of toHeaderPairs(headers)) {
    if (sanitizeHeaderValue(value) === value) continue;
    throw new MockwrightError(
      `The response header ${name} contains a line break or a character that is invalid in HTTP. Percent-encode it.`,
    );
  }
}
