import { once } from 'node:events';
import { get } from 'node:http';
import type { ServerResponse } from 'node:http';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { allowOverlay } from '../../../src/features/share/gateway/content-policy.js';
import { OverlayInjector } from '../../../src/features/share/gateway/overlay-injector.js';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { sendRawRequest } from '../../helpers/http.js';
import { startServer } from '../../helpers/server.js';
import { waitUntil, startShareServer, createVisitor } from './support.js';
import type { ShareServer } from './support.js';

const PAGE = '<!doctype html><html><head><title>Café</title></head><body>Hi</body></html>';
const SCRIPT = /<script src="[^"]*\/__mockwright\/overlay\.js" nonce="[^"]+"><\/script>/;
const COMPRESS = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };

let server: ShareServer;
let app: Awaited<ReturnType<typeof startServer>>;
let link: string;
let visitor: Awaited<ReturnType<typeof createVisitor>>;
let appSockets: WebSocketServer;
let openResponse: ServerResponse;
const upstreamUrls: string[] = [];

beforeAll(async () => {
  app = await startServer((request, response) => {
    const { url = '', headers } = request;
    const { pathname, searchParams } = new URL(`http://app${url}`);
    const coding = searchParams.get('content-encoding') as keyof typeof COMPRESS | null;
    upstreamUrls.push(url);
    if (pathname === '/echo') return response.end(JSON.stringify({ url, headers }));
    response.writeHead(200, { 'content-type': 'text/html', ...Object.fromEntries(searchParams) });
    if (pathname === '/upload') return request.pipe(response);
    if (pathname === '/open-stream') return (openResponse = response).write('<p>first</p>');
    return response.end(coding ? COMPRESS[coding](PAGE) : PAGE);
  });
  appSockets = new WebSocketServer({ server: app.server }).on(
    'connection',
    (socket, { headers }) => {
      socket.on('message', (data: Buffer) => socket.send(`${String(data)} from ${headers.origin}`));
    },
  );
  const root = createTempRoot({
    'mappings/a.json': { request: { url: '/hidden-route' }, response: {} },
  });
  server = await startShareServer(dirname(root), ['--shares', 'local']);
  link = (await server.call('share', { port: app.port })).publicURL;
  visitor = await createVisitor(link);
});
afterAll(async () => {
  void app.stop();
  await server.stop();
});

const waitForSocketError = async (socket: ReturnType<typeof visitor.openSocket>) =>
  String((await once(socket, 'error'))[0]);

describe('authorization', () => {
  test('a visitor without the key gets 403, and no request reaches the app', async () => {
    upstreamUrls.length = 0;
    const invalidCookie = visitor.cookie.replace(/=[\w-]/, '=~');
    for (const url of [
      '/',
      '/?mockwright_key=',
      '/?mockwright_key=wrong',
      '/__mockwright/overlay.js',
    ]) {
      const { status, headers } = await sendRawRequest(visitor.origin, {
        url,
        headers: { cookie: invalidCookie },
      });
      expect([status, headers['set-cookie']]).toEqual([403, undefined]);
    }
    for (const path of ['/', '/__mockwright/socket'])
      expect(await waitForSocketError(visitor.openSocket(path, { cookie: '' }))).toContain('403');
    expect(upstreamUrls).toEqual([]);
  });

  test('a browser is redirected without the key, and any other client gets the response directly', async () => {
    expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?mockwright_key=[\w-]{32}$/);
    expect(visitor.entryResponse.headers['location']).toBe(`${visitor.origin}/`);
    expect(visitor.entryResponse.headers['set-cookie']).toContain('HttpOnly; SameSite=Lax');
    expect(await (await fetch(link)).text()).toContain('Café');
  });

  test("another host, another site's socket and another share's key are rejected", async () => {
    expect((await visitor.request('/', { headers: { host: 'other.test' } })).status).toBe(403);
    expect(
      await waitForSocketError(visitor.openSocket('/', { origin: 'http://other.test' })),
    ).toContain('403');
    const other = await server.call('share', { port: app.port, name: 'other' });
    expect((await fetch(new URL(other.publicURL).origin + new URL(link).search)).status).toBe(403);
  });

  test('no encoding of the path reaches the admin API or the run data', async () => {
    upstreamUrls.length = 0;
    const paths = String.raw`/__admin /__admin/requests /__admin?a /__ADMIN/ //__admin /./__admin /a/../__admin
      /%5f%5Fadmin /%255f_admin /a%2f..%2f__admin /a\..\__admin /__admin;a/x /__ad%09min /api/__admin/x
      /%ff/%5f_admin /%EF%BC%BF_admin /.mockwright/api-token /@fs/home/a/%2Emockwright/shares /__open-in-editor
      /__nextjs_launch-editor /__open-stack-frame-in-editor /webpack-dev-server/open-editor`;
    for (const path of [...paths.split(/\s+/), `${visitor.origin}/__admin`])
      expect([path, (await visitor.request(path)).status]).toEqual([path, 403]);
    expect(await waitForSocketError(visitor.openSocket('/__admin'))).toContain('403');
    expect(upstreamUrls).toEqual([]);
    expect((await visitor.request('/__administration?next=/__admin')).status).toBe(200);
  });

  test('only a WebSocket with no body may upgrade', async () => {
    const plainApp = await startServer(({ url }, response) => response.end(url));
    const { request } = await createVisitor(
      (await server.call('share', { port: plainApp.port })).publicURL,
    );
    const upgrade = { connection: 'upgrade', upgrade: 'websocket' };
    for (const invalidHeaders of [
      { 'content-length': '4' },
      { 'transfer-encoding': 'chunked' },
      { upgrade: 'h2c' },
    ]) {
      const { status } = await request('/socket', { headers: { ...upgrade, ...invalidHeaders } });
      expect([String((await request('/next')).bytes), status]).toEqual(['/next', 400]);
    }
    await plainApp.stop();
  });

  test('the mock itself can be shared, and then omits its unmatched-request diagnostics', async () => {
    const mock = await createVisitor((await server.call('share', { url: server.url })).publicURL);
    expect(String((await mock.request('/hidden-rout')).bytes)).toBe(
      'No mapping matches GET /hidden-rout.\n',
    );
    expect((await mock.request('/__admin/requests', { headers: server.headers })).status).toBe(403);
  });
});

