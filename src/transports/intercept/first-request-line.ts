import type { Socket } from 'node:net';
import { parseRequestLine } from '../rejection-messages.js';
import type { RequestLine } from '../rejection-messages.js';
import { isControlledByOtherInterceptor } from './socket-hooks.js';

type WriteArguments = [isVector: boolean, data: unknown, encoding: string, callback: () => void];

/** Calls `listener` before the first write to `socket`, if it starts with an HTTP request line. */
export function onFirstRequestLine(socket: Socket, listener: (line: RequestLine) => void): void {
  const internals = socket as Socket & { _writeGeneric(...args: WriteArguments): void };
  const write = Reflect.get(internals, '_writeGeneric');
  let isFirstWrite = true;
  internals._writeGeneric = (...args) => {
    if (isFirstWrite) {
      isFirstWrite = false;
      const [isVector, data] = args;
      const chunk = isVector ? (data as { chunk: string }[])[0]?.chunk : (data as string);
      const line = parseRequestLine(Buffer.from(chunk ?? ''));
      if (line && !isControlledByOtherInterceptor(socket)) listener(line);
      if (socket.destroyed) return;
    }
    write.apply(socket, args);
  };
}
