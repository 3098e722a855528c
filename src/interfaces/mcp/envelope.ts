import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { attachSource, stringifyExact } from '../../formats/json/exact-json.js';
import { parseMappingJson } from '../../storage/mapping-file.js';
import { getErrorMessage } from '../../support/errors.js';
import { parseJsonOrUndefined } from '../../support/json.js';
import { LIMITS } from '../../support/limits.js';
import { log } from '../../support/log.js';
import { isRecord } from '../../support/objects.js';
import { truncate } from '../../support/text.js';
import {
  createJsonRpcError,
  createJsonRpcResponse,
  ERROR_CODES,
  PROTOCOL_VERSIONS,
} from './protocol.js';
import type { JsonRpcError, JsonRpcId, JsonRpcResponse, JsonRpcResult } from './protocol.js';

type JsonRpcMessage = Record<string, unknown>;

export type JsonRpcParams = Record<string, unknown>;

export type DispatchRequest = (method: string, params: JsonRpcParams) => Promise<JsonRpcResult>;

/** Status 400 rejects the entire body before dispatch. Status 202 means that it had no request. */
export type EnvelopeResponse =
  | { status: 200 | 400 | 404; body: string }
  | { status: 202; body?: never };

/**
 * Applies the rules of the revisions with a handshake that the SDK lacks: batches, exact numbers,
 * HTTP statuses, and an error response for a malformed request. `body` was parsed from `text`, and
 * `protocolVersion` is the `MCP-Protocol-Version` header.
 */
export async function handleJsonRpcBody(
  body: unknown,
  text: string,
  protocolVersion: string | undefined,
  dispatchRequest: DispatchRequest,
): Promise<EnvelopeResponse> {
  const isBatch = Array.isArray(body);
  const messages = (isBatch ? body : [body]) as JsonRpcMessage[];
  const error = findStructureError(messages) ?? findVersionError(messages, protocolVersion);
  if (error) return rejectBody(error, null);
  const responses: JsonRpcResponse[] = [];
  const ids = getExactIds(messages, text);
  // Sequential, so that each request sees the writes of the previous one.
  for (const [index, message] of messages.entries()) {
    const result = await handleMessage(message, dispatchRequest, isBatch ? 'batch member' : 'call');
    if (result) responses.push(createJsonRpcResponse(ids[index] ?? null, result));
  }
  if (responses.length === 0) return { status: 202 };
  return { status: 200, body: stringifyExact(isBatch ? responses : responses[0]) };
}

export function rejectBody(error: JsonRpcError, id: null | undefined): EnvelopeResponse {
  return { status: 400, body: JSON.stringify(createJsonRpcResponse(id, error)) };
}

/** A numeric `id` that is not a safe integer keeps its source text, because parsing may round it. */
export function getExactIds(messages: readonly JsonRpcMessage[], text: string): JsonRpcId[] {
  let tree: Node | undefined;
  return messages.map(({ id }, index) => {
    if (typeof id !== 'number' || Number.isSafeInteger(id)) return isJsonRpcId(id) ? id : null;
    tree ??= parseTree(text) as Node;
    const node = findNodeAtLocation(tree, tree.type === 'array' ? [index, 'id'] : ['id']) as Node;
    const exactId = {};
    attachSource(exactId, text.slice(node.offset, node.offset + node.length));
    return exactId;
  });
}

export function parseJsonRpcBody(text: string): { body: unknown } | JsonRpcError {
  if (parseJsonOrUndefined(text) === undefined) {
    const reason = text.trim() === '' ? 'is empty' : 'is not JSON';
    return createJsonRpcError(
      ERROR_CODES.parseError,
      `Parse error: the body ${reason}. Send a JSON-RPC request.`,
    );
  }
  try {
    // This parser preserves a mapping's long numbers. It accepts comments, hence the check above.
    return { body: parseMappingJson(text, 'Invalid request') };
  } catch (error) {
    return createJsonRpcError(ERROR_CODES.invalidRequest, getErrorMessage(error));
  }
}

function findStructureError(messages: readonly unknown[]): JsonRpcError | undefined {
  if (messages.length === 0) return createInvalidRequestError('the batch is empty.');
  if (messages.length > LIMITS.mcpBatchCalls) {
    return createInvalidRequestError(
      `a batch may contain ${LIMITS.mcpBatchCalls} requests at most, and this one has ${messages.length}. Split it.`,
    );
  }
  if (!messages.every(isRecord)) {
    return createInvalidRequestError(
      'the body must be a JSON-RPC request object, or an array of them.',
    );
  }
  if (messages.every(({ params }) => isRecord(params ?? {}))) return undefined;
  return createJsonRpcError(
    ERROR_CODES.invalidParams,
    'Invalid params: "params" must be an object with named members; they cannot be passed by position.',
  );
}

/** `initialize` negotiates the version, so its `protocolVersion` header is not checked. */
function findVersionError(
  messages: readonly JsonRpcMessage[],
  protocolVersion: string | undefined,
): JsonRpcError | undefined {
  if (protocolVersion === undefined || PROTOCOL_VERSIONS.includes(protocolVersion))
    return undefined;
  if (messages.every(({ method }) => method === 'initialize')) return undefined;
  return createJsonRpcError(
    ERROR_CODES.unsupportedProtocolVersion,
    `Unsupported protocol version: ${truncate(protocolVersion, 100)} (supported versions: ${PROTOCOL_VERSIONS.join(', ')})`,
  );
}

/** Returns `undefined` if `message` is a notification or a response from the client. */
async function handleMessage(
  message: JsonRpcMessage,
  dispatchRequest: DispatchRequest,
  label: 'batch member' | 'call',
): Promise<JsonRpcResult | undefined> {
  const { jsonrpc, id, method, params } = message;
  if (jsonrpc !== '2.0') return createInvalidRequestError('"jsonrpc" must be "2.0".');
  if (method === undefined && ('result' in message || 'error' in message)) return undefined;
  if (typeof method !== 'string' || method === '')
    return createInvalidRequestError('"method" must be a non-empty string.');
  if (id === undefined) return undefined;
  if (!isJsonRpcId(id)) return createInvalidRequestError('"id" must be a string or a number.');
  return dispatchOrLog(dispatchRequest, method, (params ?? {}) as JsonRpcParams, label);
}

/** An error that `dispatchRequest` throws is logged, and the client gets a fixed message. */
export async function dispatchOrLog(
  dispatchRequest: DispatchRequest,
  method: string,
  params: JsonRpcParams,
  label: 'batch member' | 'call',
): Promise<JsonRpcResult> {
  try {
    return await dispatchRequest(method, params);
  } catch (error) {
    log('ERROR', `An MCP ${label} failed: ${(error as Error).stack}`);
    return createJsonRpcError(
      ERROR_CODES.internalError,
      `This ${label} failed. The cause is in the mockwright log.`,
    );
  }
}

function isJsonRpcId(id: unknown): id is JsonRpcId {
  return id === null || typeof id === 'string' || typeof id === 'number';
}

export function createInvalidRequestError(reason: string): JsonRpcError {
  return createJsonRpcError(ERROR_CODES.invalidRequest, `Invalid request: ${reason}`);
}
