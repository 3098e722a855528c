import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { WebSocket } from 'ws';
import { sendRawRequest } from '../../helpers/http.js';
import type { RawRequest } from '../../helpers/http.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { startServeCommand } from '../../helpers/process.js';
import type { RunOptions } from '../../helpers/process.js';

export const PNG_BASE64 =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export const waitUntil = <Value>(assertion: () => Value) =>
  vi.waitFor(assertion, { timeout: 30_000, interval: 15 });

/** Starts `mockwright serve` in `cwd`, and connects an MCP client with its token. */
export async function startShareServer(cwd: string, args: string[], env?: RunOptions['env']) {
  const server = await startServeCommand(['--quiet', ...args], { cwd, env });
  const token = readFileSync(join(cwd, '.mockwright/api-token'), 'utf8').trim();
  const headers = { authorization: `Bearer ${token}`, 'x-mockwright-client': 'Test agent' };
  return { ...server, token, headers, ...(await connectMcpClient(server.mcpUrl, headers)) };
}

export type ShareServer = Awaited<ReturnType<typeof startShareServer>>;

/** Opens `link` as a browser does, and returns functions that send the overlay's requests. */
export async function createVisitor(link: string) {
  const { origin, pathname, search } = new URL(link);
  const entryResponse = await sendRawRequest(origin, {
    url: pathname + search,
    headers: { 'sec-fetch-mode': 'navigate' },
  });
  const cookie = entryResponse.headers['set-cookie']!.match(/mockwright_\w+=[\w-]+/g)!.join('; ');
  const request = (url: string, init: Partial<RawRequest> = {}) =>
    sendRawRequest(origin, { ...init, url, headers: { cookie, ...init.headers } });
  const openSocket = (path: string, headers = {}) =>
    new WebSocket(origin.replace('http', 'ws') + path, { headers: { cookie, origin, ...headers } });
  async function postAction(action: object) {
    const { status, bytes } = await request('/__mockwright/actions', {
      method: 'POST',
      // With `connection: close`, an early rejection would race with the rest of the request body.
      headers: { 'content-type': 'application/json', connection: 'keep-alive' },
      body: JSON.stringify(action),
    });
    return { status, text: String(bytes), ...(status === 200 && JSON.parse(String(bytes))) };
  }
  async function joinShare(name?: string, path = '/') {
    const socket = openSocket('/__mockwright/socket');
    const receivedFrames: any[] = [];
    socket.on('message', (data: Buffer) => receivedFrames.push(JSON.parse(String(data))));
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'hello', name, path }));
    await once(socket, 'message');
    return { socket, receivedFrames };
  }
  return { origin, entryResponse, cookie, request, openSocket, postAction, joinShare };
}

/** Posts as a new visitor, because each visitor can comment only once every two seconds. */
export async function postComment(link: string, text: string, overrides = {}) {
  return (await createVisitor(link)).postAction({ type: 'comment', path: '/', text, ...overrides });
}
