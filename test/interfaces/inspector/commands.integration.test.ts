import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sendRawRequest } from '../../helpers/http.js';
import { CLI, runNode, startNode } from '../../helpers/process.js';
import { createProject, runTests } from '../../helpers/runners.js';
import { startServer } from '../../helpers/server.js';
import { createTempDirectory } from '../../helpers/temp-directory.js';
import { ACCESS_TOKEN, createInspectorClient, PASSWORD, postJson } from './shop.js';

function runShell(command: string, env: Record<string, string> = {}) {
  const options = { env: { PATH: process.env['PATH'], ...env }, timeout: 20_000 };
  return promisify(execFile)('bash', ['-c', command], options);
}

async function getLastSnippet(mock: { managementUrl: string }, kind: string): Promise<string> {
  const call = createInspectorClient(mock);
  const { id } = (await call('listTraffic')).rows.at(-1);
  return (await call('getSnippet', { id, kind })).text;
}

test('a curl command sends the same request, whatever characters it contains', async () => {
  await using mock = await startMock();
  const unit = fc.constantFrom(...'a\'"`$\\!@#&;{}() \n\r\té'.split(''), '$(echo x)', '\u001b');
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, minLength: 1 }), async (body) => {
      mock.reset();
      const headers = { 'x-note': body.replace(/[^ -~]/g, '').trim() };
      await sendRawRequest(mock.url, { method: 'PUT', url: "/a/../b?c[0]={'$d'}", headers, body });
      await runShell(await getLastSnippet(mock, 'curl'));
      const [original, copy] = mock.requests();
      expect(copy).toMatchObject({ method: 'PUT', url: original!.url, headers, text: body });
      expect(copy!.headers).not.toHaveProperty('content-type');
    }),
    { seed: 21, numRuns: 12 },
  );
});

test('a curl command takes each secret from a variable, and sends nothing without it', async () => {
  await using mock = await startMock();
  const headers = { authorization: `Bearer ${ACCESS_TOKEN}` };
  await postJson(`${mock.url}/login`, { password: PASSWORD }, headers);
  const command = await getLastSnippet(mock, 'curl');
  await expect(runShell(command)).rejects.toThrow('MASKED_AUTHORIZATION');
  await runShell(command, { MASKED_AUTHORIZATION: ACCESS_TOKEN, MASKED_PASSWORD: PASSWORD });
  expect(mock.requests()).toMatchObject(Array(2).fill({ headers, json: { password: PASSWORD } }));
});

test('a stub() call matches the request and repeats its response', async () => {
  await using mock = await startMock();
  const json = { note: "it's `${quoted}`", password: PASSWORD };
  mock.stub('POST /notes').reply(201, { id: 7 });
  await postJson(`${mock.url}/notes?draft=1`, json);
  const cwd = createTempDirectory({
    'run.mjs': `import { startMock } from 'mockwright';
      await using mock = await startMock();
      ${await getLastSnippet(mock, 'stub')}
      const response = await fetch(mock.url + '/notes?draft=1', { method: 'POST', body: ${JSON.stringify(JSON.stringify(json))} });
      console.log(response.status, await response.text());`,
    'package.json': {},
  });
  expect((await runNode(['run.mjs'], { cwd })).stdout).toBe('201 {"id":7}\n');
});

test('a mock loads the inspector only when it is requested', async () => {
  const script = `const countChunks = () => Object.keys(require.cache).filter((path) => /lazy-.*inspect/.test(path.split('/').at(-1))).length;
    require('mockwright').startMock().then(async (mock) => {
      await fetch(mock.url);
      const countBefore = countChunks();
      await fetch(mock.managementUrl + '/__inspector');
      console.log(countBefore, countChunks());
      await mock.stop();
    });`;
  const cwd = createTempDirectory({ 'run.cjs': script, 'package.json': {} });
  expect((await runNode(['run.cjs'], { cwd })).stdout).toBe('0 1\n');
});

test("it works in Jest's sandbox under fake timers", async () => {
  const cwd = createProject({
    'inspector.test.js': `const mock = require('mockwright/jest').setupMock();
      test('replays', async () => {
        jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask', 'setImmediate'] });
        const call = async (name, input) => {
          const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(input) };
          return (await fetch(mock.managementUrl + '/__inspector/api/' + name, init)).json();
        };
        mock.stub('GET /a').reply(200, { a: 1 });
        await mock.fetch(mock.url + '/a');
        const { id } = await call('replayRequest', (await call('listTraffic', {})).rows[0]);
        expect((await call('getEntry', { id })).response.body.format).toBe('json');
      });`,
  });
  expect((await runTests('jest', cwd)).tests).toEqual({
    replays: { status: 'passed', errors: [] },
  });
});

test('share prints its URL, which needs the token and which no visitor reaches', async () => {
  await using app = await startServer((_request, response) => response.end('app'));
  const flags = ['--port', '0', '--management-port', '0'];
  const { child, output, exited } = startNode([CLI, 'share', String(app.port), ...flags], {
    cwd: createProject({}),
  });
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await exited;
  });
  const link = await vi.waitUntil(() => /^Share +(\S+)/m.exec(output.stdout)?.[1], 30_000);
  const page = await fetch(/^UI +(\S+)/m.exec(output.stdout)![1]!);
  expect([page.status, page.headers.get('content-type')]).toEqual([
    403,
    'text/html; charset=utf-8',
  ]);
  const cookie = (await fetch(link, { redirect: 'manual' })).headers
    .getSetCookie()[0]!
    .split(';')[0]!;
  const getStatus = async (path: string) =>
    (await fetch(new URL(path, link), { headers: { cookie } })).status;
  expect([await getStatus('/page'), await getStatus('/__inspector')]).toEqual([200, 403]);
});
