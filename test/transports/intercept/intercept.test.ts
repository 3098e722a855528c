import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { createMock, startMock } from 'mockwright';
import * as undici from 'undici';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { WebSocket as WsSocket } from 'ws';
import { fetchText } from '../../helpers/http.js';
import { getRejection, requestText, useFailingResolver } from '../../helpers/network.js';
import { startUpstreamApi, UPSTREAM_BODY } from '../transport-fixtures.js';

const API = 'https://api.shop.test';
const capturedFetch = globalThis.fetch;
const lookups = useFailingResolver();
const createMappings = (body: string) => [{ request: { urlPath: '/who' }, response: { body } }];
const CLIENTS: Record<string, (url: string) => Promise<string>> = {
  fetch: (url) => fetchText(url),
  'captured fetch': async (url) => (await capturedFetch(url)).text(),
  undici: async (url) => (await undici.request(url)).body.text(),
  'node:http': (url) => requestText(url),
};
const callAllClients = (url: string) => Promise.all(Object.values(CLIENTS).map((get) => get(url)));
const repeat = (value: string) => Object.keys(CLIENTS).map(() => value);

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

describe('origins', () => {
  test('the most specific pattern wins, and a wildcard spans labels', async () => {
    await using _wide = await createMock({
      intercept: 'https://*.test',
      mappings: createMappings('wide'),
    });
    await using _exact = await createMock({
      intercept: 'https://a.s3.test',
      mappings: createMappings('exact'),
    });
    await using _s3 = await createMock({
      intercept: ['https://*.s3.test'],
      mappings: createMappings('s3'),
    });
    expect(await callAllClients('https://a.s3.test/who')).toEqual(repeat('exact'));
    expect(await callAllClients('https://B.eu.S3.test./who')).toEqual(repeat('s3'));
    expect(await callAllClients('https://s3.test/who')).toEqual(repeat('wide'));
    expect(lookups).toEqual([]);
  });

  test.each(['http://[::1]:9301', 'https://127.0.0.9:8443', 'ws://feed.shop.test:81'])(
    '%s is served',
    async (intercept) => {
      await using _mock = await createMock({ intercept, mappings: createMappings('mock') });
      expect(await callAllClients(`${intercept.replace('ws', 'http')}/who`)).toEqual(
        repeat('mock'),
      );
    },
  );

  test('pooled connections move to the mock as it starts, and close as it stops', async () => {
    using api = await startUpstreamApi();
    const url = `${api.origin}/who`;
    expect(await callAllClients(url)).toEqual(repeat(UPSTREAM_BODY));
    for (const body of ['first', 'second']) {
      await new Promise((resolve) => setImmediate(resolve));
      await using _mock = await createMock({
        intercept: api.origin,
        mappings: createMappings(body),
      });
      expect(await callAllClients(url)).toEqual(repeat(body));
    }
    expect(api.paths).toHaveLength(4);
    expect(await callAllClients(url)).toEqual(repeat(UPSTREAM_BODY));
  });

  test('stopping restores every patched property', async () => {
    const describePatchTargets = () => [
      ...[net, net.Socket.prototype, tls, tls.TLSSocket.prototype, http.Agent.prototype].map(
        Object.getOwnPropertyDescriptors,
      ),
      globalThis.fetch,
      Object.getOwnPropertyNames(new net.Socket()),
    ];
    const before = describePatchTargets();
    const mock = await startMock({ intercept: API, mappings: createMappings('mock') });
    await callAllClients(`${API}/who`);
    await mock.stop();
    expect(describePatchTargets()).toEqual(before);
    expect(Object.keys(https.globalAgent.freeSockets)).toEqual([]);
  });

  test('two mocks cannot intercept one origin, and the second registers none of its origins', async () => {
    using other = await startUpstreamApi();
    await using _first = await createMock({ intercept: API, mappings: createMappings('first') });
    await expect(createMock({ intercept: [other.origin, `${API}/`] })).rejects.toThrow(
      `Another mock already intercepts ${API}`,
    );
    expect(await fetchText(`${API}/who`)).toBe('first');
    expect(await fetchText(`${other.origin}/who`)).toBe(UPSTREAM_BODY);
  });

  test.each([
    [{ intercept: true }, 'The option "intercept" must be a string'],
    [{ intercept: 'api.shop.test' }, 'must be an origin with its scheme'],
    [{ intercept: `${API}/v1` }, 'A path belongs in the mappings'],
    [{ intercept: 'page' }, 'this test has no document'],
    [{ intercept: { server: {} } }, 'The option "intercept.origin" is required'],
    [{ intercept: { origin: API, server: {} } }, 'must be what setupServer()'],
    [{ allowedHosts: [API] }, 'with no scheme'],
    [{ env: { API_URL: 'v1' } }, 'a path such as "/v1"'],
  ])('%j is rejected', async (options, message) => {
    await expect(createMock(options as never)).rejects.toThrow(message);
  });
});

