import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import type { Server } from 'node:http';
import http2 from 'node:http2';
import net from 'node:net';
import tls from 'node:tls';
import { createMock, startMock } from 'mockwright';
import type { Mock } from 'mockwright';
import { setupServer } from 'msw/node';
import { Agent, fetch as fetchWithAgent } from 'undici';
import { describe, expect, test, vi } from 'vitest';
import { runNode } from '../helpers/process.js';
import { startServer } from '../helpers/server.js';
import { createTempRoot } from '../helpers/temp-directory.js';

const CATCH_ALL = { mappings: [{ request: {}, response: { body: 'ok' } }] };
const LARGE_HEADER = { headers: { 'x-large': 'a'.repeat(70_000) } };
const POST_HEAD = 'POST /it HTTP/1.1\r\nHost: a\r\n';

function getAddress({ url }: Mock) {
  return { host: '127.0.0.1', port: Number(new URL(url).port) };
}

function openSocket(mock: Mock) {
  const socket = mock.url.startsWith('https:')
    ? tls.connect({ ...getAddress(mock), ca: mock.ca })
    : net.connect(getAddress(mock));
  return socket.on('error', () => {});
}

/** Resolves with the data that `socket` received, once it has closed. */
function readUntilClose(socket: net.Socket) {
  let text = '';
  socket.on('error', () => {}).on('data', (chunk) => (text += String(chunk)));
  return new Promise<string>((resolve) => socket.once('close', () => resolve(text)));
}

/** Returns the `http.Server` of `mock`, from a valid request. */
async function getServer(mock: Mock) {
  let server: Server | undefined;
  const saveServer = (message: any) => (server = message.server);
  subscribe('http.server.request.start', saveServer);
  const socket = openSocket(mock);
  socket.write('GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n');
  await readUntilClose(socket);
  unsubscribe('http.server.request.start', saveServer);
  return server!;
}

function waitUntilNoConnections(server: Server) {
  return vi.waitUntil(
    () => new Promise((resolve) => server.getConnections((_error, count) => resolve(count === 0))),
    { timeout: 10_000, interval: 10 },
  );
}

