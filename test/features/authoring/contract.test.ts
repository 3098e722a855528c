import { startMock } from 'mockwright';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { connectMcpClient } from '../../helpers/mcp.js';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { SPECIFICATION } from './shop.js';

const mock = await startMock({
  root: createTempRoot({ 'openapi/shop.json': SPECIFICATION }),
  tools: ['mappings', 'authoring'],
});
const { call } = await connectMcpClient(mock.mcpUrl);
beforeEach(() => mock.reset());
afterAll(() => mock.stop());

const ORDER = { jsonBody: { id: 7, state: 'paid' } };
const GET_ORDER = { method: 'GET', urlPath: '/v1/orders/7' };
const createCardPattern = (equalToJson: object) => ({
  method: 'POST',
  urlPath: '/v1/cards',
  bodyPatterns: [{ equalToJson, ignoreExtraElements: true }],
});

const listFields = ({ contractViolations = [] }: any) =>
  contractViolations.flatMap(({ differences }: any) => differences.map(({ field }: any) => field));

test.each([
  [{ request: GET_ORDER, response: ORDER }, []],
  [{ request: GET_ORDER, response: { jsonBody: { id: 7 } } }, ['response body $.state']],
  [{ request: GET_ORDER, response: { status: 201 } }, ['response status']],
  [{ request: GET_ORDER, response: { status: 201 }, metadata: { contract: false } }, []],
  [{ request: { ...GET_ORDER, method: 'PUT' }, response: ORDER }, ['request method']],
  [{ request: { ...GET_ORDER, urlPath: '/v1/orders/1' }, response: ORDER }, ['request path id']],
  [{ request: { ...GET_ORDER, urlPath: '/v1/orders/1' }, response: { status: 404 } }, []],
  [{ request: createCardPattern({ cvc: 1 }), response: { status: 204 } }, ['request body $.cvc']],
  [{ request: createCardPattern({ other: 1 }), response: { status: 204 } }, []],
])('each tool reports the violations of %j', async (mapping, fields) => {
  expect(listFields(await call('create_mapping', { mapping }))).toEqual(fields);
  const { id, ...created } = await call('create_mapping', { mapping, dryRun: false });
  expect(listFields(created)).toEqual(fields);
  expect(listFields(await call('update_mapping', { id, mapping }))).toEqual(fields);
  expect(listFields(await call('verify_mapping_matches', { id }))).toEqual(fields);
});

test('a mapping that would accept an invalid request in the journal is reported', async () => {
  await fetch(`${mock.url}/v1/orders/1`);
  expect(listFields(await call('explain_request'))).toEqual(['request path id']);
  const mapping = { request: { urlPathTemplate: '/v1/orders/{id}' }, response: ORDER };
  const created = await call('create_mapping', { mapping, dryRun: false });
  expect(listFields(created)).toEqual(['request path id']);
  expect(await call('verify_mapping_matches')).toMatchObject({ contractViolationCount: 1 });
});

test('a template is checked by the response that it rendered', async () => {
  const body = '{"id": "{{request.path.[2]}}", "state": "paid"}';
  mock.stub({ request: GET_ORDER, response: { body, transformers: ['response-template'] } });
  await fetch(`${mock.url}/v1/orders/7`);
  expect(listFields(await call('verify_mapping_matches'))).toEqual(['response body $.id']);
});
