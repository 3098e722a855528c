import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { summarizePassingTests } from '../../adapters/project.js';
import { runCli, runNode, startServeCommand } from '../../helpers/process.js';
import { createProject, RUNNERS, runTests } from '../../helpers/runners.js';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { MAPPING_ID } from '../../interfaces/admin/admin-client.js';
import { connectClient, createMessageMapping, getRejection } from './client.js';

const FIXTURE = readFileSync(join(import.meta.dirname, 'fixtures/lifecycle.js'), 'utf8');
const IMPORTS = {
  vitest:
    "import { vi as runner } from 'vitest'; import { setupMock } from 'mockwright/vitest'; import ws from 'ws';",
  jest: "const runner = jest; const { setupMock } = require('mockwright/jest'); const ws = require('ws');",
};

describe.each(RUNNERS)('WebSockets in %s', (runner) => {
  let result: Awaited<ReturnType<typeof runTests>>;
  beforeAll(async () => {
    const directory = createProject({
      'node.test.js': `${IMPORTS[runner]} const CLIENTS = { ws, global: WebSocket, intercepted: WebSocket }; ${FIXTURE}`,
      // Under Vitest, jsdom's `WebSocket` throws on opening with any server.
      'dom.test.js': `/** @${runner}-environment jsdom */ ${IMPORTS[runner]} const CLIENTS = { jsdom: ${runner === 'jest' ? 'WebSocket' : 'ws'} }; ${FIXTURE}`,
    });
    result = await runTests(runner, directory, ['--maxWorkers=1']);
  });
  const getFailureText = (title: string) => result.tests[title].errors.join('\n');

  test('each test starts clean, and a connection from beforeAll stays open', () => {
    expect(summarizePassingTests(result.tests)).toEqual({ count: 17, failed: [] });
    expect(result.output).not.toMatch(/FakeTimers|did not exit/);
    expect(result.fileErrors).not.toContain('Outside any test');
  });

  test.each(['ws', 'global', 'intercepted', 'jsdom'])(
    'unawaited traffic from %s fails the test that caused it',
    (client) => {
      expect(getFailureText(`unawaited handshake: ${client}`)).toContain(
        `No stub matches the WebSocket ${client === 'intercepted' ? 'wss://feed.shop.test' : ''}/feed`,
      );
      expect(getFailureText(`unawaited message: ${client}`)).toContain(
        'No stub matches the message after welcome',
      );
    },
  );

  test('a failed test is told of a push that reached nobody', () => {
    expect(getFailureText('a push before the connection')).toContain("sendMessage() on '/feed'");
  });
});

test('serve reloads message mappings, and rejects a page of another site', async () => {
  const root = createTempRoot();
  const server = await startServeCommand(['--root', root]);
  const changeFiles = async (expectedLog: string, change: () => void) => {
    server.output.stderr = '';
    change();
    await vi.waitUntil(() => server.output.stderr.includes(expectedLog), { timeout: 10_000 });
  };
  const writeMapping = (mapping: unknown) => () =>
    writeFiles(root, { 'message-mappings/a.json': mapping });
  await changeFiles('Reloaded', writeMapping(createMessageMapping('ping', 'one')));
  const client = await connectClient(server.url, '/feed', { origin: 'http://localhost:5173' });
  expect(await client.request('ping')).toBe('one');
  await changeFiles('Reloaded', writeMapping(createMessageMapping('ping', 'two')));
  await changeFiles('The last good mappings keep serving', writeMapping('{'));
  expect(await client.request('ping')).toBe('two');
  expect((await getRejection(server.url, '/feed', { origin: 'https://other.test' })).status).toBe(
    403,
  );
  await changeFiles('Reloaded', () => rmSync(join(root, 'message-mappings'), { recursive: true }));
  await changeFiles('No stub matches the message ping', () => client.send('ping'));
  expect((await server.stop()).code).toBe(0);
  expect((await client.closed)[0]).toBe(1001);
});

test('check reports the errors of message mappings', async () => {
  const root = createTempRoot({
    '__files/used.txt': 'used',
    'message-mappings/valid.json': createMessageMapping('a', { filePath: 'used.txt' }),
    'message-mappings/file.json': createMessageMapping('a', { filePath: 'absent.txt' }),
    'message-mappings/template.json': createMessageMapping('a', '{{uppr message.body}}'),
    'message-mappings/trigger.json': createMessageMapping('a', 'b', {
      trigger: { type: 'http-stub', stubId: MAPPING_ID },
    }),
    'scenarios/outage/message-mappings/invalid.json': { action: [] },
  });
  const { code, stdout } = await runCli(['check', '--root', root, '--json']);
  const { mappings, findings } = JSON.parse(stdout);
  expect([code, mappings]).toEqual([1, 4]);
  expect(findings.map(({ file, rule }: any) => `${file.split('/').at(-1)} ${rule}`)).toEqual([
    'file.json missing-body-file',
    'template.json template',
    'trigger.json never-matches',
    'trigger.json ignored-field',
    'invalid.json invalid',
  ]);
});

test.each([
  ['the global WebSocket', 'WebSocket'],
  ['ws', "require('ws')"],
])(
  'a child process reaches an intercepted origin through the proxy with %s',
  async (_name, client) => {
    await using mock = await startMock({
      intercept: ['https://feed.shop.test', 'http://feed.shop.test'],
    });
    mock
      .stubWebSocket('/feed')
      .onMessage()
      .reply(({ text }) => `${text} echoed`)
      .close();
    // `ws` opens its own connection unless it is given an agent, which reads the proxy variables.
    const script = `for (const [scheme, module] of [['ws', 'http'], ['wss', 'https']]) {
    const socket = new (${client})(scheme + '://feed.shop.test/feed', { agent: require(module).globalAgent });
    socket.onopen = () => socket.send(scheme);
    socket.onmessage = ({ data }) => console.log(data);
  }`;
    const { stdout, stderr } = await runNode(['-e', script], { env: await mock.getProxyEnv() });
    expect(stdout.trim().split('\n').sort(), stderr).toEqual(['ws echoed', 'wss echoed']);
    mock.verify();
  },
);
