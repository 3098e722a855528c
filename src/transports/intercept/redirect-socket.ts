import { isIP, Socket } from 'node:net';
import type { LookupFunction } from 'node:net';
import { realSetImmediate } from '../../support/clock.js';
import { runWithoutInterception } from '../../support/interception-bypass.js';
import { getUnbracketedHost } from '../../support/urls.js';
import { getInProcessProxy } from '../proxy/proxy-server.js';
import { emulateTls } from './emulate-tls.js';
import { getGateway } from './gateway.js';
import { getNetwork } from './network.js';
import type { RedirectedConnection } from './network.js';
import { LOOPBACK_ADDRESS } from './redirect-target.js';

/** The libuv handle of a socket. That of a TLS socket wraps another. */
interface SocketHandle {
  /** The socket on which a TLS socket is layered. */
  _parentWrap?: Socket;
  readStop(): void;
  close(): void;
}

/** It resolves asynchronously, so that a client's `lookup` timeout sees the event. */
const resolveToLoopback: LookupFunction = (_hostname, _options, callback) =>
  void realSetImmediate(callback, null, LOOPBACK_ADDRESS, 4);

/** Connects `socket` in plain text to a server of `connection.member`. Writes wait until then. */
export function redirectSocket(socket: Socket, connection: RedirectedConnection): void {
  const { member, origin, proxy } = connection;
  const hostname = getUnbracketedHost(origin ?? (proxy as URL));
  getNetwork().connections.set(socket, connection);
  releaseHandle(socket);
  Object.assign(socket, { connecting: true });
  if ('encrypted' in socket) emulateTls(socket, hostname);
  const target = origin ? getGateway(member) : getInProcessProxy(member);
  target.addClient(socket, connection);
  target.port
    .then((port) => {
      if (socket.destroyed) return;
      const host = isIP(hostname) ? LOOPBACK_ADDRESS : hostname;
      const options = { host, port, lookup: resolveToLoopback, family: 4 };
      runWithoutInterception(() => Socket.prototype.connect.call(socket, options as never));
      // A socket that was already reading does not start again by itself.
      socket.once('connect', () => socket.read(0));
    })
    .catch((error: Error) => socket.destroy(error));
}

/** Redirects the socket that a pool has just assigned to a request, before the request is written. */
export function redirectConnectedSocket(socket: Socket, connection: RedirectedConnection): void {
  if (socket.connecting)
    socket.prependOnceListener('connect', () => redirectSocket(socket, connection));
  // An HTTP/2 session owns the handle, and its other streams are in progress.
  else if (Reflect.get(socket, 'alpnProtocol') !== 'h2') redirectSocket(socket, connection);
  else if (!getNetwork().connections.has(socket)) socket.destroy();
}

function releaseHandle(socket: Socket): void {
  const handle = Reflect.get(socket, '_handle') as SocketHandle | null;
  if (!handle) return;
  Object.assign(socket, { _handle: null, _peername: null });
  // The server times out the unused connection of a layered handle, which must not end `socket`.
  handle.readStop();
  // Closing a layered handle closes the socket below it, which would then destroy `socket`.
  if (!handle._parentWrap) return handle.close();
  // Its handshake may be in progress, and its callbacks would act on the new handle.
  for (const name of ['onhandshakedone', 'onnewsession', 'onerror', 'onread'])
    Reflect.set(handle, name, () => undefined);
  socket.once('close', () => handle.close());
}
