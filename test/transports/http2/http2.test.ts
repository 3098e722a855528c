import { once } from 'node:events';
import http from 'node:http';
import { connect } from 'node:net';
import { startMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { connectHttp2, sendHttp2Request } from './client.js';

const TRAILER_HEADERS = { Trailer: 'X-Checksum', 'X-Checksum': 'abc', 'X-Plain': '1' };

describe.each([false, true])('with https: %s', (https) => {
  async function startSession(options = {}) {
    const mock = await startMock({ https, ...options });
    const session = connectHttp2(mock.url, https ? mock.ca : undefined);
    const send = (path: string, headers = {}, body?: string | Buffer) =>
      sendHttp2Request(session, { ':path': path, ...headers }, body);
    return { mock, session, send, [Symbol.asyncDispose]: mock.stop };
  }

  test('serves the same stubs, and journals a request as HTTP/1.1 would', async () => {
    await using fixture = await startSession();
    const { mock, send } = fixture;
    const headers = { 'Set-Cookie': ['a=1', 'b=2'], Connection: 'close', 'X-Padded': ' text ' };
    mock.stub('POST /orders', { json: { id: 7 } }).reply(201, { ok: true }, headers);
    const response = await send(
      '/orders?a=1',
      { ':method': 'POST', cookie: ['a=1', 'b=2'] },
      '{"id":7}',
    );
    expect(response).toMatchObject({
      status: 201,
      text: '{"ok":true}',
      headers: { 'set-cookie': ['a=1', 'b=2'], 'x-padded': 'text' },
    });
    const [request] = mock.requests();
    expect(request.url).toBe('/orders?a=1');
    expect(request.headers).toEqual({ host: new URL(mock.url).host, cookie: 'a=1; b=2' });
    expect((await send('/missing')).status).toBe(404);
    expect(() => mock.verify()).toThrow('No mapping matches GET /missing');
  });

  test('sends trailers after a body, an empty body and a stream', async () => {
    await using fixture = await startSession();
    const { mock, send } = fixture;
    mock.stub('ANY /body').reply(200, 'text', TRAILER_HEADERS);
    mock.stub('GET /empty').reply(200, undefined, TRAILER_HEADERS);
    mock.stub('GET /stream').stream(['te', 'xt'], { interval: 1, headers: TRAILER_HEADERS });
    for (const [path, text] of Object.entries({
      '/body': 'text',
      '/empty': '',
      '/stream': 'text',
    })) {
      const response = await send(path);
      expect(response).toMatchObject({ text, headers: { 'x-plain': '1' } });
      expect([response.headers['x-checksum'], response.trailers['x-checksum']]).toEqual([
        undefined,
        'abc',
      ]);
    }
    expect(await send('/body', { ':method': 'HEAD' })).toMatchObject({ status: 200, text: '' });
  });

  test.each([
    ['EMPTY_RESPONSE', 'NGHTTP2_INTERNAL_ERROR'],
    ['MALFORMED_RESPONSE_CHUNK', 'NGHTTP2_PROTOCOL_ERROR'],
    ['RANDOM_DATA_THEN_CLOSE', 'NGHTTP2_PROTOCOL_ERROR'],
  ] as const)('%s resets only its own stream', async (fault, code) => {
    await using fixture = await startSession();
    const { mock, send } = fixture;
    mock.stub('GET /fault').fault(fault);
    mock.stub('GET /slow').reply(200, 'slow').delay(10);
    const slowResponse = send('/slow');
    await expect(send('/fault')).rejects.toThrow(code);
    expect((await slowResponse).text).toBe('slow');
  });

  test('CONNECTION_RESET_BY_PEER ends the connection', async () => {
    await using fixture = await startSession();
    fixture.mock.stub('GET /').fault('CONNECTION_RESET_BY_PEER');
    await expect(fixture.send('/')).rejects.toThrow('ECONNRESET');
    expect(fixture.session.destroyed || fixture.session.closed).toBe(true);
  });

  test('a reset breaks an open stream, and leaves the connection usable', async () => {
    await using fixture = await startSession();
    const { mock, session, send } = fixture;
    mock.stub('GET /events').sse(['first'], { end: 'hold' });
    const stream = session.request({ ':path': '/events' });
    expect(String(await once(stream, 'data'))).toBe('data: first\n\n');
    mock.reset();
    await once(stream, 'error');
    mock.stub('GET /next').reply(204);
    expect((await send('/next')).status).toBe(204);
  });

  test('a cancelled request is not a failure, and its partial body is not matched', async () => {
    await using fixture = await startSession();
    const { mock, session, send } = fixture;
    mock.stub('GET /ping').reply(200);
    const controller = new AbortController();
    const upload = session.request({ ':method': 'POST' }, { signal: controller.signal });
    upload.on('error', () => {}).write('partial');
    await send('/ping');
    controller.abort();
    await send('/ping');
    await send('/ping');
    expect(mock.requests().map(({ path }) => path)).toEqual(['/ping', '/ping', '/ping']);
    mock.verify();
  });

  test.each([
    [431, 'limit of 64 KiB', { 'x-a': 'a'.repeat(40_000), 'x-b': 'b'.repeat(40_000) }],
    [417, 'Expect header', { expect: 'other' }],
  ])('rejects with %d and fails the test', async (status, message, headers) => {
    await using fixture = await startSession();
    expect((await fixture.send('/', headers)).status).toBe(status);
    expect(() => fixture.mock.verify()).toThrow(message);
  });

  test('a status that HTTP/2 cannot send becomes a 500', async () => {
    await using fixture = await startSession();
    fixture.mock.stub('GET /').reply(999);
    expect(await fixture.send('/')).toMatchObject({
      status: 500,
      text: expect.stringContaining('cannot be sent over HTTP/2'),
    });
  });

  test('the admin API works, and its guard reads :authority', async () => {
    await using fixture = await startSession();
    const { send } = fixture;
    const mapping = JSON.stringify({ request: { url: '/new' }, response: { body: 'new' } });
    expect((await send('/__admin/mappings', { ':method': 'POST' }, mapping)).status).toBe(201);
    expect((await send('/new')).text).toBe('new');
    const foreignHeaders = { ':authority': 'other.test', host: 'localhost' };
    expect((await send('/__admin/mappings', foreignHeaders)).status).toBe(403);
  });

  test('stop() closes an open session without an error', async () => {
    const { mock, session, send } = await startSession();
    const errors: Error[] = [];
    session.on('error', (error) => errors.push(error));
    await send('/__admin/health');
    const closePromise = once(session, 'close');
    await mock.stop();
    await closePromise;
    expect(errors).toEqual([]);
  });

  test('http2: false rejects the client, and names the option', async () => {
    await using fixture = await startSession({ http2: false });
    await expect(fixture.send('/')).rejects.toThrow();
    expect(() => fixture.mock.verify()).toThrow('option "http2"');
  });
});

test('HTTP/1.1 sends trailers too', async () => {
  await using mock = await startMock();
  mock.stub('ANY /').reply(200, 'text', TRAILER_HEADERS);
  const [response] = await once(http.get(mock.url, { agent: false }), 'response');
  expect([String(await response.toArray()), response.trailers]).toEqual([
    'text',
    { 'x-checksum': 'abc' },
  ]);
  expect((await fetch(mock.url, { method: 'HEAD' })).status).toBe(200);
});

test.each([
  ['P', 'UT /a HTTP/1.1\r\nHost: a\r\n\r\n', expect.stringMatching(/^HTTP\/1.1 204/)],
  // The server's first frame is SETTINGS: the type 4, no flags and the stream 0.
  ['PRI * HT', 'TP/2.0\r\n\r\nSM\r\n\r\n', expect.stringContaining('\x04\0\0\0\0\0')],
])('detects the protocol of a first packet that is only %j', async (first, rest, expected) => {
  await using mock = await startMock();
  mock.stub('ANY /a').reply(204);
  const socket = connect(Number(new URL(mock.url).port), '127.0.0.1').setNoDelay();
  socket.on('error', () => {}).write(first);
  await fetch(`${mock.url}/a`);
  socket.write(rest);
  expect(String(await once(socket, 'data'))).toEqual(expected);
  socket.destroy();
});

test('invalid data after the preface fails the test', async () => {
  await using mock = await startMock();
  const socket = connect(Number(new URL(mock.url).port), '127.0.0.1');
  socket
    .on('error', () => {})
    .resume()
    .write('PRI * HTTP/2.0\r\n\r\nnot the rest of the preface');
  await new Promise((resolve) => socket.once('close', resolve));
  expect(() => mock.verify()).toThrow('not valid HTTP/2');
});
