import type { IncomingHttpHeaders } from 'node:http';
import {
  classifyInboundRequest,
  UnsupportedProtocolVersionError,
} from '@modelcontextprotocol/server';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { isRecord } from '../../support/objects.js';
import { truncate } from '../../support/text.js';
import { createInvalidRequestError, dispatchOrLog, getExactIds } from './envelope.js';
import type { DispatchRequest, EnvelopeResponse, JsonRpcParams } from './envelope.js';
import {
  createJsonRpcError,
  createJsonRpcResponse,
  ERROR_CODES,
  isStatelessHeader,
  STATELESS_VERSION,
} from './protocol.js';
import type { JsonRpcError, JsonRpcId, JsonRpcResult } from './protocol.js';
import { findHeaderMismatch, getDeclaredVersion } from './stateless-headers.js';

/** Whether `body` is in the revision 2026-07-28. A plain `initialize` never is, whatever its header. */
export function isStatelessBody(body: unknown, headers: IncomingHttpHeaders): boolean {
  const messages: unknown[] = [body].flat();
  if (messages.some((message) => getDeclaredVersion(message) !== undefined)) return true;
  return isStatelessHeader(headers) && !(isRecord(body) && body['method'] === 'initialize');
}

/**
 * Applies the HTTP rules of the revision 2026-07-28 to `body`, which was parsed from `text`. The
 * SDK's `createMcpHandler` is unsuitable: it needs the web `Request` and `Response`, which Jest's
 * jsdom environment lacks.
 */
export async function handleStatelessBody(
  body: unknown,
  text: string,
  headers: IncomingHttpHeaders,
  dispatchRequest: DispatchRequest,
): Promise<EnvelopeResponse> {
  if (!isRecord(body)) {
    const reason = `in the revision ${STATELESS_VERSION}, the body must be one request object, and never a batch.`;
    return createResponse(400, undefined, createInvalidRequestError(reason));
  }
  const isNotification = body['id'] === undefined;
  if (!isNotification && typeof body['id'] !== 'string' && !Number.isInteger(body['id'])) {
    const error = createInvalidRequestError('"id" must be a string or an integer.');
    return createResponse(400, undefined, error);
  }
  const id = isNotification ? undefined : getExactIds([body], text)[0];
  // The SDK rejects an integer that is not safe, so it gets a substitute `id`.
  const error = findMessageError(isNotification ? body : { ...body, id: 0 }, headers);
  if (error) return createResponse(400, id, error);
  if (isNotification || body['method'] === undefined) return { status: 202 };
  const { method, params } = body as { method: string; params: JsonRpcParams };
  const result = await dispatchOrLog(dispatchRequest, method, params, 'call');
  const isUnknownMethod = 'error' in result && result.error.code === ERROR_CODES.methodNotFound;
  return createResponse(isUnknownMethod ? 404 : 200, id, result);
}

function createResponse(
  status: 200 | 400 | 404,
  id: JsonRpcId | undefined,
  result: JsonRpcResult,
): EnvelopeResponse {
  return { status, body: stringifyExact(createJsonRpcResponse(id, result)) };
}

function findMessageError(
  message: Record<string, unknown>,
  headers: IncomingHttpHeaders,
): JsonRpcError | undefined {
  const outcome = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: headers['mcp-protocol-version'] as string | undefined,
    mcpMethodHeader: headers['mcp-method'] as string | undefined,
    body: message,
  });
  if (outcome.kind === 'reject')
    return createJsonRpcError(outcome.code, outcome.message, outcome.data);
  if (outcome.kind === 'legacy') return undefined;
  const { revision = '' } = outcome.classification;
  if (revision !== STATELESS_VERSION) {
    const error = new UnsupportedProtocolVersionError({
      supported: [STATELESS_VERSION],
      requested: truncate(revision, 100),
    });
    return createJsonRpcError(error.code, error.message, error.data);
  }
  const mismatch = outcome.messageKind === 'request' && findHeaderMismatch(message, headers);
  return mismatch ? createJsonRpcError(ERROR_CODES.headerMismatch, mismatch) : undefined;
}
