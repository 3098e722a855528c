import { MockRequest } from '../../core/match/mock-request.js';
import { hasHeader } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { LIMITS } from '../../support/limits.js';

/** A request from a client in this process, with a buffered body. */
export interface InProcessRequest {
  readonly method: string;
  readonly url: URL;
  /** Names are in lower case. */
  readonly headers: RawHeaders;
  /** Truncated after the first chunk that exceeds `LIMITS.bodyBytes`. */
  readonly body: Buffer | undefined;
  readonly signal: AbortSignal | undefined;
}

const METHODS_WITH_BODY = new Set(['POST', 'PUT', 'PATCH']);

export function listHeaders(headers: Headers): string[] {
  const rawHeaders: string[] = [];
  for (const [name, value] of headers) rawHeaders.push(name, value);
  return rawHeaders;
}

export function hasFramingHeader(headers: RawHeaders): boolean {
  return hasHeader(headers, 'content-length') || hasHeader(headers, 'transfer-encoding');
}

/**
 * Adds `host` and `content-length` as an HTTP client would, so that a mapping matches the same
 * headers on every transport.
 */
export function toMockRequest({ method, url, headers, body }: InProcessRequest): MockRequest {
  const rawHeaders = hasHeader(headers, 'host') ? [...headers] : ['host', url.host, ...headers];
  if ((body !== undefined || METHODS_WITH_BODY.has(method)) && !hasFramingHeader(headers))
    rawHeaders.push('content-length', String(body?.length ?? 0));
  return new MockRequest({
    method,
    url: url.pathname + url.search,
    rawHeaders,
    rawBody: body,
    scheme: url.protocol === 'https:' || url.protocol === 'wss:' ? 'https' : 'http',
  });
}

/**
 * Stops reading after `LIMITS.bodyBytes`, and rejects when `signal` aborts, since `stream` may be
 * infinite.
 */
export async function readBodyStream(
  stream: ReadableStream<Uint8Array>,
  signal: AbortSignal | undefined,
): Promise<Buffer> {
  const reader = stream.getReader();
  // Not awaited: cancelling one branch of a teed stream settles only when the other is cancelled
  // too.
  const cancelReader = (): void => void reader.cancel(signal?.reason).catch(() => undefined);
  const chunks: Uint8Array[] = [];
  signal?.addEventListener('abort', cancelReader);
  try {
    for (let byteCount = 0; byteCount <= LIMITS.bodyBytes && !signal?.aborted;) {
      const { done, value } = await reader.read();
      if (done) break;
      chunks.push(typeof value === 'string' ? Buffer.from(value) : value);
      byteCount += value.length;
      if (byteCount > LIMITS.bodyBytes) cancelReader();
    }
  } finally {
    signal?.removeEventListener('abort', cancelReader);
  }
  signal?.throwIfAborted();
  return Buffer.concat(chunks);
}
