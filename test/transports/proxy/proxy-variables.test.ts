import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import axios from 'axios';
import { createMock, startMock } from 'mockwright';
import * as undici from 'undici';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { fetchText } from '../../helpers/http.js';
import { getRejection, requestText, useFailingResolver } from '../../helpers/network.js';

const ORIGINS = ['https://api.shop.test', 'http://api.shop.test'];
const mappings = [{ request: { urlPath: '/who' }, response: { body: 'mock' } }];
const lookups = useFailingResolver();
const proxiedTargets: string[] = [];
let proxy: http.Server;
let proxyUrl: string;

const CLIENTS: Record<string, (url: string) => Promise<string>> = {
  axios: async (url) => (await axios.get(url)).data,
  "Node's agent": (url) =>
    requestText(url, {
      agent: new (url.startsWith('https') ? https : http).Agent({ proxyEnv: process.env }),
    }),
  "undici's agent": (url) =>
    fetchText(url, { dispatcher: new undici.EnvHttpProxyAgent() } as never),
};

function setProxyVariables(url: string) {
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, url);
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
}

/** The stand-in proxy forwards nothing. It responds itself, also inside a tunnel. */
beforeEach(async () => {
  proxiedTargets.length = 0;
  proxy = http.createServer((request, response) => {
    proxiedTargets.push(request.url!);
    response.end('proxy');
  });
  proxy.on('connect', (request, socket) => {
    proxiedTargets.push(request.url!);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    proxy.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  setProxyVariables(proxyUrl);
});

afterEach(() => {
  vi.unstubAllEnvs();
  proxy.close().closeAllConnections();
});

describe.each(Object.entries(CLIENTS))('%s', (_name, get) => {
  test.each([undefined, 'http://user:pass@proxy.corp.test:3128', 'https://proxy.corp.test'])(
    'reaches the mock with the proxy %s',
    async (otherProxyUrl) => {
      if (otherProxyUrl) setProxyVariables(otherProxyUrl);
      await using mock = await startMock({ intercept: ORIGINS, mappings });
      for (const origin of [...ORIGINS, mock.url]) expect(await get(`${origin}/who`)).toBe('mock');
      expect([mock.requests().length, proxiedTargets, lookups]).toEqual([3, [], []]);
      mock.verify();
    },
  );

  test('reaches the URL of a mock that intercepts nothing', async () => {
    await using mock = await startMock({ mappings });
    expect([await get(`${mock.url}/who`), proxiedTargets]).toEqual(['mock', []]);
  });

  test('sends an allowed host to the proxy, and no other host', async () => {
    await using mock = await createMock({ allowedHosts: ['search.test'] });
    expect(await get('http://search.test/q')).toBe('proxy');
    for (const origin of ['http://ads.test', 'https://ads.test']) {
      await getRejection(get(`${origin}/pixel`));
      expect(mock.verify).toThrow('the host ads.test is not mocked');
      mock.reset();
    }
    expect(proxiedTargets.join()).toMatch(/^(http:\/\/search.test\/q|search.test:80,\/q)$/);
  });

  test('gets the error of a connection fault', async () => {
    await using mock = await createMock({ intercept: ORIGINS });
    mock.stub('GET /who').fault('ENOTFOUND');
    for (const origin of ORIGINS) {
      const error = await getRejection(get(`${origin}/who`));
      expect((error.cause ?? error).code).toBe('ENOTFOUND');
    }
  });
});

test('a proxy in code gets only the allowed hosts', async () => {
  vi.unstubAllEnvs();
  await using mock = await createMock({
    intercept: ORIGINS,
    mappings,
    allowedHosts: ['search.test'],
  });
  const agentOptions = { proxyEnv: { HTTP_PROXY: proxyUrl, HTTPS_PROXY: proxyUrl } };
  const dispatcher = new undici.ProxyAgent(proxyUrl);
  for (const get of [
    (url: string) => fetchText(url, { dispatcher } as never),
    (url: string) =>
      requestText(url, { agent: new (url.startsWith('https') ? https : http).Agent(agentOptions) }),
  ]) {
    expect(await get('http://search.test/q')).toBe('proxy');
    for (const origin of ORIGINS) {
      expect(await get(`${origin}/who`)).toBe('mock');
      await getRejection(get(origin.replace('api', 'ads')));
      expect(mock.verify).toThrow('the host ads.shop.test is not mocked');
      mock.reset();
    }
  }
  expect(proxiedTargets.join()).not.toContain('shop');
});

test("the variables of getProxyEnv() also work in the mock's process", async () => {
  await using mock = await createMock({ intercept: ORIGINS, mappings });
  for (const [name, value] of Object.entries(await mock.getProxyEnv())) vi.stubEnv(name, value);
  for (const get of [...Object.values(CLIENTS), ...Object.values(CLIENTS)])
    expect(await get(`${ORIGINS[0]}/who`)).toBe('mock');
});

test("the mock's own requests use the proxy, unless NO_PROXY names their host", async () => {
  await using mock = await createMock({ allowedHosts: [] });
  mock.stub({ request: { method: 'ANY' }, response: { proxyBaseUrl: 'http://real.test' } });
  expect(await (await mock.fetch('/orders?page=2')).text()).toBe('proxy');
  expect(proxiedTargets).toEqual(['http://real.test/orders?page=2']);
  vi.stubEnv('NO_PROXY', 'real.test');
  await mock.fetch('/orders');
  expect([proxiedTargets.length, lookups]).toEqual([1, ['real.test']]);
});

test("with the option env, a child process inherits a NO_PROXY that has the mock's host", async () => {
  vi.stubEnv('NO_PROXY', '.corp.test');
  const mock = await startMock({ env: 'SHOP_URL' });
  expect(process.env['NO_PROXY']).toBe('.corp.test,127.0.0.1');
  await mock.stop();
  expect(process.env['NO_PROXY']).toBe('.corp.test');
});
