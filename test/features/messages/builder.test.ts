import { once } from 'node:events';
import * as fc from 'fast-check';
import { createClient } from 'graphql-ws';
import { createMock, startMock } from 'mockwright';
import 'mockwright/vitest';
import { describe, expect, test, vi } from 'vitest';
import { WebSocket as NodeWebSocket } from 'ws';
import { sendRawRequest } from '../../helpers/http.js';
import { connectClient, getRejection, toWebSocketUrl } from './client.js';

const SECRET = 'hunter2hunter2';

function getErrorText(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return (error as Error).message;
  }
  throw new Error('The action did not throw.');
}

describe('stubWebSocket', () => {
  test('greets, replies, pushes and closes, with the global WebSocket', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed.onConnect().reply({ type: 'hello' });
    feed.onMessage({ json: { type: 'ping' } }).reply({ type: 'pong' });
    const socket = new WebSocket(toWebSocketUrl(mock.url, '/feed'));
    const received: unknown[] = [];
    socket.addEventListener('message', ({ data }) => received.push(JSON.parse(data)));
    socket.addEventListener('open', () => socket.send('{"type":"ping","id":7}'));

    const message = await mock.waitForMessage('/feed', { json: { type: 'ping' } });
    feed.sendMessage({ price: 3 });
    feed.closeConnections(1011, 'restart');

    expect((await once(socket, 'close'))[0]).toMatchObject({ code: 1011, reason: 'restart' });
    expect(received).toEqual([{ type: 'hello' }, { type: 'pong' }, { price: 3 }]);
    expect(message).toMatchObject({
      json: { id: 7 },
      path: '/feed',
      isBinary: false,
      matched: true,
    });
    expect(mock).toHaveReceivedMessage('/feed', { json: { type: 'ping' }, times: 1 });
    expect(mock.requests('GET /feed')).toMatchObject([{ response: { status: 101 } }]);
    expect(mock).toHaveUsedAllStubs();
    mock.verify();
  });

  test('any text or bytes pass through reply(fn) and the journal unchanged', async () => {
    await using mock = await startMock();
    mock
      .stubWebSocket('/echo')
      .onMessage()
      .reply(({ isBinary, bytes, text }) => (isBinary ? bytes : text));
    const client = await connectClient(mock.url, '/echo', {
      headers: { 'content-encoding': 'gzip' },
    });
    const messages = fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    await fc.assert(
      fc.asyncProperty(messages, async (message) => {
        expect(await client.request(message)).toEqual(message);
        expect(mock.listMessages('/echo', { body: message }).at(-1)?.bytes).toEqual(
          Buffer.from(message),
        );
      }),
      { seed: 19, numRuns: 40, examples: [[''], ['\uFEFF{{x}}'], [Buffer.from([0x1f, 0x8b, 0])]] },
    );
    mock.verify();
  });

  test('a route selects connections by path, query and headers, and has params', async () => {
    await using mock = await startMock();
    const rooms = mock.stubWebSocket('/rooms/{id}');
    rooms.onConnect().reply(({ params, query }) => `${params['id']} ${String(query['user'])}`);
    const admins = mock.stubWebSocket('/rooms/{id}', { headers: { 'x-role': 'admin' } });
    const guest = await connectClient(mock.url, '/rooms/a%20b?user=ann');
    const admin = await connectClient(mock.url, '/rooms/c?user=bo', {
      headers: { 'x-role': 'admin' },
    });
    admins.sendMessage('private');
    rooms.sendMessage('public');

    expect([await guest.receive(), await guest.receive()]).toEqual(['a b ann', 'public']);
    expect([await admin.receive(), await admin.receive()]).toEqual(['c bo', 'private']);
  });

  test('steps run in reading order, and an exhausted stub yields to an older one', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed.onMessage().reply('older');
    feed.onMessage().reply('busy').times(2).replyStream(['a', 'b']).times(1);
    const client = await connectClient(mock.url, '/feed');
    for (let index = 0; index < 4; index++) client.send('next');

    const replies = await Promise.all(Array.from({ length: 5 }, client.receive));
    expect(replies).toEqual(['busy', 'busy', 'a', 'b', 'older']);
  });

  test('among many stubs, the newest matching one runs', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed.onMessage().reply('fallback');
    for (let index = 0; index < 60; index++)
      feed
        .onMessage({ json: { id: index % 30 } })
        .reply(index)
        .times(1);
    const client = await connectClient(mock.url, '/feed');
    const indexes = Array.from({ length: 61 }, (_item, index) => index);

    expect(await Promise.all(indexes.map((index) => client.request({ id: index % 30 })))).toEqual(
      indexes.map((index) => (index === 60 ? 'fallback' : String((index + 30) % 60))),
    );
  });

  test('the first connection is dropped after its message, and the second stays', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed.onConnect().reply('first').close(1006).reply('second');
    const first = await connectClient(mock.url, '/feed');
    expect([await first.receive(), await first.closed]).toEqual(['first', [1006, '']]);
    const second = await connectClient(mock.url, '/feed');
    expect(await second.receive()).toBe('second');
    expect(feed.listConnections()).toMatchObject([
      { close: { code: 1006, initiator: 'mock' } },
      { isOpen: true },
    ]);
  });

  test("waitForClose has the client's close code", async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    const opening = feed.waitForConnection();
    const { socket } = await connectClient(mock.url, '/feed?page=2');
    expect(await opening).toMatchObject({ query: { page: '2' }, isOpen: true });
    await expect(feed.waitForClose({ timeout: 1 })).rejects.toThrow('/feed?page=2, which is open');
    socket.close(4000, 'logout');
    expect((await feed.waitForClose()).close).toEqual({
      code: 4000,
      reason: 'logout',
      initiator: 'client',
    });
  });

  test('a delayed reply follows a later immediate one, under fake timers', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed
      .onMessage({ body: 'slow' })
      .replyStream(['one', 'two'], { interval: 5 })
      .delay(20)
      .close(4001);
    feed.onMessage({ body: /^fast/ }).reply(async () => 'immediate');
    const client = await connectClient(mock.url, '/feed');
    vi.useFakeTimers();
    try {
      client.send('slow');
      client.send('fast');
      expect(await Promise.all(Array.from({ length: 3 }, client.receive))).toEqual([
        'immediate',
        'one',
        'two',
      ]);
      expect(await client.closed).toEqual([4001, '']);
    } finally {
      vi.useRealTimers();
    }
  });

  test('an infinite generator ends when its client disconnects', async () => {
    await using mock = await startMock();
    const { promise: ended, resolve } = Promise.withResolvers<void>();
    mock
      .stubWebSocket('/ticks')
      .onConnect()
      .replyStream(function* () {
        try {
          for (let tick = 0; ; tick++) yield tick;
        } finally {
          resolve();
        }
      });
    const client = await connectClient(mock.url, '/ticks');
    expect([await client.receive(), await client.receive()]).toEqual(['0', '1']);
    client.socket.terminate();
    await ended;
    mock.verify();
  });

  test('the subprotocol is the declared one, or else the first that is offered', async () => {
    await using mock = await startMock();
    mock.stubWebSocket('/any');
    mock.stubWebSocket('/stomp', { protocol: 'v12.stomp' });
    const protocols = ['v11.stomp', 'v12.stomp'];
    expect((await connectClient(mock.url, '/any', { protocols })).socket.protocol).toBe(
      'v11.stomp',
    );
    expect((await connectClient(mock.url, '/stomp', { protocols })).socket.protocol).toBe(
      'v12.stomp',
    );
    expect((await getRejection(mock.url, '/stomp')).text).toMatch(
      /protocol\n +expected: "v12.stomp"\n +received: \(absent\)/,
    );
  });

  test('a graphql-ws client runs a subscription', async () => {
    await using mock = await startMock();
    const api = mock.stubWebSocket('/graphql', { protocol: 'graphql-transport-ws' });
    api.onMessage({ json: { type: 'connection_init' } }).reply({ type: 'connection_ack' });
    api
      .onMessage({
        json: { type: 'subscribe', payload: { query: expect.stringContaining('price') } },
      })
      .replyStream(({ json: { id } }) => [
        ...[1, 2].map((price) => ({ id, type: 'next', payload: { data: { price } } })),
        { id, type: 'complete' },
      ]);
    const client = createClient({ url: toWebSocketUrl(mock.url, '/graphql') });
    const results = await Array.fromAsync(client.iterate({ query: 'subscription { price }' }));
    await client.dispose();

    expect(results).toEqual([{ data: { price: 1 } }, { data: { price: 2 } }]);
    mock.verify();
  });

  test('wss works with the option https', async () => {
    await using mock = await startMock({ https: true });
    const feed = mock.stubWebSocket('/feed');
    feed.onConnect().reply('secure').close(1006);
    const client = await connectClient(mock.url, '/feed', { ca: mock.ca });
    expect([await client.receive(), await client.closed]).toEqual(['secure', [1006, '']]);
    mock.verify();
  });

  test('a reset removes the stubs, the journal, the connections and the pending work', async () => {
    await using mock = await startMock();
    mock
      .stubWebSocket('/feed')
      .onMessage()
      .reply(() => new Promise(() => {}))
      .delay(60_000);
    const client = await connectClient(mock.url, '/feed');
    client.send('one');
    await mock.waitForMessage('/feed');
    const waiting = mock.waitForMessage('/feed', { times: 2 });
    client.send('in flight');
    mock.reset();

    await expect(waiting).rejects.toThrow("reset or stopped during waitForMessage('/feed')");
    expect(await client.closed).toEqual([1001, 'The mock was reset.']);
    expect(mock.listMessages()).toEqual([]);
    mock.verify();
    expect((await getRejection(mock.url, '/feed')).status).toBe(404);
  });

  test('stop() closes a connection whose client does not read', async () => {
    const mock = await startMock();
    mock.stubWebSocket('/feed');
    const client = await connectClient(mock.url, '/feed');
    client.socket.pause();
    await mock.stop();
    client.socket.resume();
    expect(await client.closed).toEqual([1001, 'The mock has stopped.']);
  });
});

