import { brotliCompressSync, deflateRawSync, gzipSync } from 'node:zlib';
import { createMock, startMock } from 'mockwright';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { startUpstreamApi } from '../transport-fixtures.js';

const mock = await startMock();
beforeEach(() => mock.reset());
afterAll(() => mock.stop());

const REDIRECTS = [301, 302, 303, 307, 308].flatMap((status) =>
  ['POST', 'PUT', 'HEAD'].map((method) => [status, method] as const),
);

test.each(REDIRECTS)("follows a %i of a %s as Node's fetch does", async (status, method) => {
  mock.stub('ANY /old').reply(status, undefined, { location: 'new?from=old#top' });
  mock.stub('ANY /new').reply(200, 'here');
  const observations = [];
  for (const fetchFunction of [fetch, mock.fetch]) {
    const body = method === 'HEAD' ? undefined : 'order';
    const response = await fetchFunction(`${mock.url}/old`, {
      method,
      body,
      headers: { authorization: 'Bearer a' },
    });
    const { url, redirected, type } = response;
    const { headers, ...entry } = mock.requests().at(-1)!;
    const sentHeaders = ['host', 'accept', 'authorization', 'content-type', 'content-length'].map(
      (name) => headers[name],
    );
    observations.push({
      url,
      redirected,
      type,
      text: await response.text(),
      entry,
      sent: sentHeaders,
    });
  }
  expect(observations[1]).toEqual(observations[0]);
});

test('a redirect to another origin stays in the mock, and loses its credentials', async () => {
  using api = await startUpstreamApi();
  mock.stub('GET /file').reply(307, undefined, { location: `${api.origin}/blob` });
  mock.stub('GET /blob', { headers: { authorization: null, cookie: null } }).reply(200, 'bytes');
  const response = await mock.fetch('/file', {
    headers: { authorization: 'Bearer a', cookie: 'a=1' },
  });
  expect([await response.text(), api.paths]).toEqual(['bytes', []]);
});

test('a recorder saves the redirect that is followed, as well as its target', async () => {
  using api = await startUpstreamApi(({ url }, response) =>
    response.writeHead(url === '/old' ? 302 : 200, { location: '/new' }).end('text'),
  );
  const root = createTempRoot();
  const recordingMock = await createMock({ root, record: { target: api.origin, allowInCI: true } });
  expect(await (await recordingMock.fetch('/old')).text()).toBe('text');
  await recordingMock.stop();
  await using replayingMock = await createMock({ root });
  expect((await replayingMock.fetch('/old')).url).toBe('http://localhost/new');
  replayingMock.verify();
});

test('a redirect loop fails after 20 redirects, and a redirect with no Location is returned', async () => {
  mock.stub('GET /loop').reply(302, undefined, { location: '/loop' });
  mock.stub('GET /nowhere').reply(302);
  await expect(mock.fetch('/loop')).rejects.toMatchObject({
    cause: { message: 'redirect count exceeded' },
  });
  expect(mock.requests()).toHaveLength(21);
  expect((await mock.fetch('/nowhere')).status).toBe(302);
});

test.each(['CONNECTION_RESET_BY_PEER', 'EMPTY_RESPONSE'] as const)(
  "%s has the code that Node's fetch reports",
  async (fault) => {
    mock.stub('GET /broken').fault(fault);
    const getErrorCode = (fetchFunction: typeof fetch) =>
      fetchFunction(`${mock.url}/broken`).catch((error) => error.cause.code);
    expect(await getErrorCode(mock.fetch)).toBe(await getErrorCode(fetch));
  },
);

test('takes a URL or a Request, which the options override', async () => {
  mock.stub({
    request: { scheme: 'https', host: { equalTo: 'api.example.test' }, port: 443 },
    response: {},
  });
  const url = new URL('https://api.example.test/a b?q=é');
  const request = new Request(url, {
    method: 'POST',
    body: 'one',
    headers: { 'x-from': 'request' },
  });
  await mock.fetch(url);
  await mock.fetch(request.clone());
  await mock.fetch(request, { method: 'put', body: 'two', headers: [['x-from', 'options']] });
  expect(
    mock.requests().map(({ method, text, headers }) => [method, text, headers['x-from']]),
  ).toEqual([
    ['GET', '', undefined],
    ['POST', 'one', 'request'],
    ['PUT', 'two', 'options'],
  ]);
  expect(mock.requests()[0].url).toBe('/a%20b?q=%C3%A9');
  mock.verify();
});

