import { createServer } from 'node:http';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { LIMITS } from '../../support/limits.js';
import { findOutboundProxy, getOwnProxies } from '../../support/proxy-variables.js';
import { getNetwork, isLocalHost } from '../intercept/network.js';
import { LOOPBACK_ADDRESS } from '../intercept/redirect-target.js';
import { loadCertificates } from '../lazy-modules.js';
import { acceptTunnel, forwardRequest, forwardTunnel } from '../proxy/forward.js';
import { listenOnLoopback } from '../proxy/proxy-server.js';
import { onFirstTunnelChunk } from '../proxy/serve-tunnel.js';
import { forwardUpgrade } from '../websocket/forward-upgrade.js';
import { handleUpgrade, isWebSocketRequest } from '../websocket/handle-upgrade.js';
import type { BrowserRoute, BrowserRouter } from './route-browser-request.js';
import { failWithoutRetry, getScheme, serveBrowserRequest } from './serve-browser-request.js';

export interface BrowserProxyOptions {
  router: BrowserRouter;
  /** Delays each request that is about to reach a mock. */
  beforeMockRequest?(): Promise<void>;
  /** Returns raw headers to add to a request that is forwarded to `url`. */
  listAddedHeaders?(url: URL): string[];
  /** Returns whether it has taken over the `CONNECT` request `incoming`. */
  claimTunnel?(incoming: IncomingMessage, socket: Socket): boolean;
}

export interface BrowserProxy {
  url: string;
  port: number;
  close(): Promise<void>;
}

/** A tunnel passes through the server twice, and then through a pipeline in both directions. */
const MAX_TUNNEL_LISTENERS = 20;

/** A browser resolves `app.localhost` itself, and the system's resolver may not. */
function toUpstreamUrl(url: URL): URL {
  return url.hostname.endsWith('.localhost')
    ? Object.assign(new URL(url), { hostname: 'localhost' })
    : url;
}

/**
 * Unlike the proxy for child processes, it reads the requests inside a tunnel, because one origin may
 * have both mocked calls and real assets.
 */
class BrowserProxyServer {
  readonly server: Server;
  readonly #options: BrowserProxyOptions;
  readonly #tunnelOrigins = new WeakMap<Socket, string>();

  constructor(options: BrowserProxyOptions) {
    this.#options = options;
    // A browser opens connections in advance, and leaves them idle.
    this.server = createServer({
      maxHeaderSize: LIMITS.headerBytes,
      keepAliveTimeout: 0,
      headersTimeout: 0,
      requestTimeout: 0,
      shouldUpgradeCallback: isWebSocketRequest,
    })
      .on('request', (incoming, response) => void this.#handleRequest(incoming, response))
      .on('upgrade', (incoming, _socket, head) => void this.#handleUpgrade(incoming, head))
      .on('connect', (incoming, socket, head) => {
        socket.unshift(head);
        if (!options.claimTunnel?.(incoming, socket as Socket))
          this.#handleConnect(incoming, socket as Socket);
      });
  }

  async #routeRequest(incoming: IncomingMessage): Promise<[URL, BrowserRoute] | []> {
    const url = URL.parse((this.#tunnelOrigins.get(incoming.socket) ?? '') + incoming.url);
    if (!url || !/^https?:$/.test(url.protocol)) return [];
    const route = this.#options.router.routeRequest(incoming, url);
    if ('member' in route && route.member) await this.#options.beforeMockRequest?.();
    return [url, route];
  }

  async #handleRequest(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [url, route] = await this.#routeRequest(incoming);
    if (!url || route?.type === 'reject') return void response.destroy();
    if (route?.type === 'mock')
      return serveBrowserRequest(route.member.host, url, incoming, response);
    if (route?.type !== 'forward') return void response.writeHead(404).end();
    incoming.rawHeaders.push(
      // Otherwise each response would say `Connection: close`, and end the browser's connection.
      ...(incoming.headers.connection === undefined ? ['Connection', 'keep-alive'] : []),
      ...(this.#options.listAddedHeaders?.(url) ?? []),
    );
    forwardRequest(incoming, response, toUpstreamUrl(url), {
      usesProxyVariables: true,
      onError: () => (route.member ? failWithoutRetry(response) : response.destroy()),
    });
  }

  async #handleUpgrade(incoming: IncomingMessage, head: Buffer): Promise<void> {
    const { socket } = incoming;
    const onError = (): void => void socket.destroy();
    socket.on('error', onError);
    const [url, route] = await this.#routeRequest(incoming);
    if (url && route?.type === 'forward')
      forwardUpgrade(incoming, head, toUpstreamUrl(url), { usesProxyVariables: true, onError });
    else if (url && route?.type === 'mock')
      handleUpgrade(route.member.host, incoming, socket, head, { scheme: getScheme(url) });
    else socket.destroy();
  }

  #handleConnect(incoming: IncomingMessage, socket: Socket): void {
    socket.setMaxListeners(MAX_TUNNEL_LISTENERS);
    const secureUrl = URL.parse(`https://${incoming.url}`);
    const plainUrl = URL.parse(`http://${incoming.url}`);
    if (!secureUrl || !plainUrl) return void socket.destroy();
    if ([secureUrl, plainUrl].every((url) => this.#isPassedThrough(url))) {
      const proxy = findOutboundProxy(secureUrl);
      return forwardTunnel(incoming, socket, secureUrl, { proxy, onError: () => socket.destroy() });
    }
    acceptTunnel(socket);
    onFirstTunnelChunk(socket, (isTls) => {
      if (!isTls) return this.#readRequests(socket, plainUrl);
      loadCertificates()
        .getHostContext(secureUrl)
        .then((secureContext) => {
          const tlsOptions = { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] };
          this.#readRequests(new TLSSocket(socket, tlsOptions), secureUrl);
        })
        .catch(() => socket.destroy());
    });
  }

  /** Whether `url` is on an allowed host, whose traffic need not be decrypted. */
  #isPassedThrough(url: URL): boolean {
    const network = getNetwork();
    return (
      !isLocalHost(url) &&
      url.origin !== this.#options.router.pageUrl?.origin &&
      !network.findOriginMember(url, undefined) &&
      !network.isBlocked(url, undefined)
    );
  }

  #readRequests(socket: Socket, { origin }: URL): void {
    this.#tunnelOrigins.set(socket, origin);
    this.server.emit('connection', socket);
  }
}

/** Starts the loopback proxy through which a browser reaches the mocks of this thread. */
export async function startBrowserProxy(options: BrowserProxyOptions): Promise<BrowserProxy> {
  const listener = await listenOnLoopback(new BrowserProxyServer(options).server);
  const url = `http://${LOOPBACK_ADDRESS}:${listener.port}`;
  getOwnProxies().set(url, 'browser');
  const close = (): Promise<void> => {
    getOwnProxies().delete(url);
    return listener.close();
  };
  return { url, port: listener.port, close };
}
