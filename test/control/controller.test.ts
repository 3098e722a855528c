import { join } from 'node:path';
import { startMock } from 'mockwright';
import { WebSocket } from 'ws';
import { expect, onTestFinished, test } from 'vitest';
import { getBackendProvider } from '../../src/testing/mock-backend.js';
import { createTempRoot } from '../helpers/temp-directory.js';

const ID = '0b0e7c4e-5d1a-4a57-9d0a-3c1f6f1a2b3c';
const CORE_GROUPS =
  'assertions bodyFiles globalSettings journal lifecycle mappings scenarios testStubs verification';

async function startTestMock() {
  const responses = { 200: { description: 'OK' } };
  const root = createTempRoot({
    'mappings/cart.json': {
      id: ID,
      scenarioName: 'cart',
      newScenarioState: 'full',
      request: { url: '/cart' },
      response: { body: 'default' },
    },
    'scenarios/outage/scenario.properties': 'http.port=0',
    'scenarios/outage/mappings/cart.json': { request: { url: '/cart' }, response: { status: 503 } },
    'shop.json': { openapi: '3.1.0', paths: { '/stock': { get: { responses } } } },
  });
  const { controller } = getBackendProvider(await startMock({ root }))!.getBackend();
  onTestFinished(() => controller.lifecycle.stop());
  return { controller, root, ...controller.lifecycle.getStatus().addresses! };
}

/** Copies `value` as a message to another thread would, and checks that nothing is lost. */
function cloneLosslessly<Value>(value: Value): Value {
  const toComparable = (item: any): any => {
    if (item instanceof Uint8Array) return [...item];
    if (typeof item !== 'object' || item === null) return item;
    const entries = item instanceof Map ? [...item] : Object.entries(item);
    return [item.constructor?.name, entries.map(([key, inner]) => [key, toComparable(inner)])];
  };
  const copy = structuredClone(value);
  expect(toComparable(copy)).toEqual(toComparable(value));
  return copy;
}

