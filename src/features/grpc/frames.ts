import { canDecompress, decompress } from '../../formats/compression.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { CallError } from './status.js';

// gRPC, gRPC-Web and Connect streams prefix each message with one byte of flags and its length.
const PREFIX_BYTES = 5;
const COMPRESSED_FLAG = 1;

export function createFrame(payload: Buffer, flags: number = 0): Buffer {
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + payload.length);
  frame[0] = flags;
  frame.writeUInt32BE(payload.length, 1);
  frame.set(payload, PREFIX_BYTES);
  return frame;
}

export function createSizeError(subject: string): CallError {
  return new CallError(
    'RESOURCE_EXHAUSTED',
    `${subject} exceeds the limit of ${formatBytes(LIMITS.bodyBytes)}. Send less data.`,
  );
}

export function decompressMessage(payload: Buffer, encoding: string): Buffer {
  if (!canDecompress(encoding))
    throw new CallError('UNIMPLEMENTED', 'Its compression is not gzip, deflate, br or zstd.');
  let message: Buffer | undefined;
  try {
    message = decompress(payload, encoding);
  } catch {
    throw createSizeError('A decompressed message');
  }
  if (message) return message;
  throw new CallError('INTERNAL', 'A message cannot be decompressed with the declared encoding.');
}

/** Splits a request body into its decompressed messages. Its methods throw a `CallError`. */
export class FrameReader {
  readonly #encoding: string;
  #chunks: Buffer[] = [];
  #byteCount = 0;
  /** Chunks are joined only at this size, so that a large message is copied once. */
  #requiredBytes = PREFIX_BYTES;

  constructor(encoding: string) {
    this.#encoding = encoding;
  }

  /** Yields the messages that `chunk` completes. */
  *readMessages(chunk: Buffer): Generator<Buffer> {
    this.#chunks.push(chunk);
    this.#byteCount += chunk.length;
    if (this.#byteCount < this.#requiredBytes) return;
    const bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    let offset = 0;
    for (;;) {
      const hasPrefix = bytes.length - offset >= PREFIX_BYTES;
      const length = hasPrefix ? bytes.readUInt32BE(offset + 1) : 0;
      if (hasPrefix && (bytes[offset] as number) > COMPRESSED_FLAG)
        throw new CallError('INTERNAL', 'Its body is not a sequence of length-prefixed messages.');
      if (length > LIMITS.bodyBytes) throw createSizeError('A message');
      this.#requiredBytes = PREFIX_BYTES + length;
      const end = offset + this.#requiredBytes;
      if (end > bytes.length) break;
      const payload = bytes.subarray(offset + PREFIX_BYTES, end);
      yield bytes[offset] === 0 ? payload : decompressMessage(payload, this.#encoding);
      offset = end;
    }
    this.#byteCount = bytes.length - offset;
    this.#chunks = this.#byteCount === 0 ? [] : [bytes.subarray(offset)];
  }

  assertComplete(): void {
    if (this.#byteCount > 0)
      throw new CallError('INTERNAL', 'Its body ends in the middle of a message.');
  }
}
