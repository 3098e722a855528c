import { STATUS_CODES } from 'node:http';
import type { IncomingMessage, ServerResponse } from 'node:http';

export interface McpHttpRejection {
  status: number;
  message: string;
}

/** Validates the method, `Content-Type` and `Accept` of a request before its body is read. */
export function findHttpRejection({
  method,
  headers,
}: IncomingMessage): McpHttpRejection | undefined {
  if (method !== 'POST')
    return { status: 405, message: 'This is an MCP endpoint, and it accepts POST only.' };
  if (!/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? ''))
    return { status: 415, message: 'Send the header Content-Type: application/json.' };
  const { accept } = headers;
  if (isAccepted(accept, 'application/json') || isAccepted(accept, 'text/event-stream'))
    return undefined;
  return { status: 406, message: 'Accept must allow application/json or text/event-stream.' };
}

/** The most specific range in `acceptHeader` that covers `mediaType` applies; `q=0` excludes it. */
function isAccepted(acceptHeader: string | undefined, mediaType: string): boolean {
  if (!acceptHeader?.trim()) return true;
  const ranges = acceptHeader.toLowerCase().split(',');
  const matchingRange = [mediaType, mediaType.replace(/\/.*/, '/*'), '*/*']
    .map((expected) => ranges.find((range) => range.split(';')[0]?.trim() === expected))
    .find((range) => range !== undefined);
  return matchingRange !== undefined && !/;\s*q=0(\.0*)?\s*(;|$)/.test(matchingRange);
}

/** The body has no `error.code`, so that no client interprets it as a JSON-RPC error. */
export function sendHttpRejection(
  response: ServerResponse,
  { status, message }: McpHttpRejection,
): void {
  const title = STATUS_CODES[status];
  if (status === 405) response.setHeader('Allow', 'POST');
  if (status === 403 || !/\btext\/html\b/i.test(response.req.headers.accept ?? ''))
    return sendJson(response, status, { status, title, message });
  const html = `<!doctype html><title>${status} ${title}</title><h1>${status} ${title}</h1><p>${message}</p>\n`;
  sendText(response, status, 'text/html; charset=utf-8', html);
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  sendText(response, status, 'application/json', JSON.stringify(body));
}

export function sendText(
  response: ServerResponse,
  status: number,
  contentType: string,
  text: string,
): void {
  response.writeHead(status, {
    'Content-Type': contentType,
    'Content-Length': Buffer.byteLength(text),
  });
  response.end(text);
}
