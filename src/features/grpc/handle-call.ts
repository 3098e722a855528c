import type { FeatureHost } from '../../control/feature-host.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { matchesRoute } from '../../core/match/request-matcher.js';
import type { HandlerResult } from '../../core/request-context.js';
import { addCorsHeaders, getAllowedOrigin } from '../../core/respond/cors.js';
import type { MockResponse } from '../../core/respond/response.js';
import { isPromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import { handleBidiStream } from './bidi-stream.js';
import type { CallLifetime } from './call-lifetime.js';
import { createEmptyReply } from './call.js';
import type { Call, CallResult } from './call.js';
import { handleClientStream } from './client-stream.js';
import { encodeReply } from './encode-reply.js';
import { readSingleMessage } from './read-messages.js';
import type { CompleteReply, MessageStream, Reply, StreamedReply } from './reply.js';
import { CallError, createStatus } from './status.js';
import type { WireFormat } from './wire-format.js';

const DISCONNECTED_RESULT: HandlerResult = { type: 'fault', fault: 'EMPTY_RESPONSE' };

/** A cached reply is in one format only. */
const responsesByReply = new WeakMap<Reply, MockResponse>();

/** It never throws or rejects. */
export function handleCall(call: Call): MaybePromise<HandlerResult> {
  let result: MaybePromise<CallResult>;
  try {
    result = dispatchCall(call);
  } catch (error) {
    result = createEmptyReply(call.toStatus(error));
  }
  if (!isPromise(result)) return completeCall(call, result);
  return call.lifetime
    .waitFor(result)
    .catch((error: unknown) => createEmptyReply(call.toStatus(error)))
    .then((resolvedResult) => completeCall(call, resolvedResult))
    .catch(() => DISCONNECTED_RESULT);
}

/** Whether a stub has the method and URL of `request`, whatever else it requires. */
export function hasStubForRoute(
  { stubs, scenarios }: FeatureHost,
  request: MockRequest,
  scenarioName?: string,
): boolean {
  return stubs
    .listActive(scenarioName === undefined ? undefined : scenarios.get(scenarioName))
    .some(({ matchers }) => matchesRoute(matchers, request));
}

/** The engine has added CORS headers to the reply of a stub, but not to a rejection. */
export function toHandlerResult(
  { settings }: FeatureHost,
  request: MockRequest,
  format: WireFormat,
  reply: Reply,
): HandlerResult {
  const response = responsesByReply.getOrInsertComputed(reply, () => encodeReply(format, reply));
  const origin = getAllowedOrigin(request, settings.cors);
  return {
    type: 'response',
    response:
      origin === undefined ? response : (addCorsHeaders(response, request, origin) as MockResponse),
  };
}

function dispatchCall(call: Call): MaybePromise<CallResult> {
  const { host, method, format, context } = call;
  if (
    format.protocol === 'connect-unary' &&
    (method.isClientStreaming || method.isServerStreaming)
  ) {
    throw new CallError(
      'UNIMPLEMENTED',
      'The method streams, so its Content-Type must be application/connect+json, application/connect+proto or that of gRPC.',
    );
  }
  if (!method.isClientStreaming)
    return call.dispatchRequest(call.createMessageRequest(readSingleMessage(call)));
  // A call that no stub can match fails now, since the client may never send or end anything.
  const emptyRequest = call.createMessageRequest();
  if (context.bodyStream && !hasStubForRoute(host, emptyRequest, context.scenarioName))
    return call.dispatchRequest(emptyRequest);
  endOnReset(host, call.lifetime);
  return method.isServerStreaming ? handleBidiStream(call) : handleClientStream(call);
}

/** The messages of a stream that one test has opened must not reach the next test. */
function endOnReset(host: FeatureHost, lifetime: CallLifetime): void {
  const endCall = (): void => lifetime.end(createStatus('CANCELLED', 'The mock was reset.'));
  host.events.on('beforeReset', endCall);
  lifetime.onEnd(() => host.events.off('beforeReset', endCall));
}

function completeCall(call: Call, result: CallResult): MaybePromise<HandlerResult> {
  if ('fault' in result) return result;
  const { host, request, format } = call;
  if (!('stream' in result)) return toHandlerResult(host, request, format, result);
  const reply = { ...result, stream: limitStream(call, call.lifetime, result.stream) };
  if (format.protocol !== 'connect-unary') return toHandlerResult(host, request, format, reply);
  return collectReply(reply).then(
    (completeReply) => toHandlerResult(host, request, format, completeReply),
    () => DISCONNECTED_RESULT,
  );
}

/** Ends `stream` at the deadline. */
async function* limitStream(
  call: Call,
  lifetime: CallLifetime,
  stream: MessageStream,
): MessageStream {
  try {
    for (;;) {
      const next = await lifetime.waitFor(stream.next());
      if (next.done) return next.value;
      yield next.value;
    }
  } catch (error) {
    return call.toStatus(error);
  }
}

async function collectReply({ metadata, stream }: StreamedReply): Promise<CompleteReply> {
  const messages: Buffer[] = [];
  let next = await stream.next();
  for (; !next.done; next = await stream.next()) messages.push(next.value);
  return { metadata, messages, status: next.value };
}
