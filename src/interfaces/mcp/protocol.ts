import type { IncomingHttpHeaders } from 'node:http';

/** The revision that has no handshake: each request declares it in `params._meta`. */
export const STATELESS_VERSION = '2026-07-28';

/** The revisions that `initialize` negotiates, newest first. */
export const PROTOCOL_VERSIONS: readonly string[] = [
  '2025-11-25',
  '2025-06-18',
  '2025-03-26',
  '2024-11-05',
  '2024-10-07',
];

/** The JSON-RPC error codes of the envelope and the access guard. The SDK produces the others. */
export const ERROR_CODES = {
  parseError: -32_700,
  invalidRequest: -32_600,
  methodNotFound: -32_601,
  invalidParams: -32_602,
  internalError: -32_603,
  unsupportedProtocolVersion: -32_000,
  callerRejected: -32_001,
  originRejected: -32_002,
  headerMismatch: -32_020,
} as const;

/** Request header with the client's self-reported name, percent-encoded. */
export const CLIENT_NAME_HEADER = 'x-mockwright-client';
/** Response header with the process's run ID, which the bridge compares with the discovery record. */
export const RUN_ID_HEADER = 'x-mockwright-run';
export const DEFAULT_CLIENT_NAME = 'MCP client';

/** An object represents a number that is not a safe integer, and carries its source text. */
export type JsonRpcId = string | number | object | null;

export interface JsonRpcError {
  error: { code: number; message: string; data?: unknown };
}

/** A JSON-RPC response without its `jsonrpc` and `id` members. */
export type JsonRpcResult = { result: object } | JsonRpcError;

/** Where the older revisions have `id: null`, `STATELESS_VERSION` omits it. */
export type JsonRpcResponse = { jsonrpc: '2.0'; id: JsonRpcId | undefined } & JsonRpcResult;

export function createJsonRpcError(code: number, message: string, data?: unknown): JsonRpcError {
  return { error: { code, message, data } };
}

export function createJsonRpcResponse(
  id: JsonRpcId | undefined,
  result: JsonRpcResult,
): JsonRpcResponse {
  return { jsonrpc: '2.0', id, ...result };
}

export function isStatelessHeader(headers: IncomingHttpHeaders): boolean {
  return headers['mcp-protocol-version'] === STATELESS_VERSION;
}
