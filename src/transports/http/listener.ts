import { createServer } from 'node:http';
import type { IncomingMessage, RequestListener, Server, ServerOptions } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { clearLockedPorts, default as getPort } from 'get-port';
import type { PortChoice } from '../../storage/settings/options.js';
import { getErrorCode, getErrorMessage, MockwrightError } from '../../support/errors.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { LIMITS } from '../../support/limits.js';
import type { Http2Server } from '../http2/server.js';
import { divertHttp2Connections } from './detect-http2.js';
import { watchHttpRejections } from './watch-http-rejections.js';
import type { RejectionListener } from './watch-http-rejections.js';
import { watchTlsRejections } from './watch-tls-rejections.js';

export interface Listener {
  readonly url: string;
  readonly port: number;
  /** Closes the open connections, and continues to listen. */
  closeConnections(): void;
  close(): Promise<void>;
}

export interface ListenOptions {
  host: string;
  port: PortChoice;
  /** The option or flag that sets `port`, for the error message when the port is in use. */
  portSettingName: string;
  tls?: { key: string; cert: string } | undefined;
  /**
   * Also serves HTTP/2: by ALPN with `tls`, and otherwise with prior knowledge. `handler` must then
   * pass a request to `createMockListener`'s listener, or call `toNodeObjects`.
   */
  acceptsHttp2?: boolean | undefined;
  /** If `true`, the listener does not keep the process alive. */
  shouldUnref?: boolean;
  onUpgrade?: (request: IncomingMessage, socket: Socket, head: Buffer) => void;
  /** A request for which it returns false is an ordinary request, and skips `onUpgrade`. */
  shouldUpgrade?: (request: IncomingMessage) => boolean;
  /** Called for traffic that the HTTP parser or the TLS handshake rejects. */
  onRejection?: RejectionListener | undefined;
}

export type ListenFunction = typeof startListener;

const loadHttp2 = defineLazyModule(
  () => require('../http2/server.js') as typeof import('../http2/server.js'),
);

const SERVER_OPTIONS: ServerOptions = {
  maxHeaderSize: LIMITS.headerBytes,
  requestTimeout: LIMITS.requestMilliseconds,
  // Node checks `requestTimeout` every 30 s by default, which would extend the timeout by up to
  // half.
  connectionsCheckingInterval: 1000,
  // Closing an idle connection races with a client that is about to reuse it, which makes tests flaky.
  keepAliveTimeout: 0,
};
const MAX_BIND_ATTEMPTS = 20;
/** The number of ports after a busy preferred port to try before falling back to any free port. */
const MAX_FALLBACK_PORTS = 100;

export async function startListener(
  handler: RequestListener,
  options: ListenOptions,
): Promise<Listener> {
  const { tls, onUpgrade, onRejection, acceptsHttp2 } = options;
  const ALPNProtocols = acceptsHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'];
  const serverOptions = {
    ...SERVER_OPTIONS,
    requireHostHeader: !onRejection,
    shouldUpgradeCallback: options.shouldUpgrade,
  };
  const server = tls
    ? process
        .getBuiltinModule('node:https')
        .createServer({ ...serverOptions, key: tls.key, cert: tls.cert, ALPNProtocols })
    : createServer(serverOptions);
  // By default Node drops the headers past a count. `maxHeaderSize` already bounds them.
  server.maxHeadersCount = 0;
  const connectionEvent = tls ? 'secureConnection' : 'connection';
  let http2Server: Http2Server | undefined;
  if (acceptsHttp2) {
    divertHttp2Connections(server, connectionEvent, (socket) => {
      http2Server ??= new (loadHttp2().Http2Server)(handler, onRejection);
      http2Server.acceptConnection(socket);
    });
  }
  if (onRejection) watchHttpRejections(server, connectionEvent, handler, onRejection);
  else server.on('request', handler);
  if (onUpgrade) server.on('upgrade', onUpgrade);
  const destroyTrackedSockets = trackConnections(server);
  await bindWithRetries(server, options);
  const forgetHandshakes = tls && onRejection && watchTlsRejections(server, onRejection);
  if (options.shouldUnref) server.unref();
  const { address, port } = server.address() as AddressInfo;
  const closeConnections = (): void => {
    forgetHandshakes?.();
    http2Server?.closeConnections();
    server.closeAllConnections();
    destroyTrackedSockets();
  };
  return {
    url: `${tls ? 'https' : 'http'}://${toConnectableHost(address)}:${port}`,
    port,
    closeConnections,
    close: () => closeServer(server, closeConnections),
  };
}

/**
 * Returns an IP address and never a host name, since `localhost` may resolve to the other IP
 * version.
 */
function toConnectableHost(address: string): string {
  if (address === '0.0.0.0' || address === '::') return '127.0.0.1';
  return address.includes(':') ? `[${address}]` : address;
}

async function bindWithRetries(
  server: Server,
  { host, port, portSettingName }: ListenOptions,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const portNumber = await selectPort(port, attempt, host);
    try {
      return await bindPort(server, portNumber, host);
    } catch (error) {
      const isBusy = getErrorCode(error) === 'EADDRINUSE';
      // Another worker can bind the selected port between the probe and this bind.
      if (isBusy && typeof port !== 'number' && attempt < MAX_BIND_ATTEMPTS) continue;
      const reason = isBusy
        ? `it is in use. Stop the process that uses it, or set ${portSettingName} to another port`
        : getErrorMessage(error);
      throw new MockwrightError(
        `Cannot listen on port ${portNumber} of ${host}: ${reason}.`,
        'conflict',
        { cause: error },
      );
    }
  }
}

/** The first attempt does not probe the port, since it is nearly always free. */
async function selectPort(choice: PortChoice, attempt: number, host: string): Promise<number> {
  if (typeof choice === 'number') return choice;
  const [from, to] =
    'preferred' in choice
      ? [choice.preferred, choice.preferred + MAX_FALLBACK_PORTS]
      : [choice.from, choice.to];
  if (attempt === 1) return from;
  clearLockedPorts();
  return getPort({
    host,
    port: Array.from({ length: Math.min(to, 65_535) - from }, (_item, index) => from + index + 1),
  });
}

function bindPort(server: Server, port: number, host: string): Promise<void> {
  return new Promise((resolve, reject) => {
    server.once('error', reject);
    server.listen({ port, host, exclusive: true }, () => {
      server.off('error', reject);
      resolve();
    });
  });
}

/**
 * Returns a function that destroys every socket. `closeAllConnections` skips upgraded connections
 * and those whose protocol is not known yet, and `server.close` would wait for them.
 */
function trackConnections(server: Server): () => void {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  return () => sockets.forEach((socket) => socket.destroy());
}

function closeServer(server: Server, closeConnections: () => void): Promise<void> {
  return new Promise((resolve) => {
    server.close(() => resolve());
    closeConnections();
  });
}
