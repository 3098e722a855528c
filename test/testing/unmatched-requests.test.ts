import { startMock } from 'mockwright';
import 'mockwright/vitest';
import { expect, test } from 'vitest';
import { sendRawRequest } from '../helpers/http.js';

const ORDER = {
  name: 'one order',
  request: {
    method: 'POST',
    urlPath: '/orders',
    headers: { 'X-Tenant': { equalTo: 'north' } },
    bodyPatterns: [{ equalToJson: { items: [{ qty: 1 }] } }],
  },
  response: { status: 201 },
};

function captureErrorMessage(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return (error as Error).message;
  }
  throw new Error('Expected the action to throw.');
}

test('the 404 and verify() have the same message', async () => {
  await using mock = await startMock({ mappings: [ORDER] });
  const { status, bytes } = await sendRawRequest(mock.url, {
    method: 'POST',
    url: '/orders',
    headers: { 'X-Tenant': 'south' },
    body: '{"items":[{"qty":"1"}]}',
  });
  expect(status).toBe(404);
  expect(captureErrorMessage(mock.verify)).toBe(bytes.toString().trim());
  expect(bytes.toString().trim()).toMatchInlineSnapshot(`
    "No mapping matches POST /orders (scenario "default").

    Request
      POST /orders
      x-tenant: south

      {"items":[{"qty":"1"}]}

    Nearest mappings
      1. POST /orders  (the option mappings[0])
         header x-tenant
           expected: "north"
           received: "south"
         body $.items[0].qty
           expected: 1
           received: "1"

    To mock it, add
      mock.stub('POST /orders', { json: { items: [{ qty: '1' }] } }).reply(200, {});"
  `);
});

test('mappings on unrelated URLs are listed without their details', async () => {
  const otherMapping = { ...ORDER, request: { ...ORDER.request, urlPath: '/baskets' } };
  await using mock = await startMock({ mappings: [otherMapping, ORDER] });
  const { bytes } = await sendRawRequest(mock.url, { url: '/ping' });
  expect(bytes.toString().split('\n\n')[2]).toMatchInlineSnapshot(`
    "Nearest mappings
      1. POST /orders  (the option mappings[1])
         method
           expected: POST
           received: GET
         path
           expected: /orders
           received: /ping
      2. POST /baskets  (the option mappings[0])"
  `);
});

test('credentials are masked in the message and unmasked in the journal', async () => {
  await using mock = await startMock({ mappings: [ORDER] });
  const { bytes } = await sendRawRequest(mock.url, {
    method: 'POST',
    url: '/orders?api_key=CANARY',
    headers: { Authorization: 'Bearer CANARY', Cookie: 'sid=CANARY' },
    body: '{"password":"CANARY","items":[{"token":"CANARY"}]}',
  });
  expect(bytes.toString() + captureErrorMessage(mock.verify)).not.toContain('CANARY');
  expect(mock.unmatched()[0].headers['authorization']).toBe('Bearer CANARY');
});

test('the response to a forwarded request omits the mappings', async () => {
  await using mock = await startMock({ mappings: [ORDER] });
  const headers = { 'X-Forwarded-For': '203.0.113.9' };
  const { bytes } = await sendRawRequest(mock.url, { url: '/orders', headers });
  expect(bytes.toString()).toBe('No mapping matches GET /orders.\n');
});

test('a repeated unmatched request is reported once, with its count', async () => {
  await using mock = await startMock();
  for (let attempt = 0; attempt < 3; attempt++) await sendRawRequest(mock.url, { url: '/retry' });
  expect(captureErrorMessage(mock.verify)).toMatch(
    /^No mapping matches[^-]*This happened 3 times\.$/,
  );
});

test('failed matchers list the received requests', async () => {
  await using mock = await startMock({ onUnmatched: 'allow' });
  expect(() => expect(mock).toHaveReceived('GET /a')).toThrow('Does the app call mock.url?');
  for (const url of ['/b', '/a', '/a']) await sendRawRequest(mock.url, { url });
  expect([
    captureErrorMessage(() => expect(mock).toHaveReceived('GET /a', { times: 1 })),
    captureErrorMessage(() => expect(mock).not.toHaveReceived('GET /b')),
    captureErrorMessage(() => expect(mock).toHaveReceivedInOrder(['GET /a', 'GET /b'])),
  ]).toMatchInlineSnapshot(`
    [
      "Expected the mock to have received 'GET /a' 1 time, but 2 requests matched.

    Matching requests
      1. GET /a
      2. GET /a",
      "Expected the mock not to have received 'GET /b', but 1 request matched.

    Matching requests
      1. GET /b",
      "Expected the mock to have received 'GET /a', then 'GET /b', but no 'GET /b' came after 'GET /a'.

    Received, in order
      1. GET /b
      2. GET /a
      3. GET /a",
    ]
  `);
  expect(() => expect(mock.url).not.toHaveReceived('GET /a')).toThrow('needs a mock');
});

test('no assertion runs on a journal that has evicted requests', async () => {
  await using mock = await startMock({ journalLimit: 2, onUnmatched: 'allow' });
  for (const url of ['/first', '/b', '/c']) await sendRawRequest(mock.url, { url });
  expect(() => expect(mock).not.toHaveReceived('GET /first')).toThrow('Increase journalLimit');
  mock.reset();
  expect(mock.requests()).toEqual([]);
});

test('only loopback origins may read responses by default', async () => {
  await using mock = await startMock();
  mock.stub('GET /a').reply(200);
  const getAllowedOrigin = async (Origin: string) =>
    (await sendRawRequest(mock.url, { url: '/a', headers: { Origin } })).headers[
      'access-control-allow-origin'
    ];
  expect(await getAllowedOrigin('http://localhost:5173')).toBe('http://localhost:5173');
  expect(await getAllowedOrigin('http://localhost.example.com')).toBeUndefined();
  expect(await getAllowedOrigin('null')).toBeUndefined();
});
