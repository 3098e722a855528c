import type { ClientRequest } from 'node:http';
import type { ClientHttp2Stream } from 'node:http2';
import { isIP, Socket } from 'node:net';
import { realNextTick } from '../../support/clock.js';
import { getErrorCode } from '../../support/errors.js';
import { isInterceptionBypassed } from '../../support/interception-bypass.js';
import { isLoopbackAddress } from '../../support/loopback.js';
import { getOwnProxies } from '../../support/proxy-variables.js';
import { getClientRequestUrl, subscribeToChannels } from '../clients/client-channels.js';
import type { UndiciRequest } from '../clients/client-channels.js';
import { loadInProcessTransports } from '../lazy-modules.js';
import {
  BLOCKED_ERROR_CODE,
  blockRequest,
  recordBlockedRequest,
  reportBlockedRequest,
} from './blocked-request.js';
import { getCurrentTestId } from './network.js';
import type { Network } from './network.js';
import { isControlledByOtherInterceptor } from './socket-hooks.js';

interface UndiciConnectParams {
  hostname: string;
  servername: string | null;
}

interface StartedRequest {
  url: URL;
  /** The request target, which is an absolute URL in a request to a proxy. */
  target: string;
  testId: number | undefined;
}

/**
 * Checks each request as it gets its socket, because a pooled connection may predate the mock, or
 * lead to the mock of another concurrent test. Returns a disposer.
 */
export function watchClientRequests(network: Network): () => void {
  const undiciRequests = new WeakMap<UndiciRequest, StartedRequest | undefined>();
  const startRequest = (request: UndiciRequest | ClientRequest): StartedRequest | undefined => {
    const url = isInterceptionBypassed() ? null : getClientRequestUrl(request);
    if (!url) return undefined;
    const testId = getCurrentTestId();
    if (!network.findMember(url, testId) && network.isBlocked(url, testId)) {
      recordBlockedRequest(network, request.method, url);
      if ('on' in request) request.on('error', ignoreBlockedError);
    }
    return { url, target: request.path, testId };
  };
  return subscribeToChannels({
    'undici:request:create'({ request }: { request: UndiciRequest }) {
      undiciRequests.set(request, startRequest(request));
    },
    'undici:client:beforeConnect'({ connectParams }: { connectParams: UndiciConnectParams }) {
      const { hostname: address, servername } = connectParams;
      network.undiciAddress = servername && isIP(address) ? { address, servername } : undefined;
    },
    'undici:client:sendHeaders'({ request, socket }: { request: UndiciRequest; socket: Socket }) {
      const startedRequest = undiciRequests.get(request);
      if (startedRequest) checkSocket(network, socket, startedRequest);
    },
    'http.client.request.created'({ request }: { request: ClientRequest }) {
      const startedRequest = startRequest(request);
      if (startedRequest)
        request.once('socket', (socket) => checkSocket(network, socket, startedRequest));
    },
    'http2.client.stream.created'(message: Http2StreamMessage) {
      checkHttp2Stream(network, message);
    },
  });
}

/** The test fails anyway. Under MSW, a request can get this error after another one has ended it. */
function ignoreBlockedError(this: ClientRequest, error: Error): void {
  if (getErrorCode(error) !== BLOCKED_ERROR_CODE && this.listenerCount('error') === 1) throw error;
}

function checkSocket(network: Network, socket: Socket, request: StartedRequest): void {
  const { testId, target } = request;
  const connection = network.connections.get(socket);
  // A connection that is opening has passed through `routeConnection` for this request.
  if (!connection && !isConnectedToTcpServer(socket)) return;
  // Playwright's `request` fixture uses a proxy of this package, which routes the request itself.
  if (!connection && getOwnProxies().has(`http://${socket.remoteAddress}:${socket.remotePort}`))
    return;
  const isProxied = connection !== undefined && connection.origin === undefined;
  const { pathname, search } = request.url;
  // Only the connection has the real port of a request that sets its own `Host` header.
  const url = connection
    ? URL.parse(isProxied ? target : `${connection.origin?.origin}${pathname}${search}`)
    : request.url;
  if (!url) return;
  const member = network.findMember(url, testId);
  if (member) {
    if (member === connection?.member) return;
    const destination = isProxied ? { proxy: connection.proxy } : { origin: url };
    loadInProcessTransports().redirectConnectedSocket(socket, { member, ...destination });
  } else if (!isProxied && network.isBlocked(url, testId))
    socket.destroy(reportBlockedRequest(network, url, testId));
}

function isConnectedToTcpServer(socket: Socket): boolean {
  return (
    socket instanceof Socket &&
    !isControlledByOtherInterceptor(socket) &&
    socket.remoteAddress !== undefined
  );
}

interface Http2StreamMessage {
  stream: ClientHttp2Stream;
  headers: Record<string, string>;
}

/** A gRPC client opens its socket itself, so only its first stream shows that it uses HTTP/2. */
function checkHttp2Stream(network: Network, { stream, headers }: Http2StreamMessage): void {
  const { session } = stream;
  const address = session?.socket.remoteAddress;
  if (!session || address === undefined || isLoopbackAddress(address)) return;
  const url = URL.parse(`${headers[':scheme']}://${headers[':authority']}${headers[':path']}`);
  const testId = getCurrentTestId();
  if (!url || !network.isBlocked(url, testId)) return;
  const error = blockRequest(network, headers[':method'] ?? 'GET', url, testId);
  // The caller adds its listeners to `stream` after this subscriber returns.
  realNextTick(() => session.destroy(error));
}
