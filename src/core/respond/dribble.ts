import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { sleep } from '../../support/clock.js';
import { mapMaybePromise } from '../../support/promises.js';
import type { Responder } from './response.js';

type DribbleOptions = NonNullable<ResponseDefinition['chunkedDribbleDelay']>;

export function withDribble(respond: Responder, options: DribbleOptions): Responder {
  return (context) =>
    mapMaybePromise(respond(context), (result) =>
      result.fault || result.chunks
        ? result
        : { ...result, chunks: streamDelayedChunks(result.body, options, context.signal) },
    );
}

async function* streamDelayedChunks(
  body: Buffer,
  { numberOfChunks, totalDuration }: DribbleOptions,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const chunkCount = Math.min(numberOfChunks, body.length);
  const chunkSize = Math.floor(body.length / chunkCount);
  for (let index = 0; index < chunkCount; index++) {
    await sleep(totalDuration / chunkCount, signal);
    yield body.subarray(
      index * chunkSize,
      index === chunkCount - 1 ? undefined : (index + 1) * chunkSize,
    );
  }
}
