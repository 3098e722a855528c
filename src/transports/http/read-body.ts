import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createBodyTooLargeError } from '../../support/body-too-large.js';
import type { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { asHttp2Request } from './node-objects.js';

export function hasBody(request: IncomingMessage): boolean {
  const stream = asHttp2Request(request)?.stream;
  if (stream) return !stream.endAfterHeaders;
  const { headers } = request;
  const length = headers['content-length'];
  return length === undefined ? headers['transfer-encoding'] !== undefined : length !== '0';
}

/**
 * Calls neither callback if the client disconnects first. It uses callbacks because a promise is
 * slower on this hot path.
 */
export function collectBody(
  request: IncomingMessage,
  onBody: (body: Buffer) => void,
  onTooLarge: (error: MockwrightError) => void,
  maxBytes: number = LIMITS.bodyBytes,
): void {
  // An HTTP/2 stream also emits `end` after a reset.
  const stream = asHttp2Request(request)?.stream;
  const source: Readable = stream ?? request;
  const chunks: Buffer[] = [];
  let byteCount = 0;
  const emitBody = (): void => {
    if (stream?.closed) return;
    onBody(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
  };
  const rejectBody = (): void => {
    source.off('data', addChunk).off('end', emitBody).resume();
    onTooLarge(createBodyTooLargeError(maxBytes));
  };
  const addChunk = (chunk: Buffer): void => {
    byteCount += chunk.length;
    if (byteCount > maxBytes) rejectBody();
    else chunks.push(chunk);
  };
  if (Number(request.headers['content-length']) > maxBytes) rejectBody();
  else source.on('data', addChunk).on('end', emitBody);
}

/** Rejects if the body exceeds `maxBytes` or the client disconnects. */
export function readBody(request: IncomingMessage, maxBytes?: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    request.once('error', reject);
    collectBody(request, resolve, reject, maxBytes);
  });
}