describe('forwarding', () => {
  test('the app sees its own address and cookies, and no key', async () => {
    const { search } = new URL(link);
    const { bytes } = await visitor.request(`/echo?a=%7e+b&${search.slice(1)}&c`, {
      headers: {
        cookie: `cart=1; ${visitor.cookie}`,
        origin: visitor.origin,
        referer: `${visitor.origin}/from${search}`,
        'x-forwarded-host': 'other.test',
      },
    });
    const appHost = `localhost:${app.port}`;
    expect(JSON.parse(String(bytes))).toMatchObject({
      url: '/echo?a=%7e+b&c',
      headers: {
        host: appHost,
        cookie: 'cart=1',
        origin: `http://${appHost}`,
        referer: `http://${appHost}/from`,
      },
    });
    expect(String(bytes)).not.toContain('other.test');
  });

  test('redirects and cookies stay inside the share', async () => {
    const query = `location=http://127.0.0.1:${app.port}/next&set-cookie=a=1;%20Domain=localhost`;
    expect((await visitor.request(`/?${query}`)).headers).toMatchObject({
      location: `${visitor.origin}/next`,
      'set-cookie': 'a=1',
    });
  });

  test.each(['text/event-stream', 'text/html'])('%s arrives as it is written', async (type) => {
    const url = `${visitor.origin}/open-stream?content-type=${type}`;
    const request = get(url, { headers: { cookie: visitor.cookie } });
    const [response] = await once(request, 'response');
    expect(String((await once(response, 'data'))[0])).toContain('<p>first</p>');
    request.destroy();
    await once(openResponse, 'close');
  });

  test("the app's connection is reused, even when visitors close theirs", async () => {
    const ports = new Set<number | undefined>();
    const dedicatedApp = await startServer(({ socket }, response) => {
      ports.add(socket.remotePort);
      response.setHeader('content-type', 'text/html').end(PAGE);
    });
    const { request } = await createVisitor(
      (await server.call('share', { port: dedicatedApp.port })).publicURL,
    );
    for (const destination of ['document', 'script', 'document'])
      await request('/', { headers: { connection: 'close', 'sec-fetch-dest': destination } });
    expect(ports.size).toBe(1);
    await dedicatedApp.stop();
  });

  test('a page that is aborted, or does not match its content encoding, fails the request', async () => {
    const abortedResponse = await fetch(`${visitor.origin}/open-stream`, {
      headers: { cookie: visitor.cookie },
    });
    openResponse.destroy();
    await expect(abortedResponse.text()).rejects.toThrow('terminated');
    await expect(visitor.request('/open-stream?content-encoding=gzip')).rejects.toThrow('hang up');
  });

  test('a large body is forwarded unchanged in both directions', async () => {
    const body = Buffer.alloc(3_000_000, 'bytes');
    const { bytes } = await visitor.request('/upload?content-type=image/png', {
      method: 'POST',
      body,
    });
    expect(bytes.equals(body)).toBe(true);
  });

  test('a WebSocket is relayed, and closes when the share stops', async () => {
    const socketVisitor = await createVisitor(
      (await server.call('share', { port: app.port, name: 'ws' })).publicURL,
    );
    const socket = socketVisitor.openSocket('/live');
    await once(socket, 'open');
    socket.send('hello');
    expect(String((await once(socket, 'message'))[0])).toBe(
      `hello from http://localhost:${app.port}`,
    );
    await Promise.all([once(socket, 'close'), server.call('stop_share', { share: 'ws' })]);
    await waitUntil(() => expect(appSockets.clients.size).toBe(0));
  });

  test('an app that closes the connection causes a 502 and a log line', async () => {
    const closingApp = await startServer(({ socket }) => socket.destroy());
    const { id, publicURL } = await server.call('share', { port: closingApp.port });
    expect((await fetch(publicURL)).status).toBe(502);
    const { lines } = await server.call('get_logs', { share: id, lines: -5 });
    expect(lines).toEqual([expect.stringContaining('did not respond: ECONNRESET')]);
    await closingApp.stop();
  });
});

