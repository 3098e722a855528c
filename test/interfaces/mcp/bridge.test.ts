import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import type { IncomingMessage, RequestListener } from 'node:http';
import { dirname, join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { startMock } from 'mockwright';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTempDirectory, createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import {
  createChildEnvironment,
  CLI,
  runCli,
  startServeCommand,
  startNode,
} from '../../helpers/process.js';
import { startServer } from '../../helpers/server.js';
import {
  getBodyOrStatus,
  createMapping,
  createRpcRequest,
  createToolCall,
} from './json-rpc-client.js';

async function connectBridge(cwd: string, args: string[] = [], env = {}) {
  const connection = await connectMcpClient(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'mcp', ...args],
      cwd,
      env: createChildEnvironment(env),
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => connection.client.close());
  return connection;
}

async function startFakeServer(handler: RequestListener) {
  const { port, stop } = await startServer(handler);
  onTestFinished(stop);
  return String(port);
}

function readDiscoveryRecords(projectDirectory: string) {
  const directory = join(projectDirectory, '.mockwright/serve');
  return (existsSync(directory) ? readdirSync(directory) : [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => [`serve/${name}`, readFileSync(join(directory, name), 'utf8')] as const);
}

test("discovers the server for its root as it starts and stops, and never another root's", async () => {
  const projectDirectory = createTempDirectory({
    'mocks/mappings/a.json': createMapping('/ours'),
    'other/mappings/a.json': createMapping('/theirs'),
    token: 'a-secret\n',
  });
  const { client, call, callExpectingError } = await connectBridge(projectDirectory);
  const expectNotRunning = async () =>
    expect(await callExpectingError('list_mappings')).toContain('Start "mockwright serve"');
  const otherServer = await startServeCommand(['--root', 'other'], { cwd: projectDirectory });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('list_mappings');
  await expectNotRunning();
  // The bridge does not list this tool, but a server that starts later may have it.
  expect(await callExpectingError('list_shares')).toContain('Start "mockwright serve"');

  const projectServer = await startServeCommand(['--token-file', 'token'], {
    cwd: projectDirectory,
  });
  await vi.waitUntil(() => readDiscoveryRecords(projectDirectory).length === 2, 30_000);
  expect(JSON.stringify(await call('list_mappings'))).toContain('/ours');
  expect(readDiscoveryRecords(projectDirectory).join()).not.toContain('a-secret');

  const copy = createTempDirectory();
  cpSync(projectDirectory, copy, { recursive: true });
  expect(await (await connectBridge(copy)).callExpectingError('list_mappings')).toContain(
    'not running',
  );

  const [name, record] = readDiscoveryRecords(projectDirectory).find(([, text]) =>
    text.includes(projectServer.mcpUrl),
  )!;
  await projectServer.stop();
  expect(readDiscoveryRecords(projectDirectory)).toHaveLength(1);
  // Simulates a killed server whose port and process ID the other server has reused.
  const staleRecord = {
    ...JSON.parse(record),
    mcpUrl: otherServer.mcpUrl,
    pid: otherServer.child.pid,
  };
  writeFiles(projectDirectory, { [`.mockwright/${name}`]: staleRecord });
  await expectNotRunning();
  await otherServer.stop();
});

test('connects to MOCKWRIGHT_API_PORT, and reads the token for every request', async () => {
  const directory = createTempDirectory({ theirs: 'first', ours: 'first\n' });
  const mock = await startMock({
    mcp: { authenticator: 'BEARER_TOKEN', tokenFile: join(directory, 'theirs') },
  });
  const { call, callExpectingError } = await connectBridge(directory, [], {
    MOCKWRIGHT_API_PORT: new URL(mock.mcpUrl).port,
    MOCKWRIGHT_API_TOKEN_FILE: 'ours',
  });
  expect(await call('list_scenarios')).toMatchObject({ mockUrl: mock.url });
  writeFiles(directory, { theirs: 'second' });
  expect(await callExpectingError('list_scenarios')).toMatch(
    /token is wrong.*MOCKWRIGHT_API_TOKEN_FILE/,
  );
  writeFiles(directory, { ours: 'second\r\n' });
  expect(await call('list_scenarios')).toMatchObject({ mockUrl: mock.url });
  await mock.stop();
  expect(await callExpectingError('list_scenarios')).toMatch(/not running.*mockwright serve/);
  rmSync(join(directory, 'ours'));
  expect(await callExpectingError('list_scenarios')).toMatch(/token file ours.*mockwright serve/);
});

test('sends its name and login, forwards a cancellation, and detects a wrong port', async () => {
  const receivedRequests: IncomingMessage[] = [];
  const port = await startFakeServer((request, response) => {
    if (receivedRequests.push(request.resume()) > 1) response.writeHead(404).end('Not here.');
  });
  const { child, exited } = startNode([CLI, 'mcp'], {
    cwd: createTempDirectory(),
    env: { MOCKWRIGHT_API_PORT: port, MOCKWRIGHT_CLIENT: 'Zoë 1%', MOCKWRIGHT_API_LOGIN: 'a:b' },
  });
  const writeMessage = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  writeMessage(createToolCall('list_mappings', {}, 1));
  const firstRequest = await vi.waitUntil(() => receivedRequests[0], 30_000);
  expect(firstRequest.headers).toMatchObject({
    'x-mockwright-client': 'Zo%C3%AB 1%25',
    authorization: 'Basic YTpi',
  });
  writeMessage({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } });
  await once(firstRequest.socket, 'close');
  writeMessage(createToolCall('list_mappings', {}, 2));
  child.stdin.end();
  const { stdout, code } = await exited;
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ id: 2, result: { isError: true } });
  expect(stdout).toContain('must be the management port');
});

