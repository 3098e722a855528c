import { expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { runCli } from '../../helpers/process.js';
import { SHOP_TEXT } from './support.js';

const createOrderMapping = (id: number, response: object, extraFields: object = {}) => ({
  request: { method: 'GET', url: `/v2/orders/${id}` },
  response,
  ...extraFields,
});
const createListMapping = (request: object, response: object) => ({
  request: { method: 'GET', urlPath: '/v2/orders', ...request },
  response,
});

test('check validates static responses against the contract in every scenario', async () => {
  const transformers = ['response-template'];
  const root = createTempRoot({
    'openapi/shop.yaml': SHOP_TEXT,
    '__files/order.json': { id: 1, total: 1 },
    'mappings/good-file.json': createOrderMapping(1, { bodyFileName: 'order.json' }),
    'mappings/good-template.json': createOrderMapping(2, {
      body: '{"id": {{request.path.2}}}',
      transformers,
    }),
    'mappings/good-5xx.json': createOrderMapping(3, { status: 500, body: 'down' }),
    'mappings/good-fault.json': createOrderMapping(4, { fault: 'EMPTY_RESPONSE' }),
    'mappings/good-exempt.json': createOrderMapping(
      5,
      { body: 'x' },
      { metadata: { contract: false } },
    ),
    'mappings/good-rejection.json': createListMapping(
      { queryParameters: { limit: { equalTo: 'x' } } },
      { status: 409 },
    ),
    'mappings/bad-body.json': createOrderMapping(6, { jsonBody: { id: 1, total: '1' } }),
    'mappings/bad-template-status.json': createOrderMapping(7, {
      status: 202,
      body: '{{now}}',
      transformers,
    }),
    'mappings/bad-regex.json': createListMapping(
      { urlPath: undefined, urlPathPattern: '/v2/orders/9\\d+' },
      { jsonBody: [] },
    ),
    'mappings/bad-base-path.json': createListMapping({ urlPath: '/orders' }, { jsonBody: [] }),
    'scenarios/other/scenario.properties': 'extends=default',
    'scenarios/other/__files/order.json': { id: 1 },
  });
  await runCli(['generate', 'shop.yaml', '--root', root]);

  const { stdout, code } = await runCli(['check', '--json', '--root', root]);

  const violations = JSON.parse(stdout).findings.filter(({ rule }: any) => rule === 'contract');
  expect(violations.map(({ file }: any) => file.split('/').at(-1)).sort()).toEqual([
    'bad-base-path.json',
    'bad-body.json',
    'bad-regex.json',
    'bad-template-status.json',
    'good-file.json',
  ]);
  expect(violations.find(({ file }: any) => file.includes('good')).message).toContain(
    'scenario "other"',
  );
  expect(code).toBe(1);
});
