import { createMock, startMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import {
  createContent,
  createDocument,
  createObject,
  createPathParameters,
  createQuery,
  SHOP_DOCUMENT,
} from './documents.js';
import { createMockWithDocument, sendRequest } from './support.js';

const UUID = expect.stringMatching(/^[\da-f-]{36}$/);
const UNKNOWN_ORDER = '/v2/orders/00000000-0000-4000-8000-000000000000';

describe('with a document', () => {
  test.each(['/orders', '/v2/orders'])('%s needs no options', async (path) => {
    await using mock = await createMockWithDocument(SHOP_DOCUMENT);
    const orders = mock.stubResource(path, { seed: [{}, { lines: [{ sku: 'tea' }] }] });
    expect(orders.listItems()).toEqual([
      { orderId: UUID, total: 0, state: 'open', lines: [] },
      { orderId: UUID, total: 0, state: 'open', lines: [{ sku: 'tea', quantity: 1 }] },
    ]);
    const created = await sendRequest(mock, 'POST /v2/orders', { total: 5, coupon: 'SAVE' });
    const order = { orderId: UUID, total: 5, state: 'open', lines: [] };
    expect([created.status, created.json]).toEqual([202, { data: order }]);
    const { meta } = (await sendRequest(mock, 'GET /v2/orders')).json;
    expect(meta).toEqual({ total: 3, next: 'http://api.test/v2/orders?offset=2' });
    expect((await sendRequest(mock, `GET ${meta.next}`)).json).toEqual({
      orders: [order],
      meta: { total: 3, next: null },
    });
    const missing = await sendRequest(mock, `GET ${UNKNOWN_ORDER}`);
    expect(missing.headers.get('content-type')).toBe('application/problem+json');
    expect(missing.json).toEqual({ title: 'Not Found', status: 404, detail: expect.any(String) });
    // The document has no 404 for this operation.
    expect((await sendRequest(mock, `DELETE ${UNKNOWN_ORDER}`)).status).toBe(404);
    mock.verify();
  });

  test('an invalid request is rejected, stores nothing and fails the test', async () => {
    await using mock = await createMockWithDocument(SHOP_DOCUMENT);
    const orders = mock.stubResource('/orders');
    expect((await sendRequest(mock, 'POST /v2/orders', { total: 'five' })).status).toBe(422);
    expect(orders.listItems()).toEqual([]);
    expect(mock.verify).toThrow(/breaks the contract of POST \/v2\/orders[^]*body \$\.total/);
  });

  test('an invalid seed is an error, unless contract is false', async () => {
    await using mock = await createMockWithDocument(SHOP_DOCUMENT);
    const seed = [{}, { lines: [{ quantity: 0 }] }];
    expect(() => mock.stubResource('/orders', { seed })).toThrow(
      'seed[1].lines[0].quantity does not conform to the OpenAPI document. Expected at least 1.',
    );
    mock.stubResource('/orders', { seed, contract: false });
    expect((await sendRequest(mock, 'GET /v2/orders')).text).toContain('"quantity":0');
    mock.verify();
  });

  test.each(['GET /v2/orders/summary', `PATCH ${UNKNOWN_ORDER}`])(
    '%s is unmatched',
    async (route) => {
      await using mock = await createMockWithDocument(SHOP_DOCUMENT);
      mock.stubResource('/orders');
      await sendRequest(mock, route);
      expect(mock.unmatched()).toHaveLength(1);
    },
  );

  test('an undocumented path has the conventional routes', async () => {
    await using mock = await createMockWithDocument(SHOP_DOCUMENT);
    mock.stubResource('/notes');
    expect((await sendRequest(mock, 'POST /notes', {})).json).toEqual({ id: 1 });
  });

  test.each([
    [{ type: 'integer', minimum: 1000 }, /^100\d$/],
    [{ type: 'string', enum: ['ON', 'QC', 'BC'] }, /^(ON|QC|BC)$/],
    [{ type: 'string', example: 'INV-000417' }, /^INV-00000\d$/],
    [{ type: 'string', pattern: '^[A-Z]{3}[0-9]{5}$' }, /^[A-Z]{3}\d{5}$/],
  ])('IDs for %j are valid and distinct', async (schema, pattern) => {
    const get = { responses: { 200: createContent(createObject({ code: schema })) } };
    const put = { responses: { ...get.responses, 201: get.responses[200] } };
    const parameters = createPathParameters({ code: schema });
    await using mock = await createMockWithDocument(
      createDocument({ '/invoices/{code}/': { parameters, get, put } }),
    );
    const seed = [{}, {}, {}];
    const codes = mock
      .stubResource('/invoices', { seed })
      .listItems()
      .map(({ code }) => String(code));
    expect(new Set(codes).size).toBe(3);
    for (const code of codes) expect(code).toMatch(pattern);
    mock.stubResource('/invoices');
    expect((await sendRequest(mock, `PUT /invoices/${codes[0]}/`, {})).status).toBe(201);
    expect((await sendRequest(mock, `PUT /invoices/${codes[0]}/`, {})).status).toBe(200);
    mock.verify();
  });

  test('a list schema with no array fails the test, and a missing schema does not', async () => {
    const count = createContent(createObject({ count: { type: 'integer' } }));
    const undescribed = { responses: { 200: { description: '' } } };
    await using mock = await createMockWithDocument(
      createDocument({
        '/counters': { get: { responses: { 200: count } } },
        '/notes': { get: undescribed, post: undescribed },
      }),
    );
    mock.stubResource('/notes');
    expect((await sendRequest(mock, 'POST /notes', { a: 1 })).json).toEqual({ id: 1, a: 1 });
    expect((await sendRequest(mock, 'GET /notes')).json).toEqual([{ id: 1, a: 1 }]);
    mock.verify();
    mock.stubResource('/counters', { seed: [{}] });
    await sendRequest(mock, 'GET /counters');
    expect(mock.verify).toThrow('response body');
  });

  test('a page token ends with the list', async () => {
    const envelope = createObject(
      {
        files: { type: 'array', items: createObject({ id: { type: 'string' } }) },
        nextPageToken: { type: 'string' },
      },
      [],
    );
    const parameters = createQuery({
      pageSize: { type: 'integer' },
      pageToken: { type: 'string' },
    });
    await using mock = await createMockWithDocument(
      createDocument({
        '/files': { get: { parameters, responses: { 200: createContent(envelope) } } },
      }),
    );
    mock.stubResource('/files', { seed: [{ id: 'a' }, { id: 'b' }] });
    const { nextPageToken } = (await sendRequest(mock, 'GET /files?pageSize=1')).json;
    const { json } = await sendRequest(mock, `GET /files?pageSize=1&pageToken=${nextPageToken}`);
    expect(json).toEqual({ files: [{ id: 'b' }] });
    mock.verify();
  });

  test.each(['file', 'call'])(
    'coverage counts the traffic of a resource from a %s',
    async (kind) => {
      const files = kind === 'file' ? { 'resources/orders.json': { path: '/orders' } } : {};
      const root = createTempRoot({ 'openapi/api.json': SHOP_DOCUMENT, ...files });
      await using mock = await createMock({ root });
      if (kind === 'call') mock.stubResource('/orders');
      await sendRequest(mock, `GET ${UNKNOWN_ORDER}`);
      const { operations, drift } = await mock.coverage();
      expect(drift).toEqual([]);
      expect(operations.filter(({ exercised }) => exercised)).toMatchObject([
        {
          path: '/orders/{orderId}',
          responses: [
            { status: '200', mapped: kind === 'file', exercised: false },
            { status: '404', mapped: true, exercised: true },
          ],
        },
      ]);
    },
  );
});

describe('resources/*.json', () => {
  const files = {
    'resources/orders.json': { path: '/orders', seed: [{ id: 1 }] },
    'resources/users.json':
      '\uFEFF{\r\n// 64-bit\r\n"path": "/users", "seed": [{ "id": 9007199254740993 }]}',
    'mappings/fallback.json': {
      priority: 10,
      request: { method: 'ANY' },
      response: { status: 418 },
    },
    'mappings/special.json': { request: { urlPath: '/orders/0' }, response: { status: 410 } },
    'scenarios/empty/scenario.properties': 'extends=default',
    'scenarios/empty/resources/orders.json': { path: '/orders' },
    'scenarios/broken/resources/orders.json': '{\n"path": "/orders",\n"seeds": []}',
  };

  test('is served, overridden, inherited and reset', async () => {
    await using mock = await startMock({ root: createTempRoot(files) });
    await sendRequest(mock, 'POST /orders', {});
    expect((await sendRequest(mock, 'GET /orders')).json).toEqual([{ id: 1 }, { id: 2 }]);
    expect((await sendRequest(mock, 'GET /orders/0')).status).toBe(410);
    mock.selectScenario('empty');
    expect((await sendRequest(mock, 'GET /orders')).json).toEqual([]);
    expect((await sendRequest(mock, 'POST /users', {})).text).toBe('{"id":9007199254740994}');
    mock.reset();
    expect((await sendRequest(mock, 'DELETE /orders/1')).status).toBe(204);
    await fetch(`${mock.managementUrl}/__admin/reset`, { method: 'POST' });
    expect((await sendRequest(mock, 'GET /orders')).json).toEqual([{ id: 1 }]);
    for (let attempt = 0; attempt < 2; attempt++)
      expect(() => mock.selectScenario('broken')).toThrow(
        'orders.json:3: seeds is not a known field',
      );
  });

  test.each([
    [[{ id: 1 }], 'a.json:1: a resource must be an object, such as'],
    ['', 'a.json:1: it is empty'],
    ['{"path": "/a",, }', 'invalid JSON'],
    [{ path: '/orders/' }, 'path is also the path in'],
  ])('the content %j stops the start', async (content, message) => {
    const root = createTempRoot({
      'resources/a.json': content,
      'resources/b.json': { path: '/orders' },
    });
    await expect(createMock({ root })).rejects.toThrow(message);
  });

  test('an invalid seed fails the test that uses it', async () => {
    const root = createTempRoot({
      'openapi/api.json': SHOP_DOCUMENT,
      'resources/orders.json': { path: '/orders', seed: [{ total: '5' }] },
    });
    await using mock = await createMock({ root });
    expect((await sendRequest(mock, 'GET /v2/orders')).status).toBe(500);
    expect(mock.verify).toThrow('orders.json:5: seed[0].total does not conform');
  });
});