const STANDALONE_ARGS = ['--standalone', '--port', '0', '--management-port', '0'];

test('--standalone runs a mock that serves, writes through and reloads', async () => {
  const root = createTempRoot({ 'mappings/a.json': createMapping('/a') });
  const { call } = await connectBridge(dirname(root), STANDALONE_ARGS);
  const { mockUrl } = await call('list_scenarios');
  const mapping = createMapping('/b', 'line\u2028break', { name: 'b' });
  await call('create_mapping', { mapping, dryRun: false });
  expect(await getBodyOrStatus(mockUrl, '/b')).toBe('line\u2028break');
  expect(await call('list_received_requests')).toMatchObject({ total: 1 });
  expect(readdirSync(join(root, 'mappings'))).toEqual(['a.json', 'b.json']);
  writeFiles(root, { 'mappings/a.json': createMapping('/a', 'edited') });
  await vi.waitUntil(async () => (await getBodyOrStatus(mockUrl, '/a')) === 'edited', 30_000);
});

test('--standalone rejects a call over the body size limit, and continues', async () => {
  const { call, callExpectingError } = await connectBridge(
    createTempDirectory({ 'mocks/mappings/.keep': '' }),
    STANDALONE_ARGS,
  );
  const mapping = { request: {}, response: { body: 'a'.repeat(64 * 2 ** 20) } };
  expect(await callExpectingError('create_mapping', { mapping })).toContain(
    'over the limit of 64 MiB',
  );
  expect(await call('list_mappings')).toMatchObject({ mappings: [] });
});

test('--standalone prints only responses, and exits when stdin ends', async () => {
  const { child, exited } = startNode([CLI, 'mcp', ...STANDALONE_ARGS, '--root', createTempRoot()]);
  const lines = [
    createRpcRequest('initialize'),
    { jsonrpc: '2.0', method: 'notifications/initialized' },
  ];
  const messages = [...lines, [createRpcRequest('ping', {}, 2)]].map((line) =>
    JSON.stringify(line),
  );
  child.stdin.end(['not JSON', '', ...messages].join('\r\n'));
  const { stdout, code } = await exited;
  const responses = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(code).toBe(0);
  expect(responses).toHaveLength(3);
  expect(responses).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: null, error: expect.objectContaining({ code: -32700 }) }),
      expect.objectContaining({ id: 1, result: expect.anything() }),
      [{ jsonrpc: '2.0', id: 2, result: {} }],
    ]),
  );
});

test.each([
  [[], { MOCKWRIGHT_API_PORT: 'http://localhost' }, 'MOCKWRIGHT_API_PORT must be a port'],
  [['--port', '0'], {}, 'takes only --root'],
])('%j with %j is a usage error', async (args, env, expectedText) => {
  const { code, stderr } = await runCli(['mcp', ...args], { env });
  expect([code, stderr]).toEqual([2, expect.stringContaining(expectedText)]);
});