test('each operation takes and returns serializable data', async () => {
  const { controller, root, url } = await startTestMock();
  const called = new Set<string>();
  const call = async (name: string, ...args: unknown[]) => {
    const [group, operation] = name.split('.') as [string, string];
    called.add(name);
    return cloneLosslessly(await (controller as any)[group][operation](...cloneLosslessly(args)));
  };
  const mapping = { request: { url: '/new' }, response: { body: 'new' } };
  const query = { route: 'GET /cart' };
  const test = { id: 1, runner: 'vitest', file: import.meta.filename, name: 'a test' };

  const snapshotId = await call('lifecycle.createSnapshot');
  await call('lifecycle.startTest', test);
  await call('lifecycle.startTestBody');
  await call('lifecycle.waitForPendingRequests');
  const order = await call('testStubs.putBuilderStub', {
    route: 'GET /carts',
    callSite: {},
    response: {},
  });
  await call('testStubs.getBuilderState', order);
  await call('testStubs.putBuilderStub', { route: mapping, callSite: {} });
  for (const path of ['/cart', '/missing']) await fetch(url + path);

  expect(await call('assertions.getTranscript')).toContain('GET /cart');
  expect(await call('assertions.countRequests', query)).toBe(1);
  expect(await call('assertions.countMatchesInOrder', [query, query])).toBe(1);
  expect(await call('assertions.listRequests')).toHaveLength(2);
  expect(await call('assertions.listUnmatchedRequests')).toMatchObject([{ path: '/missing' }]);
  expect(await call('assertions.listRequestLines', 1)).toEqual({
    totalCount: 2,
    items: ['GET /cart'],
  });
  expect(await call('assertions.explainMissingRequest', { route: 'GET /car' })).toContain(
    'GET /cart',
  );
  expect(await call('assertions.listUnusedStubs', 5)).toMatchObject({ totalCount: 2 });
  expect(await call('assertions.waitForRequest', query, 1)).toMatchObject({
    response: { text: 'default' },
  });

  const [failure] = await call('verification.listFailures');
  await call('verification.markFailuresReported', [failure.id]);
  expect(await call('verification.listFailures')).toEqual([{ ...failure, isReported: true }]);
  expect(String(await call('verification.describeNearlyMatchedStubs'))).toContain('GET /carts');

  const { exchanges } = await call('journal.listExchanges');
  expect(exchanges).toMatchObject([{ isUnmatched: true }, { stub: { id: ID } }]);
  expect(await call('journal.countExchanges', { stubId: ID })).toBe(1);
  expect(await call('journal.findNearestExchanges', { url: '/car' })).toHaveLength(2);
  expect(await call('authoring.verifyMappingMatches', undefined)).toMatchObject({
    matchedCount: 1,
  });
  expect(await call('coverage.getCoverageReport')).toMatchObject({ documents: [] });
  expect(await call('journal.removeExchanges', { unmatchedOnly: true })).toHaveLength(1);
  await call('journal.clearJournal');
  expect(await call('journal.getJournalStatus')).toEqual({
    isEnabled: true,
    entryCount: 0,
    evictedCount: 0,
  });

  expect(await call('scenarios.getStateMachines')).toMatchObject([{ state: 'full' }]);
  await call('scenarios.resetMachineStates');
  await call('scenarios.setState', 'cart', 'full');
  expect(await call('scenarios.listScenarios')).toMatchObject([
    { name: 'default' },
    { name: 'outage' },
  ]);

  await call('bodyFiles.writeBodyFile', 'a.txt', new Uint8Array([97]));
  expect(await call('bodyFiles.listBodyFiles')).toEqual(['a.txt']);
  expect(await call('bodyFiles.hasBodyFile', 'a.txt')).toBe(true);
  expect([...(await call('bodyFiles.readBodyFile', 'a.txt'))]).toEqual([97]);

  const options = { persist: false };
  const { after } = await call('mappings.createMapping', mapping, options);
  await call('mappings.updateMapping', after.id, { ...mapping, name: 'renamed' }, options);
  expect(await call('mappings.getMapping', after.id)).toMatchObject({
    mapping: { name: 'renamed' },
  });
  expect(await call('mappings.isBodyFileShared', after.id, 'a.txt')).toBe(false);
  await call('mappings.deleteMapping', after.id, options);
  expect(await call('mappings.findMapping', after.id)).toBeUndefined();
  const [nearest] = await call('mappings.findNearestMappings', {
    method: 'GET',
    url: '/cart',
    rawHeaders: [],
  });
  expect(nearest.candidate.id).toBe(ID);
  await expect(call('mappings.saveMappings')).rejects.toMatchObject({ code: 'unsupported' });
  await call('mappings.deleteMappings');
  await call('mappings.importMappings', [mapping], { label: 'mappings' });
  await call('openapi.generateInMemory', join(root, 'shop.json'));
  expect(await call('mappings.listMappings')).toMatchObject({ totalCount: 2 });
  expect(await call('mappings.reloadMappings')).toEqual([]);

  await call('globalSettings.setGlobalSettings', { fixedDelay: 5, extended: { a: 1 } });
  await call('scenarios.selectScenario', 'outage');
  await call('lifecycle.endTest', test, { passed: true, errors: [] });
  await call('lifecycle.reset', snapshotId);
  await call('lifecycle.deleteSnapshot', snapshotId);
  expect(await call('globalSettings.getGlobalSettings')).toEqual({ proxyPassThrough: true });
  expect(await call('lifecycle.getStatus')).toMatchObject({ selectedScenario: 'default' });
  await call('lifecycle.stop');

  const operations = CORE_GROUPS.split(' ').flatMap((group) =>
    Object.keys((controller as any)[group]).map((operation) => `${group}.${operation}`),
  );
  expect(operations.filter((name) => !called.has(name))).toEqual([]);
});

test('events are serializable, and end with the subscription', async () => {
  const { controller, url } = await startTestMock();
  const events: unknown[] = [];
  const disposers = (['request', 'failure', 'response', 'beforeReset'] as const).map((name) =>
    controller.subscribe(name, (event) => events.push([name, event])),
  );
  await fetch(`${url}/missing`);
  controller.lifecycle.reset();
  for (const dispose of disposers) dispose();
  await fetch(`${url}/missing`);

  expect(cloneLosslessly(events)).toMatchObject([
    ['request', { request: { url: '/missing' }, result: undefined }],
    ['failure', { kind: 'unmatched' }],
    ['response', { result: { status: 404 } }],
    ['beforeReset', { failures: [{ kind: 'unmatched', isReported: false }] }],
  ]);
});

test('a pinned controller never changes the selected scenario', async () => {
  const { controller, url, scenarioUrls } = await startTestMock();
  const outage = controller.pinScenario('outage');
  outage.mappings.createMapping({ request: { url: '/new' }, response: {} }, { persist: false });

  expect((await fetch(`${scenarioUrls.get('outage')}/new`)).status).toBe(200);
  expect((await fetch(`${url}/new`)).status).toBe(404);
  expect(outage.journal.listExchanges().exchanges).toMatchObject([{ scenario: 'outage' }]);
  expect(controller.lifecycle.getStatus().selectedScenario).toBe('default');
});

test("a WebSocket upgrade on a scenario's port is journaled under that scenario", async () => {
  const { controller, scenarioUrls } = await startTestMock();
  const socket = new WebSocket(`${scenarioUrls.get('outage')!.replace('http', 'ws')}/live`);
  await new Promise((resolve) => socket.on('error', resolve));

  expect(controller.assertions.listRequests()).toMatchObject([
    { path: '/live', scenario: 'outage' },
  ]);
});
