import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Server } from 'node:net';
import { getGlobalState } from '../../support/global-state.js';
import { isInterceptionBypassed } from '../../support/interception-bypass.js';
import { enterTestContext } from '../../support/test-context.js';
import {
  getClientRequestUrl,
  subscribeToChannels,
} from '../../transports/clients/client-channels.js';
import type { UndiciRequest } from '../../transports/clients/client-channels.js';
import { removeHeader } from '../../transports/browser-proxy/remove-header.js';
import { installHooks } from '../../transports/intercept/join-network.js';
import { getCurrentTestId } from '../../transports/intercept/network.js';
import type { RedirectTarget } from '../../transports/intercept/redirect-target.js';
import { AppServerNetwork } from './app-server-network.js';
import { getHostRules } from './fallback-mocks.js';
import { RunDirectory } from './run-directory.js';
import { createTestGateway } from './test-gateway.js';
import { ROUTE_HEADER } from './test-route.js';

function subscribeToTraffic(network: AppServerNetwork, runDirectory: RunDirectory): void {
  /** A call to another server of the run belongs to the same test. */
  const getHeaderToForward = (request: UndiciRequest | ClientRequest): string | undefined => {
    const { test } = network.getMember(getCurrentTestId());
    const url = test && !isInterceptionBypassed() && getClientRequestUrl(request);
    return url && request.path.startsWith('/') && runDirectory.isRegisteredUrl(url)
      ? test.header
      : undefined;
  };
  subscribeToChannels({
    'tracing:net.server.listen:asyncEnd'({ server }: { server: Server }) {
      const address = server.address();
      if (typeof address === 'object' && address)
        server.once('close', runDirectory.addRegisteredPort(address.port));
    },
    'http.server.request.start'({ request }: { request: IncomingMessage }) {
      // The app must not see the header, because it could forward it.
      enterTestContext({ id: network.getTestId(removeHeader(request, ROUTE_HEADER)), name: '' });
    },
    'undici:request:create'({ request }: { request: UndiciRequest }) {
      const header = getHeaderToForward(request);
      if (header) request.addHeader(ROUTE_HEADER, header);
    },
    'http.client.request.created'({ request }: { request: ClientRequest }) {
      const header = !request.headersSent && getHeaderToForward(request);
      if (header) request.setHeader(ROUTE_HEADER, header);
    },
  });
}

/** Routes each call of this process to the mock of the test whose request it is handling. */
export function attachAppServer(): void {
  const runDirectory = RunDirectory.findInEnvironment();
  if (!runDirectory) return;
  // The state exists already if `mockwright/register` is loaded twice.
  getGlobalState('network', () => {
    let gateway: RedirectTarget | undefined;
    const network = new AppServerNetwork(
      runDirectory,
      getHostRules(runDirectory.readMockOptions()),
      () => (gateway ??= createTestGateway(runDirectory)),
    );
    network.uninstall = installHooks(network);
    subscribeToTraffic(network, runDirectory);
    return network;
  });
}
