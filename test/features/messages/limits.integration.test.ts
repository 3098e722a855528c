import { startMock } from 'mockwright';
import 'mockwright/vitest';
import { expect, test } from 'vitest';
import { connectClient, getRejection } from './client.js';

test('a message over 10 MiB closes the connection with 1009', async () => {
  await using mock = await startMock();
  mock.stubWebSocket('/feed').onMessage();
  const client = await connectClient(mock.url, '/feed', { generateMask: (mask) => mask.fill(0) });
  client.send(Buffer.alloc(10 * 1024 * 1024 + 1));
  expect((await client.closed)[0]).toBe(1009);
  expect(mock.verify).toThrow('exceeds the limit of 10 MiB');
});

test('a client that does not read is dropped at 64 MiB', async () => {
  await using mock = await startMock();
  const feed = mock.stubWebSocket('/feed');
  (await connectClient(mock.url, '/feed')).socket.pause();
  const message = Buffer.alloc(8 * 1024 * 1024);
  for (let index = 0; index < 11; index++) feed.sendMessage(message);
  expect(mock.verify).toThrow('unread messages exceed the limit of 64 MiB');
});

test('no assertion passes on a journal that has evicted received messages', async () => {
  await using mock = await startMock({ journalLimit: 2 });
  const feed = mock.stubWebSocket('/feed');
  feed.onMessage().replyStream([1, 2, 3]);
  const client = await connectClient(mock.url, '/feed');
  await client.request('one');
  expect(mock).toHaveReceivedMessage('/feed', { times: 1 });
  client.send('two');
  client.send('three');
  await client.flush();
  expect(() => expect(mock).not.toHaveReceivedMessage('/feed', { body: 'one' })).toThrow(
    'evicted 1 received message',
  );
});

test('the connection after the first 1,000 gets 503', async () => {
  await using mock = await startMock();
  mock.stubWebSocket('/feed');
  for (let batch = 0; batch < 10; batch++)
    await Promise.all(Array.from({ length: 100 }, () => connectClient(mock.url, '/feed')));
  expect((await getRejection(mock.url, '/feed')).status).toBe(503);
  expect(mock.verify).toThrow('The limit is 1000 open connections');
});