describe('the overlay', () => {
  test.each(['', 'gzip', 'deflate', 'br'])(
    'is injected at the start of a page with the encoding "%s"',
    async (coding) => {
      const { bytes, headers } = await visitor.request(
        `/?etag=1${coding && `&content-encoding=${coding}`}`,
      );
      expect(String(bytes).replace(SCRIPT, '*')).toBe(PAGE.replace('<head>', '<head>*'));
      expect([headers['content-encoding'], headers['etag']]).toEqual([undefined, undefined]);
    },
  );

  test('is not injected into fragments, frames, other types and a share with no collaboration', async () => {
    const plainShare = await server.call('share', { port: app.port, collaboration: false });
    const plainVisitor = await createVisitor(plainShare.publicURL);
    const responses = await Promise.all([
      visitor.request('/', { headers: { 'sec-fetch-dest': 'empty' } }),
      visitor.request('/', { headers: { 'sec-fetch-dest': 'iframe' } }),
      visitor.request('/?content-type=text/plain'),
      plainVisitor.request('/'),
    ]);
    expect(responses.map(({ bytes }) => String(bytes))).toEqual([PAGE, PAGE, PAGE, PAGE]);
    expect((await plainVisitor.postAction({ type: 'comment', path: '/', text: 'a' })).status).toBe(
      404,
    );
  });

  test('changes no other byte, however the page is encoded and chunked', async () => {
    const grant = { origin: 'http://localhost', nonce: 'n' };
    const pages = [
      '\xef\xbb\xbf<!DOCTYPE html>\r\n<!-- <head> --><HTML lang=ja>\r\n<HEAD >*<title>\x93\xfa<p></title>\r\n<body></>\xff',
      '<!doctype html>*<script>"<head>"</script><p>a &amp b<a href="',
      `<html><head>*<style>${'a{}'.repeat(40_000)}</style></head>`,
      'Only text*',
      Buffer.from('\ufeff<html><head></head>', 'utf16le').toString('latin1'),
    ];
    const offsetsArbitrary = fc.array(fc.nat(120), { maxLength: 12 });
    const property = fc.asyncProperty(
      fc.constantFrom(...pages),
      offsetsArbitrary,
      async (expected, offsets) => {
        const bytes = Buffer.from(expected.replace('*', ''), 'latin1');
        const boundaries = [0, ...offsets.toSorted((left, right) => left - right)];
        const chunks = boundaries.map((start, index) =>
          bytes.subarray(start, boundaries[index + 1]),
        );
        const result = await buffer(Readable.from(chunks).pipe(new OverlayInjector(grant)));
        expect(result.toString('latin1').replace(SCRIPT, '*')).toBe(expected);
      },
    );
    await fc.assert(property, { seed: 9, numRuns: 40 });
  });

  test('a policy gains only what the overlay needs', () => {
    const extendPolicy = (policy: string) =>
      allowOverlay(policy, { origin: 'https://a.test', nonce: 'n' });
    expect(extendPolicy("frame-ancestors 'none'")).toBe("frame-ancestors 'none'");
    expect(extendPolicy("script-src 'unsafe-inline', script-src-elem 'strict-dynamic'")).toBe(
      "script-src 'unsafe-inline' https://a.test/__mockwright/overlay.js, script-src-elem 'strict-dynamic' 'nonce-n'",
    );
    expect(extendPolicy("default-src 'none'").split('; ')).toEqual([
      "default-src 'none'",
      'script-src https://a.test/__mockwright/overlay.js',
      'connect-src https://a.test/__mockwright/actions wss://a.test/__mockwright/socket',
      'img-src data:',
    ]);
  });
});
