import { gzipSync } from 'node:zlib';
import { startMock } from 'mockwright';
import { toMswHandlers } from 'mockwright/msw';
import { getResponse } from 'msw';
import { expect, onTestFinished, test } from 'vitest';
import { getBackendProvider } from '../../src/testing/mock-backend.js';
import { createTempRoot } from '../helpers/temp-directory.js';

const FIRST_ID = '0b0e7c4e-5d1a-4a57-9d0a-3c1f6f1a2b3c';
const OVERSIZED_BODY = Buffer.alloc(64 * 1024 * 1024 + 1);
const createCartMapping = (bodyFileName: string) => ({
  scenarioName: 'cart',
  request: { url: '/cart' },
  response: { bodyFileName },
});

async function startTestMock(options = {}) {
  const root = createTempRoot({
    '__files/cart.txt': 'cart',
    'mappings/cart.json': { id: FIRST_ID, ...createCartMapping('cart.txt') },
    'scenarios/child/scenario.properties': 'extends=default',
    'scenarios/child/mappings/cart.json': createCartMapping('/cart.txt'),
  });
  const mock = await startMock({ root, ...options });
  onTestFinished(() => mock.stop());
  return { mock, controller: getBackendProvider(mock)!.getBackend().controller };
}

test("a reset restores a builder's state together with its stub", async () => {
  const { mock, controller } = await startTestMock();
  const builder = mock.stub('GET /a').reply(200);
  const snapshotId = controller.lifecycle.createSnapshot();
  builder.times(1);
  controller.lifecycle.reset(snapshotId);
  builder.delay(1);

  expect([(await mock.fetch('/a')).status, (await mock.fetch('/a')).status]).toEqual([200, 200]);
});

test('an import that conflicts with an inherited mapping adds nothing', async () => {
  const { controller } = await startTestMock();
  const { mappings } = controller.pinScenario('child');
  const imported = [
    { id: FIRST_ID, request: {}, response: {} },
    { request: { url: '/new' }, response: {} },
  ];

  expect(() => mappings.importMappings(imported, { label: 'mappings' })).toThrow(
    'inherits this mapping',
  );
  expect(JSON.stringify(mappings.listMappings())).not.toContain('/new');
});

test('a body file is shared with a scenario that is not loaded, under another spelling', async () => {
  const { controller } = await startTestMock();
  expect(controller.mappings.isBodyFileShared(FIRST_ID, 'cart.txt')).toBe(true);
});

test('deleting a mapping preserves the state of a machine that another scenario uses', async () => {
  const { mock, controller } = await startTestMock();
  const { mappings } = controller.pinScenario('child');
  const mapping = {
    scenarioName: 'cart',
    requiredScenarioState: 'full',
    request: { url: '/full' },
    response: {},
  };
  mappings.createMapping(mapping, { persist: false });
  controller.pinScenario('child').scenarios.setState('cart', 'full');
  controller.mappings.deleteMapping(FIRST_ID, { persist: false });
  mock.selectScenario('child');

  expect((await mock.fetch('/full')).status).toBe(200);
});

test("clearing one scenario's journal does not hide that another's is incomplete", async () => {
  const { mock, controller } = await startTestMock({ journalLimit: 1 });
  await mock.fetch('/cart');
  mock.selectScenario('child');
  await mock.fetch('/cart');
  controller.pinScenario('child').journal.clearJournal();

  expect(() => mock.requests()).toThrow('The journal is incomplete');
});

test('a body that decompresses beyond the limit gets 413 after MSW has probed for a match', async () => {
  const { mock } = await startTestMock();
  mock.stub('POST /upload', { json: { name: 'a' } }).reply(200);
  const request = new Request('http://localhost/upload', {
    method: 'POST',
    body: gzipSync(OVERSIZED_BODY),
  });

  expect((await getResponse(toMswHandlers(mock), request))?.status).toBe(413);
});

test('the response to an oversized body has CORS headers', async () => {
  const { mock } = await startTestMock({ cors: 'all' });
  const origin = 'http://localhost:3000';
  const response = await mock.fetch('/upload', {
    method: 'POST',
    headers: { origin },
    body: OVERSIZED_BODY,
  });

  expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([
    413,
    origin,
  ]);
});

test('a nested value that JSON cannot represent is an error', async () => {
  const { mock } = await startTestMock();
  expect(() => mock.stub('GET /a').reply(200, { ids: new Set([1]) })).toThrow(
    'has a Set under the key "ids"',
  );
});
