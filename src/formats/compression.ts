import type { Transform } from 'node:stream';
import { getErrorCode, MockwrightError } from '../support/errors.js';
import { formatBytes, LIMITS } from '../support/limits.js';

type Zlib = typeof import('node:zlib');

interface Codec {
  decompress(zlib: Zlib, bytes: Buffer, options: { maxOutputLength: number }): Buffer;
  /** Like `fetch` and browsers, the stream accepts a body whose trailer is missing. */
  createStream(zlib: Zlib): Transform;
}

/** Reads gzip, and deflate with its zlib header. */
const ZLIB: Codec = {
  decompress: (zlib, bytes, options) => zlib.unzipSync(bytes, options),
  createStream: (zlib) => zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH }),
};
const RAW_DEFLATE: Codec = {
  decompress: (zlib, bytes, options) => zlib.inflateRawSync(bytes, options),
  createStream: (zlib) => zlib.createInflateRaw({ finishFlush: zlib.constants.Z_SYNC_FLUSH }),
};
const BROTLI: Codec = {
  decompress: (zlib, bytes, options) => zlib.brotliDecompressSync(bytes, options),
  createStream: (zlib) =>
    zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH }),
};
const ZSTD: Codec = {
  decompress: (zlib, bytes, options) => zlib.zstdDecompressSync(bytes, options),
  createStream: (zlib) => zlib.createZstdDecompress({ finishFlush: zlib.constants.ZSTD_e_flush }),
};

const CODECS_BY_ENCODING: ReadonlyMap<string, Codec> = new Map([
  ['gzip', ZLIB],
  ['x-gzip', ZLIB],
  ['deflate', ZLIB],
  ['br', BROTLI],
  ['zstd', ZSTD],
]);
const ZLIB_COMPRESSION_METHOD = 8;

export const SUPPORTED_ENCODINGS: readonly string[] = [...CODECS_BY_ENCODING.keys()];

/** Most mocks never see a compressed body, so `node:zlib` loads on first use. */
function loadZlib(): Zlib {
  return process.getBuiltinModule('node:zlib');
}

/** The encodings in a `Content-Encoding` value, in the order in which they must be removed. */
function parseEncodings(contentEncoding: string): string[] {
  return contentEncoding
    .split(',')
    .map((encoding) => encoding.trim().toLowerCase())
    .filter((encoding) => encoding !== '' && encoding !== 'identity')
    .reverse();
}

/**
 * Many servers send `deflate` without the zlib header that HTTP requires; `firstByte` detects that.
 */
function selectCodec(encoding: string, firstByte: number = ZLIB_COMPRESSION_METHOD): Codec {
  const isRawDeflate = encoding === 'deflate' && (firstByte & 0x0f) !== ZLIB_COMPRESSION_METHOD;
  return isRawDeflate ? RAW_DEFLATE : (CODECS_BY_ENCODING.get(encoding) as Codec);
}

export function canDecompress(contentEncoding: string): boolean {
  return parseEncodings(contentEncoding).every((encoding) => CODECS_BY_ENCODING.has(encoding));
}

/**
 * Removes every encoding that `contentEncoding` lists. Returns `undefined` if one is unknown or
 * `bytes` is not valid in it, and throws if the result exceeds `LIMITS.bodyBytes`.
 */
export function decompress(bytes: Buffer, contentEncoding: string): Buffer | undefined {
  if (!canDecompress(contentEncoding)) return undefined;
  const options = { maxOutputLength: LIMITS.bodyBytes };
  try {
    return parseEncodings(contentEncoding).reduce(
      (encoded, encoding) =>
        selectCodec(encoding, encoded[0]).decompress(loadZlib(), encoded, options),
      bytes,
    );
  } catch (error) {
    if (getErrorCode(error) !== 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw new MockwrightError(
      `The body is over the limit of ${formatBytes(LIMITS.bodyBytes)} once decompressed. Send a smaller one.`,
      'too-large',
    );
  }
}

/**
 * The streams to pipe a body through, in order. `contentEncoding` must pass `canDecompress`.
 * `firstByte` is the first byte of the encoded body, if it is known.
 */
export function createDecompressionStreams(
  contentEncoding: string,
  firstByte?: number,
): Transform[] {
  return parseEncodings(contentEncoding).map((encoding, index) =>
    selectCodec(encoding, index === 0 ? firstByte : undefined).createStream(loadZlib()),
  );
}
