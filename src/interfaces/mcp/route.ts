import type { IncomingMessage, ServerResponse } from 'node:http';
import type { MockController } from '../../control/controller.js';
import { percentDecode } from '../../formats/url-encoding.js';
import { getRunId } from '../../storage/server-discovery.js';
import type { Toolset } from '../../storage/settings/options.js';
import { isMockwrightError } from '../../support/errors.js';
import { readBody } from '../../transports/http/read-body.js';
import type { AccessGuard } from '../access/access-guard.js';
import type { AccessRejection } from '../access/authorization.js';
import type { RouteHandler } from '../management-routes.js';
import { McpDispatcher } from './dispatcher.js';
import { findHttpRejection, sendHttpRejection, sendJson, sendText } from './http-rejection.js';
import {
  CLIENT_NAME_HEADER,
  createJsonRpcError,
  createJsonRpcResponse,
  DEFAULT_CLIENT_NAME,
  ERROR_CODES,
  isStatelessHeader,
  RUN_ID_HEADER,
} from './protocol.js';
import type { ToolContext } from './tool.js';

const MAX_CLIENT_NAME_LENGTH = 100;

export function createMcpRoute(
  controller: MockController,
  guard: AccessGuard,
  toolsets: readonly Toolset[],
): RouteHandler {
  const dispatcher = new McpDispatcher(toolsets);
  return async (request, response) => {
    response.setHeader(RUN_ID_HEADER, getRunId());
    const origin = guard.getAllowedOrigin(request);
    if (origin !== undefined) {
      response.setHeader('Access-Control-Allow-Origin', origin).setHeader('Vary', 'Origin');
      // A browser sends no credentials with a preflight.
      if (request.method === 'OPTIONS') return sendPreflightResponse(request, response);
    }
    const authorization = guard.authorizeRequest(request);
    if (authorization.rejection) return sendAccessRejection(response, authorization.rejection);
    const rejection = findHttpRejection(request);
    if (rejection) return sendHttpRejection(response, rejection);
    await handlePost(request, response, dispatcher, {
      controller,
      clientName: getClientName(request),
      canEdit: authorization.canEdit,
      signal: createDisconnectSignal(response),
    });
  };
}

async function handlePost(
  request: IncomingMessage,
  response: ServerResponse,
  dispatcher: McpDispatcher,
  context: ToolContext,
): Promise<void> {
  let text: string;
  try {
    text = new TextDecoder().decode(await readBody(request));
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return sendHttpRejection(response, { status: 413, message: error.message });
  }
  const { status, body } = await dispatcher.handleBody(text, context, request.headers);
  if (body) sendText(response, status, 'application/json', body);
  else response.writeHead(status, { 'Content-Length': 0 }).end();
}

function sendPreflightResponse({ headers }: IncomingMessage, response: ServerResponse): void {
  response.writeHead(204, {
    'Access-Control-Allow-Methods': 'POST',
    'Access-Control-Allow-Headers': headers['access-control-request-headers'] ?? '',
  });
  response.end();
}

function sendAccessRejection(response: ServerResponse, rejection: AccessRejection): void {
  const { failedCheck, status, message, headers = {} } = rejection;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  if (failedCheck === 'role') return sendHttpRejection(response, rejection);
  // The revision 2026-07-28 reserves the codes below, and its `id` cannot be `null`.
  if (isStatelessHeader(response.req.headers)) {
    const error = createJsonRpcError(ERROR_CODES.invalidRequest, message);
    return sendJson(response, status, createJsonRpcResponse(undefined, error));
  }
  const code = failedCheck === 'origin' ? ERROR_CODES.originRejected : ERROR_CODES.callerRejected;
  sendJson(response, status, createJsonRpcResponse(null, createJsonRpcError(code, message)));
}

function getClientName({ headers }: IncomingMessage): string {
  const encodedName = headers[CLIENT_NAME_HEADER] || headers['x-opentraffic-client'] || '';
  const name = percentDecode(String(encodedName)).replace(/\p{Cc}/gu, ' ');
  return name.trim().slice(0, MAX_CLIENT_NAME_LENGTH) || DEFAULT_CLIENT_NAME;
}

/** Aborts if the connection closes before `response` ends, which includes stopping the mock. */
function createDisconnectSignal(response: ServerResponse): AbortSignal {
  const abortController = new AbortController();
  response.once('close', () => response.writableEnded || abortController.abort());
  return abortController.signal;
}
