import * as fc from 'fast-check';
import { createMock } from 'mockwright';
import { setupMock } from 'mockwright/vitest';
import type { ResourceHandle } from 'mockwright';
import { beforeAll, describe, expect, test } from 'vitest';
import { listIds, sendRequest } from './support.js';

const mock = setupMock({});

describe('items', () => {
  test('are created, read, replaced, patched and deleted', async () => {
    const orders = mock.stubResource('/orders', { seed: [{ id: 1, total: 5 }] });
    const created = await sendRequest(mock, 'POST /orders', { total: 7, to: { city: 'Oslo' } });
    expect(created).toMatchObject({ status: 201, json: { id: 2, total: 7 } });
    expect(created.headers.get('location')).toBe('http://api.test/orders/2');
    expect((await sendRequest(mock, 'PATCH /orders/2', { id: 9, to: { zip: '1' } })).json).toEqual({
      id: 2,
      total: 7,
      to: { city: 'Oslo', zip: '1' },
    });
    await sendRequest(mock, 'GET /orders/1');
    await sendRequest(mock, 'PUT /orders/1', { note: 'new' });
    expect((await sendRequest(mock, 'GET /orders/1')).json).toEqual({ id: 1, note: 'new' });
    expect(await sendRequest(mock, 'DELETE /orders/2')).toMatchObject({ status: 204, text: '' });
    expect(orders.listItems()).toEqual([{ id: 1, note: 'new' }]);
    expect(mock).toHaveReceived('POST /orders', { json: { total: 7 }, times: 1 });
  });

  test.each(['GET', 'PUT', 'PATCH', 'DELETE'])('%s of an unknown ID is 404', async (method) => {
    mock.stubResource('/orders');
    expect(await sendRequest(mock, `${method} /orders/7`)).toMatchObject({
      status: 404,
      json: { message: 'There is no item with the id 7 in orders.' },
    });
  });

  test.each([
    [[], 1],
    [[{ id: 7 }, { id: 3 }], 8],
    [[{}, { id: 1 }], 3],
    [[{ id: '41' }], '42'],
    [[{ id: 'ORD-0009' }], 'ORD-0010'],
    [[{ id: 'cus_Nf3x' }], 'cus_1'],
    [[{ id: '507f1f77bcf86cd799439011' }], '000000000000000000000001'],
    [[{ id: 'first' }], 'ord_1'],
    [[{ id: '0b9f6a52-6c0e-4f0a-9d55-0d1c1f0f7a11' }], expect.stringMatching(/^[\da-f-]{36}$/)],
  ])('the ID after %j is %j, each time', async (seed, expectedId) => {
    const ids = [];
    for (let round = 0; round < 2; round++) {
      mock.stubResource('/orders', { seed });
      ids.push((await sendRequest(mock, 'POST /orders', {})).json.id);
    }
    expect(ids).toEqual([expectedId, ids[0]]);
  });

  test('a client may choose an ID, but not one in use, and none is generated twice', async () => {
    mock.stubResource('/files', { idField: 'name' });
    const created = await sendRequest(mock, 'POST /files', { name: 'a/b ü' });
    expect((await sendRequest(mock, `GET ${created.headers.get('location')}`)).status).toBe(200);
    expect((await sendRequest(mock, 'POST /files', { name: 'a/b ü' })).status).toBe(409);
    await sendRequest(mock, 'POST /files', { name: 1 });
    await sendRequest(mock, 'DELETE /files/1');
    expect((await sendRequest(mock, 'POST /files', {})).json).toEqual({ name: 2 });
  });

  test('a 64-bit integer keeps its digits', async () => {
    mock.stubResource('/posts');
    await sendRequest(mock, 'POST /posts', '{"id":9007199254740993,"rate":0.5}');
    const { text } = await sendRequest(mock, 'GET /posts/9007199254740993');
    expect(text).toBe('{"id":9007199254740993,"rate":0.5}');
  });

  test('null is stored, except by a merge patch', async () => {
    mock.stubResource('/orders', { seed: [{ id: 1, a: 1, b: 2 }] });
    await sendRequest(mock, 'PATCH /orders/1', { a: null });
    const type = 'application/merge-patch+json';
    const { json } = await sendRequest(mock, 'PATCH /orders/1', { b: null }, type);
    expect(json).toEqual({ id: 1, a: null });
  });

  test('a form is nested, and __proto__ is an ordinary name', async () => {
    mock.stubResource('/orders');
    const form = 'a[b]=1&tags[]=x&tags[]=y&lines[0][sku]=s&n=1&n=2&__proto__[polluted]=1';
    const { text } = await sendRequest(
      mock,
      'POST /orders',
      form,
      'application/x-www-form-urlencoded',
    );
    expect(text).toBe(
      '{"id":1,"a":{"b":"1"},"tags":["x","y"],"lines":[{"sku":"s"}],"n":["1","2"],"__proto__":{"polluted":"1"}}',
    );
    expect({}).not.toHaveProperty('polluted');
  });

  test.each(['{"total":', '[1]', "{'a':1}", '{"id":{}}'])('the body %s is 400', async (body) => {
    const orders = mock.stubResource('/orders');
    expect((await sendRequest(mock, 'POST /orders', body)).status).toBe(400);
    expect(orders.listItems()).toEqual([]);
  });

  test('a JSON Patch fails the test', async () => {
    await using other = await createMock();
    other.stubResource('/orders', { seed: [{}] });
    await sendRequest(other, 'PATCH /orders/1', [], 'application/json-patch+json');
    expect(other.verify).toThrow('cannot apply a JSON Patch');
  });

  test('the seed and the result of listItems() are copies', () => {
    const seed = [{ id: 1, tags: ['a'] }];
    const orders = mock.stubResource<(typeof seed)[0]>('/orders', { seed });
    seed[0]!.tags.push('b');
    orders.listItems()[0]!.tags.push('c');
    expect(orders.listItems()).toEqual([{ id: 1, tags: ['a'] }]);
  });

  test('an older or a newer stub overrides one route', async () => {
    mock.stub('GET /orders/search').reply(200, ['found']);
    const orders = mock.stubResource('/orders');
    mock.stub('POST /orders').reply(503).times(1);
    expect((await sendRequest(mock, 'GET /orders/search')).json).toEqual(['found']);
    expect((await sendRequest(mock, 'POST /orders', {})).status).toBe(503);
    expect((await sendRequest(mock, 'POST /orders', {})).status).toBe(201);
    expect(orders.listItems()).toEqual([{ id: 1 }]);
  });

  test.each([
    ['orders', {}, 'path must be the path of a collection'],
    ['/orders/{id}', {}, 'Remove the final parameter'],
    ['/users/:id/orders', {}, 'in braces'],
    ['/orders', { sead: [] }, 'sead is not a known field. Did you mean "seed"?'],
    ['/orders', { seed: {} }, 'seed must be an array of objects'],
    ['/orders', { seed: [1] }, 'seed[0] must be an object'],
    ['/orders', { seed: [{ id: 1 }, { id: '1' }] }, 'seed[1].id is also the id of seed[0]'],
    ['/orders', { seed: [{ id: 1n }] }, 'seed must be JSON data'],
    ['/orders', { pageSize: 0 }, 'pageSize must be at least 1'],
  ])('stubResource(%j) rejects invalid arguments: %#', (path, options: any, message) => {
    expect(() => mock.stubResource(path, options)).toThrow(message);
    expect(() => mock.stubResource(path, options)).toThrow(/resources\.test\.ts:\d+/);
  });
});

