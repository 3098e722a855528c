import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import axios from 'axios';
import { createMock, startMock } from 'mockwright';
import { toMswHandlers } from 'mockwright/msw';
import { http as mswHttp } from 'msw';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { fetchText } from '../../helpers/http.js';
import { startMswServer, UPSTREAM_BODY, startUpstreamApi } from '../transport-fixtures.js';

const echoHandler = mswHttp.post(
  '*/echo',
  async ({ request }) => new Response(`echo ${await request.text()}`),
);
const createMapping = (body: string) => ({ request: { urlPath: '/who' }, response: { body } });

afterEach(() => void vi.restoreAllMocks());

describe('with an origin', () => {
  test('each mock handles its origins, with its current state', async () => {
    const root = createTempRoot({
      'mappings/who.json': createMapping('payments'),
      'scenarios/down/mappings/who.json': createMapping('down'),
    });
    await using payments = await createMock({ root });
    await using stock = await createMock({ mappings: [createMapping('stock')] });
    using _server = startMswServer(
      ...toMswHandlers(payments, { origin: 'https://PAY.example.test:443/' }),
      ...toMswHandlers(stock, {
        origin: ['https://stock.example.test', 'http://stock.example.test:81'],
      }),
    );
    expect(await fetchText('https://pay.example.test/who')).toBe('payments');
    expect(await fetchText('http://stock.example.test:81/who')).toBe('stock');
    payments.selectScenario('down');
    stock.stub('GET /who').reply(200, 'later');
    expect(await fetchText('https://pay.example.test/who')).toBe('down');
    expect((await axios.get('https://stock.example.test/who')).data).toBe('later');
    expect(payments.requests().map(({ scenario, headers }) => [scenario, headers.host])).toEqual([
      ['default', 'pay.example.test'],
      ['down', 'pay.example.test'],
    ]);
  });

  test('state machines, contract checks and coverage apply', async () => {
    const responses = { 200: { description: 'ok' } };
    const paths = { '/gate': { get: { responses } }, '/idle': { get: { responses } } };
    const root = createTempRoot({
      'openapi/gate.json': { openapi: '3.0.3', info: { title: 'Gate', version: '1' }, paths },
      'mappings/gate.json': {
        scenarioName: 'gate',
        requiredScenarioState: 'open',
        request: { method: 'GET', urlPath: '/gate' },
        response: { status: 200 },
      },
    });
    await using mock = await createMock({ root });
    using _server = startMswServer(...toMswHandlers(mock, { origin: 'https://gate.example.test' }));
    mock.setState('gate', 'open');
    expect((await fetch('https://gate.example.test/gate')).status).toBe(200);
    const { operations } = await mock.coverage();
    expect(operations.filter(({ exercised }) => exercised)).toMatchObject([{ path: '/gate' }]);
    mock.verify();
    mock.stub('GET /gate').reply(418);
    await fetch('https://gate.example.test/gate');
    expect(mock.verify).toThrow(/418/);
  });

  test('an unmatched request never reaches the network, even after the mock has stopped', async () => {
    using api = await startUpstreamApi();
    const mock = await createMock();
    using _server = startMswServer(...toMswHandlers(mock, { origin: api.origin }), echoHandler);
    expect(await fetchText(`${api.origin}/echo`, { method: 'POST' })).toContain(
      'No mapping matches POST /echo',
    );
    expect(mock.verify).toThrow('No mapping matches POST /echo');
    await mock.stop();
    await expect(fetch(`${api.origin}/echo`)).rejects.toThrow(TypeError);
    expect(api.paths).toEqual([]);
  });

  test("other origins go to the user's handlers, and then to MSW's policy", async () => {
    vi.spyOn(console, 'error').mockImplementation(() => undefined);
    using api = await startUpstreamApi();
    await using mock = await createMock({ mappings: [{ request: {}, response: {} }] });
    using _server = startMswServer(
      ...toMswHandlers(mock, { origin: 'https://pay.example.test' }),
      echoHandler,
    );
    expect(await fetchText(`${api.origin}/echo`, { method: 'POST', body: 'body' })).toBe(
      'echo body',
    );
    await expect(fetch(`${api.origin}/other`)).rejects.toThrow();
    expect([api.paths, mock.requests()]).toEqual([[], []]);
  });

  test('node:http and axios get bodies, faults, streams and aborted streams', async () => {
    using api = await startUpstreamApi();
    await using mock = await createMock();
    using _server = startMswServer(...toMswHandlers(mock, { origin: api.origin }));
    mock.stub('POST /charges', { json: { amount: 5 } }).reply(201, { id: 1 });
    mock.stub('GET /reset').fault('CONNECTION_RESET_BY_PEER');
    mock.stub('GET /slow').reply(200).delay(3_600_000);
    mock.stub('GET /half').sse(['one'], { end: 'hold' });
    expect(await axios.post(`${api.origin}/charges`, { amount: 5 })).toMatchObject({
      status: 201,
      data: { id: 1 },
    });
    await expect(axios.get(`${api.origin}/reset`)).rejects.toThrow('Network error');
    await expect(
      axios.get(`${api.origin}/slow`, { signal: AbortSignal.timeout(10) }),
    ).rejects.toThrow('canceled');
    const [response] = await once(http.get(`${api.origin}/half`), 'response');
    expect(String(await once(response, 'data'))).toBe('data: one\n\n');
    mock.reset();
    await expect(once(response, 'end')).rejects.toThrow('aborted');
    expect(api.paths).toEqual([]);
  });

  test('a WebSocket over node:http is rejected with a 501', async () => {
    using api = await startUpstreamApi();
    await using mock = await createMock();
    using _server = startMswServer(...toMswHandlers(mock, { origin: api.origin }));
    const [error] = await once(new WebSocket(`${api.origin.replace('http', 'ws')}/live`), 'error');
    expect(error.message).toContain('501');
    expect(mock.verify).toThrow('WebSockets are not mocked');
  });
});

