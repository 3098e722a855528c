import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../helpers/temp-directory.js';
import { startServeCommand } from '../../helpers/process.js';

const REQUEST = 'GET / HTTP/1.1\r\nHost: localhost\r\n\r\n';
const FILES = { 'mocks/mappings/a.json': { request: {}, response: { body: 'the response' } } };

/** Sends the last request and the FIN together, as `nc` and `openssl s_client` do. */
async function sendFinalRequest(socket: net.Socket, isReused: boolean) {
  if (isReused) {
    socket.write(REQUEST);
    await once(socket, 'data');
  }
  return (await socket.end(REQUEST).toArray()).join('');
}

test.each(['http', 'https'])('serve responds to a client that half-closes: %s', async (scheme) => {
  const cwd = createTempDirectory(FILES);
  const server = await startServeCommand(scheme === 'https' ? ['--https'] : [], { cwd });
  const address = { host: '127.0.0.1', port: Number(new URL(server.url).port) };
  const connect = () =>
    scheme === 'https'
      ? tls.connect({ ...address, ca: readFileSync(join(cwd, '.mockwright/ca.pem')) })
      : net.connect(address);
  const responses = Array.from({ length: 40 }, (_item, index) =>
    sendFinalRequest(connect(), index % 2 === 0),
  );
  for (const response of await Promise.all(responses)) expect(response).toContain('the response');
  await server.stop();
});

test('serve responds to a first request before it rejects the invalid bytes after it', async () => {
  const server = await startServeCommand([], { cwd: createTempDirectory(FILES) });
  const socket = net.connect(Number(new URL(server.url).port), '127.0.0.1');
  socket.write(`${REQUEST}{"a body": "with no length"}`);
  expect(String(await once(socket, 'data'))).toContain('the response');
  socket.destroy();
  await server.stop();
});