describe('HTTP features', () => {
  test('a GET body, repeated headers and 100-continue arrive as on a socket', async () => {
    await using mock = await createMock({ intercept: API });
    mock
      .stub('GET /search', { body: 'term', headers: { 'x-tag': ['a', 'b'] } })
      .reply(200, 'found');
    mock.stub('PUT /object').reply(200, 'stored');
    const headers = { 'x-tag': ['a', 'b'], 'content-length': 4 };
    expect(await requestText(`${API}/search`, { headers }, 'term')).toBe('found');
    const upload = https.request(`${API}/object`, {
      method: 'PUT',
      headers: { expect: '100-continue' },
    });
    await once(upload, 'continue');
    const [response] = await once(upload.end(Buffer.alloc(3_000_000)), 'response');
    expect(await text(response)).toBe('stored');
  });

  test('a TLS socket reports a handshake, also when it is layered on a plain one', async () => {
    await using _mock = await createMock({ intercept: API, mappings: createMappings('mock') });
    for (const socket of [
      tls.connect(443, 'api.shop.test', { ALPNProtocols: ['http/1.1'] }),
      tls.connect({ socket: net.connect(443, 'api.shop.test'), ALPNProtocols: ['http/1.1'] }),
    ]) {
      socket.write('GET /who HTTP/1.1\r\nHost: api.shop.test\r\nConnection: close\r\n\r\n');
      expect(await text(socket)).toMatch(/^HTTP\/1.1 200 OK.*mock$/s);
      expect([socket.authorized, socket.alpnProtocol, socket.getProtocol()]).toEqual([
        true,
        'http/1.1',
        'TLSv1.3',
      ]);
    }
  });

  test("the global fetch sends the same request as Node's", async () => {
    await using mock = await createMock({
      intercept: [API, 'http://api.shop.test'],
      onUnmatched: 'allow',
    });
    for (const url of [`${API}/a?b=é`, 'http://api.shop.test/a']) {
      for (const init of [
        undefined,
        { method: 'post', body: 'é', headers: { 'User-Agent': 'app' } },
        { method: 'PUT', body: new URLSearchParams({ a: 'b' }) },
        { method: 'DELETE', headers: [['range', 'bytes=0-1']] },
        { cache: 'no-store' },
      ] as RequestInit[]) {
        mock.reset();
        await fetch(url, init);
        await capturedFetch(url, init);
        const [first, second] = mock
          .requests()
          .map(({ method, url, headers, text }) => ({ method, url, headers, text }));
        expect(first).toEqual(second);
      }
    }
  });

  test('a redirect reaches another mock or a local server, and no other host', async () => {
    using local = await startUpstreamApi();
    await using mock = await createMock({ intercept: API });
    await using _other = await createMock({
      intercept: 'https://cdn.shop.test',
      mappings: createMappings('cdn'),
    });
    const follow = (location: string) => {
      mock.stub('GET /next').reply(302, '', { location });
      return fetch(`${API}/next`);
    };
    expect(await (await follow('https://cdn.shop.test/who')).text()).toBe('cdn');
    const response = await follow(`${local.origin}/who`);
    expect([response.redirected, response.url, await response.text()]).toEqual([
      true,
      `${local.origin}/who`,
      UPSTREAM_BODY,
    ]);
    expect((await getRejection(follow('https://ads.test/'))).cause.code).toBe(
      'ERR_MOCKWRIGHT_BLOCKED',
    );
    expect(lookups).toEqual([]);
  });

  test("a global dispatcher's retries apply to fetch", async () => {
    const dispatcher = undici.getGlobalDispatcher();
    undici.setGlobalDispatcher(
      new undici.Agent().compose(undici.interceptors.retry({ minTimeout: 1 })),
    );
    try {
      await using mock = await createMock({ intercept: API, mappings: createMappings('mock') });
      mock.stub('GET /who').reply(503).times(1);
      expect(await fetchText(`${API}/who`)).toBe('mock');
    } finally {
      undici.setGlobalDispatcher(dispatcher);
    }
  });

  test('a spy on fetch sees the calls, whether it is older or newer than the mock', async () => {
    for (const isOlder of [true, false, true]) {
      const olderSpy = isOlder && vi.spyOn(globalThis, 'fetch');
      const mock = await createMock({ intercept: API, mappings: createMappings('mock') });
      const spy = olderSpy || vi.spyOn(globalThis, 'fetch');
      expect(await fetchText(`${API}/who`)).toBe('mock');
      await mock.stop();
      expect(fetch).toHaveBeenCalledOnce();
      spy.mockRestore();
    }
    expect((await getRejection(fetch(`${API}/who`))).cause.code).toBe('ENODATA');
    globalThis.fetch = capturedFetch;
  });

  test('fake timers stall no client', async () => {
    vi.useFakeTimers();
    await using _mock = await createMock({ intercept: API, mappings: createMappings('mock') });
    expect(await callAllClients(`${API}/who`)).toEqual(repeat('mock'));
  });
});

