import dns from 'node:dns';
import { BlockList, isIP } from 'node:net';
import type { LookupFunction, Socket, TcpNetConnectOpts } from 'node:net';
import { realNextTick, realSetImmediate } from '../../support/clock.js';
import { reportBlockedRequest } from './blocked-request.js';
import { onFirstRequestLine } from './first-request-line.js';
import { getAuthority } from './network.js';
import type { Network } from './network.js';
import { isControlledByOtherInterceptor } from './socket-hooks.js';

interface GuardedConnection {
  socket: Socket;
  url: URL;
  testId: number | undefined;
}

/**
 * Returns options with which an HTTP client's connection fails before its host is resolved. The
 * check is in the options, so it also applies if MSW or nock takes the socket and passes it through.
 */
export function guardConnection(
  network: Network,
  connection: GuardedConnection,
  options: TcpNetConnectOpts,
): TcpNetConnectOpts {
  const { socket, url, testId } = connection;
  const checkConnection = (): Error | undefined =>
    isHttpConnection(network, connection, options)
      ? reportBlockedRequest(network, url, testId)
      : undefined;
  // A client that is not known to use HTTP shows it with its first write.
  onFirstRequestLine(socket, () => socket.destroy(reportBlockedRequest(network, url, testId)));
  if (isIP(options.host ?? '')) {
    realNextTick(() => {
      const error = isControlledByOtherInterceptor(socket) ? undefined : checkConnection();
      if (error) socket.destroy(error);
    });
    const check = (address: string, type?: 'ipv4' | 'ipv6'): boolean =>
      checkConnection() !== undefined || options.blockList?.check(address, type) === true;
    return { ...options, blockList: Object.assign(new BlockList(), { check }) };
  }
  // The check is deferred, because `node:http` announces a request after it has opened the socket.
  const lookup: LookupFunction = (hostname, lookupOptions, callback) =>
    void realSetImmediate(() => {
      const error = socket.errored ?? checkConnection();
      if (error) callback(error, '');
      else (options.lookup ?? dns.lookup)(hostname, lookupOptions, callback);
    });
  return { ...options, lookup };
}

function isHttpConnection(
  { blockedRequests }: Network,
  { socket, url }: GuardedConnection,
  options: object,
): boolean {
  const { ALPNProtocols: protocols } = options as { ALPNProtocols?: unknown };
  return (
    blockedRequests.has(getAuthority(url)) ||
    // `http.Agent` sets `_agentKey`, and `http2.connect` binds its session to the socket.
    '_agentKey' in options ||
    Object.getOwnPropertySymbols(socket).some(
      ({ description }) => description === 'kBoundSession',
    ) ||
    (Array.isArray(protocols) && protocols.some((name) => name === 'h2' || name === 'http/1.1'))
  );
}
