import type { Socket, TcpNetConnectOpts } from 'node:net';
import { getOwnProxies, listEnvironmentProxies } from '../../support/proxy-variables.js';
import { findAliasedHostname } from '../http2/grpc-resolver.js';
import { loadInProcessTransports } from '../lazy-modules.js';
import { guardConnection } from './block-connection.js';
import { onFirstRequestLine } from './first-request-line.js';
import { getAuthority, getCurrentTestId, toOriginUrl } from './network.js';
import type { Network, RedirectedConnection } from './network.js';
import { watchPageConnection } from './page-advice.js';

/** Implements `SocketHooks.connect`: redirects the connection, guards it, or leaves it unchanged. */
export function routeConnection(
  network: Network,
  socket: Socket,
  options: TcpNetConnectOpts,
  usesTls: boolean = 'encrypted' in socket,
): TcpNetConnectOpts | undefined {
  const grpcHostname = findAliasedHostname(options.host);
  if (grpcHostname !== undefined) {
    // `ALPNProtocols` has no effect on a plain socket, and tells `guardConnection` that it is HTTP.
    const grpcOptions = { ...options, host: grpcHostname, ALPNProtocols: ['h2'] };
    return routeConnection(network, socket, grpcOptions, options.port === 443);
  }
  const protocol = usesTls ? 'https:' : 'http:';
  const { undiciAddress } = network;
  network.undiciAddress = undefined;
  const host = undiciAddress?.servername === options.host ? undiciAddress?.address : options.host;
  const url = toOriginUrl(protocol, host || 'localhost', options.port);
  if (!url) return options;
  const testId = getCurrentTestId();
  const connection = findRedirection(network, url, testId);
  if (connection) {
    loadInProcessTransports().redirectSocket(socket, connection);
    return undefined;
  }
  if (network.isBlocked(url, testId))
    return guardConnection(network, { socket, url, testId }, options);
  watchPageConnection(network, socket, url);
  if (!network.isMockUrl(url)) redirectIfProxied(network, socket, url, testId);
  return options;
}

/** A proxy that is set in code, and not in the environment, shows in the first request to it. */
function redirectIfProxied(
  network: Network,
  socket: Socket,
  proxy: URL,
  testId: number | undefined,
): void {
  const [member] = network.listGuards(testId);
  // Playwright's `request` fixture uses the browser's proxy, which routes each request itself.
  if (!member || getOwnProxies().get(proxy.origin) === 'browser') return;
  onFirstRequestLine(socket, ({ method, url }) => {
    if (member.host.isStopped || (method !== 'CONNECT' && !/^https?:\/\//i.test(url))) return;
    loadInProcessTransports().redirectConnectedSocket(socket, { member, proxy });
  });
}

function findRedirection(
  network: Network,
  url: URL,
  testId: number | undefined,
): RedirectedConnection | undefined {
  const authority = getAuthority(url);
  // A client may open a plain socket to an HTTPS origin, and start TLS on it later.
  for (const origin of [url, new URL(`https://${authority}`)]) {
    const member = network.findOriginMember(origin, testId);
    if (member) return { member, origin };
  }
  const proxy = listEnvironmentProxies().find((candidate) => getAuthority(candidate) === authority);
  if (!proxy || network.isMockUrl(url)) return undefined;
  const member = network.listGuards(testId)[0] ?? network.members.at(-1);
  return member && { member, proxy };
}

/**
 * Implements `SocketHooks.startTls`. TLS that is layered on a redirected socket, as in a proxy's
 * tunnel, moves to a connection of its own, so that it needs no certificate.
 */
export function routeTlsHandshake({ connections }: Network, socket: Socket): boolean {
  if (connections.has(socket)) return true;
  const { _parent: parent } = socket as { _parent?: Socket | null };
  const { member, origin } = (parent && connections.get(parent)) ?? {};
  if (!parent || !member || !origin || socket.connecting) return false;
  parent.unref();
  loadInProcessTransports().redirectSocket(socket, { member, origin });
  return true;
}
