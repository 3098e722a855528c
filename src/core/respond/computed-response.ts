import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { toRawHeaders } from '../../support/headers.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { mapMaybePromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import type { StubRequest } from '../mapping/request-match.js';
import { createStubRequestFactory } from '../match/request-view.js';
import type { Responder, ResponderContext, ResponseResult } from './response.js';
import { createResponseFromDefinition, getInlineBody } from './static-responder.js';
import type { StreamReader } from './stream-reader.js';
import { createStaticStreamResponder } from './stream.js';

const loadStreamedBody = defineLazyModule(
  () => require('./streamed-body.js') as typeof import('./streamed-body.js'),
);

export interface ComputedResponse extends ResponseDefinition {
  /** Supplies the body, or the items of `stream` if that is set. */
  bodyReader?: StreamReader;
}

/** The callback of `reply(fn)`, `sse(fn)` or `stream(fn)`. */
export type ComputeResponse = (request: StubRequest) => MaybePromise<ComputedResponse>;

/** The `{parameters}` of `pathTemplate` become the `params` of each request. */
export function createComputedResponder(
  pathTemplate: string,
  computeResponse: ComputeResponse,
): Responder {
  const createStubRequest = createStubRequestFactory(pathTemplate);
  return (context) =>
    mapMaybePromise(computeResponse(createStubRequest(context.request)), (response) =>
      toResponseResult(response, context),
    );
}

function toResponseResult(
  response: ComputedResponse,
  context: ResponderContext,
): MaybePromise<ResponseResult> {
  const { fault, bodyReader, stream, headers } = response;
  if (fault) return { fault };
  if (bodyReader) return loadStreamedBody().createStreamedResponse(response, bodyReader, context);
  if (!stream) return createResponseFromDefinition(response, getInlineBody(response));
  const result = createStaticStreamResponder(response, toRawHeaders(headers), false)(context);
  return mapMaybePromise(result, (streamResult) =>
    streamResult.fault || !streamResult.chunks
      ? streamResult
      : { ...streamResult, chunks: withCompletion(streamResult.chunks, context) },
  );
}

/** The complete body is known before the first chunk, and an open stream never reaches its last. */
async function* withCompletion(
  chunks: AsyncIterable<Uint8Array>,
  context: ResponderContext,
): AsyncGenerator<Uint8Array> {
  context.completeStream?.();
  yield* chunks;
}
