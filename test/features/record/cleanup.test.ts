import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import express from 'express';
import { createMock, startMock } from 'mockwright';
import { expect, test, vi } from 'vitest';
import { readFiles, createTempRoot } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { CLI, runCli, runNode } from '../../helpers/process.js';
import { runCleanup, createJsonPost, startUpstream } from './support.js';

const UUID = '3f2b8c1e-5a4d-4e6f-9a7b-1c2d3e4f5a6b';
const OTHER_UUID = '00000000-1111-4222-8333-444444444444';

function createShopApp() {
  const app = express().use(express.json(), express.urlencoded());
  const jobStates = ['queued', 'done'];
  app.get('/customers/:id', ({ params }, response) => {
    const id = Number(params.id);
    if (id === 404) response.status(404).json({ error: `No customer ${id}` });
    else
      response.json({
        seats: 1,
        plan: id === 7 ? 'gold' : 'free',
        email: `user${id}@shop.test`,
        id,
      });
  });
  app.get('/customers/:id/orders/:order', ({ params: { id, order } }, response) => {
    response.json({ id: order, customerId: Number(id), self: `/customers/${id}/orders/${order}` });
  });
  app.put(
    '/orders/:id',
    ({ params: { id }, body: { password: _password, ...order } }, response) => {
      response
        .status(201)
        .location(`/orders/${id}`)
        .json({ ...order, greeting: `Thanks, ${order.name}!` });
    },
  );
  app.get(
    '/events',
    ({ query: { since, q } }, response) => void response.json({ since, q, events: [] }),
  );
  app.post('/subscribe', ({ body }, response) => void response.json({ email: body.email }));
  app.get(
    '/jobs/:id',
    ({ params: { id } }, response) => void response.json({ id, state: jobStates.shift() }),
  );
  return app;
}

const createOrderPut = (order: object) => ({ ...createJsonPost(order), method: 'PUT' });
const createSubscribePost = (email: string) => ({
  method: 'POST',
  body: new URLSearchParams({ email }),
});

test('an Express app is recorded, cleaned up and stopped, and new ids still work', async () => {
  const app = await startUpstream(createShopApp());
  const root = createTempRoot();
  const log = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const recorder = await startMock({ root, record: { target: app.url, allowInCI: true } });
  const order = { name: 'Ada', quantity: 2, gift: true, items: [{ sku: 'a' }], password: 'one' };
  const requests: [string, object?][] = [
    ...[1, 2, 3, 7, 404].map((id): [string] => [`/customers/${id}`]),
    [`/customers/1/orders/${UUID}`],
    ['/orders/ord_81x', createOrderPut(order)],
    ['/events?since=2027-01-02T10:00:00Z&q=tea&api_key=one'],
    ['/subscribe', createSubscribePost('ada@shop.test')],
    ['/jobs/5001'],
    ['/jobs/5001'],
  ];
  for (const [url, init] of requests) await (await recorder.fetch(url, init)).text();
  await recorder.stop();
  log.mockRestore();
  app.stop();
  const recording = readFiles(root);

  const preview = await runCli(['cleanup', '--root', root, '--dry-run']);
  expect(preview.stdout).toContain(
    'GET /customers/{id}: generalised, as path segment 2 is an id; it responds to 3 recorded requests',
  );
  expect(preview.stdout).toContain(
    'GET /customers/404: kept specific, as it responds with 404 and not 200',
  );
  expect(preview.stdout).toContain(
    'GET /customers/7: kept specific, as its response has different data',
  );
  expect(readFiles(root)).toEqual(recording);
  const { stdout } = await runCli(['cleanup', '--root', root, '--target-scenario', 'flexible']);
  expect(stdout).toMatch(/Replayed 11 recorded requests.*\nWrote 9 mappings/);
  expect(readFiles(root)).toMatchObject(recording);

  await using mock = await createMock({ root, scenario: 'flexible' });
  const fetchJson = async (url: string, init = {}) => (await mock.fetch(url, init)).json();
  expect(await fetchJson('/customers/950')).toEqual({
    seats: 1,
    plan: 'free',
    email: 'user950@shop.test',
    id: 950,
  });
  expect(await fetchJson('/customers/7')).toMatchObject({ plan: 'gold' });
  expect(await fetchJson('/customers/404')).toEqual({ error: 'No customer 404' });
  const self = `/customers/88/orders/${OTHER_UUID}`;
  expect(await fetchJson(self)).toEqual({ id: OTHER_UUID, customerId: 88, self });
  const newOrder = {
    name: 'Zoë "Z" {{x}}\\\n',
    quantity: 1.5,
    gift: false,
    items: [{ sku: 'b' }, { sku: 'c' }],
  };
  const created = await mock.fetch(
    '/orders/ord_zz9',
    createOrderPut({ ...newOrder, password: 'two' }),
  );
  expect([created.status, created.headers.get('location')]).toEqual([201, '/orders/ord_zz9']);
  expect(await created.json()).toEqual({ ...newOrder, greeting: `Thanks, ${newOrder.name}!` });
  expect(await fetchJson('/events?since=2030-05-06T01:02:03.456Z&q=a%22b&api_key=two')).toEqual({
    since: '2030-05-06T01:02:03.456Z',
    q: 'a"b',
    events: [],
  });
  expect(await fetchJson('/subscribe', createSubscribePost('z+1@shop.test'))).toEqual({
    email: 'z+1@shop.test',
  });
  expect([await fetchJson('/jobs/6'), await fetchJson('/jobs/6')]).toEqual([
    { id: '6', state: 'queued' },
    { id: '6', state: 'done' },
  ]);
  mock.verify();
  for (const url of ['/customers/me', '/customers/007'])
    expect((await mock.fetch(url)).status).toBe(404);
});

