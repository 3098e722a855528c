import { pipeline, Readable } from 'node:stream';
import { canDecompress, createDecompressionStreams } from '../../formats/compression.js';
import type { InProcessResponse } from './dispatch-request.js';

/**
 * Decompresses the body as `fetch` does: if `contentEncoding` is unknown, the body is unchanged.
 */
export function decodeResponse(
  result: InProcessResponse,
  contentEncoding: string,
): InProcessResponse {
  const { response, hasBody } = result;
  const isEmpty = !hasBody || (!response.chunks && response.body.length === 0);
  if (isEmpty || !canDecompress(contentEncoding)) return result;
  const firstByte = response.chunks ? undefined : response.body[0];
  const chunks = createDecompressionStreams(contentEncoding, firstByte).reduce<Readable>(
    // `pipeline` propagates an error to the reader of the last stream, so the callback ignores it.
    (source, decompressor) => pipeline(source, decompressor, () => undefined),
    Readable.from(response.chunks ?? [response.body]),
  );
  return { ...result, response: { ...response, chunks } };
}
