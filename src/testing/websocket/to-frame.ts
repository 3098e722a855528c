import { types } from 'node:util';
import type { Frame } from '../../features/messages/frame.js';
import type { ReplyMessages } from '../../features/messages/reply-steps.js';
import { MockwrightError } from '../../support/errors.js';
import { isFieldError } from '../../support/validation.js';
import { cloneJsonValue } from '../response-definition.js';

function createBinaryFrame(bytes: Uint8Array): Frame {
  return { data: Buffer.from(bytes), isBinary: true };
}

/** Copies `message`, so that later changes have no effect. Throws for a value that JSON cannot represent. */
export function toFrame(message: unknown): Frame {
  if (typeof message === 'string') return { data: Buffer.from(message), isBinary: false };
  if (types.isAnyArrayBuffer(message)) return createBinaryFrame(new Uint8Array(message));
  if (types.isArrayBufferView(message))
    return createBinaryFrame(
      new Uint8Array(message.buffer, message.byteOffset, message.byteLength),
    );
  if (message === undefined)
    throw new MockwrightError('The message is undefined. Pass text, bytes or plain data.');
  try {
    return toFrame(JSON.stringify(cloneJsonValue(message)));
  } catch (error) {
    throw isFieldError(error) ? new MockwrightError(`The message ${error.message}`) : error;
  }
}

async function* convertLazily(
  messages: Iterable<unknown> | AsyncIterable<unknown>,
): AsyncGenerator<Frame> {
  for await (const message of messages) yield toFrame(message);
}

export function toReplyMessages(messages: unknown): ReplyMessages {
  if (Array.isArray(messages)) return messages.map(toFrame);
  const isIterable =
    typeof messages === 'object' &&
    messages !== null &&
    !types.isArrayBufferView(messages) &&
    (Symbol.iterator in messages || Symbol.asyncIterator in messages);
  if (isIterable) return convertLazily(messages as Iterable<unknown>);
  throw new MockwrightError(
    'The function of replyStream() must return an array or an iterable of messages. For one message, use reply().',
  );
}
