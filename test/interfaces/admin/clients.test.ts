import { startMock } from 'mockwright';
import { MatchingAttributes, WireMock } from 'wiremock-captain';
import { WireMockRestClient } from 'wiremock-rest-client';
import { expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { createMapping, getBodyOrStatus } from './admin-client.js';

test('wiremock-rest-client manages mappings, requests, states and settings', async () => {
  const root = createTempRoot({ 'mappings/file.json': createMapping('/file', 'from a file') });
  await using mock = await startMock({ root, persist: true });
  const { mappings, requests, scenarios, global } = new WireMockRestClient(mock.url, {
    logLevel: 'silent',
    continueOnFailure: true,
  });
  const stateFields = {
    scenarioName: 'door',
    requiredScenarioState: 'open',
    metadata: { team: 'a' },
  };

  const { id } = await mappings.createMapping(createMapping('/door', 'ajar', stateFields));
  await mappings.updateMapping(id!, createMapping('/door', 'open', stateFields));
  expect(await mappings.getMapping(id!)).toMatchObject({ id, response: { body: 'open' } });
  expect(await mappings.findByMetaData({ equalToJson: { team: 'a' } })).toMatchObject({
    mappings: [{ id }],
  });
  expect(await getBodyOrStatus(mock.url, '/door')).toBe(404);
  await scenarios.setScenarioState('door', 'open');
  expect(await getBodyOrStatus(mock.url, '/door')).toBe('open');
  await scenarios.resetScenario('door');
  expect(await scenarios.getAllScenarios()).toMatchObject({ scenarios: [{ state: 'Started' }] });

  expect(await requests.getCount({ url: '/door' })).toMatchObject({ count: 2 });
  expect(await requests.getUnmatchedRequests()).toMatchObject({ requests: [{ url: '/door' }] });
  expect((await requests.getUnmatchedNearMisses()).nearMisses[0].stubMapping.id).toBe(id);
  expect(
    (await requests.getNearMissesByRequest({ url: '/fil' })).nearMisses[0].stubMapping.request.url,
  ).toBe('/file');
  expect((await requests.getNearMissesByRequestPattern({ url: '/dor' })).nearMisses).toHaveLength(
    2,
  );
  await requests.resetAllRequests();
  expect(await requests.getAllRequests()).toMatchObject({ requests: [] });

  await global.updateGlobalSettings({ fixedDelay: 1 });
  await mappings.saveAllMappings();
  await mappings.deleteAllMappings();
  expect(await getBodyOrStatus(mock.url, '/file')).toBe(404);
  await global.resetAll();
  expect(await mappings.getAllMappings()).toMatchObject({ meta: { total: 2 } });
});

test('wiremock-captain registers, inspects and clears', async () => {
  await using mock = await startMock();
  const captain = new WireMock(mock.url);
  const { id } = await captain.register(
    { method: 'POST', endpoint: '/orders', body: { item: 'tea' }, headers: { 'X-Shop': 'n.*' } },
    { status: 201, body: { id: 7 } },
    {
      requestHeaderFeatures: { 'X-Shop': MatchingAttributes.Matches },
      scenario: {
        scenarioName: 'shop',
        requiredScenarioState: 'Started',
        newScenarioState: 'sold',
      },
    },
  );
  const postOrder = () =>
    fetch(`${mock.url}/orders`, {
      method: 'POST',
      headers: { 'x-shop': 'north' },
      body: '{"item":"tea"}',
    });

  expect(await (await postOrder()).json()).toEqual({ id: 7 });
  expect((await postOrder()).status).toBe(404);
  expect(await captain.getRequestsForAPI('POST', '/orders')).toHaveLength(2);
  expect(await captain.getUnmatchedRequests()).toMatchObject([{ body: '{"item":"tea"}' }]);
  expect(await captain.getAllScenarios()).toMatchObject([{ name: 'shop', state: 'sold' }]);
  await captain.resetAllScenarios();
  expect((await postOrder()).status).toBe(201);

  expect(await captain.getMapping(id)).toMatchObject({ id });
  await captain.deleteMapping(id);
  await captain.clearAll();
  expect([await captain.getAllMappings(), await captain.getAllRequests()]).toEqual([[], []]);
});
