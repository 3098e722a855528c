import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { getBackendProvider } from '../../../src/testing/mock-backend.js';
import { handleUpgrade } from '../../../src/transports/websocket/handle-upgrade.js';
import { connectClient, createChannel } from '../../features/messages/client.js';
import { sendRawRequest } from '../../helpers/http.js';
import { startServer } from '../../helpers/server.js';

test("any server's upgrade event serves a WebSocket with the given scheme, and h2c as a request", async () => {
  await using app = await startServer((_request, response) => response.writeHead(500).end());
  await using mock = await createMock();
  const { controller, trafficHandler } = getBackendProvider(mock)!.getBackend();
  app.server.on('upgrade', (...args) =>
    handleUpgrade(trafficHandler, ...args, { scheme: 'https' }),
  );
  mock.stub('POST /orders', { body: 'one' }).reply(201, 'created');
  controller.messages.createMessageMapping({
    trigger: { channel: createChannel('/feed') },
    actions: [{ type: 'send', message: { body: '{{request.scheme}}' } }],
  });

  expect(await (await connectClient(app.url, '/feed')).request('scheme?')).toBe('https');
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c' };
  const { status, bytes } = await sendRawRequest(app.url, {
    method: 'POST',
    url: '/orders',
    headers,
    body: 'one',
  });
  expect([status, bytes.toString()]).toEqual([201, 'created']);
  mock.verify();
});