describe('the handshake and HTTP stubs', () => {
  test('a stub with a condition on Upgrade, or a fault, responds to it', async () => {
    await using mock = await startMock();
    mock.stubWebSocket('/feed');
    mock.stub('GET /feed').reply(200, 'for long polling');
    await connectClient(mock.url, '/feed');
    expect(await (await fetch(`${mock.url}/feed`)).text()).toBe('for long polling');
    mock
      .stub('GET /feed', { headers: { upgrade: 'websocket' } })
      .reply(401, 'expired')
      .delay(1)
      .times(1);
    expect(await getRejection(mock.url, '/feed')).toEqual({ status: 401, text: 'expired' });
    await connectClient(mock.url, '/feed');
    mock.stub('ANY /**').fault('CONNECTION_RESET_BY_PEER');
    await expect(connectClient(mock.url, '/feed')).rejects.toMatchObject({ code: 'ECONNRESET' });
    mock.verify();
  });

  test('an h2c upgrade is an ordinary request, also for the admin API', async () => {
    await using mock = await startMock();
    mock.stub('POST /orders', { body: 'one' }).reply(201);
    const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c' };
    const responses = [
      await sendRawRequest(mock.url, { method: 'POST', url: '/orders', headers, body: 'one' }),
      await sendRawRequest(mock.url, { url: '/__admin/health', headers }),
    ];
    expect(responses.map(({ status }) => status)).toEqual([201, 200]);
  });

  test('an invalid handshake gets 400 and fails the test', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    const headers = { connection: 'Upgrade', upgrade: 'websocket' };
    expect((await sendRawRequest(mock.url, { url: '/feed', headers })).status).toBe(400);
    expect(mock.verify).toThrow('Missing or invalid Sec-WebSocket-Key header');
    expect(feed.listConnections()).toEqual([]);
  });
});

