import type { Socket } from 'node:net';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { MswOrigin } from '../clients/mock-origins.js';
import { toOriginUrl } from '../intercept/network.js';
import { describeUnparsableData, parseRequestLine } from '../rejection-messages.js';
import { getInterceptorRegistry } from './interceptor-registry.js';

/** The `connection` event of the socket interceptor in `@mswjs/interceptors/net`. */
interface ConnectionEvent {
  connectionOptions: { host?: string; port?: number | string };
  /** The server's end of the connection. */
  socket: Socket;
  /** MSW passes `rewriteRequest` only for a request that it has parsed. */
  controller: { passthrough(rewriteRequest?: unknown): unknown };
}

/**
 * MSW sends data that it cannot parse to the real host, and calls no handler. For an origin in
 * `origins`, this closes the connection instead and reports a failure. It has no effect
 * unless an MSW server is listening, and it lasts until that server closes.
 */
export function blockUnparsableTraffic(origins: Iterable<MswOrigin>): void {
  const guardConnection = ({ connectionOptions, socket, controller }: ConnectionEvent): void => {
    if (!findHandler(origins, connectionOptions)) return;
    let requestStart: Buffer | undefined;
    socket.on('data', (chunk: Buffer) => {
      if (!requestStart || parseRequestLine(chunk)) requestStart = chunk;
    });
    const passThrough = controller.passthrough.bind(controller);
    controller.passthrough = (rewriteRequest) => {
      const handler = findHandler(origins, connectionOptions);
      if (rewriteRequest !== undefined || !requestStart || !handler)
        return passThrough(rewriteRequest);
      const message = describeUnparsableData(requestStart);
      handler.reportFailure('error', message);
      return socket.destroy(new Error(message));
    };
  };
  getInterceptorRegistry()
    ?.get(Symbol.for('socket-interceptor'))
    ?.on('connection', guardConnection);
}

function findHandler(
  origins: Iterable<MswOrigin>,
  { host = 'localhost', port }: ConnectionEvent['connectionOptions'],
): TrafficHandler | undefined {
  const urls = ['http:', 'https:'].flatMap(
    (protocol) => toOriginUrl(protocol, host, port ?? 0) ?? [],
  );
  return [...origins]
    .find(({ pattern }) => urls.some((url) => pattern.matchesOrigin(url)))
    ?.getHandler();
}