describe('faults', () => {
  test.each([
    ['ECONNRESET', { syscall: 'read', message: 'read ECONNRESET' }],
    ['ECONNREFUSED', { syscall: 'connect', port: 443 }],
    ['ETIMEDOUT', { syscall: 'connect', port: 443 }],
    [
      'ENOTFOUND',
      {
        syscall: 'getaddrinfo',
        hostname: 'api.shop.test',
        message: 'getaddrinfo ENOTFOUND api.shop.test',
      },
    ],
  ] as const)('%s has the shape of each client', async (code, fields) => {
    await using mock = await createMock({ intercept: API, mappings: createMappings('recovered') });
    for (const [name, get] of Object.entries(CLIENTS)) {
      mock.stub('GET /who').fault(code).times(1);
      const error = await getRejection(get(`${API}/who`));
      if (name.includes('fetch'))
        expect([error.name, error.message]).toEqual(['TypeError', 'fetch failed']);
      expect(error.cause ?? error).toMatchObject({ code, errno: expect.any(Number), ...fields });
      expect(await get(`${API}/who`)).toBe('recovered');
    }
    mock.verify();
  });

  test('ECONNREFUSED has the fields of a real connection error', async () => {
    const server = net.createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const origin = `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`;
    await once(server.close(), 'close');
    const realError = await getRejection(requestText(origin));
    await using mock = await createMock({ intercept: origin });
    mock.stub('GET /').fault('ECONNREFUSED');
    expect(await getRejection(requestText(origin))).toEqual(realError);
  });

  test("a connection fault on the mock's URL fails the test", async () => {
    await using mock = await startMock();
    mock.stub('GET /').fault('ENOTFOUND');
    expect((await getRejection(requestText(mock.url))).code).toBe('ECONNRESET');
    expect(mock.verify).toThrow('The fault ENOTFOUND for GET / needs the option "intercept"');
  });
});

