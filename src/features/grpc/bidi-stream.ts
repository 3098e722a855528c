import { Readable } from 'node:stream';
import type { MaybePromise } from '../../support/promises.js';
import { createEmptyReply } from './call.js';
import type { Call, CallResult } from './call.js';
import { readMessageStream } from './read-messages.js';
import type { MessageStream, Reply } from './reply.js';
import type { CallStatus } from './status.js';

/** How many messages are journaled ahead of a delayed reply. Flow control holds back the rest. */
const MAX_PENDING_REPLIES = 1000;

/** The wrapper keeps a generator from awaiting `result`. */
interface PendingReply {
  result: MaybePromise<CallResult>;
}

/** Each message is matched on arrival, and the replies are sent in the order of the messages. */
export async function handleBidiStream(call: Call): Promise<CallResult> {
  const queue = Readable.from(dispatchMessages(call), { highWaterMark: MAX_PENDING_REPLIES });
  // If the client disconnects, nothing may be left to read the error.
  queue.on('error', () => {});
  call.lifetime.onEnd(() => queue.destroy());
  const pendingReplies = queue[Symbol.asyncIterator]() as AsyncIterator<PendingReply, undefined>;
  const readResult = async (): Promise<CallResult | undefined> =>
    (await pendingReplies.next()).value?.result;
  const firstResult = (await readResult()) as CallResult;
  const isFinal = 'fault' in firstResult || ('status' in firstResult && !isOk(firstResult.status));
  if (isFinal) return firstResult;
  return { metadata: firstResult.metadata, stream: concatenateReplies(firstResult, readResult) };
}

async function* dispatchMessages(call: Call): AsyncGenerator<PendingReply> {
  let isEmpty = true;
  try {
    for await (const payload of readMessageStream(call)) {
      if (call.lifetime.hasEnded) return;
      isEmpty = false;
      const result = call.dispatchRequest(call.createMessageRequest(payload));
      yield { result };
      if ('fault' in result || ('status' in result && !isOk(result.status))) return;
    }
    if (isEmpty && !call.lifetime.hasEnded)
      yield { result: call.dispatchRequest(call.createMessageRequest()) };
  } catch (error) {
    yield { result: createEmptyReply(call.toStatus(error)) };
  }
}

/** The first error ends the stream. Otherwise, it ends after the client's, with the last trailers. */
async function* concatenateReplies(
  firstReply: Reply,
  readResult: () => Promise<CallResult | undefined>,
): MessageStream {
  for (let reply = firstReply; ;) {
    if ('messages' in reply) yield* reply.messages;
    const status = 'stream' in reply ? yield* reply.stream : reply.status;
    const nextResult = isOk(status) ? await readResult() : undefined;
    if (!nextResult) return status;
    if ('fault' in nextResult) throw new Error(`The stub has the fault ${nextResult.fault}.`);
    reply = nextResult;
  }
}

function isOk({ name }: CallStatus): boolean {
  return name === 'OK';
}
