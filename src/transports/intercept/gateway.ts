import type { IncomingMessage, RequestListener } from 'node:http';
import type { Socket } from 'node:net';
import type { FeatureHost } from '../../control/feature-host.js';
import { getErrorCode } from '../../support/errors.js';
import { maskAndTruncate } from '../../support/mask.js';
import { createConnectionError } from '../connection-faults.js';
import { startListener } from '../http/listener.js';
import { createMockListener } from '../http/mock-listener.js';
import type { MockListenerOptions } from '../http/mock-listener.js';
import { toNodeObjects } from '../http/node-objects.js';
import { forwardRequest } from '../proxy/forward.js';
import type { ForwardOptions } from '../proxy/forward.js';
import { forwardUpgrade } from '../websocket/forward-upgrade.js';
import { handleUpgrade, isWebSocketRequest } from '../websocket/handle-upgrade.js';
import { blockRequest } from './blocked-request.js';
import { getNetwork } from './network.js';
import type { NetworkMember } from './network.js';
import { matchesUrl } from './origin-pattern.js';
import { LOOPBACK_ADDRESS, RedirectTarget } from './redirect-target.js';
import type { RedirectedClient } from './redirect-target.js';

/** Returns the server that receives the connections to the origins of `member`. */
export function getGateway(member: NetworkMember): RedirectTarget {
  return (member.getGateway?.() ?? member.host.getFeatureState(createGateway)) as RedirectTarget;
}

function createGateway(host: FeatureHost): RedirectTarget {
  return new RedirectTarget(host, (target) => {
    const listenersByClient = new WeakMap<RedirectedClient, RequestListener>();
    const routeRequest: RequestListener = (incoming, response) => {
      const client = target.findClient(incoming.socket);
      if (!client) return void incoming.socket.destroy();
      listenersByClient.getOrInsertComputed(client, () =>
        createClientListener(client, incoming.socket),
      )(incoming, response);
    };
    return startListener(routeRequest, {
      host: LOOPBACK_ADDRESS,
      port: 0,
      portSettingName: 'the option "intercept"',
      shouldUnref: true,
      shouldUpgrade: isWebSocketRequest,
      onUpgrade: (incoming, socket, head) =>
        routeUpgrade(target.findClient(socket), incoming, head),
      acceptsHttp2: host.settings.http2,
      onRejection: (message) => host.reportFailure('error', message),
    });
  });
}

function createClientListener(client: RedirectedClient, serverSocket: Socket): RequestListener {
  const { member } = client.connection;
  const origin = client.connection.origin as URL;
  // Only the client decides whether a connection keeps the process alive.
  serverSocket.unref();
  const listener = createInterceptListener(member, origin, client.socket);
  if (member.origins.every(({ pathPrefix }) => pathPrefix === undefined)) return listener;
  return (incoming, response) => {
    const url = URL.parse(`${origin.origin}${incoming.url}`) ?? origin;
    if (member.origins.some((pattern) => matchesUrl(pattern, url))) listener(incoming, response);
    else
      passThrough(client, url, incoming, (options) =>
        forwardRequest(...toNodeObjects(incoming, response), url, options),
      );
  };
}

function routeUpgrade(
  client: RedirectedClient | undefined,
  incoming: IncomingMessage,
  head: Buffer,
): void {
  const socket = incoming.socket.unref();
  if (!client) return void socket.destroy();
  const { member } = client.connection;
  const origin = client.connection.origin as URL;
  const url = URL.parse(`${origin.origin}${incoming.url}`) ?? origin;
  if (member.origins.some((pattern) => matchesUrl(pattern, url)))
    handleUpgrade(
      member.host,
      incoming,
      socket,
      head,
      createInterceptOptions(origin, client.socket),
    );
  else
    passThrough(client, url, incoming, (options) => forwardUpgrade(incoming, head, url, options));
}

/** With no `clientSocket`, as for a child process, a connection fault can only be a reset. */
export function createInterceptListener(
  { host }: NetworkMember,
  origin: URL,
  clientSocket: Socket | undefined,
): RequestListener {
  return createMockListener(host, createInterceptOptions(origin, clientSocket));
}

export function createInterceptOptions(
  origin: URL,
  clientSocket: Socket | undefined,
): MockListenerOptions {
  return {
    scheme: origin.protocol === 'https:' ? 'https' : 'http',
    onConnectionFault: (fault) => clientSocket?.destroy(createConnectionError(fault, origin)),
  };
}

/** Handles a request for a path outside the prefix of `page:/prefix`. */
function passThrough(
  { socket, connection }: RedirectedClient,
  url: URL,
  incoming: IncomingMessage,
  forward: (options: ForwardOptions) => void,
): void {
  const network = getNetwork();
  const { testId } = connection.member;
  const onError = (error: Error): void => {
    if (getErrorCode(error) === 'ECONNREFUSED') {
      connection.member.host.reportFailure(
        'error',
        `The request for ${maskAndTruncate(url.pathname, 300)} is outside the path prefix in the option "intercept", and nothing listens at ${url.origin}. Correct its path, or set intercept: 'page'.`,
      );
    }
    socket.destroy(error);
  };
  if (!network.isBlocked(url, testId)) return forward({ onError });
  socket.destroy(blockRequest(network, incoming.method as string, url, testId));
}
