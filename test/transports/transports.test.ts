import { deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { describeEachTransport } from './transport-fixtures.js';

const ONE_HOUR_MILLISECONDS = 3_600_000;

function createFormData() {
  const form = new FormData();
  form.append('name', 'Ada');
  form.append('photo', new Blob(['png'], { type: 'image/png' }), 'ada.png');
  return form;
}

describeEachTransport((transport) => {
  test.each<[string, () => unknown, string | RegExp, string | RegExp | undefined]>([
    ['text', () => 'héllo', 'héllo', 'text/plain;charset=UTF-8'],
    ['a view of bytes', () => Buffer.from('abcd').subarray(1, 3), 'bc', undefined],
    ['an ArrayBuffer', () => Uint8Array.of(104, 105).buffer, 'hi', undefined],
    ['a Blob', () => new Blob(['a,b'], { type: 'text/csv' }), 'a,b', 'text/csv'],
    [
      'URLSearchParams',
      () => new URLSearchParams({ a: 'b c' }),
      'a=b+c',
      /^application\/x-www-form/,
    ],
    [
      'FormData',
      createFormData,
      /name="name"\r\n\r\nAda.*filename="ada.png"/s,
      /^multipart\/form-data; boundary=/,
    ],
    ['a stream', () => new Blob(['one', 'two']).stream(), 'onetwo', undefined],
  ])('receives %s', async (_kind, body, text, type) => {
    transport.mock.stub('POST /in').reply(204);
    await transport.sendRequest('/in', {
      method: 'POST',
      body: body(),
      duplex: 'half',
    } as RequestInit);
    const [entry] = transport.mock.requests();
    expect(entry.text).toMatch(text);
    expect(entry.headers['content-type'] ?? 'none').toMatch(type ?? 'none');
  });

  test.each(['POST', 'PUT', 'PATCH'])('sets the Content-Length of an empty %s', async (method) => {
    transport.mock.stub('ANY /in').reply(204);
    await transport.sendRequest('/in', { method });
    expect(transport.mock.requests()[0].headers['content-length']).toBe('0');
  });

  test('returns the status line, each cookie, the URL and a body that can be cloned', async () => {
    transport.mock.stub('GET /tea').reply(418, { ok: false }, { 'set-cookie': ['a=1', 'b=2'] });
    const response = await transport.sendRequest('/tea?cup=1');
    const clone = response.clone();
    expect(response).toBeInstanceOf(Response);
    expect([clone.status, clone.statusText, clone.ok]).toEqual([418, "I'm a Teapot", false]);
    expect(clone.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/tea\?cup=1$/);
    expect(response.headers.getSetCookie()).toEqual(['a=1', 'b=2']);
    expect([await response.json(), await clone.json()]).toEqual([{ ok: false }, { ok: false }]);
  });

  test('returns a status that the Response constructor rejects', async () => {
    transport.mock.stub('GET /odd').reply(999, 'denied');
    const response = await transport.sendRequest('/odd');
    expect([response.status, response.ok, await response.text()]).toEqual([999, false, 'denied']);
  });

  test('responds when the status message is not a valid reason phrase', async () => {
    transport.mock.stub({ request: {}, response: { statusMessage: 'Готово ✓', body: 'done' } });
    const response = await transport.sendRequest('/');
    expect([response.status, await response.text()]).toEqual([200, 'done']);
  });

  test.each([[[0xef, 0xbb, 0xbf, 0x61]], [[0xe9, 0x00]]])(
    'returns the bytes %j unchanged',
    async (bytes) => {
      transport.mock
        .stub('GET /text')
        .reply(200, Uint8Array.from(bytes), { 'content-type': 'text/plain' });
      expect([
        ...new Uint8Array(await (await transport.sendRequest('/text')).arrayBuffer()),
      ]).toEqual(bytes);
    },
  );

  test.each([
    ['gzip', gzipSync('small')],
    ['deflate', deflateSync('small')],
  ])('decodes a response in %s', async (encoding, body) => {
    transport.mock.stub('GET /zip').reply(200, body, { 'content-encoding': encoding });
    expect(await (await transport.sendRequest('/zip')).text()).toBe('small');
  });

  test.each([
    'CONNECTION_RESET_BY_PEER',
    'EMPTY_RESPONSE',
    'MALFORMED_RESPONSE_CHUNK',
    'RANDOM_DATA_THEN_CLOSE',
  ] as const)('turns %s into a network error', async (fault) => {
    transport.mock.stub('GET /broken').fault(fault);
    await expect(
      transport.sendRequest('/broken').then((response) => response.text()),
    ).rejects.toThrow(TypeError);
    expect(transport.mock.requests()).toMatchObject([{ fault }]);
  });

  test('journals a delayed request on arrival, and lets the client abort it', async () => {
    transport.mock.stub('GET /slow').reply(200).delay(ONE_HOUR_MILLISECONDS);
    const controller = new AbortController();
    const pending = transport.sendRequest('/slow', { signal: controller.signal });
    await transport.mock.waitForRequest('GET /slow', { timeout: 30_000 });
    controller.abort(new Error('enough'));
    await expect(pending).rejects.toThrow('enough');
    transport.mock.verify();
  });

  test('aborts a delayed request at a reset', async () => {
    transport.mock.stub('GET /slow').reply(200).delay(ONE_HOUR_MILLISECONDS);
    const pending = transport.sendRequest('/slow');
    await transport.mock.waitForRequest('GET /slow', { timeout: 30_000 });
    transport.mock.reset();
    await expect(pending).rejects.toThrow(TypeError);
  });

  test('sends nothing once the signal has aborted', async () => {
    await expect(
      transport.sendRequest('/late', { signal: AbortSignal.abort() }),
    ).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(transport.mock.requests()).toEqual([]);
  });

  test('follows a redirect, or returns it', async () => {
    transport.mock.stub('GET /old').reply(302, undefined, { location: '/new' });
    transport.mock.stub('GET /new').reply(200, 'here');
    const response = await transport.sendRequest('/old');
    expect([response.redirected, new URL(response.url).pathname, await response.text()]).toEqual([
      true,
      '/new',
      'here',
    ]);
    expect((await transport.sendRequest('/old', { redirect: 'manual' })).status).toBe(302);
    await expect(transport.sendRequest('/old', { redirect: 'error' })).rejects.toThrow(TypeError);
  });

  test('explains an unmatched request, and fails the test for it', async () => {
    transport.mock.stub('GET /orders').reply(200);
    const response = await transport.sendRequest('/order');
    expect(response.status).toBe(404);
    expect(await response.text()).toMatch(
      /No mapping matches GET \/order.*Nearest mappings.*GET \/orders/s,
    );
    expect(transport.mock.verify).toThrow('No mapping matches GET /order');
  });
});