const createGetMapping = (url: string, response: object, overrides = {}) => ({
  request: { method: 'GET', url },
  response,
  ...overrides,
});

test('duplicates merge, and mappings that are not static recordings are copied unchanged', async () => {
  const createStateMapping = (from: string, to?: string) =>
    createGetMapping(
      '/same',
      { body: 'same' },
      { scenarioName: 'm', requiredScenarioState: from, newScenarioState: to },
    );
  const root = createTempRoot({
    'mappings/base.json': createGetMapping('/items/9', { body: 'inherited' }),
    'scenarios/rec/scenario.properties': 'extends=default',
    'scenarios/rec/mappings/a.json': {
      ...createGetMapping('/health', { body: 'newest' }),
      insertionIndex: 9,
    },
    'scenarios/rec/mappings/b.json': createGetMapping('/health', { body: 'older' }),
    'scenarios/rec/mappings/c.json': {
      mappings: [
        createStateMapping('Started', '2'),
        createStateMapping('2'),
        createGetMapping('/items/1', { body: 'item' }),
        createGetMapping('/logos/1.png', { bodyFileName: '1.png' }),
        createGetMapping('/logos/2.png', { bodyFileName: '2.png' }),
        createGetMapping('/logos/3.png', {
          body: '{{request.method}}',
          transformers: ['response-template'],
        }),
        createGetMapping('/gone/1', { status: 410 }),
        createGetMapping('/one/1', { jsonBody: { id: 1, quantity: 1, lines: [{ id: 1 }] } }),
        { request: { urlPattern: '/hand/.*' }, response: { bodyFileName: 'hand.txt' } },
      ],
    },
    'scenarios/rec/__files/1.png': Buffer.from([0, 255]),
    'scenarios/rec/__files/2.png': Buffer.from([0, 255]),
    'scenarios/rec/__files/hand.txt': 'by hand',
    'scenarios/rec/jms-mappings/queue.json': {},
  });
  await using mock = await runCleanup({ root, scenario: 'rec' });
  expect(mock.report).toMatchObject({
    targetScenario: 'rec-clean',
    landed: 'files',
    mappingsBefore: 11,
    mappingsAfter: 8,
    droppedMappingDirectories: ['jms-mappings'],
  });
  expect(mock.report.changes.filter(({ change }: any) => change === 'merged')).toHaveLength(2);
  expect(readdirSync(join(root, 'scenarios/rec-clean/__files'))).toEqual(['1.png', 'hand.txt']);
  const urls = ['/health', '/same', '/items/1', '/items/9', '/logos/3.png', '/hand/x', '/one/5'];
  const texts = await Promise.all(urls.map(async (url) => (await mock.fetch(url)).text()));
  expect(texts).toEqual([
    'newest',
    'same',
    'item',
    'inherited',
    'GET',
    'by hand',
    '{"id":5,"quantity":1,"lines":[{"id":1}]}',
  ]);
  expect((await mock.fetch('/logos/77.png')).status).toBe(200);
  expect((await mock.fetch('/gone/2')).status).toBe(404);
});