test.each<[string, RequestInit, string]>([
  ['http://', {}, 'Failed to parse URL'],
  ['file:///tmp/a', {}, 'supports only http: and https: URLs'],
  ['/a', { body: 'x' }, 'GET/HEAD method cannot have body'],
  ['/a', { method: 'GET IT' }, 'not a valid HTTP method'],
  ['/a', { headers: { name: 'a\nb' } }, 'invalid header value'],
])('rejects %s with %j', async (url, init, message) => {
  await expect(mock.fetch(url, init)).rejects.toThrow(message);
  expect(mock.requests()).toEqual([]);
});

test('an abort immediately after the call, or during an infinite upload, rejects it', async () => {
  for (const body of [undefined, new ReadableStream()]) {
    const controller = new AbortController();
    const pending = mock.fetch('/up', { method: 'POST', body, signal: controller.signal });
    controller.abort();
    await expect(pending).rejects.toMatchObject({ name: 'AbortError' });
  }
  expect(mock.requests()).toEqual([]);
});

test('an infinite upload is rejected at the limit', async () => {
  const chunk = new Uint8Array(8 * 1024 * 1024);
  const body = new ReadableStream({ pull: (controller) => controller.enqueue(chunk) });
  expect((await mock.fetch('/up', { method: 'POST', body })).status).toBe(413);
  expect(mock.verify).toThrow(
    'The mock rejected POST /up. The request body is over the limit of 64 MiB',
  );
});

test('polling in a tight loop lets a timeout fire', async () => {
  mock.stub('GET /job').reply(202);
  const signal = AbortSignal.timeout(5);
  const pollForever = async () => {
    for (;;) await mock.fetch('/job', { signal });
  };
  await expect(pollForever()).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('decodes stacked encodings, and fails on a body that is not in its encoding', async () => {
  mock
    .stub('GET /twice')
    .reply(200, brotliCompressSync(gzipSync('small')), { 'content-encoding': 'gzip, br' });
  mock.stub('GET /plain').reply(200, 'plain', { 'content-encoding': 'gzip' });
  expect(await (await mock.fetch('/twice')).text()).toBe('small');
  await expect((await mock.fetch('/plain')).text()).rejects.toThrow('terminated');
});

test('a reader that mutates its bytes does not affect the next response', async () => {
  mock.stub('GET /buffered').reply(200, 'abc');
  mock.stub('GET /chunked').stream(['abc']);
  for (const path of ['/buffered', '/chunked']) {
    (await (await mock.fetch(path)).body!.getReader().read()).value!.fill(0);
    expect(await (await mock.fetch(path)).text()).toBe('abc');
  }
});

test('patches nothing, and rejects once the mock has stopped', async () => {
  const originalFetch = globalThis.fetch;
  const socketlessMock = await createMock({
    mappings: [{ request: {}, response: { status: 204 } }],
  });
  expect((await socketlessMock.fetch('/any')).status).toBe(204);
  expect(globalThis.fetch).toBe(originalFetch);
  await socketlessMock.stop();
  await expect(socketlessMock.fetch('/any')).rejects.toMatchObject({
    cause: { code: 'ECONNREFUSED' },
  });
});

test('it is as lenient about compression as fetch, and as strict about credentials in the URL', async () => {
  await using socketlessMock = await createMock();
  socketlessMock
    .stub('GET /raw')
    .reply(200, deflateRawSync('a'), { 'content-encoding': 'deflate' });
  socketlessMock
    .stub('GET /truncated')
    .reply(200, gzipSync('a').subarray(0, -4), { 'content-encoding': 'gzip' });
  for (const url of ['/raw', '/truncated'])
    expect(await (await socketlessMock.fetch(url)).text()).toBe('a');
  await expect(socketlessMock.fetch('http://a:b@localhost/raw')).rejects.toThrow(
    'includes credentials',
  );
});
