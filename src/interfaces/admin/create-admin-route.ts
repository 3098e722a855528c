import type { IncomingMessage, ServerResponse } from 'node:http';
import { decompress } from '../../formats/compression.js';
import { parseMappingJson } from '../../storage/mapping-file.js';
import { isMockwrightError } from '../../support/errors.js';
import { readBody } from '../../transports/http/read-body.js';
import type { AccessGuard } from '../access/access-guard.js';
import type { RouteHandler } from '../management-routes.js';
import type { AdminRequest, AdminResponse } from './admin-route.js';
import { channelRoutes } from './channels.js';
import { fileRoutes } from './files.js';
import { importRoutes } from './import.js';
import { BODY_LABEL } from './input.js';
import { mappingRoutes } from './mappings.js';
import { messageMappingRoutes } from './message-mappings.js';
import { messageRoutes } from './messages.js';
import { nearMissRoutes } from './near-misses.js';
import { recordingRoutes } from './recordings.js';
import { requestRoutes } from './requests.js';
import { createErrorResponse, sendAdminResponse, toErrorResponse } from './responses.js';
import { createRouter } from './router.js';
import { settingRoutes } from './settings.js';
import { stateRoutes } from './states.js';
import { systemRoutes } from './system.js';

const findRoute = createRouter([
  ...mappingRoutes,
  ...importRoutes,
  ...requestRoutes,
  ...nearMissRoutes,
  ...stateRoutes,
  ...fileRoutes,
  ...settingRoutes,
  ...systemRoutes,
  ...recordingRoutes,
  ...messageMappingRoutes,
  ...messageRoutes,
  ...channelRoutes,
]);

export interface AdminRouteOptions extends Pick<
  AdminRequest,
  'controller' | 'requireCompleteJournal'
> {
  guard: AccessGuard;
}

/** Serves WireMock's admin API. */
export function createAdminRoute(options: AdminRouteOptions): RouteHandler {
  const { guard } = options;
  return async (request, response) => {
    const origin = guard.getAllowedOrigin(request);
    if (origin !== undefined) {
      setCorsHeaders(origin, request, response);
      // A browser sends no credentials with a preflight.
      if (request.method === 'OPTIONS') return sendAdminResponse(response, {});
    }
    const rejection = guard.findAdminRejection(request);
    if (rejection) {
      response.setHeaders(new Map(Object.entries(rejection.headers ?? {})));
      return sendAdminResponse(response, createErrorResponse(rejection.status, rejection.message));
    }
    const adminResponse = await dispatchAdminRequest(options, request).catch((error: unknown) => {
      if (!isMockwrightError(error)) throw error;
      return toErrorResponse(error);
    });
    return sendAdminResponse(response, adminResponse);
  };
}

function setCorsHeaders(
  origin: string,
  { headers }: IncomingMessage,
  response: ServerResponse,
): void {
  response.setHeader('Access-Control-Allow-Origin', origin);
  response.setHeader('Access-Control-Allow-Methods', 'GET, POST, PUT, PATCH, DELETE');
  response.setHeader(
    'Access-Control-Allow-Headers',
    headers['access-control-request-headers'] ?? '',
  );
  response.setHeader('Vary', 'Origin');
}

/** Only a JSON body is decompressed, because an uploaded body file must be stored byte for byte. */
function decodeJsonBody(body: Buffer, { headers }: IncomingMessage): string {
  return new TextDecoder().decode(decompress(body, headers['content-encoding'] ?? '') ?? body);
}

async function dispatchAdminRequest(
  { controller, requireCompleteJournal }: AdminRouteOptions,
  request: IncomingMessage,
): Promise<AdminResponse> {
  const [, path = '', search] = /^\/__admin([^?]*)(.*)$/s.exec(request.url as string) ?? [];
  const { route, params } = findRoute(request.method as string, path);
  const body = await readBody(request);
  return route.handle({
    controller,
    requireCompleteJournal,
    params,
    query: new URLSearchParams(search),
    body,
    parseJson: () =>
      body.length === 0 ? {} : parseMappingJson(decodeJsonBody(body, request), BODY_LABEL),
  });
}
