import type { Call } from './call.js';
import { createSizeError, decompressMessage, FrameReader } from './frames.js';
import { CallError } from './status.js';
import { getBinaryBody, getMessageEncoding } from './wire-format.js';

// Both functions return the undecoded messages of a call, and throw a `CallError`.

export function readSingleMessage({ request, format, context }: Call): Buffer {
  if (context.isBodyTruncated) throw createSizeError('Its body');
  const body = getBinaryBody(request, format);
  const encoding = getMessageEncoding(request, format);
  if (format.protocol === 'connect-unary')
    return encoding === '' ? body : decompressMessage(body, encoding);
  const reader = new FrameReader(encoding);
  const [message, extraMessage] = reader.readMessages(body);
  if (!extraMessage) reader.assertComplete();
  if (message && !extraMessage) return message;
  throw new CallError('UNIMPLEMENTED', 'The method takes exactly one message.');
}

/** HTTP/1.1 and `mock.fetch` deliver the messages of a stream only when it is complete. */
export async function* readMessageStream(call: Call): AsyncGenerator<Buffer> {
  const { request, format, context } = call;
  if (context.isBodyTruncated) throw createSizeError('Its body');
  const reader = new FrameReader(getMessageEncoding(request, format));
  for await (const chunk of context.bodyStream ?? [getBinaryBody(request, format)])
    yield* reader.readMessages(chunk);
  reader.assertComplete();
}
