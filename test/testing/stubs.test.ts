import { PassThrough, Writable } from 'node:stream';
import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import { setupMock } from 'mockwright/vitest';
import { expect, test } from 'vitest';
import { sendRawRequest } from '../helpers/http.js';

const mock = setupMock({ onUnmatched: 'allow' });
const fetchPath = (path: string, init?: RequestInit) => fetch(mock.url + path, init);
const postJson = async (path: string, json: unknown) =>
  (await fetchPath(path, { method: 'POST', body: JSON.stringify(json) })).status;

test.each([
  [{ a: 1 }, 'application/json', '{"a":1}'],
  [null, 'application/json', 'null'],
  [0, 'application/json', '0'],
  ['{{request.url}} é', 'text/plain; charset=utf-8', '{{request.url}} é'],
  [Buffer.from('raw'), 'application/octet-stream', 'raw'],
  [undefined, null, ''],
])('the body %j is sent as %s', async (body, type, text) => {
  mock.stub('GET /body').reply(200, body);
  const response = await fetchPath('/body');
  expect([response.headers.get('content-type'), await response.text()]).toEqual([type, text]);
});

test("a builder's body is not a template, even when every mapping is", async () => {
  await using templated = await startMock({ templating: 'all' });
  templated.stub('GET /a').reply(200, '{{request.url}}');
  expect(await (await fetch(`${templated.url}/a`)).text()).toBe('{{request.url}}');
});

test('a later change to the body or the match has no effect', async () => {
  const data = { id: 1 };
  mock.stub('POST /copy', { json: data }).reply(200, data);
  data.id = 2;
  expect(await (await fetchPath('/copy', { method: 'POST', body: '{"id":1}' })).json()).toEqual({
    id: 1,
  });
});

test('reply(fn) gets decoded parameters and may be async', async () => {
  mock.stub('POST /users/{name}').reply(async ({ params, json, query }) => ({
    status: 201,
    body: { ...params, ...json, ...query },
    headers: { 'Set-Cookie': ['a=1', 'b=2'] },
  }));
  const response = await fetchPath('/users/%C3%85sa%2Fx?q=a+b', {
    method: 'POST',
    body: '{"n":1}',
  });
  expect(await response.json()).toEqual({ name: 'Åsa/x', n: 1, q: 'a b' });
  expect([response.status, response.headers.getSetCookie()]).toEqual([201, ['a=1', 'b=2']]);
});

test('a route compares decoded paths', async () => {
  mock.stub('GET /café/a b').reply(204);
  expect((await fetchPath('/caf%c3%a9/a%20b?any=query')).status).toBe(204);
});

test('json matches objects by subset and arrays by exact length', async () => {
  mock.stub('POST /cart', { json: { items: [{ sku: 'a' }] } }).reply(200);
  expect(await postJson('/cart', { items: [{ sku: 'a', qty: 2 }], note: 'x' })).toBe(200);
  expect(await postJson('/cart', { items: [{ sku: 'a' }, { sku: 'b' }] })).toBe(404);
  expect(await postJson('/cart', { items: [] })).toBe(404);
});

test('query, headers, form, body and where each narrow a stub', async () => {
  mock.stub('GET /q', { query: { tag: ['a', 'b'], page: 2, debug: null } }).reply(200);
  mock.stub('GET /h', { headers: { 'X-Key': /^k-/ } }).reply(200);
  mock.stub('POST /f', { form: { user: 'a b' } }).reply(200);
  mock.stub('POST /b', { body: /needle/ }).reply(200);
  mock.stub('POST /w', { where: ({ json }) => json > 5 }).reply(200);
  const getStatus = async (path: string, init?: RequestInit) =>
    (await fetchPath(path, init)).status;
  const createFormInit = (user: string) => ({
    method: 'POST',
    body: new URLSearchParams({ user }),
  });
  expect([
    [await getStatus('/q?tag=a&tag=b&page=2'), await getStatus('/q?tag=a&tag=b&page=2&debug')],
    [await getStatus('/h', { headers: { 'x-key': 'k-1' } }), await getStatus('/h')],
    [await getStatus('/f', createFormInit('a b')), await getStatus('/f', createFormInit('c'))],
    [await postJson('/b', 'a needle'), await postJson('/b', 'hay')],
    [await postJson('/w', 6), await postJson('/w', 5)],
  ]).toEqual(Array.from({ length: 5 }, () => [200, 404]));
});

test('a line break in a header never reaches the wire', async () => {
  mock.stub('GET /split').reply(200, '', { 'X-A': 'a\r\nX-B: b' });
  const response = await fetchPath('/split');
  expect([response.status, response.headers.get('X-B')]).toEqual([500, null]);
  expect(mock.verify).toThrow('The response header X-A contains a line break');
});

test('a fault resets the connection and is recorded in the journal', async () => {
  mock.stub('GET /broken').fault('CONNECTION_RESET_BY_PEER');
  await expect(sendRawRequest(mock.url, { url: '/broken' })).rejects.toThrow('ECONNRESET');
  expect(mock.requests()).toMatchObject([{ fault: 'CONNECTION_RESET_BY_PEER' }]);
});

