import { startMock } from 'mockwright';
import { expect, test, vi } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { callAdminApi, MAPPING_ID, createMapping, getBodyOrStatus } from './admin-client.js';

test('both ports serve the API, behind the access guard', async () => {
  await using mock = await startMock();
  for (const baseUrl of [mock.url, mock.managementUrl]) {
    expect((await callAdminApi(baseUrl, 'GET /health')).json.status).toBe('healthy');
    for (const headers of [
      { host: 'mock.example' },
      { origin: 'https://page.example' },
      { 'x-forwarded-for': '203.0.113.7' },
    ]) {
      const { status } = await callAdminApi(
        baseUrl,
        'POST /mappings',
        createMapping('/a', 'a'),
        headers,
      );
      expect(status).toBe(403);
    }
  }
  expect((await callAdminApi(mock.url, 'GET /mappings')).json.mappings).toEqual([]);
  expect(mock.requests()).toEqual([]);
});

test('an allowed origin gets a preflight response, and still needs the token', async () => {
  const origin = 'http://localhost:3000';
  const token = 'a-token-that-is-long-enough-to-be-taken';
  await using mock = await startMock({
    mcp: { authenticator: 'BEARER_TOKEN', token, allowedOrigins: [origin] },
  });
  const preflightHeaders = { origin, 'access-control-request-headers': 'authorization' };
  expect(
    await callAdminApi(mock.url, 'OPTIONS /mappings', undefined, preflightHeaders),
  ).toMatchObject({
    status: 200,
    headers: {
      'access-control-allow-origin': origin,
      'access-control-allow-headers': 'authorization',
    },
  });
  expect((await callAdminApi(mock.url, 'GET /mappings', undefined, { origin })).status).toBe(403);
  const authorizedHeaders = { origin, authorization: `Bearer ${token}` };
  expect((await callAdminApi(mock.url, 'GET /mappings', undefined, authorizedHeaders)).status).toBe(
    200,
  );
});

test.each([
  ['GET /mapings', undefined, 404, 'Did you mean "GET /mappings"?'],
  ['GET /mappings?limit=-1', undefined, 400, 'limit must be a non-negative integer, but is "-1".'],
  ['GET /mappings/%zz', undefined, 400, 'is not a valid UUID'],
  ['POST /mappings', '{\n"request": {,}}', 422, 'The request body:2:'],
  [
    'POST /mappings',
    { response: { bdy: 1 } },
    422,
    'response.bdy is not a known field. Did you mean "body"?',
  ],
  ['POST /mappings', `${'['.repeat(50_000)}${']'.repeat(50_000)}`, 413, 'levels at most'],
  ['POST /mappings/import', {}, 422, 'send {"mappings": [...]}'],
  ['POST /mappings/import', { mappings: [{}, 1] }, 422, 'mappings[1]'],
  ['POST /mappings/find-by-metadata', {}, 422, 'needs one of'],
  ['POST /requests/count', { urlPattern: '(' }, 422, 'urlPattern'],
  ['POST /requests/remove', [], 422, 'must be an object'],
  ['POST /near-misses/request', { headers: { a: 1 } }, 422, 'headers.a'],
  ['POST /settings', { fixedDelay: -1 }, 422, 'fixedDelay'],
])('%s explains invalid input', async (route, body, status, message) => {
  await using mock = await startMock();
  const response = await callAdminApi(mock.url, route, body);
  expect(response.error).toContain(message);
  expect(response.status).toBe(status);
});

test('a request can be read and deleted by its id, and a long journal is returned completely', async () => {
  const body = 'é'.repeat(40_000);
  await using mock = await startMock({ mappings: [createMapping('/big', body)] });
  for (let count = 0; count < 5; count++) await getBodyOrStatus(mock.url, '/big');
  const { requests } = (await callAdminApi(mock.url, 'GET /requests')).json;
  expect(requests.map((event: any) => event.response.body)).toEqual(Array(5).fill(body));
  expect((await callAdminApi(mock.url, `GET /requests/${requests[1].id}`)).json).toEqual(
    requests[1],
  );
  await callAdminApi(mock.url, `DELETE /requests/${requests[1].id}`);
  expect(mock.requests()).toHaveLength(4);
});

test('a count is rejected once the journal has evicted requests', async () => {
  await using mock = await startMock({ journalLimit: 1, mappings: [createMapping('/a', 'a')] });
  await getBodyOrStatus(mock.url, '/a');
  await getBodyOrStatus(mock.url, '/a');
  expect((await callAdminApi(mock.url, 'POST /requests/count', {})).error).toContain(
    'The journal is incomplete',
  );
  expect((await callAdminApi(mock.url, 'GET /requests')).json.requests).toHaveLength(1);
  await callAdminApi(mock.url, 'DELETE /requests');
  expect((await callAdminApi(mock.url, 'POST /requests/count', {})).json.count).toBe(0);
});

test('a reset cannot hide an unmatched request from the test', async () => {
  await using mock = await startMock();
  await getBodyOrStatus(mock.url, '/lost');
  await callAdminApi(mock.url, 'POST /reset');
  expect(() => mock.verify()).toThrow('GET /lost');
});

test('a reset preserves the selected scenario, and a bulk delete preserves inherited mappings', async () => {
  const root = createTempRoot({
    'mappings/a.json': createMapping('/a', 'inherited', { id: MAPPING_ID }),
    'scenarios/down/scenario.properties': 'extends=default',
    'scenarios/down/mappings/a.json': createMapping('/a', 'down'),
  });
  await using mock = await startMock({ root });
  mock.selectScenario('down');
  await callAdminApi(mock.url, 'POST /reset');
  expect(await getBodyOrStatus(mock.url, '/a')).toBe('down');
  await callAdminApi(mock.url, 'DELETE /mappings');
  expect(await getBodyOrStatus(mock.url, '/a')).toBe('inherited');
  expect((await callAdminApi(mock.url, `DELETE /mappings/${MAPPING_ID}`)).error).toContain(
    'inherits',
  );
});

test('shutdown responds, and then closes the ports', async () => {
  const mock = await startMock();
  const { url } = mock;
  expect((await callAdminApi(url, 'POST /shutdown')).status).toBe(200);
  await vi.waitFor(() => expect(callAdminApi(url, 'GET /health')).rejects.toThrow(), 20_000);
});
