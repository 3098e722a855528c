import { expect, test } from 'vitest';
import { createProject, RUNNERS, runTests } from '../../helpers/runners.js';
import { readFiles, writeFiles } from '../../helpers/temp-directory.js';
import { startAgent } from './agent.js';
import { createRunnerConfiguration, PING_MAPPING, SPECIFICATION } from './shop.js';

const TOKEN = 'k3Jd8s0Zq1';

const createPrelude = (runner: string) => `${
  runner === 'vitest'
    ? "import { setupMock } from 'mockwright/vitest';"
    : "const { setupMock } = require('mockwright/jest');"
}
const mock = setupMock();
async function call(path, body) {
  const headers = { authorization: 'Bearer ' + process.env.TOKEN, 'content-type': 'application/json' };
  const init = body ? { method: 'POST', headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(process.env.SHOP_URL + path, init);
  if (!response.ok) throw new Error('The shop responded ' + response.status);
  return response.status === 204 ? undefined : response.json();
}
`;

const SIX_FAILURES = `
test('missing mapping', async () => expect((await call('/v1/orders/7')).state).toBe('paid'));
test('invalid request', () => call('/v1/form', { text: 'a' }));
test('invalid mapping', async () => expect((await call('/v1/orders/6')).id).toBe(6));
test('misspelled path', () => call('/v1/order/6'));
test('undocumented status', async () => {
  mock.stub('GET /v1/orders/9').reply(410);
  await expect(call('/v1/orders/9')).rejects.toThrow('410');
});
test('wrong assertion', async () => expect((await call('/v1/ping')).ok).toBe(false));`;

const INVALID_MAPPING = {
  request: { method: 'GET', urlPath: '/v1/orders/6' },
  response: { jsonBody: { id: 6, state: 'shipped', note: 'preserved' } },
};

const getCausesByTest = ({ causes }: any) =>
  Object.fromEntries(
    causes.flatMap((cause: any) =>
      cause.tests.map((name: string) => [name.split(' > ')[1], cause]),
    ),
  );

test.each(RUNNERS)(
  '%s: one call diagnoses six failures, and its mappings fix two',
  async (runner) => {
    // The document is outside the root, so only the runner's configuration names it.
    const cwd = createProject({
      ...createRunnerConfiguration(runner, { openapi: 'api/shop.json' }),
      'api/shop.json': SPECIFICATION,
      'mocks/mappings/ping.json': PING_MAPPING,
      'mocks/mappings/order.json': INVALID_MAPPING,
      'shop.test.js': createPrelude(runner) + SIX_FAILURES,
    });
    const { output } = await runTests(runner, cwd, [], { TOKEN });
    await using agent = await startAgent(cwd);
    const filesBefore = readFiles(cwd);
    const diagnosis = await agent.call('diagnose_failures');
    expect(JSON.stringify(diagnosis).length).toBeLessThan(output.length * 0.75);
    const causes = getCausesByTest(diagnosis);
    expect(causes).toMatchObject({
      'missing mapping': {
        verdict: 'mock',
        mapping: { response: { jsonBody: { state: 'paid' } } },
      },
      'invalid request': {
        verdict: 'app',
        differences: [{ field: 'request header content-type' }],
      },
      'invalid mapping': {
        verdict: 'mock',
        source: 'mocks/mappings/order.json:1',
        differences: [{ field: 'response body $.state', received: '"shipped"' }],
        mapping: { response: { jsonBody: { id: 6, state: 'open', note: 'preserved' } } },
      },
      'misspelled path': { verdict: 'app', differences: [{ wanted: '/v1/orders/{id}' }] },
      'undocumented status': { verdict: 'contract', differences: [{ received: '410' }] },
      'wrong assertion': { verdict: 'app', inferred: true, requests: ['GET /v1/ping -> 200'] },
    });
    expect(diagnosis.causes.filter(({ mapping }: any) => mapping)).toHaveLength(2);
    expect(readFiles(cwd)).toEqual(filesBefore);
    expect((await agent.call('list_received_requests')).total).toBe(0);

    const { tests } = await agent.call('list_failed_tests', { search: 'invalid mapping' });
    await agent.call('load_failed_test', { id: tests[0].id });
    const contractViolations = [{ differences: [{ field: 'response body $.state' }] }];
    expect(await agent.call('explain_request')).toMatchObject({ contractViolations });
    expect(await agent.call('verify_mapping_matches')).toMatchObject({ contractViolations });

    const { mappingId: id, mapping } = causes['invalid mapping'];
    const changes = [
      await agent.call('update_mapping', { id, mapping, dryRun: false }),
      await agent.call('create_mapping', {
        mapping: causes['missing mapping'].mapping,
        dryRun: false,
      }),
    ];
    expect(changes.map((change) => change.contractViolations)).toEqual([undefined, undefined]);
    expect((await agent.call('verify_mapping_matches')).contractViolationCount).toBe(0);
    expect(getCausesByTest(await agent.call('diagnose_failures'))).toMatchObject({
      'missing mapping': { verdict: 'none' },
      'invalid mapping': { verdict: 'none' },
    });

    await runTests(runner, cwd, [], { TOKEN });
    expect((await agent.call('diagnose_failures')).failedTestCount).toBe(4);
    expect(await agent.callExpectingError('draft_test')).toContain('a test that has run again');
    expect(agent.transcript.join()).not.toContain(TOKEN);
  },
);