describe('a list', () => {
  const seed = [
    { id: 1, state: 'open', total: 5, tags: ['a', 'b'], user: { id: 7, login: 'ada' }, size: 'S' },
    { id: 2, state: 'paid', total: 20, tags: ['a'], user: null, updatedAt: '2025-01-01T01:00:00Z' },
    { id: 3, state: 'void', total: 100, tags: [], isGift: true },
  ];

  test.each([
    ['state=paid', [2]],
    ['state=open&state=void', [1, 3]],
    ['state=open,void&total=5.0', [1]],
    ['filter[state]=paid', [2]],
    ['is_gift=true', [3]],
    ['tags=a,b', [1]],
    ['tags[]=a', [1, 2]],
    ['user=ada', [1]],
    ['user.id=7', [1]],
    ['total[gte]=20&total_lt=100', [2]],
    ['state_ne=open', [2, 3]],
    ['since=2025-01-01T02:00:00%2B01:00', [2]],
    ['size=S', [1]],
    ['api_key=k&constructor=x', [1, 2, 3]],
    ['sort=-total', [3, 2, 1]],
    ['sort=state&order=desc&limit=2', [3, 2]],
    ['page=2&per_page=2', [3]],
    ['page=9', []],
    ['offset=1&limit=1', [2]],
    ['starting_after=1', [2, 3]],
    ['ending_before=3&limit=1', [2]],
  ])('?%s has the IDs %j', async (query, expectedIds) => {
    mock.stubResource('/orders', { seed });
    expect(await listIds(mock, `/orders?${query}`)).toEqual(expectedIds);
  });

  test.each(['limit=x', 'page=-1', 'starting_after=9'])('?%s is 400', async (query) => {
    mock.stubResource('/orders', { seed });
    expect((await sendRequest(mock, `GET /orders?${query}`)).status).toBe(400);
  });

  test('follows pageSize and newestFirst', async () => {
    mock.stubResource('/orders', { seed, pageSize: 2, newestFirst: true });
    const { json, headers } = await sendRequest(mock, 'GET /orders');
    expect(json).toEqual([seed[2], seed[1]]);
    expect(headers.get('x-total-count')).toBe('3');
    expect(headers.get('link')).toContain('<http://api.test/orders?page=2>; rel="next"');
  });

  test('has each item once after any writes, in every paging style', async () => {
    const write = fc.tuple(
      fc.constantFrom('POST', 'PATCH', 'DELETE'),
      fc.integer({ min: 1, max: 8 }),
    );
    const style = fc.constantFrom('per_page=', 'limit=', 'cursor=&limit=');
    const size = fc.integer({ min: 1, max: 4 });
    const property = fc.asyncProperty(
      fc.array(write),
      style,
      size,
      async (writes, query, limit) => {
        const model = new Map([1, 2, 3].map((id) => [id, { id, value: 0 }]));
        let lastId = 3;
        const orders = mock.stubResource('/orders', { seed: [...model.values()] });
        for (const [method, id] of writes) {
          const path = method === 'POST' ? '/orders' : `/orders/${id}`;
          await sendRequest(mock, `${method} ${path}`, { value: id });
          if (method === 'POST') model.set(++lastId, { id: lastId, value: id });
          else if (method === 'DELETE') model.delete(id);
          else if (model.has(id)) model.set(id, { id, value: id });
        }
        const items = [];
        for (let url: string | undefined = `/orders?${query}${limit}`; url;) {
          const { json, headers } = await sendRequest(mock, `GET ${url}`);
          items.push(...json);
          url = /<([^>]+)>; rel="next"/.exec(headers.get('link') ?? '')?.[1];
        }
        expect(items).toEqual([...model.values()]);
        expect(orders.listItems()).toEqual(items);
      },
    );
    await fc.assert(property, { seed: 17, numRuns: 40 });
  });
});

