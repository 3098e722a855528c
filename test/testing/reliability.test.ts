import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createMock, startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { createTempDirectory, createTempRoot } from '../helpers/temp-directory.js';
import { runNode } from '../helpers/process.js';

async function sendRawRequest(url: string, text: string, shouldDisconnect = false) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.on('error', () => {});
  await new Promise((resolve) => socket.write(text, resolve));
  const [response] = shouldDisconnect ? [''] : await once(socket, 'data');
  socket.destroy();
  return String(response).split('\r\n')[0];
}

test('invalid HTTP is rejected immediately, and the mock keeps serving', async () => {
  await using mock = await startMock();
  mock.stub('ANY /**').reply(200, 'fine');
  const createPostHead = (length: number) =>
    `POST / HTTP/1.1\r\nHost: a\r\nContent-Length: ${length}\r\n\r\n`;
  expect(await sendRawRequest(mock.url, 'NOT HTTP\r\n\r\n')).toContain('400');
  expect(
    await sendRawRequest(mock.url, `GET / HTTP/1.1\r\nX: ${'a'.repeat(70_000)}\r\n\r\n`),
  ).toContain('431');
  expect(await sendRawRequest(mock.url, createPostHead(65 * 2 ** 20))).toContain('413');
  await sendRawRequest(mock.url, `${createPostHead(100)}half`, true);
  expect(await (await fetch(`${mock.url}/%E0%A4%A`)).text()).toBe('fine');
});

test('a caller of the admin API or MCP may disconnect while it sends the body', async () => {
  await using mock = await startMock();
  for (const path of ['/mcp', '/__admin/mappings']) {
    const head = `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n`;
    await sendRawRequest(mock.managementUrl, `${head}Content-Length: 100\r\n\r\n{`, true);
    expect(
      await sendRawRequest(mock.managementUrl, `${head}Content-Length: ${65 * 2 ** 20}\r\n\r\n`),
    ).toContain('413');
  }
  expect((await fetch(`${mock.managementUrl}/__admin/mappings`)).status).toBe(200);
});

test('the admin API accepts compressed JSON, and rejects a compression bomb', async () => {
  await using mock = await startMock();
  const createMapping = async (body: Buffer) => {
    const init = { method: 'POST', body, headers: { 'content-encoding': 'gzip' } };
    return (await fetch(`${mock.managementUrl}/__admin/mappings`, init)).status;
  };
  expect(await createMapping(Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(2 ** 20)))))).toBe(
    413,
  );
  expect(await createMapping(gzipSync('{"request":{"url":"/a"}}'))).toBe(201);
});

test('a scenario is found in any Unicode normalization form, and editor backup files are ignored', async () => {
  const directory = `scenarios/${'mon café'.normalize('NFD')}/mappings`;
  const root = createTempRoot({
    [`${directory}/A.JSON`]: '\uFEFF{\r\n"request": {}, "response": { "body": "é" }\r\n}',
    ...Object.fromEntries(
      ['._A.JSON', 'A.JSON~', '#A.JSON#', 'A.JSON.orig'].map((name) => [
        `${directory}/${name}`,
        '\0',
      ]),
    ),
    'scenarios/child/scenario.properties': '\uFEFFextends=mon café\r\n',
  });
  await using mock = await createMock({ root });
  for (const name of ['mon café', 'child']) {
    mock.selectScenario(name);
    expect(await (await mock.fetch('http://localhost/')).text()).toBe('é');
  }
});

test.each(['gone.json', 'link.json'])('a broken link to %s is reported by name', async (target) => {
  const root = createTempRoot({ 'mappings/a.json': { request: {} } });
  symlinkSync(target, join(root, 'mappings/link.json'));
  await expect(createMock({ root })).rejects.toThrow(/"link\.json".*is dangling/);
});

test('a thousand starts and stops leave no handle or listener', async () => {
  const cwd = createTempDirectory({
    'package.json': {},
    'main.mjs': `import { startMock } from 'mockwright';
      const countListeners = () => process.eventNames().map((name) => process.listenerCount(name)).join();
      const before = countListeners();
      for (let cycle = 0; cycle < 1000; cycle++) await (await startMock({ env: 'A' })).stop();
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      const handles = process.getActiveResourcesInfo().filter((name) => /TCP|Timeout/.test(name));
      console.log(JSON.stringify([handles, countListeners() === before]));`,
  });
  expect(await runNode(['main.mjs'], { cwd })).toEqual({
    code: 0,
    stdout: '[[],true]\n',
    stderr: '',
  });
});
