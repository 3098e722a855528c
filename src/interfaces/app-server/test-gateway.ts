import { createServer } from 'node:net';
import type { Socket } from 'node:net';
import { openOutboundRequest } from '../../core/respond/outbound-request.js';
import { getErrorMessage } from '../../support/errors.js';
import { getAuthority } from '../../transports/intercept/network.js';
import { LOOPBACK_ADDRESS, RedirectTarget } from '../../transports/intercept/redirect-target.js';
import type { RedirectedClient } from '../../transports/intercept/redirect-target.js';
import { listenOnLoopback } from '../../transports/proxy/proxy-server.js';
import { joinGateway } from '../../transports/proxy/serve-tunnel.js';
import { createRemoteHost } from './app-server-network.js';
import type { RemoteMember } from './app-server-network.js';
import { FallbackMocks } from './fallback-mocks.js';
import type { RunDirectory } from './run-directory.js';
import { ORIGIN_HEADER, ROUTE_HEADER } from './test-route.js';

/** Resolves with `undefined` if the test has ended, or its worker has exited. */
function openTunnel(
  { route, header }: NonNullable<RemoteMember['test']>,
  origin: URL,
): Promise<Socket | undefined> {
  const proxyUrl = new URL(`http://${LOOPBACK_ADDRESS}:${route.proxyPort}`);
  const headers = { [ROUTE_HEADER]: header, [ORIGIN_HEADER]: origin.origin };
  return new Promise((resolve) => {
    openOutboundRequest(proxyUrl, { method: 'CONNECT', path: getAuthority(origin), headers })
      .on('error', () => resolve(undefined))
      .on('connect', ({ statusCode }, tunnel) => {
        if (statusCode !== 200) tunnel.destroy();
        resolve(statusCode === 200 ? tunnel : undefined);
      })
      .end();
  });
}

function joinTunnel(socket: Socket, tunnel: Socket): void {
  // A reset is a fault that the app must see as one.
  tunnel.on('error', () => socket.destroyed || socket.resetAndDestroy());
  socket.once('close', () => tunnel.destroy());
  socket.pipe(tunnel.setNoDelay().unref()).pipe(socket);
}

/**
 * Returns the server that receives an app's connections to intercepted origins. It joins each to the
 * mock of its test, so no header is added to the app's requests.
 */
export function createTestGateway(runDirectory: RunDirectory): RedirectTarget {
  const mocks = runDirectory.readMockOptions();
  const reportFailure = (message: string): void => runDirectory.addFailure(message);
  const mocksForNoTest = new FallbackMocks(mocks, reportFailure);
  // A page may close while the server still renders for it, which must not fail the run.
  const mocksForEndedTests = new FallbackMocks(mocks, () => {});
  const serveConnection = async (socket: Socket, client: RedirectedClient): Promise<void> => {
    const { test } = client.connection.member as RemoteMember;
    const origin = client.connection.origin as URL;
    const tunnel = test && (await openTunnel(test, origin));
    if (tunnel) return joinTunnel(socket, tunnel);
    const member = await (test ? mocksForEndedTests : mocksForNoTest).findMember(origin);
    if (member) await joinGateway(socket, socket, { member, origin }, client);
    else socket.destroy();
  };
  return new RedirectTarget(createRemoteHost(reportFailure), (target) =>
    listenOnLoopback(
      createServer({ noDelay: true }, (socket) => {
        // The client's port is known once it has seen its own `connect` event, as it has if it writes.
        socket.once('readable', () => {
          const client = target.findClient(socket);
          if (!client) return void socket.destroy();
          serveConnection(socket, client).catch((error: unknown) => {
            reportFailure(getErrorMessage(error));
            socket.destroy();
          });
        });
      }),
    ),
  );
}