describe('a nested collection', () => {
  test('has separate items for each parent, and needs the parent to exist', async () => {
    mock.stubResource('/users', { seed: [{ id: 1 }, { id: 2 }] });
    const orders = mock.stubResource('/users/{id}/orders', { seed: [{ id: 1, userId: 1 }] });
    await sendRequest(mock, 'POST /users/2/orders', {});
    expect(await listIds(mock, '/users/1/orders')).toEqual([1]);
    expect(orders.listItems({ id: 2 })).toEqual([{ id: 2, userId: 2 }]);
    expect((await sendRequest(mock, 'GET /users/2/orders/1')).status).toBe(404);
    await sendRequest(mock, 'DELETE /users/2');
    expect((await sendRequest(mock, 'GET /users/2/orders')).status).toBe(404);
    expect(() => orders.listItems({ user: 2 })).toThrow('has no parameter "user"');
  });

  test('has a seeded item that names no parent under every parent', async () => {
    mock.stubResource('/shops/{name}/items', { seed: [{ id: 1, name: 'tea' }] });
    await sendRequest(mock, 'POST /shops/a/items', {});
    expect(await listIds(mock, '/shops/a/items')).toEqual([1, 2]);
    expect(await listIds(mock, '/shops/b/items')).toEqual([1]);
  });
});

describe('the baseline', () => {
  let orders: ResourceHandle;
  beforeAll(async () => {
    orders = mock.stubResource('/orders', { seed: [{ id: 1 }] });
    await sendRequest(mock, 'POST /orders', {});
  });

  describe('of an inner suite', () => {
    beforeAll(async () => {
      await sendRequest(mock, 'DELETE /orders/1');
    });
    test('includes the writes of its beforeAll', () => {
      expect(orders.listItems()).toEqual([{ id: 2 }]);
    });
  });

  test.each([1, 2])('is restored for test %i', async () => {
    expect(orders.listItems()).toEqual([{ id: 1 }, { id: 2 }]);
    expect((await sendRequest(mock, 'POST /orders', {})).json).toEqual({ id: 3 });
    await sendRequest(mock, 'PATCH /orders/2', { total: 1 });
    await sendRequest(mock, 'DELETE /orders/1');
  });

  test('does not have the resource after reset()', () => {
    mock.reset();
    expect(() => orders.listItems()).toThrow('call stubResource() in beforeAll');
  });
});

test('resources with one path on two origins have separate items', async () => {
  await using mock = await createMock();
  const first = mock.stubResource('https://a.shop.test/orders');
  const second = mock.stubResource('https://b.shop.test/orders');
  await mock.fetch('https://a.shop.test/orders', { method: 'POST', body: '{}' });
  expect([first.listItems(), second.listItems()]).toEqual([[{ id: 1 }], []]);
  expect((await mock.fetch('https://c.shop.test/orders')).status).toBe(404);
});
