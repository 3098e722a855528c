import type { IncomingMessage } from 'node:http';

/**
 * - `navigation`: a `GET` of a top-level document or a frame.
 * - `asset`: a `GET` of a script, a style, a font, an image or other media.
 * - `browser`: a request that the browser sends for itself, as for autofill.
 * - `call`: anything else, such as a `fetch`, an XHR, a WebSocket or a form post.
 */
export type RequestKind = 'navigation' | 'asset' | 'browser' | 'call';

const ASSET_PATH_PATTERN = /\.(m?js|woff2?|[ot]tf|mp[34]|webm)$/;
/** The paths and the WebSocket protocols of Vitest, and of the dev servers of Vite and Next.js. */
const TOOL_PATH_PATTERN = /^\/(__vitest|@vite\/|@fs\/|@id\/|node_modules\/|_next\/|__nextjs)/;
const TOOL_PROTOCOL_PATTERN = /^vite-(hmr|ping)$/;

/** A browser sends no `Sec-Fetch-Dest` over plain HTTP, except to a loopback host. */
function inferDestination({ headers: { accept = '' } }: IncomingMessage, url: URL): string {
  if (accept.startsWith('text/html,')) return 'document';
  if (/^(image\/.*,|text\/css,)/.test(accept)) return 'image';
  return ASSET_PATH_PATTERN.test(url.pathname) ? 'script' : 'empty';
}

export function classifyRequest(incoming: IncomingMessage, url: URL): RequestKind {
  const { method, headers } = incoming;
  const destination = headers['sec-fetch-dest'] ?? inferDestination(incoming, url);
  if (destination === 'empty' && headers['sec-fetch-site'] === 'none') return 'browser';
  if (method !== 'GET' || headers.upgrade !== undefined || destination === 'empty') return 'call';
  return /^(document|i?frame)$/.test(destination) ? 'navigation' : 'asset';
}

/** Whether the runner or a dev server has sent the request, which thus belongs to no mock. */
export function isToolRequest({ headers }: IncomingMessage, path: string): boolean {
  return (
    TOOL_PATH_PATTERN.test(path) ||
    TOOL_PROTOCOL_PATTERN.test(headers['sec-websocket-protocol'] ?? '')
  );
}
