import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { beforeAll, describe, expect, test } from 'vitest';
import { readFiles, writeFiles } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { createProject, runTests, RUNNERS } from '../../helpers/runners.js';
import { createRunnerConfiguration, PING_MAPPING } from './shop.js';

const CASES = readFileSync(join(import.meta.dirname, 'fixtures/cases.js'), 'utf8');
const IMPORTS = {
  vitest: "import { vi as runner } from 'vitest'; import { setupMock } from 'mockwright/vitest';",
  jest: "const runner = jest; const { setupMock } = require('mockwright/jest');",
};
const TWO_MOCKS = `const other = setupMock({ onUnmatched: 'allow' });
test('name in two files', async () => {
  await fetch(other.url, { headers: { authorization: 'Bearer Oo1Tt2Hh3' } });
  throw new Error('saw Oo1Tt2Hh3');
});`;
const SECRETS = /Kk2Jj|Oo1Tt|Aa1B|Rr4Tt|Ww1Ee|swordfish|Cc7Vv|Qq7|Ss5Dd|Lq9x7|Pp1Oo|\b471108\b/;

describe.each(RUNNERS)('%s', (runner) => {
  const cwd = createProject({
    ...createRunnerConfiguration(runner, {}),
    'mocks/mappings/ping.json': PING_MAPPING,
    'mocks/mappings/private.json': {
      request: { urlPath: '/private', headers: { Authorization: { equalTo: 'Bearer Pp1Oo2Ii3' } } },
      response: {},
    },
    'mocks/scenarios/busy/scenario.properties': 'extends=default',
    'a.test.js': IMPORTS[runner] + CASES,
    'b.test.js': IMPORTS[runner] + TWO_MOCKS,
  });
  let agent: Awaited<ReturnType<typeof connectMcpClient>>;
  const listFailedTests = async (search?: string) =>
    (await agent.call('list_failed_tests', { search })).tests;
  const loadFailedTest = async (name: string) =>
    agent.call('load_failed_test', { id: (await listFailedTests(name))[0].id });

  beforeAll(async () => {
    await runTests(runner, cwd, ['--maxWorkers=2']);
    const mock = await startMock({ root: join(cwd, 'mocks'), tools: ['mappings', 'authoring'] });
    agent = await connectMcpClient(mock.mcpUrl);
    return () => mock.stop();
  });

  test('each failed test is saved, even if another has the same name', async () => {
    const tests = await listFailedTests();
    expect(tests.map(({ file, name }: any) => `${file} ${name}`).sort()).toEqual([
      ...[
        'leaks',
        'many',
        'name in two files',
        'stubs',
        'twice in one file',
        'under fake timers',
      ].map((name) => `a.test.js ${name}`),
      'b.test.js name in two files',
      'b.test.js name in two files',
    ]);
    for (const { failedAt } of tests) expect(Date.parse(failedAt)).toBeGreaterThan(1e12);
  });

  test('no credential is written, even outside a credential field', async () => {
    const savedText = Object.values(readFiles(join(cwd, '.mockwright'))).join();
    expect(savedText.match(SECRETS)).toBeNull();
    expect(savedText).not.toContain(cwd);
    const { errors } = await loadFailedTest('leaks');
    expect(errors[0]).toBe(`saw ${'[masked] '.repeat(8)}and '[masked]…' today`);
    const { mapping } = await agent.call('suggest_mapping');
    expect(mapping.request).toEqual({ method: 'GET', urlPathTemplate: '/by/{id}' });
  });

  test("the tools see the test's scenario and stubs, and not those of the last load", async () => {
    await loadFailedTest('leaks');
    const { unverifiableRequestIds } = await loadFailedTest('stubs');
    const { scenario, mappings } = await agent.call('list_mappings');
    expect(scenario).toBe('busy');
    expect(mappings).toHaveLength(6);
    expect((await agent.call('explain_request')).nearest[0]).toMatchObject({
      source: expect.stringMatching(/^stub\(\) at a\.test\.js:\d+$/),
      differences: [{ field: 'body $.size', wanted: '2', received: '3' }],
    });
    const { requests } = await agent.call('list_received_requests');
    const explanations = await Promise.all(
      requests.map(({ id }: any) => agent.call('explain_request', { requestId: id })),
    );
    expect(explanations.map(({ verdict }) => verdict).join()).toBe(
      'unmatched,unverifiable,unverifiable,unverifiable,matched',
    );
    expect(explanations[1].nearest[0].unverifiable).toEqual([
      expect.stringMatching(/authorization/i),
    ]);
    expect(unverifiableRequestIds).toHaveLength(3);
    const verification = await agent.call('verify_mapping_matches');
    expect(verification).toMatchObject({
      matchedCount: 1,
      unmatchedCount: 1,
      notVerifiableCount: 3,
    });
    const [{ url, servedBy: id }] = verification.notVerifiableRequests;
    expect(url).toBe('/private');
    expect(await agent.call('verify_mapping_matches', { id })).toMatchObject({
      unmatchedCount: 0,
      notVerifiableCount: 1,
    });
    await loadFailedTest('leaks');
    const withoutHeader = await agent.call('explain_request', { request: { url: '/me' } });
    expect(withoutHeader.verdict).toBe('unmatched');
  });

  test('a large test is bounded, and retains its unmatched request', async () => {
    const { id, requestCount, unmatchedRequests, warnings, errors } = await loadFailedTest('many');
    expect(requestCount).toBe(122);
    expect(unmatchedRequests).toMatchObject([{ url: '/lost' }]);
    expect(warnings).toEqual(['22 requests of this test could not be saved.']);
    expect(errors[0]).toMatch(/… \(500000 characters\)$/);
    expect(readFileSync(join(cwd, `.mockwright/failed/${id}.jsonl`)).length).toBeLessThan(250_000);
  });

  test('a failure is omitted when its test file is deleted, and a damaged one is reported', async () => {
    rmSync(join(cwd, 'b.test.js'));
    writeFiles(cwd, { '.mockwright/failed/x.jsonl': '{"format":2}\n' });
    expect(await agent.call('list_failed_tests')).toMatchObject({ total: 6, unreadable: 1 });
    expect(await agent.callExpectingError('load_failed_test', { id: 'x' })).toContain('damaged');
    expect(await agent.callExpectingError('load_failed_test', { id: '../failed/x' })).toContain(
      'No failed',
    );
  });
});

