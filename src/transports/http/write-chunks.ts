import type { Writable } from 'node:stream';

/** Returns early if `destination` is destroyed, and rejects if `chunks` throws. */
export async function writeChunks(
  destination: Pick<Writable, 'destroyed' | 'write'>,
  chunks: AsyncIterable<Uint8Array>,
): Promise<void> {
  for await (const chunk of chunks) {
    if (destination.destroyed) return;
    // Awaiting the write applies back-pressure, and flushes each chunk before a later abort.
    await new Promise((resolve) => destination.write(chunk, resolve));
  }
}