test.each([
  [() => mock.stub('/users'), "as in 'GET /users'"],
  [() => mock.stub('https://api.test/users'), "as in 'GET https://api.test/users'"],
  [() => mock.stub('GET https://api-*.test/users'), '* replaces a complete host label'],
  [() => mock.stub('GET https://user:pw@api.test/users'), 'An origin is a scheme'],
  [() => mock.stub('GET /users/:id'), "'GET /users/{id}'"],
  [() => mock.stub('GET /a', { jsn: 1 } as any), 'Did you mean "json"?'],
  [() => mock.stub('GET /a').delayUntil((() => {}) as any), 'must be given a promise'],
  [() => mock.stub('GET /a').replyWithExample(), 'needs an OpenAPI document'],
  [() => mock.stub('GET /a').reply(500, new Error('x')), 'is an Error'],
  [() => mock.stub('GET /a').reply(200, [1].values()), 'is an Array Iterator'],
  [() => mock.stub('GET /a').reply(200, { a: /x/ }), 'has a RegExp under the key "a"'],
  [() => mock.stub('GET /a').reply(200, { a: new PassThrough() }), 'has a stream under the key'],
  [() => mock.stub('GET /a').reply(200, new Writable()), 'is a stream'],
  [() => mock.stub('GET /a').reply(200, new Blob(['x'])), 'is a Blob'],
  [() => mock.stub('GET /a', { form: { a: new Date() } as any }), 'form.a must be a string'],
  [() => mock.stub('GET /a').reply(200).times(0), 'times'],
  [() => mock.stub('GET /a').reply(200).delay(-1), 'must be'],
  [() => mock.stub('GET /a').reply(200, new Map()), 'is a Map'],
  [() => mock.stub('GET /a').fault('BOOM' as any), 'EMPTY_RESPONSE'],
  [() => mock.stub({ request: { urlPth: '/a' }, response: {} } as any), 'Did you mean "urlPath"?'],
])('invalid call %# throws immediately', (invalidCall, expectedText) => {
  expect(invalidCall).toThrow(expectedText);
  mock.reset();
});

test('exhausted stubs fall through in order, and an unmatched request still lists them', async () => {
  const bodies = Array.from({ length: 30 }, (_item, index) => String(index));
  for (const expectedBody of bodies.toReversed())
    mock.stub('GET /sequence').reply(200, expectedBody).times(1);
  const fetchNextBody = async () => (await mock.fetch(`${mock.url}/sequence`)).text();
  for (const expectedBody of bodies) expect(await fetchNextBody()).toBe(expectedBody);
  expect(await fetchNextBody()).toContain('the stub is exhausted');
  mock.reset();
  expect(await fetchNextBody()).toContain('This scenario has no mappings');
  mock.reset();
});

test('waitForRequest finds a later request, or shows the nearest', async () => {
  const pendingRequest = mock.waitForRequest('POST /late', { json: { n: 2 }, timeout: 30_000 });
  await postJson('/late', { n: 1 });
  await postJson('/late', { n: 2 });
  expect((await pendingRequest).json).toEqual({ n: 2 });
  await expect(mock.waitForRequest('POST /late', { json: { n: 3 }, timeout: 1 })).rejects.toThrow(
    /within 1 ms.*Nearest requests.*\$\.n\s+expected: +3/s,
  );
});

test('the suggested stub matches the unmatched request', async () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(text, text, fc.jsonValue({ maxDepth: 2 }), async (...parts) => {
    const [segment, value] = [parts[0], parts[1]].map(encodeURIComponent);
    const request = { method: 'PUT', url: `/x${segment}?q=${value}`, body: JSON.stringify(parts) };
    mock.reset();
    const suggestion = (await sendRawRequest(mock.url, request)).bytes
      .toString()
      .trim()
      .split('\n')
      .at(-1)!;
    // oxlint-disable-next-line no-implied-eval -- A user pastes this line into a test.
    new Function('mock', suggestion)(mock);
    expect((await sendRawRequest(mock.url, request)).status).toBe(200);
  });
  await fc.assert(property, { seed: 11, numRuns: 150 });
});

test('a route that names an origin matches only that origin', async () => {
  mock.stub('GET /eur').reply(200, 'any');
  mock.stub('GET HTTPS://Rates.Shop.test:443/eur').reply(200, 'rates');
  mock.stub('GET https://*.s3.test/eur').reply(200, 'bucket');
  mock.stub('GET http://shop.test:8080?a=1').reply(200, 'root');
  const expectedBodies = {
    'https://rates.shop.test/eur': 'rates',
    'http://rates.shop.test/eur': 'any',
    'https://rates.shop.test:8443/eur': 'any',
    'https://a.s3.test/eur': 'bucket',
    'https://a.b.s3.test/eur': 'bucket',
    'https://s3.test/eur': 'any',
    'https://a.s3.test.example/eur': 'any',
    'http://shop.test:8080/?a=1': 'root',
  };
  for (const [url, expectedBody] of Object.entries(expectedBodies))
    expect([url, await (await mock.fetch(url)).text()]).toEqual([url, expectedBody]);
  expect(mock.requests('GET https://*.s3.test/**').map(({ origin }) => origin)).toEqual([
    'https://a.s3.test',
    'https://a.b.s3.test',
  ]);
  expect(mock).toHaveReceived('GET https://rates.shop.test/eur', { times: 1 });
  await sendRawRequest(mock.url, { url: '/eur', headers: { host: 'Shop.TEST:80' } });
  expect((await mock.waitForRequest('GET http://shop.test/eur')).origin).toBe('http://shop.test');
});

test('messages show an origin unless it is loopback', async () => {
  mock.stub('GET https://rates.shop.test/eur').reply(200);
  const message = await (await mock.fetch('https://rate.shop.test/eur')).text();
  expect(message).toContain('No mapping matches GET https://rate.shop.test/eur');
  expect(message).toMatch(
    /1\. GET https:\/\/rates\.shop\.test\/eur .*\s+origin\s+expected: https:\/\/rates\.shop\.test\s+received: https:\/\/rate\.shop\.test/,
  );
  expect(message).toContain("mock.stub('GET https://rate.shop.test/eur')");
  expect(await (await fetchPath('/eur')).text()).toContain('No mapping matches GET /eur');
});