test('failures are saved per project, a passing test writes nothing, and a save error fails no test', async () => {
  const formatProjectConfig = (name: string, root: string, passes: boolean) =>
    `{ plugins: [mockwright({ root: '${root}/mocks' })], test: { name: '${name}', globals: true, env: { PASSES: '${passes}' } } }`;
  const projects = [
    formatProjectConfig('one', 'shared', false),
    formatProjectConfig('two', 'shared', false),
    formatProjectConfig('three', 'shared', true),
    formatProjectConfig('green', 'green', true),
    formatProjectConfig('blocked', 'blocked', false),
  ];
  const cwd = createProject({
    'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
export default { test: { pool: 'threads', projects: [${projects.join()}] } };`,
    'shared/mocks/mappings/ping.json': PING_MAPPING,
    'green/mocks/mappings/ping.json': PING_MAPPING,
    'blocked/mocks/mappings/ping.json': PING_MAPPING,
    'blocked/.mockwright': 'a file',
    'a.test.js': "test('same', () => expect(process.env.PASSES).toBe('true'));",
  });
  const { output } = await runTests('vitest', cwd);
  expect(output).toContain('The list of failed tests is not up to date');
  expect(output).toContain('3 failed | 2 passed');
  expect(Object.keys(readFiles(join(cwd, 'green')))).toEqual(['mocks/mappings/ping.json']);
  await using mock = await startMock({ root: join(cwd, 'shared/mocks'), tools: ['authoring'] });
  const { tests } = await (await connectMcpClient(mock.mcpUrl)).call('list_failed_tests');
  expect(tests.map((failure: any) => failure.project).sort()).toEqual(['one', 'two']);
});

test('Jest projects that run one file have separate saved failures until each passes', async () => {
  const cwd = createProject({
    'jest.config.js': `const { withMockwright } = require('mockwright/jest-preset');
const projects = [{ displayName: 'web' }, {}, {}, { displayName: 'green', globals: { passes: true } }];
module.exports = { projects: projects.map((project) => withMockwright({ root: 'mocks' }, { ...project, transform: {} })) };`,
    'mocks/mappings/ping.json': PING_MAPPING,
    'a.test.js': "test('same', () => expect(globalThis.passes ?? !!process.env.FIXED).toBe(true));",
  });
  await runTests('jest', cwd, ['--runInBand']);
  await using mock = await startMock({ root: join(cwd, 'mocks'), tools: ['authoring'] });
  const agent = await connectMcpClient(mock.mcpUrl);
  const listFailedProjects = async () =>
    (await agent.call('list_failed_tests')).tests.map((failure: any) => failure.project).sort();
  expect(await listFailedProjects()).toEqual(['unnamed 2', 'web', undefined]);
  await runTests('jest', cwd, ['--selectProjects', 'web'], { FIXED: '1' });
  expect(await listFailedProjects()).toEqual(['unnamed 2', undefined]);
});