describe.each([false, true])('with https: %s', (https) => {
  test.each([
    [
      'a lower-case method',
      'patch /it?token=CANARY HTTP/1.1\r\n\r\n',
      400,
      /patch \/it\?token=\[masked.*Use "PATCH"/,
    ],
    ['an unknown method', 'BAN /it HTTP/1.1\r\n\r\n', 400, /does not support the method "BAN"/],
    ['an invalid header', `${POST_HEAD}a b: c\r\n\r\n`, 400, /POST \/it\..*Invalid header token/],
    ['an invalid URL', 'GET /a b HTTP/1.1\r\n\r\n', 400, /GET \/a b\. It is not valid HTTP/],
    [
      'an invalid chunk',
      `${POST_HEAD}Transfer-Encoding: chunked\r\n\r\nxyz\r\n`,
      400,
      /POST \/it\..*chunk size/,
    ],
    [
      'a body past its length',
      `${POST_HEAD}Content-Length: 1\r\n\r\n{"a":1}`,
      400,
      /longer than its Content-Length/,
    ],
    [
      'data after the last request',
      `${POST_HEAD}Connection: close\r\n\r\nbody`,
      200,
      /POST \/it\..*more data/,
    ],
    ['no Host header', 'GET /it HTTP/1.1\r\n\r\n', 400, /GET \/it\. It has no Host header/],
    [
      'an unknown expectation',
      `${POST_HEAD}Expect: x\r\nConnection: close\r\n\r\n`,
      417,
      /Expect header/,
    ],
    [
      'CONNECT',
      'CONNECT api.test:443 HTTP/1.1\r\nHost: a\r\n\r\n',
      501,
      /CONNECT api.test:443.*proxy/,
    ],
    [
      'another protocol',
      '*2\r\n$4\r\nAUTH\r\n$6\r\nCANARY\r\n',
      400,
      /^(?!.*CANARY).*no other protocol/,
    ],
  ])('%s fails before the client gets its response', async (_name, text, status, reason) => {
    await using mock = await startMock({ ...CATCH_ALL, https, onUnmatched: 'allow' });
    const socket = openSocket(mock);
    socket.write(text);
    const [response] = await once(socket, 'data');
    expect(() => mock.verify()).toThrow(reason);
    expect(String(response)).toContain(`HTTP/1.1 ${status} `);
    socket.destroy();
  });

  test('a 70 kB header fails', async () => {
    await using mock = await startMock({ ...CATCH_ALL, https });
    // Over HTTP/2, Node's client itself refuses to send such a header.
    const dispatcher = new Agent({ allowH2: false, connect: https ? { ca: mock.ca } : {} });
    // Node may close the connection before it has sent the 431.
    await fetchWithAgent(mock.url, { ...LARGE_HEADER, dispatcher }).catch(() => {});
    expect(() => mock.verify()).toThrow('limit of 64 KiB');
  });

  test('an HTTP/2 client fails under http2: false', async () => {
    await using mock = await startMock({ ...CATCH_ALL, https, http2: false });
    const session = http2.connect(mock.url, https ? { ca: mock.ca } : {}).on('error', () => {});
    await once(session.request(), 'error');
    expect(() => mock.verify()).toThrow('option "http2"');
    session.destroy();
  });

  test('a client with the wrong scheme fails', async () => {
    await using mock = await startMock({ ...CATCH_ALL, https });
    const url = mock.url.replace(/^https?/, https ? 'http' : 'https');
    for (const method of ['GET', 'DELETE']) {
      mock.reset();
      await expect(fetch(url, { method })).rejects.toThrow('fetch failed');
      expect(() => mock.verify()).toThrow(https ? 'this port serves TLS' : 'serves plain HTTP');
    }
  });

  test('a port probe, a preconnect and an aborted request pass', async () => {
    await using mock = await startMock({ ...CATCH_ALL, https });
    const server = await getServer(mock);
    for (const close of ['end', 'destroy', 'resetAndDestroy'] as const) {
      const socket = net.connect(getAddress(mock)).resume();
      await once(socket, 'connect');
      socket[close]();
    }
    for (const text of ['', 'GE', POST_HEAD, `${POST_HEAD}Content-Length: 9\r\n\r\nhalf`]) {
      for (const close of ['end', 'destroy'] as const) {
        const socket = openSocket(mock).resume();
        await once(socket, https ? 'secureConnect' : 'connect');
        await new Promise((resolve) => socket.write(text, resolve));
        socket[close]();
      }
    }
    // With TLS, this aborts between the ClientHello and the end of the handshake.
    const socket = openSocket(mock);
    await once(server, 'connection');
    socket.destroy();
    await getServer(mock);
    await waitUntilNoConnections(server);
    expect(() => mock.verify()).not.toThrow();
  });

  test.concurrent('a request timeout fails, and an idle connection passes', async ({ expect }) => {
    await using mock = await startMock({ ...CATCH_ALL, https });
    await using idleMock = await startMock({ ...CATCH_ALL, https });
    for (const server of [await getServer(mock), await getServer(idleMock)])
      server.requestTimeout = server.headersTimeout = 500;
    const socket = openSocket(mock);
    socket.write(`${POST_HEAD}Content-Length: 9\r\n\r\nhalf`);
    expect(await Promise.all([socket, openSocket(idleMock)].map(readUntilClose))).toEqual(
      Array(2).fill(expect.stringContaining(' 408 ')),
    );
    expect(() => mock.verify()).toThrow(/POST \/it\. It was incomplete after the timeout/);
    expect(() => idleMock.verify()).not.toThrow();
  });
});

describe('a client that does not trust the certificate', () => {
  test.each([
    ['TLS 1.3', () => ({}), 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
    ['TLS 1.2', () => ({ maxVersion: 'TLSv1.2' as const }), 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
    [
      'another host name',
      (ca: string) => ({ ca, servername: 'api.test' }),
      'ERR_TLS_CERT_ALTNAME_INVALID',
    ],
  ])('fails once, before it gets its error, with %s', async (_name, createOptions, code) => {
    await using mock = await startMock({ ...CATCH_ALL, https: true });
    const server = await getServer(mock);
    const dispatcher = new Agent({ connect: createOptions(mock.ca) });
    await expect(fetchWithAgent(mock.url, { dispatcher })).rejects.toThrow('fetch failed');
    expect(() => mock.verify()).toThrow(`does not trust the mock's TLS certificate (${code})`);
    mock.reset();
    await waitUntilNoConnections(server);
    expect(() => mock.verify()).not.toThrow();
  });

  test('fails from another process', async () => {
    await using mock = await startMock({ ...CATCH_ALL, https: true });
    await runNode(['-e', `fetch('${mock.url}').catch(() => {})`]);
    expect(() => mock.verify()).toThrow("does not trust the mock's");
  });

  test('passes if it accepts any certificate', async () => {
    await using mock = await startMock({ https: true });
    mock.stub('GET /').fault('CONNECTION_RESET_BY_PEER');
    const dispatcher = new Agent({ connect: { rejectUnauthorized: false } });
    await expect(fetchWithAgent(mock.url, { dispatcher })).rejects.toThrow('fetch failed');
    expect(() => mock.verify()).not.toThrow();
  });
});

test('a scenario port reports a rejection, and the management port does not', async () => {
  const root = createTempRoot({ 'scenarios/outage/scenario.properties': 'http.port=9001' });
  await using mock = await startMock({ root });
  expect((await fetch(mock.managementUrl, { method: 'patch' })).status).toBe(400);
  expect(() => mock.verify()).not.toThrow();
  expect((await fetch(mock.scenarioUrl('outage'), { method: 'patch' })).status).toBe(400);
  expect(() => mock.verify()).toThrow('Use "PATCH"');
});

test('no header is dropped from a request with thousands of them', async () => {
  await using mock = await startMock(CATCH_ALL);
  const socket = openSocket(mock);
  socket.write(`${POST_HEAD}${'a: 1\r\n'.repeat(2500)}X-Last: 1\r\nConnection: close\r\n\r\n`);
  await readUntilClose(socket);
  expect(mock.requests()[0].headers['x-last']).toBe('1');
});

test.each([
  [{ method: 'patch' }, 400, 'Use "PATCH"'],
  [LARGE_HEADER, 431, 'limit of 64 KiB'],
])('mock.fetch rejects what a socket rejects (%#)', async (init, status, reason) => {
  await using mock = await createMock(CATCH_ALL);
  expect((await mock.fetch('/it', init)).status).toBe(status);
  expect(() => mock.verify()).toThrow(reason);
});

test.each(['no server', 'a listening server', 'a server that listens later'])(
  'intercept with %s rejects the same requests, and none reaches the origin',
  async (mode) => {
    await using api = await startServer((_request, response) => response.end());
    const onConnection = vi.fn<() => void>();
    api.server.on('connection', onConnection);
    const server = mode === 'no server' ? undefined : setupServer();
    using _server = { [Symbol.dispose]: () => server?.close() };
    if (mode === 'a listening server') server?.listen();
    await using mock = await createMock({ ...CATCH_ALL, intercept: { origin: api.url, server } });
    if (mode === 'a server that listens later') server?.listen();
    for (const [init, reason] of [
      [{ method: 'patch' }, /patch \/it\..*Use "PATCH"/],
      [{ method: 'BAN' }, /does not support the method "BAN"/],
      [LARGE_HEADER, /limit of 64 KiB/],
    ] as const) {
      mock.reset();
      expect((await fetch(`${api.url}/valid`)).status).toBe(200);
      await fetch(`${api.url}/it`, init).catch(() => {});
      expect(() => mock.verify()).toThrow(reason);
    }
    expect(onConnection).not.toHaveBeenCalled();
  },
);
