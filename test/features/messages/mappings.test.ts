import { startMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { callAdminApi, MAPPING_ID } from '../../interfaces/admin/admin-client.js';
import { connectClient, createChannel, createMessageMapping, getRejection } from './client.js';

function createBroadcast(body: unknown, urlPath: string) {
  const channelTarget = {
    type: 'request-initiated',
    channelType: 'websocket',
    requestPattern: { urlPath },
  };
  return { type: 'send', message: { body }, channelTarget };
}

describe('message-mappings', () => {
  test('each kind of body is sent as in WireMock', async () => {
    const root = createTempRoot({
      '__files/raw.txt': '{{not a template}}',
      '__files/image.bin': Buffer.from([0xff, 0]),
      'message-mappings/exact.json': `{ "trigger": { "message": { "body": { "equalTo": "long" } } }, "name": null,
        "actions": [{ "type": "send", "message": { "body": { "data": {"id":9007199254740993,"next":null} } } }] }`,
      'message-mappings/nested/list.json': {
        messageMappings: [
          createMessageMapping('', 'empty'),
          createMessageMapping('json', { data: { echo: '{{message.body}}' } }),
          createMessageMapping('template', {
            data: '{{upper message.body}} {{request.query.user}}',
          }),
          createMessageMapping('base64', { base64Data: 'AQI=' }),
          createMessageMapping('binary', { data: '{{x}}', format: 'binary' }),
          createMessageMapping('file', { filePath: 'raw.txt' }),
          createMessageMapping('image', { filePath: 'image.bin' }),
        ],
      },
    });
    await using mock = await startMock({ root });
    const client = await connectClient(mock.url, '/feed?user=ann');
    const requests = ['', 'long', 'json', 'template', 'base64', 'binary', 'file', 'image'];

    expect(await Promise.all(requests.map((text) => client.request(text)))).toEqual([
      'empty',
      '{"id":9007199254740993,"next":null}',
      '{"echo":"json"}',
      'TEMPLATE ann',
      Buffer.from([1, 2]),
      Buffer.from('{{x}}'),
      '{{not a template}}',
      Buffer.from([0xff, 0]),
    ]);
    mock.verify();
  });

  test("precedence: the test's stub, the scenario, the priority, the newest", async () => {
    const root = createTempRoot({
      'message-mappings/a.json': createMessageMapping('priority', 'lowest value', { priority: 1 }),
      'message-mappings/b.json': {
        messageMappings: [
          createMessageMapping('priority', 'default'),
          createMessageMapping('order', 'older'),
          createMessageMapping('order', 'newer'),
        ],
      },
      'scenarios/outage/scenario.properties': 'extends=default\nhttp.port=0',
      'scenarios/outage/message-mappings/a.json': createMessageMapping('priority', 'outage', {
        priority: 9,
      }),
    });
    await using mock = await startMock({ root });
    const client = await connectClient(mock.url, '/feed');
    const pinnedClient = await connectClient(mock.scenarioUrl('outage'), '/feed');
    expect([await client.request('priority'), await client.request('order')]).toEqual([
      'lowest value',
      'newer',
    ]);
    expect([await pinnedClient.request('priority'), await pinnedClient.request('order')]).toEqual([
      'outage',
      'newer',
    ]);
    mock.selectScenario('outage');
    expect(await client.request('priority')).toBe('outage');
    mock.stubWebSocket('/feed').onMessage().reply('test');
    expect(await client.request('priority')).toBe('test');
    expect(
      mock
        .listMessages()
        .map(({ scenario }) => scenario)
        .slice(1, 3),
    ).toEqual(['default', 'outage']);
  });

  test('HTTP requests and messages broadcast to the matching connections', async () => {
    const root = createTempRoot({
      'mappings/orders.json': {
        id: MAPPING_ID,
        request: { method: 'POST', url: '/orders' },
        response: { status: 201 },
      },
      'message-mappings/triggers.json': {
        messageMappings: [
          {
            trigger: { type: 'http-stub', stubId: MAPPING_ID },
            actions: [createBroadcast('order {{request.body}}', '/events')],
          },
          {
            trigger: { type: 'http-request', requestPattern: { urlPathTemplate: '/stock/{sku}' } },
            actions: [createBroadcast('stock {{request.path.sku}}', '/events')],
          },
          {
            trigger: { channel: createChannel('/chat') },
            actions: [createBroadcast('{{message.body}}', '/events')],
          },
        ],
      },
    });
    await using mock = await startMock({ root });
    mock.stub('PUT /stock/{sku}').reply(204);
    const listener = await connectClient(mock.url, '/events');
    await fetch(`${mock.url}/orders`, { method: 'POST', body: '7' });
    await mock.fetch('/stock/a1', { method: 'PUT' });
    (await connectClient(mock.url, '/chat')).send('hi');

    expect(await Promise.all(Array.from({ length: 3 }, listener.receive))).toEqual([
      'order 7',
      'stock a1',
      'hi',
    ]);
    mock.verify();
    expect((await getRejection(mock.url, '/chats')).text).toMatch(/1\. \/chat .*triggers.json:\d+/);
  });

  test('the connect trigger, and the delay and close actions', async () => {
    const root = createTempRoot({
      'message-mappings/greeting.json': {
        trigger: { type: 'connect', channel: { ...createChannel('/feed'), protocol: 'v2' } },
        actions: [
          { type: 'send', message: { body: 'hello' } },
          { type: 'delay', milliseconds: 1 },
          { type: 'close', code: 1013, reason: 'later' },
        ],
      },
    });
    await using mock = await startMock({ root });
    const client = await connectClient(mock.url, '/feed', { protocols: ['v1', 'v2'] });
    expect([client.socket.protocol, await client.receive(), await client.closed]).toEqual([
      'v2',
      'hello',
      [1013, 'later'],
    ]);
  });

  test('a handshake is exempt from the OpenAPI contract', async () => {
    const root = createTempRoot({
      'message-mappings/a.json': createMessageMapping('ping', 'pong'),
      'openapi/shop.json': {
        openapi: '3.1.0',
        info: { title: 'Shop', version: '1' },
        paths: { '/orders': { get: { responses: { 200: { description: 'OK' } } } } },
      },
    });
    await using mock = await startMock({ root });
    expect(await (await connectClient(mock.url, '/feed')).request('ping')).toBe('pong');
    mock.verify();
  });

  test.each([
    [
      { trigger: { mesage: {} } },
      'bad.json:3: trigger.mesage is not a known field. Did you mean "message"?',
    ],
    [{ trigger: { type: 'Message' } }, 'trigger.type must be "message", "connect",'],
    [{ trigger: { channel: { type: 'fixed' } } }, 'no fixed channels'],
    [
      { trigger: { channel: { initiatingRequestPattern: { urlPathPattern: '(' } } } },
      'bad.json:5: trigger.channel.initiatingRequestPattern.urlPathPattern',
    ],
    [{ actions: [{ type: 'sent' }] }, 'actions[0].type must be "send" or "close" or "delay"'],
    [createMessageMapping('a', {}), 'exactly one of "data", "base64Data" and "filePath"'],
    [createMessageMapping('a', { dataStore: 'a', dataRef: 'b' }), 'dataStore is not supported'],
    [{ request: {}, response: {} }, 'request is not a known field'],
  ])('an invalid file stops the start: %j', async (mapping, expectedMessage) => {
    const root = createTempRoot({ 'message-mappings/bad.json': mapping });
    await expect(startMock({ root })).rejects.toThrow(expectedMessage);
  });

  test('an invalid file of a scenario is thrown by selectScenario', async () => {
    const root = createTempRoot({ 'scenarios/outage/message-mappings/bad.json': '[]' });
    await using mock = await startMock({ root });
    expect(() => mock.selectScenario('outage')).toThrow('bad.json:1: a mapping must be an object');
  });

  test('a body file outside __files fails the test, and is not sent', async () => {
    const root = createTempRoot({
      'private.txt': 'private',
      'message-mappings/a.json': createMessageMapping('read', { filePath: '../private.txt' }),
      'message-mappings/b.json': createMessageMapping('ping', 'pong'),
    });
    await using mock = await startMock({ root });
    const client = await connectClient(mock.url, '/feed');
    client.send('read');
    expect(await client.request('ping')).toBe('pong');
    expect(mock.verify).toThrow('could not respond to the message read');
  });
});

describe('the admin API', () => {
  test('message mappings are created, edited, found, deleted and reset', async () => {
    const root = createTempRoot({
      'message-mappings/a.json': createMessageMapping('ping', 'file', { id: MAPPING_ID }),
    });
    await using mock = await startMock({ root, onUnmatched: 'allow' });
    const call = (route: string, body?: unknown) => callAdminApi(mock.url, route, body);
    const client = await connectClient(mock.url, '/feed');
    const created = await call(
      'POST /message-mappings',
      createMessageMapping('ping', 'created', { metadata: { team: 'a' } }),
    );
    expect([created.status, await client.request('ping')]).toEqual([201, 'created']);
    expect((await call(`GET /message-mappings/${created.json.id}`)).json).toEqual(created.json);
    expect((await call('GET /message-mappings?offset=1')).json).toMatchObject({
      messageMappings: [{ id: MAPPING_ID }],
      meta: { total: 2 },
    });

    const metadataPattern = { matchesJsonPath: { expression: '$.team', equalTo: 'a' } };
    expect(
      (await call('POST /message-mappings/find-by-metadata', metadataPattern)).json.messageMappings,
    ).toEqual([created.json]);
    await call('POST /message-mappings/remove-by-metadata', metadataPattern);
    await call(`PUT /message-mappings/${MAPPING_ID}`, createMessageMapping('ping', 'edited'));
    expect(await client.request('ping')).toBe('edited');
    await call(`DELETE /message-mappings/${MAPPING_ID}`);
    expect((await call(`GET /message-mappings/${MAPPING_ID}`)).status).toBe(404);

    writeFiles(root, { 'message-mappings/b.json': createMessageMapping('new', 'reloaded') });
    await call('POST /reset');
    expect((await call('GET /messages')).json.messageServeEvents).toEqual([]);
    expect([await client.request('ping'), await client.request('new')]).toEqual([
      'file',
      'reloaded',
    ]);
    await call('DELETE /message-mappings');
    expect((await call('GET /message-mappings')).json.meta.total).toBe(0);
    mock.reset();
    expect((await call('GET /message-mappings')).json.meta.total).toBe(2);
    expect((await call('POST /message-mappings', { id: MAPPING_ID })).error).toContain(
      'already exists',
    );
    expect(
      (await call('POST /message-mappings', { actions: [{ type: 'send' }] })).json.errors[0].source,
    ).toEqual({ pointer: '/actions/0/message' });
  });

  test('messages and channels', async () => {
    await using mock = await startMock({ onUnmatched: 'allow' });
    const call = async (route: string, body?: unknown) =>
      (await callAdminApi(mock.url, route, body)).json;
    const mapping = await call(
      'POST /message-mappings',
      createMessageMapping('ping', 'pong', { metadata: { team: 'a' } }),
    );
    const client = await connectClient(mock.url, '/feed');
    const waiting = call('POST /messages/wait-for-count', {
      pattern: { channel: { urlPath: '/feed' } },
      count: 3,
      timeoutMillis: 5000,
    });
    await client.request('ping');
    client.send(Buffer.from([1]));

    const channel = { type: 'websocket', open: true, initiatingRequest: { url: '/feed' } };
    const events = [
      { eventType: 'received', message: { base64Body: 'AQ==' }, wasMatched: false, channel },
      { eventType: 'sent', message: { body: 'pong' } },
      { eventType: 'received', message: { body: 'ping' }, wasMatched: true, stubMapping: mapping },
    ];
    const { messageServeEvents } = await waiting;
    expect(messageServeEvents).toMatchObject(events);
    expect(await call('GET /messages')).toEqual({
      messageServeEvents,
      messageJournalDisabled: false,
    });
    expect((await call('POST /messages/find', {})).messageServeEvents).toMatchObject(
      events.toReversed(),
    );
    expect((await call('POST /messages/count', { body: { matches: 'p.ng' } })).count).toBe(2);
    expect(
      await call('POST /messages/wait', { pattern: { body: { equalTo: 'pong' } } }),
    ).toMatchObject(events[1]);
    expect(
      await call('POST /messages/wait', {
        pattern: { body: { equalTo: 'none' } },
        timeoutMillis: 1,
      }),
    ).toBeNull();
    expect(await call(`GET /messages/${messageServeEvents[0].id}`)).toMatchObject(events[0]);
    await call(`DELETE /messages/${messageServeEvents[0].id}`);
    expect(
      (await call('POST /messages/remove-by-metadata', { contains: 'team' })).messageServeEvents,
    ).toMatchObject([events[2]]);
    expect((await call('POST /messages/remove', {})).messageServeEvents).toMatchObject([events[1]]);

    const command = {
      type: 'websocket',
      initiatingRequest: { urlPath: '/feed' },
      message: { body: { data: 'pushed' } },
    };
    const { channels, channelsMessaged } = await call('POST /channels/send', command);
    expect([channelsMessaged, await client.receive()]).toEqual([1, 'pushed']);
    expect(await call('GET /channels')).toEqual({ channels, meta: { total: 1 } });
    expect(await call(`GET /channels/${channels[0].id}`)).toMatchObject(channel);
    await call(`DELETE /channels/${channels[0].id}`);
    expect(await client.closed).toEqual([1000, 'Closed by server']);
    await call('DELETE /messages');
    expect((await call('POST /messages/count', {})).count).toBe(0);
    expect((await call('POST /channel-providers', {})).errors[0].title).toContain('not supported');
  });
});