describe('without an origin', () => {
  test("an unmatched request falls through with its body intact, and then to MSW's policy", async () => {
    vi.spyOn(console, 'error').mockImplementation(() => undefined);
    using api = await startUpstreamApi();
    await using mock = await createMock();
    using _server = startMswServer(...toMswHandlers(mock), echoHandler);
    mock.stub('POST /echo', { body: 'mine' }).reply(200, 'mock');
    expect(await fetchText(`${api.origin}/echo`, { method: 'POST', body: 'mine' })).toBe('mock');
    expect(await fetchText(`${api.origin}/echo`, { method: 'POST', body: 'yours' })).toBe(
      'echo yours',
    );
    expect((await axios.post(`${api.origin}/echo`, 'theirs')).data).toBe('echo theirs');
    await expect(fetch(`${api.origin}/other`)).rejects.toThrow();
    expect([api.paths, mock.requests().length]).toEqual([[], 1]);
    mock.verify();
  });

  test('of parallel requests for a stub with times(1), the rest fall through', async () => {
    using api = await startUpstreamApi();
    await using mock = await createMock();
    using _server = startMswServer(...toMswHandlers(mock), echoHandler);
    mock.stub('POST /echo').reply(200, 'mock').times(1);
    const texts = await Promise.all(
      [1, 2, 3].map(() => fetchText(`${api.origin}/echo`, { method: 'POST' })),
    );
    expect(texts.toSorted()).toEqual(['echo ', 'echo ', 'mock']);
    mock.verify();
  });

  test('a catch-all mapping does not intercept the management port', async () => {
    await using mock = await startMock({
      mappings: [{ request: {}, response: { body: 'mapping' } }],
    });
    using _server = startMswServer(
      ...toMswHandlers(mock),
      mswHttp.all('*', () => undefined),
    );
    expect(await fetchText(`${mock.managementUrl}/`)).toContain('management port');
  });
});

test('a proxy mapping reaches the origin that MSW intercepts, bypassing every handler and the policy', async () => {
  using api = await startUpstreamApi();
  await using mock = await createMock({
    mappings: [{ request: {}, response: { proxyBaseUrl: api.origin } }],
  });
  using _server = startMswServer(...toMswHandlers(mock, { origin: api.origin }));
  expect(await fetchText(`${api.origin}/rates`)).toBe(UPSTREAM_BODY);
  expect([api.paths, mock.requests().length]).toEqual([['/rates'], 1]);
});

test('a webhook reaches the origin that the same mock intercepts', async () => {
  const webhookEvents = new EventEmitter();
  using api = await startUpstreamApi((request, response) =>
    response.end(() => webhookEvents.emit('hook', request.url)),
  );
  await using mock = await createMock();
  using _server = startMswServer(...toMswHandlers(mock, { origin: api.origin }));
  mock.stub({
    request: { urlPath: '/orders' },
    response: { body: 'ordered' },
    serveEventListeners: [{ name: 'webhook', parameters: { url: `${api.origin}/hook` } }],
  });
  const webhookReceived = once(webhookEvents, 'hook');
  expect(await fetchText(`${api.origin}/orders`)).toBe('ordered');
  expect([await webhookReceived, mock.requests().length]).toEqual([['/hook'], 1]);
});

test('the recorder reaches the origin that the same mock intercepts', async () => {
  using api = await startUpstreamApi();
  await using mock = await createMock({
    root: createTempRoot(),
    record: { target: api.origin, allowInCI: true },
  });
  using _server = startMswServer(...toMswHandlers(mock, { origin: api.origin }));
  expect(await fetchText(`${api.origin}/rates`)).toBe(UPSTREAM_BODY);
  expect([api.paths, mock.requests().length]).toEqual([['/rates'], 1]);
});

test.each([
  [{ origin: 'api.example.test' }, 'must be an origin with its scheme'],
  [
    { origin: 'https://api.example.test/v1' },
    'must be an origin alone, as in "https://api.example.test"',
  ],
  [{ origin: [] }, 'must name an origin'],
  [{ origin: undefined }, 'The option "origin" must be a string, but is undefined'],
  [{ orgin: 'https://api.example.test' }, 'Did you mean "origin"'],
])('%j is rejected', async (options, message) => {
  await using mock = await createMock();
  expect(() => toMswHandlers(mock, options as never)).toThrow(message);
});

test('a forgotten await is rejected', () => {
  expect(() => toMswHandlers(createMock() as never)).toThrow('await createMock()');
});
