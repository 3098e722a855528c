import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { SPECIFICATION } from './shop.js';

const root = createTempRoot({
  'mappings/get-items.json': {
    request: { method: 'GET', urlPath: '/items', queryParameters: { page: { equalTo: '2' } } },
    response: { body: 'second' },
  },
});
const mock = await startMock({ root, tools: ['mappings', 'authoring'] });
const agent = await connectMcpClient(mock.mcpUrl);
afterAll(() => mock.stop());
beforeEach(() => mock.reset());

const suggestMapping = (request: object) => agent.call('suggest_mapping', { request });

test('a synthetic request is explained, and neither journaled nor passed to a predicate', async () => {
  let predicateCallCount = 0;
  mock.stub('GET /odd', { where: () => ++predicateCallCount > 0 }).reply(200);
  const explainRequest = (url: string) => agent.call('explain_request', { request: { url } });
  expect(await explainRequest('http://shop.example/items?page=2')).toMatchObject({
    verdict: 'matched',
  });
  expect((await explainRequest('/items?page=3')).nearest[0].differences).toEqual([
    { field: 'query page', wanted: '"2"', received: '"3"' },
  ]);
  expect(await explainRequest('/odd')).toMatchObject({ verdict: 'unverifiable' });
  expect([predicateCallCount, mock.requests().length]).toEqual([0, 0]);
  expect(await agent.callExpectingError('explain_request')).toContain('no unmatched request');
  expect(
    await agent.callExpectingError('explain_request', { requestId: 'a', request: { url: '/' } }),
  ).toContain('not both');
});

const createAuthorizationPattern = (pattern: object) => ({
  urlPath: '/a',
  headers: { authorization: pattern },
});
test.each([
  [{ url: '/a?key=abc&n=1' }, '/a?key=[masked]&n=1', 'unverifiable'],
  [{ url: '/a?key=abc&n=2' }, '/a?key=[masked]&n=1', 'unmatched'],
  [{ url: '/b?key=abc' }, '/a?key=[masked]', 'unmatched'],
  [{ urlPattern: '/a/[^/]+\\?key=\\d+' }, '/a/7?key=[masked]', 'unverifiable'],
  [{ urlPathTemplate: '/by/abc/{id}' }, '/by/[masked]/7', 'unverifiable'],
  [{ urlPath: '/by/abc/7' }, '/by/[masked]', 'unmatched'],
  [createAuthorizationPattern({ equalTo: 'Bearer abc' }), '/a', 'unverifiable'],
  [createAuthorizationPattern({ matches: 'Bearer [a-z]+' }), '/a', 'unverifiable'],
  [createAuthorizationPattern({ equalTo: 'Basic abc' }), '/a', 'unmatched'],
  [createAuthorizationPattern({ absent: true }), '/a', 'unmatched'],
])(
  'both tools return the same verdict for a masked request: %j and %s',
  async (request, url, verdict) => {
    mock.stub({ request: { method: 'GET', ...request }, response: {} });
    await fetch(mock.url + url, { headers: { authorization: 'Bearer [masked]' } });
    expect(await agent.call('explain_request')).toMatchObject({ verdict });
    expect(await agent.call('verify_mapping_matches')).toMatchObject({
      [verdict === 'unmatched' ? 'unmatchedCount' : 'notVerifiableCount']: 1,
    });
  },
);

test('a suggestion neither reuses the name of a mapping nor shadows it', async () => {
  const { mapping } = await suggestMapping({ url: '/items' });
  expect(mapping.name).toBe('GET /items (2)');
  await agent.call('create_mapping', { mapping, dryRun: false });
  expect(await (await fetch(`${mock.url}/items?page=2`)).text()).toBe('second');
  expect(await (await fetch(`${mock.url}/items`)).text()).toBe('{}');
});

test('a suggestion matches nothing that changes between runs, and no credential', async () => {
  const id = '3f2b8c1e-1111-4222-8333-944445555666';
  const { mapping } = await suggestMapping({
    method: 'post',
    url: `/carts/${id}?token=abc&size=2`,
    headers: { authorization: 'Bearer Zz1Xx2Cc3' },
    body: { id, at: '2031-01-02T03:04:05Z', note: 'Zz1Xx2Cc3', pin: 1, sku: 'a' },
  });
  expect(mapping.request).toEqual({
    method: 'POST',
    urlPathTemplate: '/carts/{id}',
    queryParameters: { size: { equalTo: '2' } },
    bodyPatterns: [{ equalToJson: { sku: 'a' }, ignoreExtraElements: true }],
  });
});

test('a suggestion uses the requested status of the specification, and reports a violation', async () => {
  await using shop = await startMock({
    root: createTempRoot({ 'openapi/shop.json': SPECIFICATION }),
    tools: ['authoring'],
  });
  const { call } = await connectMcpClient(shop.mcpUrl);
  expect(
    await call('suggest_mapping', { request: { url: '/v1/orders/1' }, status: 404 }),
  ).toMatchObject({
    operation: 'GET /v1/orders/{id}',
    mapping: { response: { status: 404, jsonBody: { error: expect.any(String) } } },
    warnings: [expect.stringContaining('request path id')],
  });
});

test('any suggestion is accepted, and matches its request', async () => {
  const text = fc.oneof(
    fc.string(),
    fc.constantFrom('{a}', '**', ':id', 'é', '${json-unit.x}', 'token'),
  );
  const requests = fc.record({
    method: fc.constantFrom('GET', 'POST'),
    url: fc
      .tuple(fc.array(text, { maxLength: 3 }), fc.dictionary(text, text, { maxKeys: 2 }))
      .map(
        ([path, query]) =>
          `/${path.map(encodeURIComponent).join('/')}?${new URLSearchParams(query).toString()}`,
      ),
    body: fc.oneof(text, fc.dictionary(text, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 })),
  });
  const property = fc.asyncProperty(requests, async (request) => {
    mock.reset();
    await agent.call('create_mapping', {
      mapping: (await suggestMapping(request)).mapping,
      dryRun: false,
    });
    expect((await agent.call('explain_request', { request })).verdict).toBe('matched');
  });
  await fc.assert(property, { seed: 8, numRuns: 40 });
});
