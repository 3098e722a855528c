import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFiles } from '../../helpers/temp-directory.js';
import { createProject, runTests } from '../../helpers/runners.js';
import { startAgent } from './agent.js';
import { createRunnerConfiguration, PING_MAPPING, SPECIFICATION } from './shop.js';

const TOKEN = 'k3Jd8s0Zq1';
const SUITE = `test('shows a paid order', async () => {
  const headers = { authorization: 'Bearer ' + process.env.TOKEN };
  const response = await fetch(process.env.SHOP_URL + '/v1/orders/7?expand=items', { headers });
  if (!response.ok) throw new Error('The shop rejected ' + process.env.TOKEN);
  expect((await response.json()).state).toBe('paid');
});`;

test('an agent fixes a failing suite, and never sees or writes its token', async () => {
  const cwd = createProject({
    ...createRunnerConfiguration('vitest', {}),
    'mocks/openapi/shop.json': SPECIFICATION,
    'mocks/mappings/ping.json': PING_MAPPING,
    'mocks/mappings/order.json': {
      request: { method: 'GET', urlPath: '/v1/orders/6' },
      response: { jsonBody: { id: 6, state: 'open' } },
    },
    'orders.test.js': SUITE,
  });
  const runSuite = async () => (await runTests('vitest', cwd, [], { TOKEN })).code;
  const readWrittenFiles = () =>
    JSON.stringify(['.mockwright', 'mocks'].map((name) => readFiles(join(cwd, name))));
  await using agent = await startAgent(cwd);
  expect(await runSuite()).toBe(1);
  expect(readWrittenFiles()).not.toContain(TOKEN);

  const { tests } = await agent.call('list_failed_tests');
  expect(tests).toMatchObject([
    { name: 'shows a paid order', error: 'The shop rejected [masked]' },
  ]);
  const loaded = await agent.call('load_failed_test', { id: tests[0].id });
  const [{ id: requestId, headers }] = loaded.unmatchedRequests;
  expect(headers.authorization).toBe('Bearer [masked]');
  expect(await agent.call('verify_mapping_matches')).toMatchObject({ unmatchedCount: 1 });

  const explanation = await agent.call('explain_request', { requestId });
  expect(explanation.nearest[0].differences).toEqual([
    { field: 'path', wanted: '/v1/orders/6', received: '/v1/orders/7' },
  ]);
  const suggestion = await agent.call('suggest_mapping', { requestId });
  const { mapping } = suggestion;
  expect(mapping.response.jsonBody).toEqual({ id: 7, state: 'paid' });
  const filesBefore = readFiles(join(cwd, 'mocks'));
  expect(await agent.call('create_mapping', { mapping })).toMatchObject({ dryRun: true });
  expect(readFiles(join(cwd, 'mocks'))).toEqual(filesBefore);
  const created = await agent.call('create_mapping', { mapping, dryRun: false });
  expect(JSON.parse(readFileSync(join(cwd, created.file), 'utf8'))).toMatchObject(mapping);
  const verification = await agent.call('verify_mapping_matches');
  expect(verification).toMatchObject({ matchedCount: 1, unmatchedCount: 0 });
  await agent.call('draft_test');

  expect(await runSuite()).toBe(0);
  expect((await agent.call('list_failed_tests')).tests).toEqual([]);
  expect(agent.transcript.join() + readWrittenFiles()).not.toContain(TOKEN);
});
