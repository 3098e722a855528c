import { captureCallSite } from '../../support/call-site.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import type { MockBackendProvider } from '../mock-backend.js';
import type { WebSocketMethods } from './websocket-builder-types.js';

export const loadWebSocketTesting = defineLazyModule(
  () => require('./index.js') as typeof import('./index.js'),
);

/** The methods load their implementation on first use. */
export function createWebSocketMethods(
  backendProvider: MockBackendProvider,
  defaultTimeout: number,
): WebSocketMethods {
  const stubWebSocket: WebSocketMethods['stubWebSocket'] = (route, handshake) =>
    loadWebSocketTesting().createWebSocketStub(
      backendProvider,
      { route, handshake },
      captureCallSite(stubWebSocket),
      defaultTimeout,
    );
  return {
    stubWebSocket,
    listMessages: (route = '/**', match = {}) =>
      loadWebSocketTesting().listMessages(backendProvider.getBackend().controller, route, match),
    waitForMessage: async (route, match = {}) =>
      loadWebSocketTesting().waitForMessage(
        backendProvider.getBackend().controller,
        route,
        match,
        defaultTimeout,
      ),
  };
}