test('the tool previews by default, rejects an invalid name, and writes nothing without persist', async () => {
  const root = createTempRoot({
    'mappings/a.json': createGetMapping('/n/1', { bodyFileName: 'a.txt' }),
    '__files/a.txt': 'a',
    'scenarios/taken/x': '',
  });
  const filesBefore = readFiles(root);
  await using mock = await startMock({ root });
  const { call, callExpectingError, client } = await connectMcpClient(mock.mcpUrl);
  expect(await call('cleanup_mappings')).toMatchObject({
    dryRun: true,
    targetScenario: 'default-clean',
    toApply: expect.any(String),
  });
  for (const targetScenario of ['taken', 'TAKEN', 'default']) {
    expect(
      await callExpectingError('cleanup_mappings', { targetScenario, dryRun: false }),
    ).toContain('already exists');
  }
  for (const targetScenario of ['../out', root, 'a/b', '..\\out', '.', '€'.repeat(100)]) {
    expect(await callExpectingError('cleanup_mappings', { targetScenario })).toContain(
      'inside scenarios/',
    );
  }
  expect(await call('cleanup_mappings', { dryRun: false })).toMatchObject({ landed: 'memory' });
  await client.close();
  mock.reset();
  mock.selectScenario('default-clean');
  expect(await (await mock.fetch('/n/2')).text()).toBe('a');
  expect(readFiles(root)).toEqual(filesBefore);
});

test('ENOSPC during the write leaves no partial scenario', async () => {
  const root = createTempRoot({
    'mappings/a.json': createGetMapping('/a', { body: 'a' }),
    'mappings/b.json': createGetMapping('/b', { body: 'b' }),
    'full-disk.cjs': `const fs = require('node:fs');
      const write = fs.writeFileSync;
      fs.writeFileSync = (path, ...rest) => {
        if (!String(path).endsWith('b.json')) return write(path, ...rest);
        throw Object.assign(new Error('ENOSPC: no space left on device, write'), { errno: -require('node:os').constants.errno.ENOSPC });
      };`,
  });
  const { code, stderr } = await runNode([
    '-r',
    join(root, 'full-disk.cjs'),
    CLI,
    'cleanup',
    '--root',
    root,
  ]);
  expect({ code, stderr }).toEqual({
    code: 2,
    stderr: expect.stringMatching(/no space left on device. Nothing was changed/),
  });
  expect(readdirSync(join(root, 'scenarios'))).toEqual([]);
});

test('a value in a path is echoed without its extension, and decoded', async () => {
  const createJsonMapping = (url: string, jsonBody: object) => ({
    request: { method: 'GET', url },
    response: { jsonBody },
  });
  const timestamp = '2027-01-02T10:00:00+01:00';
  const self = `/at/${encodeURIComponent(timestamp)}`;
  await using mock = await runCleanup({
    root: createTempRoot({
      'mappings/a.json': createJsonMapping('/products/1234.json', { id: 1234 }),
      'mappings/b.json': createJsonMapping(self, { at: timestamp, self }),
    }),
  });
  const fetchJson = async (url: string) => (await mock.fetch(url)).json();
  expect(await fetchJson('/products/9.json')).toEqual({ id: 9 });
  const otherTimestamp = '2030-05-06T00:00:00+02:00';
  const url = `/at/${encodeURIComponent(otherTimestamp)}`;
  expect(await fetchJson(url)).toEqual({ at: otherTimestamp, self: url });
});
