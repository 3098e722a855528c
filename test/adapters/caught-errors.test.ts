import { join } from 'node:path';
import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { SHOP_TEXT } from '../features/openapi/support.js';
import { connectMcpClient } from '../helpers/mcp.js';
import { createProject, runTests, RUNNERS } from '../helpers/runners.js';

const IMPORTS = {
  vitest: "import { setupMock } from 'mockwright/vitest';",
  jest: "const { setupMock } = require('mockwright/jest');",
};

const CASES = `
const mock = setupMock({ root: 'mocks' });
const tlsMock = setupMock({ https: true });
const sendRequest = (url, init) => fetch(url, init).catch(() => {});
test('method', () => sendRequest(mock.url + '/it', { method: 'patch' }));
test('scheme', () => sendRequest(mock.url.replace('http:', 'https:')));
test('certificate', () => sendRequest(tlsMock.url));
test('template', async () => {
  mock.stub({ request: {}, response: { body: "{{xPath request.body '/a'}}", transformers: ['response-template'] } });
  await sendRequest(mock.url, { method: 'POST', body: '<a' });
});
test('delay', async () => {
  mock.stub('GET /v2/orders/{id}').reply(200, { id: 7, total: 5 }).delay(60000);
  await sendRequest(mock.url + '/v2/orders/seven', { signal: abortOnRequest() });
});
test('pending function', async () => {
  mock.stub('GET /v2/orders/{id}').reply(() => new Promise(() => {}));
  sendRequest(mock.url + '/v2/orders/seven');
  await mock.waitForRequest('GET /v2/orders/{id}');
});
test('multipart', async () => {
  mock.stub('POST /login', { form: { password: null } }).reply(200);
  mock.stub('POST /profile', { form: { user: 'ada' } }).reply(200);
  const body = new FormData();
  body.append('user', 'ada');
  body.append('password', 'hunter2');
  for (const path of ['/profile', '/login?next=home']) await sendRequest(mock.url + path, { method: 'POST', body });
});
test('no request', () => {});
function abortOnRequest() {
  const controller = new AbortController();
  mock.waitForRequest('ANY /**').then(() => controller.abort());
  return controller.signal;
}`;

test.each(RUNNERS)('in %s, an error that the app catches fails its own test', async (runner) => {
  const cwd = createProject({
    'mocks/openapi/shop.yaml': SHOP_TEXT,
    'a.test.js': IMPORTS[runner] + CASES,
  });
  const { tests } = await runTests(runner, cwd);
  const createFailure = (text: string) => ({
    status: 'failed',
    errors: [expect.stringContaining(text)],
  });
  expect(tests).toEqual({
    method: createFailure('Use "PATCH"'),
    scheme: createFailure('this port serves plain HTTP'),
    certificate: createFailure("does not trust the mock's TLS certificate"),
    template: createFailure('the input is not valid XML'),
    delay: createFailure('request path id'),
    'pending function': createFailure('request path id'),
    multipart: createFailure('form password'),
    'no request': { status: 'passed', errors: [] },
  });

  await using mock = await startMock({
    root: join(cwd, 'mocks'),
    tools: ['mappings', 'authoring'],
  });
  const agent = await connectMcpClient(mock.mcpUrl);
  const [{ id }] = (await agent.call('list_failed_tests', { search: 'multipart' })).tests;
  await agent.call('load_failed_test', { id });
  expect(await agent.call('verify_mapping_matches')).toMatchObject({
    matchedCount: 1,
    unmatchedRequests: [{ differences: [{ field: 'form password' }] }],
  });
  expect((await agent.call('suggest_mapping')).mapping.request).toEqual({
    method: 'POST',
    urlPath: '/login',
    queryParameters: { next: { equalTo: 'home' } },
  });
});