describe('failures', () => {
  test('an unmatched handshake names the nearest stub, masked', async () => {
    await using mock = await startMock();
    mock.stubWebSocket('/feed').onMessage();
    const { status, text } = await getRejection(mock.url, `/feeds?token=${SECRET}`);

    expect(status).toBe(404);
    expect(getErrorText(mock.verify)).toBe(text.trimEnd());
    expect(text).toMatch(/^No stub matches the WebSocket \/feeds\?token=\[masked\]/);
    expect(text).toMatch(/1\. \/feed {2}\(stubWebSocket\(\) at \S+builder.test.ts:\d+\)\n +path\n/);
    expect(text).toContain("mock.stubWebSocket('/feeds');");
    expect(text).not.toMatch(/hunter2|2\. /);
    expect(mock.unmatched()).toMatchObject([{ path: '/feeds' }]);
  });

  test('an unmatched message names the nearest stub and its differing field, masked', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed.onMessage({ json: { type: 'login', password: 'another-password' } });
    feed.onMessage({ body: 'once' }).reply('ok').times(1);
    const client = await connectClient(mock.url, '/feed');
    client.send({ type: 'logon', password: SECRET });
    await client.request('once');
    client.send('once');
    await client.flush();

    const text = getErrorText(mock.verify);
    expect(text).toMatch(
      /1\. \/feed {2}\(onMessage\(\) at \S+\)\n +body \$\.type\n +expected: "login"\n +received: "logon"/,
    );
    expect(text).toContain("mock.stubWebSocket('/feed').onMessage({ json: { type: 'logon' } });");
    expect(text).toContain('expected: at most 1 message');
    expect(text).not.toMatch(/hunter2|another-password/);
    expect(mock.listMessages().map(({ matched }) => matched)).toEqual([false, true, false]);
    expect(mock).toHaveReceivedMessage('/feed', { json: { password: SECRET } });
  });

  test("onUnmatched: 'allow' lets a test exercise the app's fallback", async () => {
    await using mock = await startMock({ onUnmatched: 'allow' });
    const [error] = await once(new NodeWebSocket(toWebSocketUrl(mock.url, '/')), 'error');
    expect(error.message).toContain('404');
    mock.verify();
  });

  test('an error in a callback fails the test, and the connection keeps working', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed.onMessage({ where: ({ json }) => json.id === 1 }).reply('matched');
    feed.onMessage({ body: 'async' }).reply(() => Promise.reject(new Error('no stock')));
    feed.onMessage({ body: 'map' }).reply(() => new Map());
    const client = await connectClient(mock.url, '/feed');
    for (const message of ['async', 'map', 'not JSON']) client.send(message);

    expect(await client.request({ id: 1 })).toBe('matched');
    const text = getErrorText(mock.verify);
    expect(text).toMatch(
      /could not respond to the message async on the WebSocket \/feed from onMessage.*\n +no stock/,
    );
    expect(text).toContain('The message is a Map');
    expect(text).toContain('could not match the message not JSON');
  });

  test('the assertions explain what is missing', async () => {
    await using mock = await startMock();
    const feed = mock.stubWebSocket('/feed');
    feed.onMessage();
    mock.stubWebSocket('/unused').onConnect();
    await expect(mock.waitForMessage('/feed', { timeout: 1 })).rejects.toThrow(
      'accepted no WebSocket connection',
    );
    const client = await connectClient(mock.url, '/feed');
    client.send({ type: 'subscribe', topic: 'eur' });
    await client.flush();

    const match = { json: { topic: 'usd' } };
    const difference = /body \$\.topic\n +expected: "usd"\n +received: "eur"/;
    await expect(mock.waitForMessage('/feed', { ...match, timeout: 1 })).rejects.toThrow(
      difference,
    );
    expect(() => expect(mock).toHaveReceivedMessage('/feed', match)).toThrow(difference);
    expect(() => expect(mock).not.toHaveReceivedMessage('/feed')).toThrow('1. {"type":"subscribe"');
    expect(() => expect(mock).toHaveReceivedMessage('/feed', { times: 2 })).toThrow(
      '2 matching messages',
    );
    expect(mock).not.toHaveReceivedMessage('/unused');
    expect(() => expect(mock).toHaveUsedAllStubs()).toThrow(
      /2 of 4:[^]*had no connection[^]*ran 0 of 1 time/,
    );
  });

  test('invalid arguments are rejected at the call', async () => {
    await using mock = await createMock();
    const feed = mock.stubWebSocket('/feed');
    expect(() => mock.stubWebSocket('GET /feed')).toThrow('is not a WebSocket route');
    expect(() => mock.stubWebSocket('/feed', { protocols: ['a'] } as never)).toThrow(
      'Did you mean "protocol"?',
    );
    expect(() => feed.onMessage({ jsn: {} } as never)).toThrow('Did you mean "json"?');
    expect(() => feed.onMessage(/ping/ as never)).toThrow('must be an object');
    expect(() => feed.onMessage({ body: {} as never })).toThrow("/feed': body must be text");
    expect(() => expect(mock).toHaveReceivedMessage('/feed', /ping/ as never)).toThrow(
      'must be an object',
    );
    expect(() => feed.closeConnections(1005)).toThrow('code must be a close code');
    expect(() => feed.closeConnections(1000, 'é'.repeat(62))).toThrow('at most 123 bytes');
    expect(() => feed.sendMessage(undefined as never)).toThrow('The message is undefined');
    expect(() => feed.onConnect().replyStream('text' as never)).toThrow(
      'needs an array of messages',
    );
  });
});
