import * as fc from 'fast-check';
import { createMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { createDocument, createMapping, listRoutesWith } from './shop.js';

const ROUTES = [
  'GET /pets',
  'POST /pets',
  'GET /pets/{petId}',
  'DELETE /pets/{petId}',
  'GET /pets/mine',
  'GET /pets/{petId}/photos/{name}.png',
  'GET /orders/{id}',
  'GET /orders/{id}/lines',
  'GET /café',
];
const root = createTempRoot({
  'openapi/shop.json': createDocument(Object.fromEntries(ROUTES.map((route) => [route, [200]])), {
    servers: [{ url: '/v2' }, { url: '/beta' }],
  }),
});

async function createReport(mappings: any[], options = {}) {
  const mock = await createMock({ root, mappings, ...options });
  const report = await mock.coverage();
  await mock.stop();
  return report;
}

describe('a mapping covers the expected operations:', () => {
  test.each([
    ['url', 'GET /v2/pets?limit=1', ['GET /pets']],
    ['urlPath', 'GET /beta/pets', ['GET /pets']],
    ['urlPath', 'GET /v2/pets/7', ['GET /pets/{petId}']],
    ['urlPath', 'GET /v2/pets/mine', ['GET /pets/mine']],
    ['urlPath', 'GET /v2/caf%C3%A9', ['GET /café']],
    ['urlPath', 'ANY /v2/pets/7', ['GET /pets/{petId}', 'DELETE /pets/{petId}']],
    ['urlPathTemplate', 'GET /v2/pets/{id}', ['GET /pets/{petId}']],
    ['urlPathTemplate', 'GET /v2/pets/7/photos/{file}', ['GET /pets/{petId}/photos/{name}.png']],
    ['urlPathTemplate', 'GET /v2/orders/**', ['GET /orders/{id}', 'GET /orders/{id}/lines']],
    ['urlPathPattern', 'GET /v2/pets/\\d+', ['GET /pets/{petId}']],
    ['urlPathPattern', 'GET /v2/pets/[^/]+', ['GET /pets/{petId}', 'GET /pets/mine']],
    ['urlPathPattern', 'GET /v2/pets/mine', ['GET /pets/mine']],
    ['urlPathPattern', 'GET /v2/orders/ord_[A-F]{8}', ['GET /orders/{id}']],
    ['urlPathPattern', 'GET /v2/orders/ord_[A-F]{8}/.*', ['GET /orders/{id}/lines']],
    ['urlPathPattern', 'GET /v2/(pets|orders)/x-\\d', ['GET /pets/{petId}', 'GET /orders/{id}']],
    ['urlPathPattern', 'GET .*/lines', ['GET /orders/{id}/lines']],
    ['urlPathPattern', 'GET (?i)/V2/PETS', ['GET /pets']],
    ['urlPathPattern', 'GET /v2/orders/\\p{Digit}++', ['GET /orders/{id}']],
    ['urlPathPattern', 'GET /v2/orders/\\p{XDigit}{24}', ['GET /orders/{id}']],
    ['urlPathPattern', 'GET \\Q/v2/orders/o.1\\E', ['GET /orders/{id}']],
    ['urlPathPattern', 'GET /v2/orders/[a-z&&[^x]]{6}', ['GET /orders/{id}']],
    ['urlPathPattern', 'GET .*/orders/order_\\d+/lines', ['GET /orders/{id}/lines']],
    ['urlPathPattern', 'GET /v2/pets/7/photos/cat.*', ['GET /pets/{petId}/photos/{name}.png']],
    ['urlPattern', 'GET /v2/pets\\?limit=\\d+&sort=(asc|desc)', ['GET /pets']],
    ['urlPattern', 'POST /v2/pets.*', ['POST /pets']],
  ])('%s %s', async (field, route, expected) => {
    const report = await createReport([createMapping(route, 200, field)]);

    expect(listRoutesWith(report, 'mapped').sort()).toEqual(expected.toSorted());
    expect(report.drift).toEqual([]);
  });
});

test.each([
  ['no URL', { request: { method: 'GET' }, response: {} }],
  ['a regex for every URL', createMapping('ANY .*', 404, 'urlPattern')],
  ['a regex for every URL under the base path', createMapping('GET /v2/.+', 200, 'urlPathPattern')],
  ['a wildcard', createMapping('GET /**')],
  [
    'a proxy',
    { ...createMapping('GET /v2/pets'), response: { proxyBaseUrl: 'http://127.0.0.1:1' } },
  ],
])('a mapping with %s counts as neither coverage nor drift', async (_name, mapping) => {
  const { summary } = await createReport([mapping]);

  expect(summary).toMatchObject({ mapped: { covered: 0 }, drift: 0 });
});

test.each([
  ['urlPath', 'GET /pets', 'GET /v2/pets'],
  ['urlPath', 'PUT /v2/orders/7', 'GET /v2/orders/{id}'],
  ['urlPathTemplate', 'GET /v2/order/{id}', 'GET /v2/orders/{id}'],
  ['urlPathPattern', 'GET /legacy/invoices/.*', undefined],
  ['urlPathPattern', 'GET /legacy/(x{999}){999}', undefined],
])('%s %s is drift', async (field, route, nearest) => {
  const { drift, summary } = await createReport([createMapping(route, 200, field)]);

  expect(drift.map((drifted) => [`${drifted.method} ${drifted.path}`, drifted.nearest])).toEqual([
    [route, nearest],
  ]);
  expect(summary.mapped.covered).toBe(0);
});

test('drift masks the credentials in a URL', async () => {
  const { drift } = await createReport([createMapping('GET /old?api_key=CANARY', 200, 'url')]);

  expect(drift[0]?.path).toBe('/old?api_key=[masked]');
});

test('ignored routes are neither operations nor drift', async () => {
  const ignore = ['GET /pets/{id}', 'ANY /v2/orders/**', 'POST /oauth/token'];
  const mappings = [createMapping('POST /oauth/token'), createMapping('GET /v2/orders/1')];
  const { operations, drift } = await createReport(mappings, { coverage: { ignore } });

  expect(operations).toHaveLength(ROUTES.length - 3);
  expect(operations.map(({ path }) => path)).toContain('/pets/mine');
  expect(drift).toEqual([]);
});

test('a mapping created from a route covers that route, for every URL field', async () => {
  const value = fc.stringMatching(/^[a-z]{1,3}_[0-9]{1,6}$/);
  const field = fc.constantFrom(
    'url',
    'urlPath',
    'urlPathTemplate',
    'urlPathPattern',
    'urlPattern',
  );
  const coversRouteProperty = fc.asyncProperty(
    fc.constantFrom(...ROUTES),
    value,
    field,
    async (route, id, kind) => {
      const concrete = encodeURI(route.replace(' ', '|/v2').replace(/\{\w+\}/g, id)).replace(
        '%7C',
        ' ',
      );
      const report = await createReport([createMapping(concrete, 200, kind)]);
      expect(listRoutesWith(report, 'mapped')).toEqual([route]);
    },
  );

  await fc.assert(coversRouteProperty, { seed: 5, numRuns: 60 });
});

test('a mapping that can never win covers nothing', async () => {
  const report = await createReport([
    { ...createMapping('GET /v2/pets/{id}'), priority: 1 },
    createMapping('GET /v2/pets/mine', 200, 'urlPath'),
  ]);

  expect(listRoutesWith(report, 'mapped')).toEqual(['GET /pets/{petId}']);
  expect(report.drift).toEqual([]);
});

describe('coverage.include', () => {
  const document = createDocument({
    'GET /a': [200],
    'GET /b/{id}': [200],
    'PUT /b/{id}': [200],
    'GET /c': [200],
  });
  Object.assign(document.paths['/a'].get, { tags: ['Billing / EU'] });
  const taggedRoot = createTempRoot({ 'openapi/api.json': document });
  const createIncludedReport = (coverage: object) =>
    createReport([createMapping('GET /a'), createMapping('GET /c'), createMapping('GET /typo')], {
      root: taggedRoot,
      coverage,
    });

  test('limits the operations to routes and tags, and leaves drift as it is', async () => {
    const include = ['Billing / EU', 'ANY /b/**'];
    const { operations, drift, summary } = await createIncludedReport({
      include,
      ignore: ['PUT /b/{x}'],
    });

    expect(operations.map(({ method, path }) => `${method} ${path}`)).toEqual([
      'GET /a',
      'GET /b/{id}',
    ]);
    expect([summary.mapped.percent, drift.map(({ path }) => path)]).toEqual([50, ['/typo']]);
  });

  test('rejects an entry that matches no operation', async () => {
    await expect(createIncludedReport({ include: ['billing / EU'] })).rejects.toThrow(
      'Did you mean "Billing / EU"?',
    );
    await expect(createIncludedReport({ include: [] })).rejects.toThrow(
      'at least one route or tag',
    );
  });
});
