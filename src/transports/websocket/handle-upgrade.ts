import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import type { MockListenerOptions } from '../http/mock-listener.js';

const loadHandshake = defineLazyModule(
  () => require('./handshake.js') as typeof import('./handshake.js'),
);

/** For a server's `shouldUpgradeCallback`, so that its request listener serves any other upgrade. */
export function isWebSocketRequest({ headers }: IncomingMessage): boolean {
  return /\bwebsocket\b/i.test(headers.upgrade ?? '');
}

/**
 * Serves the `upgrade` event of a `node:http` server. An upgrade to another protocol, such as
 * `h2c`, is served as an ordinary request on a connection that then closes.
 */
export function handleUpgrade(
  handler: TrafficHandler,
  incoming: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  options: MockListenerOptions = {},
): void {
  // Node has removed its own error listener from `socket`.
  socket.on('error', () => socket.destroy());
  const { serveHandshake, serveOrdinaryRequest } = loadHandshake();
  if (isWebSocketRequest(incoming)) serveHandshake(handler, incoming, socket, head, options);
  else serveOrdinaryRequest(handler, incoming, socket, options);
}
