import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';

type SocketListener = (socket: Socket) => void;

/** The start of HTTP/2's connection preface. `PRI` is reserved, so no HTTP/1.1 request has it. */
const PREFACE_START = 'PRI * HTTP/2';
const TIMEOUT_RESPONSE = 'HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n';

/**
 * Passes each HTTP/2 connection of `server` to `acceptHttp2`. Node's listener for
 * `connectionEvent` must be the only one so far; it gets the other connections.
 */
export function divertHttp2Connections(
  server: Server,
  connectionEvent: 'connection' | 'secureConnection',
  acceptHttp2: SocketListener,
): void {
  const nodeListener = server.listeners(connectionEvent)[0] as SocketListener;
  const acceptHttp1 = nodeListener.bind(server);
  server.off(connectionEvent, nodeListener).on(connectionEvent, (socket: Socket) => {
    if (connectionEvent === 'connection')
      selectByPreface(socket, server.headersTimeout, acceptHttp1, acceptHttp2);
    else if ((socket as TLSSocket).alpnProtocol === 'h2') acceptHttp2(socket);
    else acceptHttp1(socket);
  });
}

/** Only the first packet passes through JavaScript. After it, the native parser reads `socket`. */
function selectByPreface(
  socket: Socket,
  timeoutMilliseconds: number,
  acceptHttp1: SocketListener,
  acceptHttp2: SocketListener,
): void {
  let previousBytes: Buffer | undefined;
  const destroySocket = (): void => void socket.destroy();
  const closeIdleSocket = (): void => void socket.end(TIMEOUT_RESPONSE, destroySocket);
  const inspectChunk = (chunk: Buffer): void => {
    const bytes = previousBytes ? Buffer.concat([previousBytes, chunk]) : chunk;
    const start = bytes.toString('latin1', 0, PREFACE_START.length);
    if (start !== PREFACE_START && PREFACE_START.startsWith(start)) {
      previousBytes = bytes;
      return;
    }
    socket.off('data', inspectChunk).off('error', destroySocket).off('end', destroySocket);
    socket.setTimeout(0, closeIdleSocket);
    if (start === PREFACE_START) {
      socket.pause().unshift(bytes);
      acceptHttp2(socket);
    } else {
      acceptHttp1(socket);
      socket.emit('data', bytes);
    }
  };
  socket.on('data', inspectChunk).on('error', destroySocket).on('end', destroySocket);
  socket.setTimeout(timeoutMilliseconds, closeIdleSocket);
}
