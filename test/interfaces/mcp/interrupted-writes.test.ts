import { spawnSync } from 'node:child_process';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { createHarEntry } from '../../features/record/support.js';
import { readFiles, createTempDirectory, createTempRoot } from '../../helpers/temp-directory.js';
import { createChildEnvironment, CLI, startNode } from '../../helpers/process.js';
import { createMapping, createToolCall } from './json-rpc-client.js';

const MAPPING_ID = '0b0e7c4e-5d1a-4a57-9d0a-3c1f6f1a2b3c';
const MCP_ARGS = [CLI, 'mcp', '--standalone', '--port', '0', '--management-port', '0', '--root'];
const FILES = { 'mappings/a.json': createMapping('/a', 'old', { id: MAPPING_ID }) };

function createUpdateLine(body: string) {
  const args = { id: MAPPING_ID, mapping: createMapping('/a', body), dryRun: false };
  return `${JSON.stringify(createToolCall('update_mapping', args))}\n`;
}

/** `ulimit -f` truncates a write, which simulates a full disk. */
function runWithFileSizeLimit(args: string[], options: { input?: string; cwd?: string }) {
  const command = ['-c', 'ulimit -f 8 && exec "$@"', 'sh', process.execPath, ...args];
  return spawnSync('sh', command, { ...options, env: createChildEnvironment(), encoding: 'utf8' });
}

test('a process that is killed in mid-write leaves every file intact', async () => {
  const root = createTempRoot(FILES);
  const body = 'x'.repeat(8_000_000);
  const { child, exited } = startNode([...MCP_ARGS, root]);
  const watcher = watch(join(root, 'mappings'), () => child.kill('SIGKILL'));
  child.stdin.write(createUpdateLine(body));
  expect((await exited).code).toBeNull();
  watcher.close();
  const restarted = await createMock({ root });
  const servedBody = await (await restarted.fetch('http://localhost/a')).text();
  expect(['old'.length, body.length]).toContain(servedBody.length);
});

test('a disk that fills up in mid-write loses nothing', () => {
  const root = createTempRoot(FILES);
  const before = readFiles(root);
  const { stdout } = runWithFileSizeLimit([...MCP_ARGS, root], {
    input: createUpdateLine('x'.repeat(100_000)),
  });
  expect(stdout).toContain('file too large. Nothing was changed.');
  expect(readFiles(root)).toEqual(before);
});

const example = { text: 'x'.repeat(10_000) };
const responses = { 200: { description: 'ok', content: { 'application/json': { example } } } };
const PROJECT_FILES = {
  'api.json': { openapi: '3.0.0', paths: { '/a': { get: { responses } } } },
  'site.har': { log: { entries: [createHarEntry('GET', 'https://a.test/a', 200, example)] } },
  'mocks/mappings/a.json': createMapping('/orders/1001', example.text),
};

test.each(['generate api.json', 'import site.har --scenario default', 'cleanup'])(
  '%s changes nothing on a disk that fills up',
  (command) => {
    const cwd = createTempDirectory(PROJECT_FILES);
    const before = readFiles(cwd);
    const { status, stderr } = runWithFileSizeLimit([CLI, ...command.split(' ')], { cwd });
    expect(stderr).toContain('file too large. Nothing was changed.');
    expect(status).toBe(2);
    expect(readFiles(cwd)).toEqual(before);
  },
);
