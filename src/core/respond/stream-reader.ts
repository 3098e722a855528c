import type { Readable } from 'node:stream';
import { types } from 'node:util';
import { MockwrightError } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';

/** Reads a Node stream, a web stream or an async iterable. */
export interface StreamReader {
  read(): Promise<{ done?: boolean | undefined; value?: unknown }>;
  /** Releases the source, even while a `read` is pending. */
  cancel(): void;
}

type StreamSource = AsyncIterable<unknown> | ReadableStream<unknown>;

const openedSources = new WeakSet<object>();

function ignoreError(): void {}

/** Returns a copy of the bytes of `value`, or `undefined` if it is not binary data. */
export function copyBytes(value: unknown): Buffer | undefined {
  if (types.isAnyArrayBuffer(value)) return Buffer.from(new Uint8Array(value));
  return ArrayBuffer.isView(value)
    ? Buffer.from(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))
    : undefined;
}

export function isStreamSource(value: unknown): value is StreamSource {
  if (typeof value !== 'object' || value === null) return false;
  return Symbol.asyncIterator in value || typeof Reflect.get(value, 'getReader') === 'function';
}

/** Throws if `source` can be read only once and is already in use. */
export function openStreamReader(source: StreamSource): StreamReader {
  const nodeStream = 'pipe' in source ? (source as unknown as Readable) : undefined;
  if (openedSources.has(source) || nodeStream?.readableEnded || Reflect.get(source, 'locked')) {
    throw new MockwrightError(
      'The body stream has already been read. Create a new stream for each response.',
    );
  }
  if ('getReader' in source) {
    const reader = source.getReader();
    return { read: () => reader.read(), cancel: () => void reader.cancel().catch(ignoreError) };
  }
  if (nodeStream || 'next' in source) openedSources.add(source);
  // With no listener, an error before the first `read` would end the process. `read` rethrows it.
  nodeStream?.on('error', ignoreError);
  const iterator = source[Symbol.asyncIterator]();
  return {
    read: async () => iterator.next(),
    cancel() {
      nodeStream?.destroy();
      Promise.resolve(iterator.return?.()).catch(ignoreError);
    },
  };
}

/**
 * Returns a factory of readers that each read all of `source`, so that a stub can respond more than
 * once. Chunks after the first `LIMITS.bodyBytes` are not retained.
 */
export function createReplayingReaders(source: StreamSource): () => StreamReader {
  const sourceReader = openStreamReader(source);
  const retainedReads: ReturnType<StreamReader['read']>[] = [];
  let readCount = 0;
  let byteCount = 0;
  const readSource: StreamReader['read'] = async () => {
    const result = await sourceReader.read();
    byteCount += (result.value as Uint8Array | undefined)?.length ?? 0;
    return result;
  };
  const readAt = async (index: number): ReturnType<StreamReader['read']> => {
    if (index < retainedReads.length) return retainedReads[index] as ReturnType<typeof readSource>;
    if (index < readCount) {
      throw new MockwrightError(
        `A body stream above ${formatBytes(LIMITS.bodyBytes)} can be sent only once. Create it in reply(fn).`,
      );
    }
    readCount++;
    const pendingRead = readSource();
    if (byteCount <= LIMITS.bodyBytes) retainedReads.push(pendingRead);
    return pendingRead;
  };
  return () => {
    let index = 0;
    return { read: () => readAt(index++), cancel() {} };
  };
}
