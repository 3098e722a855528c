import { gzipSync } from 'node:zlib';
import { startMock } from 'mockwright';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { expect, test } from 'vitest';
import { sendRawRequest } from '../../helpers/http.js';
import { startServer } from '../../helpers/server.js';

function startProxyMock(proxyBaseUrl: string, responseFields = {}) {
  return startMock({ mappings: [{ request: {}, response: { proxyBaseUrl, ...responseFields } }] });
}

test('relays the bytes, the path and repeated headers unchanged', async () => {
  const gzippedBody = gzipSync('hello');
  let upstreamRequest: any;
  await using upstream = await startServer(async (request, response) => {
    upstreamRequest = {
      url: request.url,
      ...request.headers,
      body: Buffer.concat(await request.toArray()),
    };
    response.writeHead(201, 'Made', { 'Content-Encoding': 'gzip', 'Set-Cookie': ['a=1', 'b=2'] });
    response.end(gzippedBody);
  });
  await using mock = await startProxyMock(`${upstream.url}/v1`);
  const headers = { 'content-encoding': 'gzip', connection: 'close, x-hop', 'x-hop': '1' };
  const response = await sendRawRequest(mock.url, {
    method: 'PUT',
    url: '/a/../%2F?q',
    headers,
    body: gzippedBody,
  });

  expect(upstreamRequest).toMatchObject({
    url: '/v1/a/../%2F?q',
    host: upstream.url.slice(7),
    body: gzippedBody,
  });
  expect(upstreamRequest).not.toHaveProperty('x-hop');
  expect(response).toMatchObject({ status: 201, statusMessage: 'Made', bytes: gzippedBody });
  expect(response.headers['set-cookie']).toBe('a=1, b=2');
});

test('streams a response, and journals it once it has ended', async () => {
  const firstChunkReceived = Promise.withResolvers<void>();
  await using upstream = await startServer(async (_request, response) => {
    response.write('one');
    await firstChunkReceived.promise;
    response.end('two');
  });
  await using mock = await startProxyMock(upstream.url);
  const chunks = [];
  for await (const chunk of (await fetch(mock.url)).body!) {
    chunks.push(Buffer.from(chunk).toString());
    firstChunkReceived.resolve();
  }
  expect(chunks).toEqual(['one', 'two']);
  expect(mock.requests()[0].response?.text).toBe('onetwo');
});

test('closes the upstream connection when the client disconnects', async () => {
  const upstreamClosed = Promise.withResolvers<void>();
  await using upstream = await startServer((_request, response) => {
    response.on('close', upstreamClosed.resolve).write('endless');
  });
  await using mock = await startProxyMock(upstream.url);
  await (await fetch(mock.url)).body!.cancel();
  await upstreamClosed.promise;
  expect(() => mock.verify()).not.toThrow();
});

test('an upstream that disconnects fails the test with an error that names its origin', async () => {
  await using upstream = await startServer((request, response) => {
    if (request.url === '/no-response') request.socket.destroy();
    else response.write('half', () => response.destroy());
  });
  await using mock = await startProxyMock(upstream.url);
  await expect(sendRawRequest(mock.url, { url: '/truncated' })).rejects.toThrow();
  const response = await sendRawRequest(mock.url, { url: '/no-response' });

  expect(response.status).toBe(500);
  expect(response.bytes.toString()).toContain(`The request to ${upstream.url} failed`);
  expect(() => mock.verify()).toThrow(`${upstream.url} aborted its response after 4 bytes`);
});

test('the URL remains a path after proxyUrlPrefixToRemove is removed', async () => {
  await using upstream = await startServer((request, response) => response.end(request.url));
  await using mock = await startProxyMock(upstream.url, { proxyUrlPrefixToRemove: '/api' });
  expect((await sendRawRequest(mock.url, { url: '/api@x/y' })).bytes.toString()).toBe('/@x/y');
});

test('rejects a proxy loop and a proxyBaseUrl that is not an HTTP URL', async () => {
  await using mock = await startMock();
  mock.stub({ request: { url: '/loop' }, response: { proxyBaseUrl: mock.url } });
  mock.stub({ request: { url: '/bad' }, response: { proxyBaseUrl: 'file:///etc' } });
  expect(await (await fetch(`${mock.url}/loop`)).text()).toContain('to itself 10 times');
  expect(await (await fetch(`${mock.url}/bad`)).text()).toContain('starts with http://');
});

test('MSW in the same process does not intercept the upstream request', async () => {
  await using upstream = await startServer((_request, response) => response.end('real'));
  await using mock = await startProxyMock(upstream.url);
  const msw = setupServer(http.all(`${upstream.url}/*`, () => HttpResponse.text('intercepted')));
  msw.listen({ onUnhandledFrame: 'bypass' });
  try {
    expect(await (await fetch(`${upstream.url}/a`)).text()).toBe('intercepted');
    expect(await (await fetch(`${mock.url}/a`)).text()).toBe('real');
  } finally {
    msw.close();
  }
});
