import type { Socket } from 'node:net';
import type { FeatureHost } from '../../control/feature-host.js';
import { realSetImmediate, waitForEventLoop } from '../../support/clock.js';
import type { Listener } from '../http/listener.js';
import { getNetwork } from './network.js';
import type { RedirectedConnection } from './network.js';

export const LOOPBACK_ADDRESS = '127.0.0.1';

export interface RedirectedClient {
  readonly socket: Socket;
  readonly connection: RedirectedConnection;
}

/** A loopback server of one mock, with the sockets in this process that are redirected to it. */
export class RedirectTarget {
  readonly port: Promise<number>;
  readonly #clients = new Set<RedirectedClient>();
  readonly #clientsByPort = new Map<number | undefined, RedirectedClient>();

  constructor(
    host: FeatureHost,
    listen: (target: RedirectTarget) => Promise<Pick<Listener, 'port' | 'close'>>,
  ) {
    const pendingListener = listen(this);
    this.port = pendingListener.then(({ port }) => port);
    host.onStop(async () => {
      // A pool assigns a socket to a request one tick before the request can move it to its mock.
      await new Promise((resolve) => realSetImmediate(resolve));
      for (const client of this.#clients) closeClient(client);
      // A pool removes a socket on its `close` event.
      await waitForEventLoop();
      await (await pendingListener).close();
    });
  }

  /** Call before `socket` connects. */
  addClient(socket: Socket, connection: RedirectedConnection): void {
    const client = { socket, connection };
    let localPort: number | undefined;
    const removeClient = (): void => {
      socket.off('close', removeClient).off('redirect', removeClient);
      this.#clients.delete(client);
      if (this.#clientsByPort.get(localPort) === client) this.#clientsByPort.delete(localPort);
    };
    socket.emit('redirect');
    this.#clients.add(client);
    socket.on('close', removeClient).on('redirect', removeClient);
    socket.prependOnceListener('connect', () =>
      this.#clientsByPort.set((localPort = socket.localPort), client),
    );
  }

  /** Returns `undefined` if another process has opened the connection of `serverSocket`. */
  findClient(serverSocket: Socket): RedirectedClient | undefined {
    return this.#clientsByPort.get(serverSocket.remotePort);
  }
}

/** A pool must not reuse the socket. Without a listener, its `error` would be an uncaught one. */
function closeClient({ socket }: RedirectedClient): void {
  getNetwork().connections.delete(socket);
  socket.on('error', () => undefined).destroy();
}
