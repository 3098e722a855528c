const LINE_BREAK = '\r\n';
const CHUNK_HEADER = /^([\da-f]+)(?:;.*)?$/i;

/**
 * Removes the chunk sizes, signatures and trailers with which AWS SDKs frame a streamed upload.
 * Returns `undefined` if `bytes` is not in that encoding.
 */
export function decodeAwsChunked(bytes: Buffer): Buffer | undefined {
  const output = Buffer.allocUnsafe(bytes.length);
  let outputLength = 0;
  for (let offset = 0; ;) {
    const headerEnd = bytes.indexOf(LINE_BREAK, offset);
    const sizeText = CHUNK_HEADER.exec(bytes.toString('latin1', offset, headerEnd))?.[1];
    if (headerEnd < 0 || sizeText === undefined) return undefined;
    const start = headerEnd + LINE_BREAK.length;
    const end = start + parseInt(sizeText, 16);
    if (end === start) return output.subarray(0, outputLength);
    offset = end + LINE_BREAK.length;
    if (offset > bytes.length || bytes.toString('latin1', end, offset) !== LINE_BREAK)
      return undefined;
    outputLength += bytes.copy(output, outputLength, start, end);
  }
}
