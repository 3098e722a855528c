import { on, once } from 'node:events';
import { WebSocket } from 'ws';
import type { ClientOptions } from 'ws';

export function toWebSocketUrl(baseUrl: string, path: string) {
  return baseUrl.replace(/^http/, 'ws') + path;
}

/** An open `ws` client. `receive` returns text as a string, and a binary message as a Buffer. */
export async function connectClient(
  baseUrl: string,
  path: string,
  { protocols, ...options }: ClientOptions & { protocols?: string[] } = {},
) {
  const socket = new WebSocket(toWebSocketUrl(baseUrl, path), protocols, options);
  const messages = on(socket, 'message');
  const closed = new Promise<[number, string]>((resolve) =>
    socket.on('close', (code, reason) => resolve([code, reason.toString()])),
  );
  await once(socket, 'open');
  const receive = async () => {
    const [data, isBinary] = (await messages.next()).value;
    return isBinary ? data : data.toString();
  };
  const send = (message: unknown) =>
    socket.send(
      typeof message === 'string' || message instanceof Uint8Array
        ? message
        : JSON.stringify(message),
    );
  return {
    socket,
    closed,
    send,
    receive,
    request(message: unknown) {
      send(message);
      return receive();
    },
    /** Resolves once the mock has handled each earlier message, and its replies have arrived. */
    async flush() {
      socket.ping();
      await once(socket, 'pong');
    },
  };
}

/** The HTTP response with which the mock rejects a handshake. */
export async function getRejection(baseUrl: string, path: string, options: ClientOptions = {}) {
  const socket = new WebSocket(toWebSocketUrl(baseUrl, path), options);
  const [, response] = await once(socket, 'unexpected-response');
  return { status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() };
}

export function createChannel(urlPath: string) {
  return { type: 'websocket', initiatingRequestPattern: { urlPath } };
}

/** A message mapping that replies with `body` to `text` on `/feed`. */
export function createMessageMapping(text: string, body: unknown, extraFields: object = {}) {
  return {
    trigger: { channel: createChannel('/feed'), message: { body: { equalTo: text } } },
    actions: [{ type: 'send', message: { body } }],
    ...extraFields,
  };
}
