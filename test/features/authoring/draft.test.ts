import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { writeFiles } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { createProject, runTests, RUNNERS } from '../../helpers/runners.js';
import { startAgent } from './agent.js';
import { createRunnerConfiguration, PING_MAPPING, SPECIFICATION } from './shop.js';

const listFailedTests = (tests: Record<string, { status: string }>) =>
  Object.entries(tests).filter(([, { status }]) => status !== 'passed');

test.each(RUNNERS)(
  '%s: drafts pass, and only an edited one closes its gap in coverage',
  async (runner) => {
    const cwd = createProject({
      ...createRunnerConfiguration(runner, { coverage: { responses: 100 } }),
      'package.json': { scripts: { test: runner } },
      'mocks/openapi/shop.json': SPECIFICATION,
      'mocks/mappings/ping.json': PING_MAPPING,
      'test/ping.test.js': "test('ping', () => fetch(process.env.SHOP_URL + '/v1/ping'));",
    });
    const readCoverageSummary = () =>
      JSON.parse(readFileSync(join(cwd, '.mockwright/coverage/coverage.json'), 'utf8')).summary;
    expect((await runTests(runner, cwd)).code).toBe(1);
    expect(readCoverageSummary().responses).toMatchObject({ covered: 1, total: 9 });

    await using agent = await startAgent(cwd);
    const coverage = await agent.call('report_coverage');
    expect(coverage).toMatchObject({
      source: 'mock',
      lastRun: { summary: readCoverageSummary(), shortfalls: [{ measure: 'responses' }] },
    });
    expect(await agent.call('report_coverage', { source: 'lastRun' })).toMatchObject(
      coverage.lastRun,
    );
    const firstDraft = await agent.call('draft_test');
    expect(firstDraft).toMatchObject({ runner, covers: ['GET /v1/orders/{id} 200'], gapCount: 7 });
    expect((await agent.call('draft_test', { operation: 'getOrder' })).covers).toHaveLength(2);
    expect(await agent.callExpectingError('draft_test', { operation: 'getOrders' })).toContain(
      '"getOrder"?',
    );
    expect(
      await agent.callExpectingError('draft_test', { operation: 'GET /ping', status: 418 }),
    ).toContain('does not document the status 418');
    const remainingDrafts = firstDraft.gaps.map((operation: string) =>
      agent.call('draft_test', { operation }),
    );
    const drafts = [firstDraft, ...(await Promise.all(remainingDrafts))];
    expect(drafts.flatMap(({ warnings }) => warnings)).toEqual([]);
    // One test file runs faster than eight.
    const bodies = drafts.slice(1).map(({ code }) => code.slice(code.indexOf('\ntest(')));
    const code = firstDraft.code + bodies.join('');
    // The drafts of all but the last gap are edited.
    const editedCode = code.replace(
      /'x-mockwright-draft': 'true',?(?=[^]*x-mockwright-draft)/g,
      '',
    );
    writeFiles(cwd, { [firstDraft.file]: editedCode });

    const secondRun = await runTests(runner, cwd);
    expect(listFailedTests(secondRun.tests)).toEqual([]);
    expect(secondRun.code, secondRun.output).toBe(1);
    expect(readCoverageSummary().responses).toMatchObject({ covered: 8, total: 9 });
    expect((await agent.call('draft_test')).covers).toEqual(drafts.at(-1).covers);
  },
);

const INJECTION_TEXT = '\'); throw new Error(`${1}`); // \\ \u2028 */ </script>\n"é😀';

