import { once } from 'node:events';
import * as fc from 'fast-check';
import { createMock } from 'mockwright';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { connectHttp2, sendHttp2Request } from '../../transports/http2/client.js';
import {
  ADD_ITEMS,
  createMapping,
  GET_ORDER,
  LIST_ORDERS,
  NEGOTIATE,
  Orders,
  PROTO_FILES,
  readFixture,
  startShop,
} from './support.js';

const { mock, client, call, stop } = await startShop({
  ...PROTO_FILES,
  'scenarios/paid/mappings/order.json': createMapping(GET_ORDER, {
    jsonBody: { status: 'STATUS_PAID' },
  }),
});
afterEach(() => {
  try {
    mock.verify();
  } finally {
    mock.reset();
  }
});
afterAll(stop);

function expectFailure(message: string | RegExp) {
  expect(() => mock.verify()).toThrow(message);
  mock.reset();
}

function createFrame(payload: Uint8Array, length = payload.length) {
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(length, 1);
  return Buffer.concat([prefix, payload]);
}

const createRawHeaders = (method: string) => ({
  ':method': 'POST',
  ':path': `/${method}`,
  'content-type': 'application/grpc',
});

describe('a unary call', () => {
  test('matches the message and the metadata, and is journaled as JSON', async () => {
    mock
      .stubGrpc(GET_ORDER, { json: { id: '7' }, headers: { tenant: 'kiel' } })
      .reply(
        { total: 5 },
        { headers: { region: 'eu' }, trailers: { 'cost-bin': Uint8Array.of(1, 2) } },
      );
    expect(
      await call(GET_ORDER, [{ id: '7', customerId: 9 }], { metadata: { tenant: 'kiel' } }),
    ).toMatchObject({
      status: 'OK',
      messages: [{ total: 5 }],
      headers: { region: 'eu' },
      trailers: { 'cost-bin': Buffer.of(1, 2) },
    });
    expect(mock.requests(GET_ORDER, { json: { customer_id: 9 } })).toMatchObject([
      {
        path: `/${GET_ORDER}`,
        json: { id: '7', customerId: '9' },
        response: { text: '{"total":5}' },
      },
    ]);
  });

  test('ends with a status and a message in any script', async () => {
    const message = 'Größe: 100% \n 注文';
    mock.stubGrpc(GET_ORDER).replyError('NOT_FOUND', message, { trailers: { 'retry-after': 3 } });
    expect(await call(GET_ORDER)).toMatchObject({
      status: 'NOT_FOUND',
      details: message,
      trailers: { 'retry-after': '3' },
    });
  });

  test('is computed by a function, which may throw a status', async () => {
    mock.stubGrpc(GET_ORDER).reply(async ({ json }) => {
      if (!json.id) throw Object.assign(new Error('id is empty'), { code: 'INVALID_ARGUMENT' });
      return { id: json.id };
    });
    expect((await call(GET_ORDER, [{ id: '3' }])).messages).toEqual([{ id: '3' }]);
    expect(await call(GET_ORDER)).toMatchObject({
      status: 'INVALID_ARGUMENT',
      details: 'id is empty',
    });
  });

  test('a default value in a match stands for the omitted field, unless the field has presence', async () => {
    mock.stubGrpc(GET_ORDER).reply({ id: 'other' });
    const json = {
      total: 0,
      isGift: false,
      items: [],
      status: 0,
      id: expect.any(String),
      discount: 0,
    };
    mock.stubGrpc(GET_ORDER, { json }).reply({ id: 'defaults' });
    const results = await Promise.all(
      [{ discount: 0 }, {}, { discount: 0, total: 1 }].map((message) => call(GET_ORDER, [message])),
    );
    expect(results.map(({ messages }) => messages[0].id)).toEqual(['defaults', 'other', 'other']);
    expect(mock.requests(`POST /${GET_ORDER}`, { json: { total: 0 } })).toHaveLength(2);
  });

  test('scalars survive the round trip through JSON', async () => {
    mock.stubGrpc(GET_ORDER).reply(({ json }) => json);
    const orders = fc.record({
      id: fc.string({ unit: 'grapheme', minLength: 1 }),
      total: fc.integer().filter(Boolean),
      customerId: fc
        .bigInt(-(2n ** 63n), 2n ** 63n - 1n)
        .filter(Boolean)
        .map(String),
      sequence: fc.bigInt(1n, 2n ** 64n - 1n).map(String),
      weight: fc.float().filter((value) => value !== 0),
      signature: fc.uint8Array({ minLength: 1 }).map((bytes) => Buffer.from(bytes)),
    });
    const property = fc.asyncProperty(orders, async (order) => {
      expect((await call(GET_ORDER, [order])).messages).toEqual([order]);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('a fault reaches the client', async () => {
    await using shop = await startShop();
    shop.mock.stubGrpc(GET_ORDER).fault('CONNECTION_RESET_BY_PEER');
    expect((await shop.call(GET_ORDER)).status).toBe('UNAVAILABLE');
  });

  test("the client's retry policy sees an error, and gzip and TLS work", async () => {
    const retryPolicy = {
      maxAttempts: 3,
      initialBackoff: '0.001s',
      maxBackoff: '0.001s',
      backoffMultiplier: 1,
      retryableStatusCodes: ['UNAVAILABLE'],
    };
    await using shop = await startShop(
      PROTO_FILES,
      { https: true },
      {
        'grpc.service_config': JSON.stringify({
          methodConfig: [{ name: [{ service: 'shop.v1.Orders' }], retryPolicy }],
        }),
        'grpc.default_compression_algorithm': 2,
        'grpc.ssl_target_name_override': 'localhost',
      },
    );
    shop.mock
      .stubGrpc(GET_ORDER, { json: { id: '7' } })
      .replyError('UNAVAILABLE')
      .times(2)
      .reply({ total: 1 });
    expect((await shop.call(GET_ORDER, [{ id: '7' }])).messages).toEqual([{ total: 1 }]);
    expect(shop.mock.requests(GET_ORDER, { headers: { 'grpc-encoding': 'gzip' } })).toHaveLength(3);
  });

  test('the mock itself ends a call at its deadline', async () => {
    mock.stubGrpc(GET_ORDER).reply({}).delay(60_000);
    mock.stubGrpc(LIST_ORDERS).replyStream([{ total: 1 }], { end: 'hold' });
    using session = connectHttp2(mock.url);
    const send = (method: string) =>
      sendHttp2Request(
        session,
        { ...createRawHeaders(method), 'grpc-timeout': '20m' },
        createFrame(Buffer.alloc(0)),
      );
    expect((await send(GET_ORDER)).headers['grpc-status']).toBe('4');
    expect(await send(LIST_ORDERS)).toMatchObject({
      bytes: createFrame(Buffer.of(16, 1)),
      trailers: { 'grpc-status': '4' },
    });
    expect((await call(GET_ORDER, [{}], { deadline: Date.now() + 20 })).status).toBe(
      'DEADLINE_EXCEEDED',
    );
  });
});

describe('streams', () => {
  test('a server stream sends its messages, and then its status', async () => {
    const error = { status: 'ABORTED', message: 'stopped' } as const;
    mock.stubGrpc(LIST_ORDERS).replyStream([{ id: '1' }, {}, { id: '3' }], { interval: 1, error });
    mock.stubGrpc(LIST_ORDERS, { json: { id: 'none' } }).replyStream([]);
    mock.stubGrpc(LIST_ORDERS, { json: { id: 'echo' } }).replyStream(({ json }) => [json, json]);
    mock
      .stubGrpc(LIST_ORDERS, { json: { id: 'break' } })
      .replyStream([{ id: '1' }], { end: 'break' });
    expect(await call(LIST_ORDERS)).toMatchObject({
      messages: [{ id: '1' }, {}, { id: '3' }],
      status: 'ABORTED',
      details: 'stopped',
    });
    expect(await call(LIST_ORDERS, [{ id: 'none' }])).toMatchObject({ messages: [], status: 'OK' });
    expect((await call(LIST_ORDERS, [{ id: 'echo' }])).messages).toEqual([
      { id: 'echo' },
      { id: 'echo' },
    ]);
    expect(await call(LIST_ORDERS, [{ id: 'break' }])).toMatchObject({
      messages: [{ id: '1' }],
      status: 'INTERNAL',
    });
  });

  test('a server stream follows an async iterable, and delayUntil holds it back', async () => {
    const release = Promise.withResolvers<void>();
    const received = Promise.withResolvers<void>();
    async function* generateOrders() {
      yield { id: '1' };
      await received.promise;
      yield { id: '2' };
    }
    mock.stubGrpc(LIST_ORDERS).replyStream(generateOrders).delayUntil(release.promise);
    const ids: string[] = [];
    const stream = client.ListOrders({}).on('data', ({ id }: any) => {
      ids.push(id);
      received.resolve();
    });
    await mock.waitForRequest(LIST_ORDERS);
    expect(ids).toEqual([]);
    release.resolve();
    await once(stream, 'end');
    expect(ids).toEqual(['1', '2']);
  });

  test('a client stream is one call, and each message is journaled', async () => {
    const items = [
      { sku: 'a', quantity: 1 },
      { sku: 'b', quantity: 2 },
      { sku: 'c', quantity: 4 },
    ];
    mock.stubGrpc(ADD_ITEMS, { json: { sku: 'b' } }).reply(({ json, messages }) => ({
      id: json.sku,
      total: messages.reduce((sum, { quantity }) => sum + quantity, 0),
    }));
    mock.stubGrpc(ADD_ITEMS).replyError('UNAVAILABLE').times(1);
    expect((await call(ADD_ITEMS, items)).status).toBe('UNAVAILABLE');
    expect((await call(ADD_ITEMS, items)).messages).toEqual([{ id: 'b', total: 7 }]);
    expect(mock.requests(ADD_ITEMS).map(({ json }) => json)).toEqual([...items, ...items]);
    expect((await call(ADD_ITEMS, [{ sku: 'x' }])).status).toBe('UNIMPLEMENTED');
    expectFailure(/expected: "b"\s+received: "x"/);
  });

  test('an empty client stream matches a stub with no conditions', async () => {
    mock.stubGrpc(ADD_ITEMS).reply(({ messages }) => ({ id: `${messages.length} items` }));
    mock.stubGrpc(NEGOTIATE).reply({ id: 'empty' });
    expect((await call(ADD_ITEMS, [])).messages).toEqual([{ id: '0 items' }]);
    expect((await call(NEGOTIATE, [])).messages).toEqual([{ id: 'empty' }]);
  });

  test('a bidirectional stream replies to each message while it is open', async () => {
    mock.stubGrpc(NEGOTIATE).reply(({ json }) => ({ total: json.quantity }));
    const stream = client.Negotiate();
    for (const quantity of [1, 2]) {
      stream.write({ quantity });
      expect(await once(stream, 'data')).toEqual([{ total: quantity }]);
    }
    stream.end();
    expect(await once(stream, 'status')).toMatchObject([{ code: 0 }]);
  });

  test('a bidirectional stream keeps the order, and ends at an error', async () => {
    mock
      .stubGrpc(NEGOTIATE, { json: { sku: 'slow' } })
      .replyStream([{ id: '1' }, { id: '2' }])
      .delay(10);
    mock.stubGrpc(NEGOTIATE, { json: { sku: 'silent' } }).replyStream([]);
    mock.stubGrpc(NEGOTIATE, { json: { sku: 'fast' } }).reply({ id: '3' });
    const messages = ['slow', 'silent', 'fast', 'unknown', 'fast'].map((sku) => ({ sku }));
    expect(await call(NEGOTIATE, messages)).toMatchObject({
      messages: [{ id: '1' }, { id: '2' }, { id: '3' }],
      status: 'UNIMPLEMENTED',
    });
    expect(mock.requests()).toHaveLength(4);
    expectFailure('received: "unknown"');
  });

  test.each(['AddItems', 'Negotiate'])(
    'an open %s ends at a reset, and fails at once without a stub',
    async (name) => {
      const openStream = () => {
        const stream = client[name](...(name === 'AddItems' ? [() => {}] : [])).on(
          'error',
          () => {},
        );
        return new Promise((resolve) => stream.on('status', resolve));
      };
      mock.stubGrpc(`shop.v1.Orders/${name}`).reply({});
      mock.stubGrpc(GET_ORDER).reply({});
      const statusPromise = openStream();
      await call(GET_ORDER);
      mock.reset();
      expect(await statusPromise).toMatchObject({ code: 1, details: 'The mock was reset.' });
      expect(await openStream()).toMatchObject({ code: 12 });
      expectFailure(`No mapping matches POST /shop.v1.Orders/${name}`);
    },
  );

  test('a cancelled stream is not a failure', async () => {
    mock.stubGrpc(NEGOTIATE).reply({});
    mock.stubGrpc(ADD_ITEMS).reply({});
    const upload = client.AddItems(() => {});
    const stream = client.Negotiate().on('error', () => {});
    stream.write({});
    await once(stream, 'data');
    stream.cancel();
    upload.cancel();
    expect((await call(NEGOTIATE, [{}])).status).toBe('OK');
  });

  test('messages may be split across frames at any byte', async () => {
    mock.stubGrpc(ADD_ITEMS).reply(({ messages }) => ({ items: messages }));
    const items = [{ sku: 'a' }, {}, { sku: 'b'.repeat(20) }];
    const { requestSerialize, responseDeserialize } = Orders.service.AddItems;
    const body = Buffer.concat(items.map((item) => createFrame(requestSerialize(item))));
    using session = connectHttp2(mock.url);
    for (const chunkSize of [1, 7]) {
      const stream = session.request(createRawHeaders(ADD_ITEMS));
      for (let offset = 0; offset < body.length; offset += chunkSize)
        await new Promise((resolve) =>
          stream.write(body.subarray(offset, offset + chunkSize), resolve),
        );
      const response = Buffer.concat(await stream.end().toArray());
      expect(responseDeserialize(response.subarray(5))).toEqual({ items });
    }
  });
});

describe("mappings in the layout of WireMock's extension", () => {
  test('match JSON, render templates and follow the scenario', async () => {
    mock.stub(
      createMapping(
        GET_ORDER,
        {
          headers: { 'grpc-status-name': 'OK' },
          body: `{"id": "{{jsonPath request.body '$.id'}}", "customer_id": 9007199254740993}`,
          transformers: ['response-template'],
          chunkedDribbleDelay: { numberOfChunks: 3, totalDuration: 3 },
        },
        { bodyPatterns: [{ equalToJson: { id: '7', weight: 0.1, sizes: [0.3] } }] },
      ),
    );
    expect((await call(GET_ORDER, [{ id: '7', weight: 0.1, sizes: [0.3] }])).messages).toEqual([
      { id: '7', customerId: '9007199254740993' },
    ]);
    mock.selectScenario('paid');
    expect((await call(GET_ORDER)).messages).toEqual([{ status: 'STATUS_PAID' }]);
  });

  test.each([
    [
      { headers: { 'grpc-status-name': 'NOT_FOUND', 'grpc-status-reason': '100% gone' } },
      'NOT_FOUND',
      '100% gone',
    ],
    [{ status: 400 }, 'INTERNAL', 'Bad Request'],
    [{ status: 401 }, 'UNAUTHENTICATED', 'Unauthorized'],
    [{ status: 403 }, 'PERMISSION_DENIED', 'Forbidden'],
    [{ status: 404 }, 'UNIMPLEMENTED', 'Not Found'],
    [{ status: 503, body: 'down' }, 'UNAVAILABLE', 'down'],
    [{ status: 500 }, 'UNKNOWN', 'Internal Server Error'],
  ])('%j has the status %s', async (response, status, details) => {
    mock.stub(createMapping(GET_ORDER, response));
    expect(await call(GET_ORDER)).toMatchObject({ status, details });
  });
});

describe('the contract', () => {
  test.each<[string, () => unknown]>([
    ['Did you mean "shop.v1.Orders/GetOrder"?', () => mock.stubGrpc('shop.v1.Orders/GetOrdr')],
    ['Did you mean "shop.v1.Orders/GetOrder"?', () => mock.stubGrpc('Orders/GetOrder')],
    [
      'Did you mean "shop.v1.Orders/GetOrder"?',
      () => mock.requests('POST /shop.v1.Orders/GetOrdr'),
    ],
    [
      'json.totl is not a field of shop.v1.Order. Did you mean "total"?',
      () => mock.stubGrpc(GET_ORDER, { json: { totl: 1 } }),
    ],
    ['json.totl is not a field', () => mock.requests(GET_ORDER, { json: { totl: 1 } })],
    [
      'message.items[0].skew is not a field of shop.v1.Item. Did you mean "sku"?',
      () => mock.stubGrpc(GET_ORDER).reply({ items: [{ skew: 'a' }] }),
    ],
    [
      'message.status is not a value of shop.v1.Status. Did you mean "STATUS_PAID"?',
      () => mock.stubGrpc(GET_ORDER).reply({ status: 'PAID' }),
    ],
    [
      'message.total must be of the type int32',
      () => mock.stubGrpc(GET_ORDER).reply({ total: 2 ** 31 }),
    ],
    [
      'both are in the oneof "payment"',
      () => mock.stubGrpc(GET_ORDER).reply({ iban: 'a', voucher: 'b' }),
    ],
    [
      'message.createdAt must be a Date, or a timestamp',
      () => mock.stubGrpc(GET_ORDER).reply({ createdAt: { seconds: 1 } }),
    ],
    [
      'messages[1].totl is not a field',
      () => mock.stubGrpc(LIST_ORDERS).replyStream([{}, { totl: 1 }]),
    ],
    ['does not stream its responses', () => mock.stubGrpc(GET_ORDER).replyStream([])],
    ['Did you mean "NOT_FOUND"?', () => mock.stubGrpc(GET_ORDER).replyError('NOTFOUND' as any)],
    ['Did you mean "NOT_FOUND"?', () => mock.stubGrpc(GET_ORDER).replyError(5 as any)],
    ['Did you mean "trailers"?', () => mock.stubGrpc(GET_ORDER).reply({}, { trailer: {} } as any)],
    [
      'request.urlPath is not a method in <root>/grpc. Did you mean',
      () => mock.stub(createMapping('shop.v1.Order/GetOrder', {})),
    ],
    [
      'response.jsonBody.totl is not a field',
      () => mock.stub(createMapping(GET_ORDER, { jsonBody: { totl: 1 } })),
    ],
    ['response.body must be JSON', () => mock.stub(createMapping(GET_ORDER, { body: 'text' }))],
    [
      'Write {"customerId":"7"}.',
      () =>
        mock.stub(
          createMapping(
            GET_ORDER,
            {},
            { bodyPatterns: [{ equalToJson: { customer_id: 7, total: 0 } }] },
          ),
        ),
    ],
    [
      'has "totl", which is not a field',
      () =>
        mock.stub(createMapping(GET_ORDER, {}, { bodyPatterns: [{ matchesJsonPath: '$.totl' }] })),
    ],
  ])('throws %s', (message, action) => {
    expect(action).toThrow(message);
    mock.reset();
  });

  test('a journaled call can be replayed as plain HTTP, and its transcript is stable', async () => {
    mock.stubGrpc(LIST_ORDERS, { json: { id: '7' } }).replyError('NOT_FOUND');
    await call(LIST_ORDERS, [{ id: '7' }], { deadline: Date.now() + 60_000 });
    expect(mock.getTranscript()).not.toContain('grpc-timeout');
    const [{ url, headers, text }] = mock.requests();
    const response = await mock.fetch(mock.url + url, { method: 'POST', headers, body: text });
    expect([response.status, response.headers.get('grpc-status-name')]).toEqual([200, 'NOT_FOUND']);
  });

  test('leaves HTTP routes alone', async () => {
    mock.stub(createMapping('v1.2/orders', { body: 'text' }));
    expect(await (await mock.fetch('http://api.test/v1.2/orders', { method: 'POST' })).text()).toBe(
      'text',
    );
  });

  test('an unmatched call is explained, with secrets masked', async () => {
    mock.stubGrpc(GET_ORDER, { json: { id: '7' } }).reply({});
    const metadata = { authorization: 'Bearer abcdef1234567890abcdef' };
    const result = await call(GET_ORDER, [{ id: '8', password: 'correct-horse-battery' }], {
      metadata,
    });
    expect(result.status).toBe('UNIMPLEMENTED');
    expect(result.details).toMatch(/expected: "7"\s+received: "8"/);
    expect(result.details).toContain(
      `mock.stubGrpc('${GET_ORDER}', { json: { id: '8' } }).reply({});`,
    );
    expect(result.details).not.toMatch(/correct-horse|abcdef1234567890/);
    expectFailure(result.details);
  });

  test('an invalid computed or templated response fails the test', async () => {
    mock.stubGrpc(GET_ORDER).reply(() => ({ totl: 1 }));
    expect((await call(GET_ORDER)).status).toBe('UNKNOWN');
    expectFailure('Did you mean "total"?');
    const chunks = [{ jsonBody: { id: '1' } }, { jsonBody: { total: '{{request.method}}' } }];
    mock.stub(
      createMapping(LIST_ORDERS, { stream: { chunks }, transformers: ['response-template'] }),
    );
    expect(await call(LIST_ORDERS)).toMatchObject({ status: 'INTERNAL', messages: [{ id: '1' }] });
    expectFailure(
      /from stub\(\) at .*grpc.test.ts:\d+ is not a valid shop.v1.Order .*total must be/,
    );
  });

  test.each([
    [
      'shop.v1.Orders/GetOrdr',
      createFrame(Buffer.alloc(0)),
      '12',
      'Did you mean "shop.v1.Orders/GetOrder"?',
    ],
    [GET_ORDER, createFrame(Buffer.of(10, 99)), '3', 'not a valid shop.v1.Order'],
    [GET_ORDER, createFrame(Buffer.of(1), 2), '13', 'middle of a message'],
    [GET_ORDER, Buffer.from('{"id":"7"}'), '13', 'length-prefixed'],
    [GET_ORDER, Buffer.alloc(10), '12', 'exactly one message'],
    [GET_ORDER, createFrame(Buffer.alloc(0), 2 ** 30), '8', 'limit of 64 MiB'],
  ])('rejects a call of %s (%#)', async (method, body, status, message) => {
    using session = connectHttp2(mock.url);
    const { headers } = await sendHttp2Request(session, createRawHeaders(method), body);
    expect(headers['grpc-status']).toBe(status);
    expectFailure(message);
  });

  test('without schema files, a call and a stub say what to add', async () => {
    await using shop = await startShop({});
    expect((await shop.call(NEGOTIATE)).status).toBe('UNIMPLEMENTED');
    expect(() => shop.mock.verify()).toThrow('put the .proto files or a descriptor set');
    expect(() => shop.mock.stubGrpc(GET_ORDER)).toThrow('put the .proto files or a descriptor set');
  });

  test('methods count in coverage, and HTTP mappings are not drift', async () => {
    await using shop = await startShop({
      ...PROTO_FILES,
      'mappings/all.json': {
        mappings: [createMapping(LIST_ORDERS, {}), createMapping('rest', {})],
      },
    });
    shop.mock.stubGrpc(GET_ORDER).replyError('NOT_FOUND');
    await shop.call(GET_ORDER);
    const { operations, drift } = await shop.mock.coverage();
    expect(
      operations.map(({ path, mapped, exercised }) => [path.split('/')[2], mapped, exercised]),
    ).toEqual([
      ['GetOrder', true, true],
      ['GetTime', false, false],
      ['ListOrders', true, false],
      ['AddItems', false, false],
      ['Negotiate', false, false],
    ]);
    expect(drift).toEqual([]);
  });
});

describe('schema files', () => {
  const SERVICE = 'service Api { rpc Get(Message) returns (Message); }';
  const startWith = (files: Record<string, unknown>) => createMock({ root: createTempRoot(files) });

  test.each([
    { 'grpc/shop.dsc': readFixture('shop.dsc'), 'grpc/copy.desc': readFixture('shop.dsc') },
    { 'grpc/shop.desc': readFixture('shop-without-imports.dsc') },
    { ...PROTO_FILES, 'grpc/shop.dsc': readFixture('shop.dsc') },
  ])('descriptor sets serve calls (%#)', async (files) => {
    await using shop = await startShop(files);
    shop.mock
      .stubGrpc(GET_ORDER, { json: { seq: 3 } })
      .reply({ createdAt: new Date(5000), stock: { a: 1 } });
    expect((await shop.call(GET_ORDER, [{ sequence: 3 }])).messages).toEqual([
      { createdAt: { seconds: '5' }, stock: { a: 1 } },
    ]);
  });

  test.each([
    `\uFEFFsyntax = "proto3";\r\n// Größe\r\nmessage Message { string id = 1; }\r\n${SERVICE}\r\n`,
    `edition = "2023"; message Message { string id = 1; } ${SERVICE}`,
    `syntax = "proto2"; message Message { optional string id = 1 [default = "a"]; } ${SERVICE}`,
    `syntax = "proto3"; import "google/api/annotations.proto"; import "buf/validate/validate.proto";
     import "google/protobuf/descriptor.proto";
     extend google.protobuf.FieldOptions { string label = 50000; }
     message Message { string id = 1 [(buf.validate.field).string.min_len = 1, (label) = "a"]; }
     service Api { rpc Get(Message) returns (Message) { option (google.api.http) = { get: "/v1/{id}" }; } }`,
  ])('loads a .proto file as projects write it (%#)', async (text) => {
    await using apiMock = await startWith({ 'grpc/api.proto': text });
    apiMock.stubGrpc('Api/Get').reply(({ json }) => json);
    const init = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: '{"id":"7"}',
    };
    expect(await (await apiMock.fetch('http://api.test/Api/Get', init)).json()).toEqual({
      id: '7',
    });
  });

  test.each([
    [{ 'grpc/a.proto': 'syntax = "proto3";\nmessage {' }, /grpc\/a.proto: .*line 2/],
    [
      { 'grpc/a.proto': Buffer.from('\uFEFFsyntax = "proto3";', 'utf16le') },
      'grpc/a.proto is not UTF-8',
    ],
    [
      {
        'grpc/a.proto':
          'syntax = "proto3"; import "google/type/money.proto"; message A { google.type.Money price = 1; }',
      },
      /grpc\/a.proto: A.price cannot be resolved.*"google\/type\/money.proto"/,
    ],
    [{ 'grpc/a.dsc': 'text' }, 'grpc/a.dsc: The file is not a binary FileDescriptorSet'],
    [
      { ...PROTO_FILES, 'mappings/a.json': createMapping(GET_ORDER, { jsonBody: { totl: 1 } }) },
      /mappings\/a.json:8: response.jsonBody.totl .* Did you mean "total"\?/,
    ],
  ])('an invalid file stops the start (%#)', async (files, message) => {
    await expect(startWith(files)).rejects.toThrow(message);
  });
});
