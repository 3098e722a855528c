import { join } from 'node:path';
import { Readable } from 'node:stream';
import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../helpers/temp-directory.js';

const createObjectSchema = (properties: object) => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
});
const createContent = (schema: object, example?: unknown) => ({
  description: '',
  content: { 'application/json': { schema, example } },
});
const integer = { type: 'integer' };
const orderSchema = createObjectSchema({
  id: integer,
  total: { type: 'integer', minimum: 100 },
  customer: createObjectSchema({ name: { type: 'string' }, age: integer }),
  refund: { ...createObjectSchema({ amount: integer, fee: integer }), type: ['object', 'null'] },
  payment: {
    oneOf: [
      createObjectSchema({ kind: { const: 'card' }, digits: integer }),
      createObjectSchema({ kind: { const: 'bank' }, branch: integer }),
    ],
  },
});
const order = {
  id: 1,
  total: 100,
  customer: { name: 'Ada', age: 36 },
  refund: null,
  payment: { kind: 'card', digits: 4242 },
};
const document = {
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  servers: [{ url: '/v1' }],
  paths: {
    '/orders': {
      get: { responses: { 200: createContent({ type: 'array', items: orderSchema }, [order]) } },
      post: {
        requestBody: createContent(createObjectSchema({ total: integer })),
        responses: {
          201: {
            ...createContent(orderSchema, order),
            headers: { 'X-Quota': { required: true, schema: integer } },
          },
          '4XX': createContent(createObjectSchema({ title: { type: 'string' } })),
        },
      },
    },
    '/orders/{id}': { delete: { responses: { 204: { description: '' } } } },
  },
};
const POST_INIT = {
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: '{"total":100}',
};

function createShopMock() {
  const root = createTempDirectory({ 'openapi/shop.json': document });
  return createMock({ openapi: join(root, 'openapi/shop.json') });
}

test('replyWithExample merges overrides into a valid body, and completes partial objects', async () => {
  await using mock = await createShopMock();
  mock
    .stub('POST /v1/orders')
    .replyWithExample()
    .replyWithExample(201, { id: 7, customer: { age: 1 } })
    .replyWithExample(201, { refund: { amount: 5 }, payment: { kind: 'bank' } })
    .replyWithExample(422, { title: 'No' });
  mock.stub('GET /v1/orders').replyWithExample(200, [{ id: 2 }, { id: 3 }]);
  mock.stub('DELETE /**').replyWithExample();
  const postOrder = async () => (await mock.fetch('/v1/orders', POST_INIT)).json();
  expect(await postOrder()).toEqual(order);
  expect(await postOrder()).toEqual({ ...order, id: 7, customer: { name: 'Ada', age: 1 } });
  expect(await postOrder()).toMatchObject({
    customer: order.customer,
    refund: { amount: 5, fee: expect.any(Number) },
    payment: { kind: 'bank', branch: expect.any(Number) },
  });
  expect(await postOrder()).toEqual({ title: 'No' });
  expect(await (await mock.fetch('/v1/orders')).json()).toEqual(
    [2, 3].map((id) => ({ ...order, id })),
  );
  expect((await mock.fetch('/v1/orders/1', { method: 'DELETE' })).status).toBe(204);
  mock.verify();
});

test('an invalid override is sent and fails the contract, unless its step skips the check', async () => {
  await using mock = await createShopMock();
  const overrides = { total: 1 };
  mock
    .stub('POST /v1/orders')
    .replyWithExample(201, overrides)
    .skipContract()
    .replyWithExample(201, overrides);
  expect(await (await mock.fetch('/v1/orders', POST_INIT)).json()).toMatchObject(overrides);
  mock.verify();
  await mock.fetch('/v1/orders', POST_INIT);
  expect(mock.verify).toThrow('response body $.total');
});

test.each([
  ['GET /v1/order', undefined, undefined, 'Did you mean "GET /v1/orders"?'],
  ['GET /v1/orders', 404, undefined, 'documents only 200'],
  ['DELETE /v1/orders/{id}', 204, { id: 1 }, 'needs a JSON body'],
])('replyWithExample on %s %s throws at once', async (route, status, overrides, message) => {
  await using mock = await createShopMock();
  expect(() => mock.stub(route).replyWithExample(status, overrides)).toThrow(message);
});

test('a streamed body and a Response are checked against the contract', async () => {
  await using mock = await createShopMock();
  mock
    .stub('GET /v1/orders')
    .reply(200, Readable.from(['[{"id":', '1}]']), { 'Content-Type': 'application/json' })
    .reply(() => Response.json([{ id: 1 }]));
  for (let index = 0; index < 2; index++) {
    await (await mock.fetch('/v1/orders')).text();
    expect(mock.verify).toThrow('response body $[0].total');
  }
});

test('the suggested stub passes the contract, and an invalid request gets none', async () => {
  await using mock = await createShopMock();
  const message = await (await mock.fetch('/v1/orders', POST_INIT)).text();
  mock.reset();
  // oxlint-disable-next-line no-implied-eval -- A user pastes this line into a test.
  new Function('mock', message.trim().split('\n').at(-1)!)(mock);
  expect((await mock.fetch('/v1/orders', POST_INIT)).status).toBe(201);
  mock.verify();
  for (const [init, field] of [
    [{ ...POST_INIT, body: '{"total":"x"}' }, 'request body $.total'],
    [{ method: 'PUT' }, 'request method'],
  ] as const) {
    const invalidMessage = await (await mock.fetch('/v1/orders', init)).text();
    expect(invalidMessage).toMatch(/the request is invalid\s+\w+ \/v1\/orders breaks the contract/);
    expect(invalidMessage).toContain(field);
    expect(invalidMessage).not.toContain('mock.stub(');
  }
});
