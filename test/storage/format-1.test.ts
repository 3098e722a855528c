import { cpSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { PNG_BASE64, startShareServer } from '../features/share/support.js';
import { runCli } from '../helpers/process.js';
import { runTests } from '../helpers/runners.js';
import { createTempDirectory } from '../helpers/temp-directory.js';

// Commit 31e6c0b wrote every file in the fixture, and `expected-results.json` contains what its MCP
// tools returned for them. Never regenerate them: each later version must open them unchanged.
const FIXTURE = join(import.meta.dirname, 'fixtures/format-1');
const EXPECTED = JSON.parse(readFileSync(join(FIXTURE, 'expected-results.json'), 'utf8'));

function copyFixture() {
  const cwd = createTempDirectory();
  cpSync(FIXTURE, cwd, { recursive: true });
  // Git ignores a directory called `.mockwright`.
  renameSync(join(cwd, 'run-data'), join(cwd, '.mockwright'));
  return cwd;
}

test('a saved failure loads with its errors, requests and stubs', async () => {
  const server = await startShareServer(copyFixture(), ['--shares', 'local']);
  const { tests } = await server.call('list_failed_tests');
  expect(tests).toMatchObject([{ id: EXPECTED.failure.id, name: 'orders two' }]);
  expect(await server.call('load_failed_test', { id: tests[0].id })).toEqual(EXPECTED.failure);
  expect((await server.call('explain_request')).nearest[0].differences).toEqual([
    { field: 'body $.quantity', wanted: '1', received: '2' },
  ]);
  await server.stop();
});

test('a saved failure is deleted when its test passes', async () => {
  const cwd = copyFixture();
  const { tests } = await runTests('vitest', cwd, [], { QUANTITY: '1' });
  expect(tests['orders two']?.status).toBe('passed');
  expect(readdirSync(join(cwd, '.mockwright/failed'))).toEqual([]);
});

test('a share opens with its comments, replies, traffic and screenshot', async () => {
  const server = await startShareServer(copyFixture(), ['--shares', 'local']);
  const { comments } = await server.call('get_feedback', { share: 'review', status: 'all' });
  expect(comments).toEqual(EXPECTED.feedback.comments);
  expect(comments[0].traffic).toHaveLength(1);
  const { content }: any = await server.client.callTool({
    name: 'get_screenshot',
    arguments: { share: 'review', comment_id: comments[0].id },
  });
  expect(content[0]).toMatchObject({ type: 'image', data: PNG_BASE64 });
  await server.stop();
});

test('coverage shards merge, and pass the gate', async () => {
  const { code, stdout, stderr } = await runCli(
    ['coverage', '--merge', '.mockwright/coverage/shards', '--json'],
    { cwd: copyFixture(), env: { MOCKWRIGHT_RUN_ID: 'format-1' } },
  );
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout).operations).toMatchObject([
    { path: '/cart', exercised: true },
    { path: '/orders', exercised: true },
  ]);
});

test('a recording replays its sequence and its body file', async () => {
  await using mock = await createMock({ root: join(FIXTURE, 'recording') });
  const readTick = async () => (await (await mock.fetch('/clock')).json()).tick;
  expect([await readTick(), await readTick()]).toEqual([1, 2]);
  expect(Buffer.from(await (await mock.fetch('/logo')).bytes()).toString('base64')).toBe(
    PNG_BASE64,
  );
});

test('generated mappings are recognized as unedited and current', async () => {
  const { stdout } = await runCli(
    ['generate', 'mocks/openapi/shop.json', '--root', 'generated', '--json'],
    { cwd: copyFixture() },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    mappings: [{ change: 'unchanged' }, { change: 'unchanged' }],
    edited: [],
    removed: [],
  });
});