test('a draft from the journal escapes injected code, and contains no credential', async () => {
  const cwd = createProject({
    'mocks/mappings/ping.json': PING_MAPPING,
    'mocks/mappings/me.json': {
      request: { urlPath: '/me', headers: { Authorization: { equalTo: 'Bearer q7w8e9r0t1' } } },
      response: { jsonBody: { name: 'Ada' } },
    },
    'mocks/scenarios/busy/scenario.properties': 'extends=default',
    'jest.config.json': { transform: {} },
    'vitest.config.mjs': "export default { test: { pool: 'threads' } };",
    'api/mocks/openapi/shop.json': SPECIFICATION,
  });
  await using mock = await startMock({
    root: join(cwd, 'mocks'),
    scenario: 'busy',
    tools: ['authoring'],
  });
  await using contractMock = await startMock({
    root: join(cwd, 'api/mocks'),
    tools: ['authoring'],
  });
  const sendPost = (url: string, body: BodyInit, type = 'application/json') =>
    fetch(url, { method: 'POST', body, headers: { 'content-type': type } });
  const data = `{"__proto__":{"a":1},${JSON.stringify(INJECTION_TEXT)}:${JSON.stringify(INJECTION_TEXT)}}`;
  mock.stub('POST /echo').reply(({ text }) => ({ body: text }));
  mock.stub('GET /job').reply(200, JSON.parse(data));
  mock.stub('GET /job').reply(503).times(1);
  mock.stub('GET /moved').reply(302, undefined, { location: '/job' });
  mock.stub('GET /broken').fault('EMPTY_RESPONSE');
  mock.stub('POST /bytes').reply(200, Buffer.from([0, 255]));
  await fetch(`${mock.url}/v1/ping`);
  mock.stub('GET /v1/ping').reply(200, { ok: 'from a stub' });
  await fetch(`${mock.url}/v1/ping`);
  await fetch(`${mock.url}/me`, { headers: { authorization: 'Bearer q7w8e9r0t1' } });
  await fetch(
    `${mock.url}/by/q7w8e9r0t1/it's/:a/*?q=${encodeURIComponent(INJECTION_TEXT)}&r=1&r=2`,
  );
  await sendPost(`${mock.url}/echo`, data);
  await sendPost(`${mock.url}/echo`, INJECTION_TEXT, 'text/plain');
  await sendPost(`${mock.url}/echo`, '{"id":12345678901234567890,"password":"hunter22"}');
  await sendPost(`${mock.url}/echo`, 'a=1&token=z9y8x7w6', 'application/x-www-form-urlencoded');
  await sendPost(`${mock.url}/echo`, 'x'.repeat(100_000), 'text/plain');
  await sendPost(`${mock.url}/bytes`, new Uint8Array([255, 0]), 'application/octet-stream');
  await fetch(`${mock.url}/job`);
  await fetch(`${mock.url}/job`);
  await fetch(`${mock.url}/moved`, { redirect: 'manual' });
  await fetch(`${mock.url}/broken`).catch(() => {});
  await sendPost(`${contractMock.url}/v1/cards`, '{"cvc":987}');

  const agent = await connectMcpClient(mock.mcpUrl);
  const contractAgent = await connectMcpClient(contractMock.mcpUrl);
  for (const runner of RUNNERS) {
    const { code } = await agent.call('draft_test', { runner, title: INJECTION_TEXT });
    const card = await contractAgent.call('draft_test', { runner, title: 'card' });
    expect(code + card.code).not.toMatch(/q7w8e9r0t1|hunter22|z9y8x7w6|\b987\b/);
    expect(code).toContain("mock.selectScenario('busy');");
    expect(code.match(/stub\('GET \/v1\/ping'\).*/g)).toEqual([
      expect.stringContaining('from a stub'),
    ]);
    writeFiles(cwd, { [`${runner}/a.test.js`]: code, [`${runner}/b.test.js`]: card.code });
    const { tests, output } = await runTests(runner, cwd, [`${runner}/`]);
    expect(Object.keys(tests), output).toHaveLength(2);
    expect(listFailedTests(tests)).toEqual([]);
  }
  expect(await agent.callExpectingError('draft_test', { requestIds: ['x'] })).toContain(
    'no request with',
  );
});
