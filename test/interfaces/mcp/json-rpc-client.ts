import type { OutgoingHttpHeaders } from 'node:http';
import { sendRawRequest } from '../../helpers/http.js';

/** Posts `body` to `/mcp`: a string verbatim, and any other value as JSON. */
export async function postJsonRpc(
  mcpUrl: string,
  body: unknown,
  headers: OutgoingHttpHeaders = {},
) {
  const response = await sendRawRequest(mcpUrl, {
    method: 'POST',
    url: '/mcp',
    headers: { 'content-type': 'application/json', ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  const text = response.bytes.toString();
  const isJson = response.headers['content-type'] === 'application/json';
  return { ...response, text, json: isJson ? JSON.parse(text) : undefined };
}

export function createRpcRequest(method: string, params?: unknown, id: unknown = 1) {
  return { jsonrpc: '2.0', id, method, params };
}

export function createToolCall(name: string, args?: unknown, id: unknown = 1) {
  return createRpcRequest('tools/call', { name, arguments: args }, id);
}

/** Returns a mapping that responds to GET `path` with `body`. */
export function createMapping(path: string, body = 'ok', extraFields = {}) {
  return {
    ...extraFields,
    request: { method: 'GET', urlPath: path },
    response: { status: 200, body },
  };
}

export async function getBodyOrStatus(baseUrl: string, path: string) {
  const response = await fetch(baseUrl + path);
  const text = await response.text();
  return response.ok ? text : response.status;
}
