import { create, createFileRegistry, fromBinary, fromJson, toJson } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { Code, createClient } from '@connectrpc/connect';
import {
  compressionGzip,
  createConnectTransport,
  createGrpcTransport,
  createGrpcWebTransport,
} from '@connectrpc/connect-node';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import {
  ADD_ITEMS,
  GET_ORDER,
  LIST_ORDERS,
  NEGOTIATE,
  PROTO_FILES,
  readFixture,
  startShop,
} from './support.js';

const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFixture('shop.dsc')));
const service = registry.getService('shop.v1.Orders')!;
const orderSchema = registry.getMessage('shop.v1.Order')!;
const itemSchema = registry.getMessage('shop.v1.Item')!;

const { mock, stop } = await startShop();
beforeEach(mock.reset);
afterAll(stop);

const baseUrl = mock.url;
const jsonOptions = { registry };
const compression = { sendCompression: compressionGzip, compressMinBytes: 0 };
const TRANSPORTS = {
  gRPC: createGrpcTransport({ baseUrl }),
  'gRPC with JSON': createGrpcTransport({ baseUrl, useBinaryFormat: false, jsonOptions }),
  'gRPC-Web on HTTP/1.1': createGrpcWebTransport({ baseUrl, httpVersion: '1.1' }),
  'gRPC-Web on HTTP/2, with gzip': createGrpcWebTransport({
    baseUrl,
    httpVersion: '2',
    ...compression,
  }),
  'Connect on HTTP/2': createConnectTransport({ baseUrl, httpVersion: '2' }),
  'Connect on HTTP/1.1, with JSON and a base path': createConnectTransport({
    baseUrl: `${baseUrl}/rpc`,
    httpVersion: '1.1',
    useBinaryFormat: false,
    jsonOptions,
  }),
  'Connect on HTTP/1.1, with gzip': createConnectTransport({
    baseUrl,
    httpVersion: '1.1',
    ...compression,
  }),
  'Connect on HTTP/2, with GET': createConnectTransport({
    baseUrl,
    httpVersion: '2',
    useHttpGet: true,
  }),
};

const CANONICAL_ORDER = {
  id: '7',
  customerId: '9007199254740993',
  status: 'STATUS_OPEN',
  items: [{ sku: 'a' }, {}],
  stock: { a: 0 },
  sizes: [0.5],
  signature: 'AQL/',
  discount: 0,
  voucher: '',
  createdAt: '2030-01-31T12:00:00.500Z',
  leadTime: '-1.500s',
  attributes: { list: [1, null, { a: true }], text: '' },
  note: '',
  extra: { '@type': 'type.googleapis.com/shop.v1.Item', sku: 'b' },
  mask: 'total,customerId',
  seq: '18446744073709551615',
};

async function* iterate<Item>(...items: Item[]) {
  yield* items;
}

