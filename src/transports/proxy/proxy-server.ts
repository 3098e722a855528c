import { once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import type { FeatureHost } from '../../control/feature-host.js';
import { LIMITS } from '../../support/limits.js';
import type { Listener } from '../http/listener.js';
import { blockRequest } from '../intercept/blocked-request.js';
import { createInterceptListener, createInterceptOptions } from '../intercept/gateway.js';
import { getNetwork } from '../intercept/network.js';
import type { NetworkMember } from '../intercept/network.js';
import { LOOPBACK_ADDRESS, RedirectTarget } from '../intercept/redirect-target.js';
import type { RedirectedClient } from '../intercept/redirect-target.js';
import { forwardUpgrade } from '../websocket/forward-upgrade.js';
import { handleUpgrade, isWebSocketRequest } from '../websocket/handle-upgrade.js';
import { forwardRequest, forwardTunnel } from './forward.js';
import { serveTunnel } from './serve-tunnel.js';

/** How a proxy treats the requests on one connection. */
export interface ProxyPolicy {
  /** The mock whose test sends the requests. */
  member: NetworkMember;
  /** Defined if the client is in this process. */
  client?: RedirectedClient;
  /**
   * Decides on a request that no mock intercepts. Returns an error to block it, and otherwise the
   * next proxy, or `undefined` to connect directly.
   */
  routeRequest(method: string, url: URL): { error: Error } | { proxy: URL | undefined };
}

/** Starts an HTTP proxy on loopback. It closes a connection for which there is no policy. */
export function startProxyServer(
  getPolicy: (socket: Socket) => ProxyPolicy | undefined,
): Promise<Pick<Listener, 'port' | 'close'>> {
  const server = createServer({
    maxHeaderSize: LIMITS.headerBytes,
    keepAliveTimeout: 0,
    shouldUpgradeCallback: isWebSocketRequest,
  });
  server.on('request', (incoming, response) => {
    const policy = getPolicy(incoming.socket);
    if (policy) handleProxyRequest(policy, incoming, response);
    else response.destroy();
  });
  server.on('connect', (incoming, socket: Socket, head) => {
    const policy = getPolicy(socket);
    socket.unshift(head);
    if (policy) handleConnectRequest(policy, incoming, socket);
    else socket.destroy();
  });
  server.on('upgrade', (incoming, socket: Socket, head) => {
    const policy = getPolicy(socket);
    if (policy) handleProxyUpgrade(policy, incoming, head);
    else socket.destroy();
  });
  return listenOnLoopback(server);
}

/** Neither `server` nor its connections keep the process alive. */
export async function listenOnLoopback(server: Server): Promise<Pick<Listener, 'port' | 'close'>> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket.unref());
    socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
  });
  await once(server.listen({ port: 0, host: LOOPBACK_ADDRESS, exclusive: true }), 'listening');
  return {
    port: (server.unref().address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), 'close');
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

function handleProxyRequest(
  policy: ProxyPolicy,
  incoming: IncomingMessage,
  response: ServerResponse,
): void {
  const { client } = policy;
  const fail = (status: number, error: Error): void => {
    if (client) client.socket.destroy(error);
    else if (response.headersSent) response.destroy();
    else response.writeHead(status, { 'content-type': 'text/plain' }).end(`${error.message}\n`);
  };
  const onError = (error: Error): void => fail(502, error);
  const url = /^https?:\/\//i.test(incoming.url as string) && URL.parse(incoming.url as string);
  if (!url) {
    const proxy = client?.connection.proxy;
    if (proxy) return forwardRequest(incoming, response, proxy, { proxy, onError });
    return fail(400, new Error('This is a proxy. The request target must be an absolute URL.'));
  }
  const member = getNetwork().findMember(url, policy.member.testId);
  if (member) return createInterceptListener(member, url, client?.socket)(incoming, response);
  const route = policy.routeRequest(incoming.method as string, url);
  if ('error' in route) fail(403, route.error);
  else forwardRequest(incoming, response, url, { proxy: route.proxy, onError });
}

/** Returns a function that rejects the request on `socket`, from which Node has detached its parser. */
function createSocketRejecter(
  { client }: ProxyPolicy,
  socket: Socket,
): (status: string, error: Error) => void {
  return (status, error) => {
    if (client) client.socket.destroy(error);
    else socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n${error.message}\n`);
  };
}

/** Some clients send a `ws://` handshake with an absolute target, and open no tunnel. */
function handleProxyUpgrade(policy: ProxyPolicy, incoming: IncomingMessage, head: Buffer): void {
  const { socket } = incoming;
  const fail = createSocketRejecter(policy, socket);
  const url = /^https?:\/\//i.test(incoming.url as string) && URL.parse(incoming.url as string);
  if (!url) return fail('400 Bad Request', new Error('The target must be an absolute HTTP URL.'));
  const member = getNetwork().findMember(url, policy.member.testId);
  const options = createInterceptOptions(url, policy.client?.socket);
  if (member) return handleUpgrade(member.host, incoming, socket, head, options);
  const route = policy.routeRequest('GET', url);
  if ('error' in route) return fail('403 Blocked by mockwright', route.error);
  const onError = (error: Error): void => fail('502 Bad Gateway', error);
  forwardUpgrade(incoming, head, url, { proxy: route.proxy, onError });
}

function handleConnectRequest(
  policy: ProxyPolicy,
  incoming: IncomingMessage,
  socket: Socket,
): void {
  const fail = createSocketRejecter(policy, socket);
  const origins = ['https', 'http'].flatMap(
    (scheme) => URL.parse(`${scheme}://${incoming.url}`) ?? [],
  );
  for (const origin of origins) {
    const member = getNetwork().findOriginMember(origin, policy.member.testId);
    if (member) return serveTunnel(socket, { member, origin }, policy.client);
  }
  const url = origins.find(({ port }) => port === '') ?? origins[0];
  if (!url) return fail('400 Bad Request', new Error('The CONNECT target must be HOST:PORT.'));
  const route = policy.routeRequest('CONNECT', url);
  if ('error' in route) return fail('403 Blocked by mockwright', route.error);
  const onError = (error: Error): void => fail('502 Bad Gateway', error);
  forwardTunnel(incoming, socket, url, { proxy: route.proxy, onError });
}

/**
 * Returns the server that stands in for the proxies in the environment variables. It passes to the
 * real proxy only what is neither mocked nor blocked.
 */
export function getInProcessProxy({ host }: NetworkMember): RedirectTarget {
  return host.getFeatureState(createInProcessProxy);
}

function createInProcessProxy(host: FeatureHost): RedirectTarget {
  return new RedirectTarget(host, (target) =>
    startProxyServer((socket) => {
      const client = target.findClient(socket);
      return client && createInProcessPolicy(client);
    }),
  );
}

function createInProcessPolicy(client: RedirectedClient): ProxyPolicy {
  const { member, proxy } = client.connection;
  return {
    member,
    client,
    routeRequest(method, url) {
      const network = getNetwork();
      if (!network.isBlocked(url, member.testId))
        return { proxy: network.isMockUrl(url) ? undefined : proxy };
      return { error: blockRequest(network, method, url, member.testId) };
    },
  };
}
