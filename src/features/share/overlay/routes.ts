import type { IncomingMessage, ServerResponse } from 'node:http';
import { isMockwrightError } from '../../../support/errors.js';
import type { ErrorCode } from '../../../support/errors.js';
import { createStableId } from '../../../support/ids.js';
import { LIMITS } from '../../../support/limits.js';
import { log } from '../../../support/log.js';
import { readBody } from '../../../transports/http/read-body.js';
// oxlint-disable-next-line import/default -- `?browser` imports the text of the bundled script.
import script from '../browser/main.ts?browser';
import type { AuthorizedRequest, GatewayRejection } from '../gateway/gateway-authorizer.js';
import { sendRejection } from '../gateway/rejection.js';
import { actionSchema, parseInput } from './input.js';
import { toThread } from './people.js';
import { OVERLAY_PATHS } from './protocol.js';
import type { Thread } from './protocol.js';
import type { OverlaySocketServer } from './socket-server.js';

// oxlint-disable-next-line import/default -- `?browser` imports the text of the bundled script.

const SCRIPT_ETAG = `"${createStableId(script)}"`;
/** The largest screenshot in base64, plus 64 KiB for the other fields. */
const MAX_ACTION_BYTES = (LIMITS.shareScreenshotBytes * 4) / 3 + 64 * 1024;
const STATUS_BY_ERROR_CODE: Partial<Record<ErrorCode, number>> = {
  invalid: 400,
  'not-found': 404,
  'too-large': 413,
};

export function serveOverlay(
  request: IncomingMessage,
  response: ServerResponse,
  authorization: AuthorizedRequest,
  socketServer: OverlaySocketServer | undefined,
): void {
  const route = socketServer && `${request.method} ${authorization.url}`;
  response.setHeader('set-cookie', authorization.cookiesToSet);
  if (route === `GET ${OVERLAY_PATHS.script}`) return sendScript(request, response);
  if (route !== `POST ${OVERLAY_PATHS.actions}`)
    return sendRejection(response, { status: 404, message: 'Not found.' });
  void handleAction(request, authorization, socketServer as OverlaySocketServer)
    .catch(toRejection)
    .then((result) => {
      if ('status' in result) return sendRejection(response, result);
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(result));
    });
}

function sendScript({ headers }: IncomingMessage, response: ServerResponse): void {
  const isCached = headers['if-none-match']?.includes(SCRIPT_ETAG);
  response.writeHead(isCached ? 304 : 200, {
    'content-type': 'text/javascript; charset=utf-8',
    'cache-control': 'private, no-cache',
    etag: SCRIPT_ETAG,
  });
  response.end(isCached ? undefined : script);
}

async function handleAction(
  request: IncomingMessage,
  authorization: AuthorizedRequest,
  socketServer: OverlaySocketServer,
): Promise<Thread | GatewayRejection> {
  const rejection =
    checkJsonContentType(request) ??
    socketServer.actionHandler.checkRateLimit(authorization.visitor);
  if (rejection) return rejection;
  const action = parseInput(actionSchema, await readBody(request, MAX_ACTION_BYTES));
  const result = socketServer.actionHandler.performAction(authorization.visitor, action);
  return 'status' in result ? result : toThread(result);
}

/**
 * Prevents CSRF: a cross-origin JSON request needs a CORS preflight, which the gateway never
 * grants.
 */
function checkJsonContentType({ headers }: IncomingMessage): GatewayRejection | undefined {
  if (/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) return undefined;
  return { status: 415, message: 'An action must be sent as application/json.' };
}

/**
 * Logs an unexpected error and returns a generic 500, so that internal details do not reach the
 * visitor.
 */
function toRejection(error: unknown): GatewayRejection {
  const status = isMockwrightError(error) ? STATUS_BY_ERROR_CODE[error.code] : undefined;
  if (status) return { status, message: (error as Error).message };
  log('ERROR', `A visitor's change was not saved: ${(error as Error).message}`);
  return { status: 500, message: 'That could not be saved. Tell whoever shared this page.' };
}