describe.each(Object.entries(TRANSPORTS))('%s', (name, transport) => {
  const client: any = createClient(service, transport);

  test('has the canonical JSON of protobuf-es, and metadata', async () => {
    const options = { headers: { region: 'eu' }, trailers: { cost: ['1', '2'] } };
    mock
      .stubGrpc(GET_ORDER, { json: CANONICAL_ORDER, headers: { tenant: 'kiel' } })
      .reply(CANONICAL_ORDER, options);
    const metadata: (string | null)[] = [];
    const response = await client.getOrder(fromJson(orderSchema, CANONICAL_ORDER, jsonOptions), {
      headers: { tenant: 'kiel' },
      onHeader: (headers: Headers) => metadata.push(headers.get('region')),
      onTrailer: (trailers: Headers) => metadata.push(trailers.get('cost')),
    });
    expect(toJson(orderSchema, response, jsonOptions)).toEqual(CANONICAL_ORDER);
    expect(mock.requests(GET_ORDER)[0].json).toEqual(CANONICAL_ORDER);
    expect(metadata).toEqual(['eu', '1, 2']);
  });

  test('takes an empty message, and returns a well-known type', async () => {
    mock.stubGrpc('shop.v1.Orders/GetTime').reply(new Date(5000));
    expect(await client.getTime({})).toMatchObject({ seconds: 5n });
  });

  test('gets an error with its details and trailers', async () => {
    const details = [{ '@type': 'type.googleapis.com/shop.v1.Item', sku: 'a' }];
    mock
      .stubGrpc(GET_ORDER)
      .replyError('FAILED_PRECONDITION', 'Größe', { details, trailers: { cost: 1 } });
    const error = await client.getOrder({}).catch((thrown: unknown) => thrown);
    expect([error.code, error.rawMessage, error.metadata.get('cost')]).toEqual([
      Code.FailedPrecondition,
      'Größe',
      '1',
    ]);
    expect(error.findDetails(itemSchema)).toEqual([create(itemSchema, { sku: 'a' })]);
  });

  test('gets UNIMPLEMENTED for an unmatched call, and DEADLINE_EXCEEDED for a slow one', async () => {
    await expect(client.getOrder({})).rejects.toMatchObject({ code: Code.Unimplemented });
    expect(() => mock.verify()).toThrow(`mock.stubGrpc('${GET_ORDER}').reply({});`);
    mock.stubGrpc(GET_ORDER).reply({}).delay(60_000);
    await expect(client.getOrder({}, { timeoutMs: 30 })).rejects.toMatchObject({
      code: Code.DeadlineExceeded,
    });
  });

  test('reads a server stream that ends in an error', async () => {
    mock
      .stubGrpc(LIST_ORDERS)
      .replyStream([{ id: '1' }, { id: '2' }], { error: { status: 'CANCELLED' } });
    const ids: string[] = [];
    const readStream = async () => {
      for await (const { id } of client.listOrders({})) ids.push(id);
    };
    await expect(readStream()).rejects.toMatchObject({ code: Code.Canceled });
    expect(ids).toEqual(['1', '2']);
  });

  test('sends a client stream', async () => {
    mock.stubGrpc(ADD_ITEMS).reply(({ messages }) => ({ total: messages.length }));
    expect(await client.addItems(iterate({}, { sku: 'a' }))).toMatchObject({ total: 2 });
  });

  test.skipIf(name.includes('HTTP/1.1'))(
    'waits for each reply of a bidirectional stream',
    async () => {
      mock.stubGrpc(NEGOTIATE).reply(({ json }) => ({ total: json.quantity }));
      let replyReceived = Promise.withResolvers<void>();
      async function* sendItems() {
        for (const quantity of [1, 2]) {
          replyReceived = Promise.withResolvers();
          yield { quantity };
          await replyReceived.promise;
        }
      }
      const totals = [];
      for await (const { total } of client.negotiate(sendItems())) {
        totals.push(total);
        replyReceived.resolve();
      }
      expect(totals).toEqual([1, 2]);
    },
  );
});

test("a browser's gRPC-Web text call works through mock.fetch, with CORS", async () => {
  mock.stubGrpc(GET_ORDER, { json: { total: 1 } }).reply({ total: 2 });
  const origin = 'http://localhost:5173';
  const response = await mock.fetch(`https://api.test/${GET_ORDER}`, {
    method: 'POST',
    headers: { 'content-type': 'application/grpc-web-text', origin },
    body: Buffer.of(0, 0, 0, 0, 2, 16, 1).toString('base64'),
  });
  expect(response.headers.get('access-control-allow-origin')).toBe(origin);
  expect(Buffer.from(await response.text(), 'base64').toString('latin1')).toBe(
    '\0\0\0\0\x02\x10\x02\x80\0\0\0\x10grpc-status: 0\r\n',
  );
});

test('a JSON request with an unknown field is a contract violation', async () => {
  const response = await fetch(`${baseUrl}/${GET_ORDER}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"totl":1}',
  });
  expect([response.status, await response.json()]).toMatchObject([
    400,
    { code: 'invalid_argument' },
  ]);
  expect(() => mock.verify()).toThrow('Did you mean "total"?');
});

test('a proxy mapping forwards a unary Connect call as JSON', async () => {
  await using proxy = await startShop(PROTO_FILES, {
    mappings: [{ request: {}, response: { proxyBaseUrl: baseUrl } }],
  });
  mock.stubGrpc(GET_ORDER).replyError('ABORTED', 'upstream');
  mock.stubGrpc(GET_ORDER, { json: { id: '7' } }).reply({ total: 5 });
  const client: any = createClient(
    service,
    createConnectTransport({ baseUrl: proxy.mock.url, httpVersion: '1.1' }),
  );
  expect(await client.getOrder({ id: '7' })).toMatchObject({ total: 5 });
  await expect(client.getOrder({})).rejects.toMatchObject({
    code: Code.Aborted,
    rawMessage: 'upstream',
  });
});

test('without schema files, a Connect call matches plain HTTP stubs', async () => {
  await using shop = await startShop({});
  shop.mock.stub(`POST /${GET_ORDER}`, { json: { id: '7' } }).reply(200, { total: 5 });
  const transport = createConnectTransport({
    baseUrl: shop.mock.url,
    httpVersion: '1.1',
    useBinaryFormat: false,
  });
  expect(await (createClient(service, transport) as any).getOrder({ id: '7' })).toMatchObject({
    total: 5,
  });
});
