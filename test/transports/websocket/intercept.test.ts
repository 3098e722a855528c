import { once } from 'node:events';
import { createMock } from 'mockwright';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { connectClient, getRejection } from '../../features/messages/client.js';
import { useFailingResolver } from '../../helpers/network.js';
import { startServer } from '../../helpers/server.js';

const ORIGIN = 'https://feed.shop.test';
const lookups = useFailingResolver();

test('the global WebSocket and ws reach wss://feed.shop.test', async () => {
  await using mock = await createMock({ intercept: 'wss://feed.shop.test' });
  const feed = mock.stubWebSocket('/feed');
  feed.onConnect().reply('hello');
  feed.onMessage().reply(({ bytes }) => bytes);
  const socket = new WebSocket('wss://feed.shop.test/feed', 'v1');
  expect([(await once(socket, 'message'))[0].data, socket.protocol]).toEqual(['hello', 'v1']);
  const client = await connectClient(ORIGIN, '/feed');
  const bytes = Buffer.alloc(200_000, 7);
  expect([await client.receive(), bytes.equals(await client.request(bytes))]).toEqual([
    'hello',
    true,
  ]);
  feed.closeConnections(1011, 'restart');

  const [[closeEvent], closed] = await Promise.all([once(socket, 'close'), client.closed]);
  expect([closeEvent.code, closed]).toEqual([1011, [1011, 'restart']]);
  expect(lookups).toEqual([]);
  mock.verify();
});

test('an unmatched handshake fails the test, and a connection fault has its code', async () => {
  await using mock = await createMock({ intercept: ORIGIN });
  expect((await getRejection(ORIGIN, '/feed')).status).toBe(404);
  expect(mock.verify).toThrow('No stub matches the WebSocket');
  mock.reset();
  mock.stubWebSocket('/feed').onConnect().close(1006);
  mock.stub('GET /feed').fault('ECONNREFUSED').times(1);
  await expect(connectClient(ORIGIN, '/feed')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  expect(await (await connectClient(ORIGIN, '/feed')).closed).toEqual([1006, '']);
  mock.verify();
});

test("under 'page:/api', a WebSocket outside the prefix reaches the page's server", async () => {
  await using app = await startServer((_request, response) => response.end());
  new WebSocketServer({ server: app.server, path: '/reload' }).on('connection', (socket) =>
    socket.on('message', () => socket.send('app')),
  );
  vi.stubGlobal('document', { URL: app.url, baseURI: app.url });
  onTestFinished(() => void vi.unstubAllGlobals());
  await using mock = await createMock({ intercept: 'page:/api' });
  mock.stubWebSocket('/api/feed').onMessage().reply('mock');

  for (const [path, expectedReply] of [
    ['/api/feed', 'mock'],
    ['/reload', 'app'],
  ]) {
    const client = await connectClient(app.url, path);
    expect(await client.request('who')).toBe(expectedReply);
    client.socket.close();
    await client.closed;
  }
  expect(await getRejection(app.url, '/other')).toEqual({ status: 400, text: 'Bad Request' });
  mock.verify();
});

test('a route with an origin applies to that origin only, and the transcript has its messages', async () => {
  await using mock = await createMock({ intercept: [ORIGIN, 'https://chat.shop.test'] });
  const feed = mock.stubWebSocket('wss://feed.shop.test/live', { cookies: { region: 'eu' } });
  feed.onMessage({ json: { type: 'login' }, exact: true }).reply({ token: 'hunter2hunter2' });
  const options = { headers: { cookie: 'region=eu' } };
  const client = await connectClient(ORIGIN, '/live', options);
  client.send({ type: 'login', id: crypto.randomUUID() });
  await client.request({ type: 'login' });

  const { text } = await getRejection('https://chat.shop.test', '/live', options);
  expect(text).toMatch(/^No stub matches the WebSocket wss:\/\/chat.shop.test\/live/);
  expect(text).toMatch(/1\. wss:\/\/feed.shop.test\/live .*\n +origin/);
  expect(text).toContain("mock.stubWebSocket('wss://chat.shop.test/live');");
  expect(mock.listMessages('wss://chat.shop.test/live')).toEqual([]);
  expect(mock.getTranscript().split('\n').slice(-4)).toEqual([
    'Messages on the WebSocket wss://feed.shop.test/live',
    '  received (unmatched): {"type":"login","id":"[id 1]"}',
    '  received: {"type":"login"}',
    '  sent: {"token":"[masked]"}',
  ]);
});