const OTHER_FAILURES = `
test.each([1, 2, 3, 4, 5, 6, 7])('shared %i', () => call('/v1/orders/8'));
test('first query', () => call('/v1/orders/10?a=1'));
test('second query', () => call('/v1/orders/10?a=2'));
test('other body', async () => {
  mock.stub('POST /v1/cards', { json: { cvc: 100, kind: 'a' } }).reply(204);
  await call('/v1/cards', { cvc: 100, kind: 'b' }).catch(() => {});
});
test('exhausted stub', async () => {
  mock.stub('GET /v1/orders/11').times(1).reply(404);
  await call('/v1/orders/11').catch(() => call('/v1/orders/11'));
});
test('misspelled stub', async () => {
  mock.stub('GET /v1/order/12').reply(200, {});
  await call('/v1/orders/12');
});
test('invalid stub', async () => {
  mock.stub('GET /v1/orders/13').reply(() => ({ body: { id: 13 } }));
  await call('/v1/orders/13');
});
test('late stub', async () => {
  await call('/v1/orders/14').catch(() => mock.stub('GET /v1/orders/14').reply(404));
});
test('undocumented route', () => call('/v1/invoices'));
test('broken template', () => call('/v1/orders/5'));
test('masked value', async () => {
  mock.stub('POST /v1/cards').reply(204);
  await call('/v1/cards', { cvc: '987' });
});
test('other scenario', async () => {
  mock.selectScenario('empty');
  await call('/v1/ping');
});
describe('allowed', () => {
  const lenientMock = setupMock({ onUnmatched: 'allow' });
  test('miss', async () => expect((await fetch(lenientMock.url + '/a')).status).toBe(200));
});`;

test('tells the other causes apart, and groups the tests that share one', async () => {
  const cwd = createProject({
    ...createRunnerConfiguration('vitest', {}),
    'mocks/openapi/shop.json': SPECIFICATION,
    'mocks/scenarios/empty/scenario.properties': '',
    'mocks/mappings/template.json': {
      request: { urlPath: '/v1/orders/5' },
      response: { body: '{{nope 1}}', transformers: ['response-template'] },
    },
    'shop.test.js': createPrelude('vitest') + OTHER_FAILURES,
  });
  await runTests('vitest', cwd, [], { TOKEN });
  await using agent = await startAgent(cwd);
  const diagnosis = await agent.call('diagnose_failures');
  const causes = getCausesByTest(diagnosis);
  expect(causes).toMatchObject({
    'shared 1': { verdict: 'mock', testCount: 7 },
    'other body': { verdict: 'app', differences: [{ field: 'body $.kind', received: '"b"' }] },
    'exhausted stub': { verdict: 'app', differences: [{ field: 'times' }] },
    'misspelled stub': { verdict: 'mock', fix: 'Correct the route at source.' },
    'invalid stub': { verdict: 'mock', validResponse: { jsonBody: { id: 13, state: 'open' } } },
    'late stub': { verdict: 'mock', reason: expect.stringContaining('not active yet') },
    'undocumented route': {
      verdict: 'contract',
      mapping: { request: { urlPath: '/v1/invoices' } },
    },
    'broken template': { verdict: 'mock', error: expect.stringContaining('no helper "nope"') },
    'masked value': { verdict: 'app', error: expect.stringContaining('request body $.cvc') },
    'other scenario': { verdict: 'mock', scenario: 'empty' },
    allowed: { verdict: 'app', requests: ['GET /a -> 404'] },
  });
  for (const name of ['first query', 'second query'])
    await agent.call('create_mapping', { mapping: causes[name].mapping, dryRun: false });
  expect(await agent.call('diagnose_failures', { search: 'shared', limit: 1 })).toMatchObject({
    failedTestCount: 7,
    causeCount: 1,
  });
  writeFiles(cwd, { 'mocks/mappings/broken.json': '{' });
  expect((await agent.call('diagnose_failures')).causes).toContainEqual(
    expect.objectContaining({ verdict: 'unknown', error: expect.stringContaining('broken.json') }),
  );
  expect(agent.transcript.join()).not.toMatch(new RegExp(`${TOKEN}|\\b987\\b`));
});
