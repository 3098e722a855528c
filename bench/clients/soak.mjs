// Prints the retained heap in MB after each number of intercepted calls or WebSocket messages.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createMock } from 'mockwright';

const [kind, ...counts] = process.argv.slice(2);
const mock = await createMock({ intercept: 'https://api.test' });

const SENDER_FACTORIES = {
  calls() {
    mock.stub('GET /users/{id}').reply(200, 'found');
    // Every URL is new, and every tenth call is a `Request`, which takes the socket.
    return async (index) => {
      const url = `https://api.test/users/${index}`;
      assert.equal(await (await fetch(index % 10 ? url : new Request(url))).text(), 'found');
    };
  },
  async messages() {
    mock.stubWebSocket('/feed').onMessage().reply('pong');
    const socket = new WebSocket('wss://api.test/feed');
    await once(socket, 'open');
    const waiters = [];
    socket.onmessage = () => waiters.shift()();
    return (index) => new Promise((resolve) => socket.send(`${index} ${waiters.push(resolve)}`));
  },
};

const send = await SENDER_FACTORIES[kind]();
let nextIndex = 0;
for (const count of counts.map(Number)) {
  const sendSequentially = async () => {
    while (nextIndex < count) await send(nextIndex++);
  };
  await Promise.all(Array.from({ length: 16 }, sendSequentially));
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log((heapUsed + external) / 1e6);
}
await mock.stop();
