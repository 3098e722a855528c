import { createMock } from 'mockwright';
import { toMswHandlers } from 'mockwright/msw';
import { http } from 'msw';
import { setupServer } from 'msw/node';
import supertest from 'supertest';
import { expect, test } from 'vitest';
import { fetchText } from '../../helpers/http.js';
import { getRejection, requestText, useFailingResolver } from '../../helpers/network.js';
import { startMswServer, startUpstreamApi } from '../transport-fixtures.js';

const API = 'https://api.shop.test';
const mappings = [{ request: { urlPath: '/who' }, response: { body: 'mock' } }];
const lookups = useFailingResolver();
const getWithBothClients = (url: string) => Promise.all([fetchText(url), requestText(url)]);

test("supertest's calls to the app pass, and the app's are mocked", async () => {
  await using mock = await createMock({ intercept: API, mappings });
  const app = (_request: unknown, response: any) =>
    void fetchText(`${API}/who`).then((text) => response.end(text));
  await supertest(app).get('/').expect(200, 'mock');
  expect(mock.requests()).toHaveLength(1);
});

test.each(['before', 'after'])(
  'an MSW server that listens %s the mock starts keeps its hosts',
  async (order) => {
    const server = setupServer(http.get('https://msw.test/who', () => new Response('msw')));
    if (order === 'before') server.listen({ onUnhandledFrame: 'error' });
    await using mock = await createMock({ intercept: API, mappings });
    if (order === 'after') server.listen({ onUnhandledFrame: 'error' });
    expect(await getWithBothClients('https://msw.test/who')).toEqual(['msw', 'msw']);
    expect(await getWithBothClients(`${API}/who`)).toEqual(['mock', 'mock']);
    server.close();
    expect(await requestText(`${API}/who`, { agent: false })).toBe('mock');
    mock.verify();
    expect(lookups).toEqual([]);
  },
);

test.each(['https://other.test', 'http://other.test'])(
  'what MSW passes through to %s is blocked',
  async (origin) => {
    await using mock = await createMock({ allowedHosts: [], mappings });
    const server = setupServer(...toMswHandlers(mock));
    server.listen({ onUnhandledFrame: 'bypass' });
    using _close = { [Symbol.dispose]: () => server.close() };
    expect(await getWithBothClients(`${origin}/who`)).toEqual(['mock', 'mock']);
    mock.verify();
    for (const call of [
      () => fetch(`${origin}/missing`),
      () => fetch(`${origin}/missing`, { method: 'patch' }),
      () => requestText(`${origin}/missing`),
    ]) {
      await getRejection(call());
      expect(mock.verify).toThrow(/Blocked \w+ https?:\/\/other.test\/missing/);
      mock.reset();
    }
    expect(lookups).toEqual([]);
  },
);

test("a mock attaches to the user's server, and survives resetHandlers()", async () => {
  using api = await startUpstreamApi();
  using server = startMswServer(http.get(`${api.origin}/who`, () => new Response('initial')));
  const mock = await createMock({ intercept: { origin: api.origin, server }, mappings });
  server.use(http.get(`${api.origin}/who`, () => new Response('override')));
  expect(await fetchText(`${api.origin}/who`)).toBe('override');
  server.resetHandlers();
  expect(await fetchText(`${api.origin}/who`)).toBe('mock');
  await mock.stop();
  expect(await fetchText(`${api.origin}/who`)).toBe('initial');
  server.resetHandlers();
  expect(server.listHandlers()).toHaveLength(1);
});
