import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, DEFAULT_REQUEST_TIMEOUT_MSEC } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import getPort from 'get-port';
import { startMock } from 'mockwright';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { CLI, createChildEnvironment, runNode } from '../../helpers/process.js';
import { createTempDirectory, REPOSITORY } from '../../helpers/temp-directory.js';
import { createMapping } from './json-rpc-client.js';

const SUITE = join(REPOSITORY, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');

/** These checks call the suite's own fixture tools, or need the prompts or resources capability. */
const INAPPLICABLE_CHECKS = new Set([
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
  'sep-2549-prompts-list-caching-hints',
  'sep-2549-resources-list-caching-hints',
  'sep-2549-resources-templates-list-caching-hints',
]);

const managementPort = await getPort({ host: '127.0.0.1' });
const mock = await startMock({
  managementPort,
  mappings: [createMapping('/ours')],
  tools: ['mappings', 'authoring', 'shares'],
  // The suite expects the server's own origin to be allowed, which here needs this option.
  mcp: { allowedOrigins: [`http://127.0.0.1:${managementPort}`] },
});
afterAll(() => mock.stop());

test.each([
  ['2026-07-28', 'server-stateless', 21],
  ['2026-07-28', 'http-header-validation', 14],
  ['2026-07-28', 'caching', 4],
  ['2026-07-28', 'tools-list', 4],
  ['2026-07-28', 'dns-rebinding-protection', 2],
  ['2025-11-25', 'server-initialize', 1],
  ['2025-11-25', 'ping', 1],
  ['2025-11-25', 'tools-list', 1],
  ['2025-11-25', 'dns-rebinding-protection', 2],
])('the conformance scenario %s %s passes', async (version, scenario, minPassedCount) => {
  const outputDirectory = createTempDirectory();
  const flags = ['--spec-version', version, '--scenario', scenario, '-o', outputDirectory];
  await runNode([SUITE, 'server', '--url', mock.mcpUrl, ...flags]);
  const resultFile = join(outputDirectory, readdirSync(outputDirectory)[0]!, 'checks.json');
  const checks: { id: string; status: string }[] = JSON.parse(readFileSync(resultFile, 'utf8'));
  const {
    SUCCESS = [],
    FAILURE = [],
    WARNING = [],
  } = Object.groupBy(checks, ({ status }) => status);
  expect([...FAILURE, ...WARNING].filter(({ id }) => !INAPPLICABLE_CHECKS.has(id))).toEqual([]);
  expect(SUCCESS.length).toBeGreaterThanOrEqual(minPassedCount);
});

async function connectOverStdio(mode: 'auto' | { pin: string }, args: string[], env = {}) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'mcp', ...args],
      cwd: createTempDirectory({ 'mocks/mappings/a.json': createMapping('/ours') }),
      env: createChildEnvironment(env),
      stderr: 'ignore',
    }),
  );
  return client;
}

const PINNED = { pin: '2026-07-28' };
const STANDALONE_ARGS = ['--standalone', '--port', '0', '--management-port', '0'];

test.each([
  ['--standalone', PINNED, STANDALONE_ARGS, {}, '/ours'],
  ['--standalone after a probe', 'auto', STANDALONE_ARGS, {}, '/ours'],
  ['the bridge', PINNED, [], { MOCKWRIGHT_API_PORT: String(managementPort) }, '/ours'],
  ['the bridge with no server', PINNED, [], {}, 'mockwright is not running'],
] as const)('2026-07-28 works through %s', async (_case, mode, args, env, expectedText) => {
  const client = await connectOverStdio(mode, [...args], env);
  expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  expect(client.getServerVersion()?.name).toBe('mockwright');
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('list_mappings');
  const { content } = await client.callTool({ name: 'list_mappings', arguments: {} });
  expect(JSON.stringify(content)).toContain(expectedText);
});

test('the bridge forwards a protocol error, and a tool name that is not ASCII', async () => {
  const client = await connectOverStdio(PINNED, [], { MOCKWRIGHT_API_PORT: `${managementPort}` });
  await expect(client.callTool({ name: 'é\n' })).rejects.toThrow('Unknown tool: é');
  await expect(client.request({ method: 'prompts/list' })).rejects.toThrow('Method not found');
});

test("wait_for_feedback's default timeout is shorter than the SDK's", async () => {
  const client = await connectOverStdio(PINNED, [], { MOCKWRIGHT_API_PORT: `${managementPort}` });
  const tool = (await client.listTools()).tools.find(({ name }) => name === 'wait_for_feedback');
  const { default: seconds } = tool!.inputSchema.properties!['timeout_seconds'] as any;
  expect(seconds * 1000).toBeLessThanOrEqual(DEFAULT_REQUEST_TIMEOUT_MSEC - 10_000);
});
