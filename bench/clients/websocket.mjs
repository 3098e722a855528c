// Prints the round trips a second of one contender, whose server runs in this process as in a test.
import assert from 'node:assert/strict';
import { once } from 'node:events';

const [name, concurrency, seconds] = process.argv.slice(2);
const STUB_COUNT = 12;
const WARM_UP_SECONDS = 1;
const requests = Array.from({ length: STUB_COUNT }, (_item, index) => ({
  type: `request-${index}`,
}));
const createReply = ({ type }) => ({ type: type.replace('request', 'reply'), price: 3 });
const findReplyText = (text) => JSON.stringify(createReply(JSON.parse(text)));

/** Each starts a server, and returns its URL. `isEcho` is set if it cannot select a reply. */
const CONTENDERS = {
  async floor() {
    const { WebSocketServer } = await import('ws');
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    server.on('connection', (socket) =>
      socket.on('message', (data) => socket.send(data, { binary: false })),
    );
    await once(server, 'listening');
    return { url: `ws://127.0.0.1:${server.address().port}/feed`, isEcho: true };
  },
  async mockwright() {
    const { startMock } = await import('mockwright');
    const mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    for (const json of requests) feed.onMessage({ json }).reply(createReply(json));
    return { url: `${mock.url.replace('http', 'ws')}/feed` };
  },
  async Mockttp() {
    const server = (await import('mockttp')).getLocal();
    await server.start();
    await server.forAnyWebSocket().thenEcho();
    return { url: `ws://127.0.0.1:${server.port}/feed`, isEcho: true };
  },
  // MSW replaces the `WebSocket` class, so its messages pass no socket.
  async MSW() {
    const { ws } = await import('msw');
    const { setupServer } = await import('msw/node');
    const url = 'ws://feed.test/feed';
    const handler = ws.link(url).addEventListener('connection', ({ client }) => {
      client.addEventListener('message', ({ data }) => client.send(findReplyText(data)));
    });
    setupServer(handler).listen({ onUnhandledFrame: 'error' });
    return { url };
  },
};

const { url, isEcho } = await CONTENDERS[name]();
const texts = requests.map((request) => JSON.stringify(request));
const expectedTexts = isEcho ? texts : texts.map(findReplyText);
const socket = new WebSocket(url);
await once(socket, 'open');

/** Keeps `concurrency` messages in flight, and checks each reply. */
function measureRate(duration) {
  const { promise, resolve } = Promise.withResolvers();
  const start = performance.now();
  let [sentCount, receivedCount] = [0, 0];
  const sendNext = () => socket.send(texts[sentCount++ % STUB_COUNT]);
  socket.addEventListener('message', function onMessage({ data }) {
    assert.equal(data, expectedTexts[receivedCount++ % STUB_COUNT]);
    const elapsed = performance.now() - start;
    if (elapsed < duration * 1000) sendNext();
    if (receivedCount < sentCount) return;
    socket.removeEventListener('message', onMessage);
    resolve((receivedCount * 1000) / elapsed);
  });
  for (let index = 0; index < Number(concurrency); index++) sendNext();
  return promise;
}

await measureRate(Math.min(WARM_UP_SECONDS, Number(seconds)));
process.stdout.write(`${await measureRate(Number(seconds))}\n`, () => process.exit(0));