describe('other hosts', () => {
  const waitForError = async (emitter: NodeJS.EventEmitter) => (await once(emitter, 'error'))[0];
  const BLOCKED_CLIENTS: Record<string, (url: string) => Promise<unknown>> = {
    ...Object.fromEntries(
      Object.entries(CLIENTS).map(([name, get]) => [name, (url: string) => getRejection(get(url))]),
    ),
    'node:http with another Host': (url) =>
      getRejection(requestText(url, { headers: { host: 'localhost' } })),
    'node:http2': (url) => waitForError(http2.connect(url)),
    ws: (url) => waitForError(new WsSocket(url.replace('http', 'ws'))),
    WebSocket: (url) => once(new WebSocket(url.replace('http', 'ws')), 'error'),
    'a raw socket': (url) => {
      const socket = net.connect(8080, new URL(url).hostname);
      socket.write('GET / HTTP/1.1\r\n\r\n');
      return waitForError(socket);
    },
  };

  test.each(Object.entries(BLOCKED_CLIENTS))(
    '%s is blocked before any lookup',
    async (_name, call) => {
      for (const origin of ['https://api.shpo.test', 'http://api.shpo.test:8080']) {
        await using mock = await createMock({ intercept: ['https://auth.test', API] });
        await call(`${origin}/orders`);
        expect(mock.verify).toThrow(
          /the host api.shpo.test is not mocked. The nearest mocked origin is https:\/\/api.shop.test.*allowedHosts: \['api.shpo.test'\]/,
        );
      }
      expect(lookups).toEqual([]);
    },
  );

  test('the failure names the request, masks its secrets, and ignores onUnmatched', async () => {
    await using mock = await createMock({ intercept: API, onUnmatched: 'allow' });
    await getRejection(fetch('http://api.shop.test/me?api_key=abcdef123456', { method: 'POST' }));
    expect(mock.verify).toThrow('Blocked POST http://api.shop.test/me?api_key=[masked]');
  });

  test.each([['search.local.test'], ['*.local.test'], ['*']])(
    'allowedHosts [%s] lets the request out',
    async (host) => {
      using local = await startUpstreamApi();
      await using mock = await createMock({ intercept: API, allowedHosts: [host] });
      const url = local.origin.replace('127.0.0.1', 'search.local.test');
      expect(await callAllClients(url)).toEqual(repeat(UPSTREAM_BODY));
      mock.verify();
    },
  );

  test('loopback, Unix sockets and other protocols are untouched', async () => {
    using local = await startUpstreamApi();
    await using database = net
      .createServer((socket) => socket.resume().end('greeting'))
      .listen(0, '127.0.0.1');
    await using daemon = http.createServer((_request, response) => response.end('daemon'));
    const socketPath = `\0mockwright-${process.pid}`;
    await once(daemon.listen(socketPath), 'listening');
    await using mock = await createMock({ intercept: API });
    for (const host of ['127.0.0.1', 'localhost', '0.0.0.0'])
      expect(await callAllClients(local.origin.replace('127.0.0.1', host))).toEqual(
        repeat(UPSTREAM_BODY),
      );
    const headers = { host: 'tenant.shop.test' };
    expect(await requestText(local.origin, { headers })).toBe(UPSTREAM_BODY);
    const response = await undici.request(local.origin, {
      headers,
      dispatcher: new undici.Agent(),
    });
    expect(await response.body.text()).toBe(UPSTREAM_BODY);
    expect(await requestText('http://docker/info', { socketPath, agent: false })).toBe('daemon');
    const socket = new net.Socket().connect(
      (database.address() as net.AddressInfo).port,
      'db.local.test',
    );
    socket.write('PING\r\n');
    expect(await text(socket)).toBe('greeting');
    mock.verify();
  });

  test("the mock's own proxy calls are neither blocked nor intercepted", async () => {
    using local = await startUpstreamApi();
    const origin = local.origin.replace('127.0.0.1', 'real.local.test');
    await using mock = await createMock({ intercept: origin });
    mock.stub({ request: { method: 'ANY' }, response: { proxyBaseUrl: origin } });
    expect(await callAllClients(origin)).toEqual(repeat(UPSTREAM_BODY));
    mock.verify();
  });

  test('startMock with neither intercept nor allowedHosts blocks nothing', async () => {
    await using mock = await startMock();
    expect((await getRejection(requestText('http://other.test'))).code).toBe('ENODATA');
    mock.verify();
  });

  test('a relative URL fails the test, even if the app catches the error', async () => {
    await using mock = await createMock({ intercept: API });
    await getRejection(fetch('undefined/orders'));
    expect(mock.verify).toThrow('fetch("undefined/orders") failed before it reached a mock');
  });
});

test('env appends a path to the URL', async () => {
  await using mock = await startMock({ env: { SHOP_URL: '/v1', SHOP_ORIGIN: '' } });
  expect([process.env['SHOP_URL'], process.env['SHOP_ORIGIN']]).toEqual([
    `${mock.url}/v1`,
    mock.url,
  ]);
});
