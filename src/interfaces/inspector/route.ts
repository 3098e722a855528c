import type { IncomingMessage, ServerResponse } from 'node:http';
import * as v from 'valibot';
import type { MockController } from '../../control/controller.js';
import { isMockwrightError, MockwrightError } from '../../support/errors.js';
import type { ErrorCode } from '../../support/errors.js';
import { parseJsonOrUndefined } from '../../support/json.js';
import { readBody } from '../../transports/http/read-body.js';
import { describeMissingEditRole } from '../access/access-guard.js';
import type { AccessGuard } from '../access/access-guard.js';
import type { RouteHandler } from '../management-routes.js';
import { CALLS } from './calls.js';
import type { CallContext, CallDefinition } from './calls.js';
import { CONTENT_SECURITY_POLICY, PAGE } from './page.js';
import type { CallError, CallName } from './protocol.js';

const SECURITY_HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY,
  'Cache-Control': 'no-store',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};
const STATUS_BY_ERROR_CODE: Record<ErrorCode, number> = {
  invalid: 422,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  unsupported: 422,
};

type JsonResponse = [status: number, body: object];

/** Serves the page at `/__inspector`, and its calls below `/__inspector/api/`. */
export function createInspectorRoute(controller: MockController, guard: AccessGuard): RouteHandler {
  return async (request, response) => {
    const authorization = guard.authorizeInspectorRequest(request);
    const { rejection } = authorization;
    const { method, url = '' } = request;
    const isPageRequest = /^\/__inspector\/?($|\?)/.test(url) && /^(GET|HEAD)$/.test(method ?? '');
    response.setHeaders(new Map(Object.entries({ ...SECURITY_HEADERS, ...rejection?.headers })));
    // A navigation cannot carry the bearer token, so its 403 is the page, which asks for the token.
    if (isPageRequest && (!rejection || rejection.needsToken))
      return sendText(response, rejection?.status ?? 200, 'text/html', PAGE);
    if (isPageRequest && rejection)
      return sendText(response, rejection.status, 'text/plain', `${rejection.message}\n`);
    const [status, body] = rejection
      ? createErrorResponse(rejection.status, rejection.message, rejection.needsToken)
      : await dispatchCall(request, { controller, canEdit: authorization.canEdit }).catch(
          toErrorResponse,
        );
    sendText(response, status, 'application/json', JSON.stringify(body));
  };
}

async function dispatchCall(request: IncomingMessage, context: CallContext): Promise<JsonResponse> {
  const name = /^\/__inspector\/api\/(\w+)$/.exec(request.url as string)?.[1] ?? '';
  if (!Object.hasOwn(CALLS, name))
    return createErrorResponse(404, 'There is no such path. The inspector is at /__inspector.');
  // A page on another origin cannot send this content type without a preflight, which fails.
  const isJson = /^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '');
  if (request.method !== 'POST' || !isJson)
    return createErrorResponse(400, 'A call must be a POST with Content-Type: application/json.');
  const call = CALLS[name as CallName] as CallDefinition<CallName>;
  if (call.effect === 'write' && !context.canEdit)
    return createErrorResponse(403, describeMissingEditRole('This action'));
  const input = v.safeParse(call.input, parseJsonOrUndefined(String(await readBody(request))));
  if (!input.success) throw new MockwrightError(`${name}: ${v.summarize(input.issues)}`);
  return [200, await call.run(input.output, context)];
}

function createErrorResponse(status: number, message: string, needsToken?: boolean): JsonResponse {
  return [status, { message, needsToken } satisfies CallError];
}

function toErrorResponse(error: unknown): JsonResponse {
  if (!isMockwrightError(error)) throw error;
  return createErrorResponse(STATUS_BY_ERROR_CODE[error.code], error.message);
}

function sendText(response: ServerResponse, status: number, type: string, text: string): void {
  response.writeHead(status, { 'Content-Type': `${type}; charset=utf-8` }).end(text);
}
