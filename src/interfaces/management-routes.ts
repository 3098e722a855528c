import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { createTextResponse } from '../core/respond/response.js';
import { log } from '../support/log.js';
import { toNodeObjects } from '../transports/http/node-objects.js';
import { sendResponse } from '../transports/http/send-response.js';

export type RouteHandler = (
  request: IncomingMessage,
  response: ServerResponse,
) => void | Promise<void>;

function isAdminUrl(url: string): boolean {
  return url.startsWith('/__admin') && /^\/__admin($|[/?])/.test(url);
}

/** Calls `loadHandler` on the first request. If the handler throws, logs the error and responds 500. */
export function createLazyListener(loadHandler: () => RouteHandler): RequestListener {
  let handler: RouteHandler | undefined;
  const handleRequest = async (
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> => {
    try {
      await (handler ??= loadHandler())(request, response);
    } catch (error) {
      if (request.socket.destroyed) return;
      log(
        'ERROR',
        `${request.method} ${request.url?.split('?')[0]} failed: ${(error as Error).stack}`,
      );
      if (response.headersSent) response.destroy();
      else
        sendResponse(
          response,
          createTextResponse(500, 'The request failed. The cause is in the mockwright log.'),
        );
    }
  };
  return (request, response) => void handleRequest(...toNodeObjects(request, response));
}

/** Serves `/__admin` on a mock's port, as WireMock does. */
export function withAdminRoute(
  mockListener: RequestListener,
  adminListener: RequestListener,
): RequestListener {
  return (request, response) =>
    (isAdminUrl(request.url as string) ? adminListener : mockListener)(request, response);
}

export function createManagementListener(
  mcpListener: RequestListener,
  adminListener: RequestListener,
  inspectorListener: RequestListener,
): RequestListener {
  return (request, response) => {
    const url = request.url ?? '';
    if (/^\/mcp\/?($|\?)/.test(url)) return mcpListener(request, response);
    if (isAdminUrl(url)) return adminListener(request, response);
    if (/^\/__inspector($|[/?])/.test(url)) return inspectorListener(request, response);
    sendResponse(
      response,
      createTextResponse(
        404,
        "This is mockwright's management port, with /mcp, /__admin and /__inspector. Mappings are served on the mock's own port.",
      ),
    );
  };
}
