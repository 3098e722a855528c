import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { startServer } from '../../helpers/server.js';
import { createTestMock, SHOP_PATH } from './support.js';

const ORDER = { id: 7, total: 5 };
const ROUTE = 'GET /v2/orders/{id}';
const INVALID_PATH = '/v2/orders/seven';
const LONG_DELAY = 60_000;

type TestMock = Awaited<ReturnType<typeof createTestMock>>;
type AddStub = (mock: TestMock['mock']) => unknown;

/** Returns the failure text while the request is pending, or after the client has aborted it. */
async function verifyUnfinishedExchange(addStub: AddStub, path: string, shouldAbort: boolean) {
  const { mock, sendRequest, getFailureText } = await createTestMock({ openapi: SHOP_PATH });
  addStub(mock);
  const controller = new AbortController();
  const responsePromise = sendRequest(path, { signal: controller.signal }).catch(() => {});
  await mock.waitForRequest('ANY /**');
  if (shouldAbort) {
    controller.abort();
    await responsePromise;
  }
  return getFailureText();
}

const SLOW_STUBS: [string, AddStub][] = [
  ['a delay', (mock) => mock.stub(ROUTE).reply(200, ORDER).delay(LONG_DELAY)],
  [
    'a delayed function',
    (mock) =>
      mock
        .stub(ROUTE)
        .reply(() => ({ body: ORDER }))
        .delay(LONG_DELAY),
  ],
  ['a function that never resolves', (mock) => mock.stub(ROUTE).reply(() => new Promise(() => {}))],
  ['a delayed invalid response', (mock) => mock.stub(ROUTE).reply(200, {}).delay(LONG_DELAY)],
];

test.each(SLOW_STUBS)('with %s, only an invalid request is a violation', async (_name, addStub) => {
  for (const shouldAbort of [true, false]) {
    expect(await verifyUnfinishedExchange(addStub, INVALID_PATH, shouldAbort)).toMatch(
      /^GET http:\/\/api\.test\/v2\/orders\/seven breaks the contract.*\n {2}request path id/,
    );
    expect(await verifyUnfinishedExchange(addStub, '/v2/orders/7', shouldAbort)).toBe('');
  }
});

test.each<[string, AddStub]>([
  ['a 4xx', (mock) => mock.stub(ROUTE).reply(400).delay(LONG_DELAY)],
  [
    'a computed 4xx',
    (mock) =>
      mock
        .stub(ROUTE)
        .reply(() => ({ status: 400 }))
        .delay(LONG_DELAY),
  ],
  ['a 5xx', (mock) => mock.stub(ROUTE).reply(503).delay(LONG_DELAY)],
  ['a fault', (mock) => mock.stub(ROUTE).fault('EMPTY_RESPONSE').delay(LONG_DELAY)],
  [
    'an exempt mapping',
    (mock) =>
      mock.stub({
        request: {},
        response: { fixedDelayMilliseconds: LONG_DELAY },
        metadata: { contract: false },
      }),
  ],
])('an invalid request that would get %s is not a violation', async (_name, addStub) => {
  expect(await verifyUnfinishedExchange(addStub, INVALID_PATH, true)).toBe('');
});

test('a missing base path is a violation before the delay ends', async () => {
  const addStub: AddStub = (mock) => mock.stub('GET /orders/7').reply(200, ORDER).delay(LONG_DELAY);
  expect(await verifyUnfinishedExchange(addStub, '/orders/7', true)).toContain('request path');
});

test.each([INVALID_PATH, '/v2/orders/7'])(
  'a completed exchange for %s is reported once, with the same message for any delay',
  async (path) => {
    const messages = new Set<string>();
    for (const [delay, isAsync] of [
      [0, false],
      [5, false],
      [0, true],
      [5, true],
    ] as const) {
      const { mock, sendRequest, getFailureText } = await createTestMock({ openapi: SHOP_PATH });
      const reply = { body: { id: 7 } };
      mock
        .stub(ROUTE)
        .reply(() => (isAsync ? Promise.resolve(reply) : reply))
        .delay(delay);
      await sendRequest(path);
      messages.add(getFailureText());
    }
    expect([...messages]).toEqual([expect.stringContaining('response body $.total')]);
  },
);

test('a function that resolves after a reset reports nothing', async () => {
  const { mock, sendRequest, getFailureText } = await createTestMock({ openapi: SHOP_PATH });
  const { promise, resolve } = Promise.withResolvers<{ body: object }>();
  mock.stub(ROUTE).reply(() => promise);
  const responsePromise = sendRequest(INVALID_PATH);
  await mock.waitForRequest(ROUTE);
  mock.reset();
  resolve({ body: ORDER });
  await expect(responsePromise).rejects.toThrow('fetch failed');
  expect(getFailureText()).toBe('');
});

test('an invalid request to a slow upstream server is a violation if the client disconnects', async () => {
  const controller = new AbortController();
  await using upstream = await startServer(() => controller.abort());
  await using mock = await startMock({ openapi: SHOP_PATH });
  mock.stub({ request: {}, response: { proxyBaseUrl: upstream.url } });
  await expect(fetch(mock.url + INVALID_PATH, controller)).rejects.toThrow('aborted');
  expect(() => mock.verify()).toThrow(/request path id[^]*It had no response yet from/);
});
