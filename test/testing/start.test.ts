import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { createMock, startMock } from 'mockwright';
import { afterEach, expect, test, vi } from 'vitest';
import { createTempDirectory, createTempRoot } from '../helpers/temp-directory.js';
import { fetchText } from '../helpers/http.js';
import { runNode } from '../helpers/process.js';

const createMapping = (url: string, body: string, extra = {}) => ({
  request: { url },
  response: { body },
  ...extra,
});
const getPort = (url: string) => Number(new URL(url).port);

afterEach(() => void vi.unstubAllEnvs());

test('mocks that start concurrently get distinct ports, on the bound address', async () => {
  const mocks = await Promise.all(Array.from({ length: 16 }, () => startMock()));
  const urls = mocks.flatMap(({ url, managementUrl }) => [url, managementUrl]);
  await Promise.all(mocks.map((mock) => mock.stop()));
  expect(new Set(urls).size).toBe(32);
  for (const url of urls) expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
});

test('a busy port is an error, unless it was only preferred', async () => {
  await using first = await startMock();
  const port = getPort(first.url);
  await expect(startMock({ port })).rejects.toThrow(`port ${port} of 127.0.0.1: it is in use`);
  await using second = await startMock({ port: { preferred: port } });
  expect(getPort(second.url)).not.toBe(port);
});

test('env is set while the mock runs, and then restored', async () => {
  vi.stubEnv('API_URL', 'real');
  const mock = await startMock({ env: ['API_URL', 'OTHER_URL'] });
  expect([process.env['API_URL'], process.env['OTHER_URL']]).toEqual([mock.url, mock.url]);
  await mock.stop();
  expect([process.env['API_URL'], process.env['OTHER_URL']]).toEqual(['real', undefined]);
});

test('a stub takes precedence over the scenario, and the scenario over its parent', async () => {
  const root = createTempRoot({
    'mappings/all.json': {
      mappings: ['/a', '/b', '/c'].map((url) => createMapping(url, 'base', { priority: 1 })),
    },
    'scenarios/over/scenario.properties': 'extends=default',
    'scenarios/over/mappings/all.json': {
      mappings: [createMapping('/a', 'over'), createMapping('/b', 'over')],
    },
    'scenarios/alone/mappings/a.json': createMapping('/a', 'alone'),
  });
  await using mock = await startMock({ root, scenario: 'over' });
  mock.stub(createMapping('/a', 'stub', { priority: 9 }));
  const texts = await Promise.all(['/a', '/b', '/c'].map((path) => fetchText(mock.url + path)));
  expect(texts).toEqual(['stub', 'over', 'base']);
  mock.selectScenario('alone');
  expect((await fetch(`${mock.url}/c`)).status).toBe(404);
  mock.reset();
  expect(await fetchText(`${mock.url}/a`)).toBe('over');
});

test('an option overrides an environment variable, and a test never takes its port from one', async () => {
  const root = createTempRoot({ 'scenarios/b/mappings/a.json': createMapping('/a', 'b') });
  vi.stubEnv('MOCKWRIGHT_SCENARIO', 'b');
  vi.stubEnv('MOCKWRIGHT_PORT', 'not read');
  await using fromVariable = await startMock({ root });
  await using fromOption = await startMock({ root, scenario: 'default' });
  expect(await fetchText(`${fromVariable.url}/a`)).toBe('b');
  expect(await fetchText(`${fromOption.url}/a`)).toContain('No mapping matches');
});

test.each([
  [
    { 'mappings/a.json': '{\n "request": {},\n "response": { "status": "ok" }\n}' },
    /a\.json:3.*response\.status/s,
  ],
  [
    { 'mappings/a.json': '{\n "request": {\n  "urlPatern": "/a"\n }\n}' },
    /a\.json:3.*Did you mean "urlPattern"/s,
  ],
  [{ 'mappings/a.json': '{\n "request": {\n' }, /a\.json:3/],
  [{ 'mappings/a.json': '{', 'mappings/b.json': '[' }, /2 mapping files.*a\.json.*b\.json/s],
])('an invalid mapping file %# is reported with its line and field', async (files, message) => {
  await expect(startMock({ root: createTempRoot(files) })).rejects.toThrow(message);
});

test('an unknown root, scenario or option lists the valid names', async () => {
  const root = createTempRoot({
    'scenarios/card-declined/mappings/a.json': createMapping('/a', ''),
    'scenarios/loop/scenario.properties': 'extends=loop',
  });
  await expect(startMock({ root: `${root}s` })).rejects.toThrow('Did you mean "mocks"?');
  await expect(startMock({ root, scenario: 'declined' })).rejects.toThrow(
    /"default", "card-declined"/,
  );
  await expect(startMock({ root, scenario: 'loop' })).rejects.toThrow(/loop.*loop/);
  await expect(startMock({ senario: 'a' } as any)).rejects.toThrow('Did you mean "scenario"?');
  await expect(createMock({ env: 'A' })).rejects.toThrow('Use startMock()');
});

test('a missing body file, or one outside __files, fails verify()', async () => {
  const createFileMapping = (url: string, bodyFileName: string) => ({
    request: { url },
    response: { bodyFileName },
  });
  const root = createTempRoot({
    'secret.txt': 'CANARY',
    '__files/there.txt': '',
    'mappings/a.json': {
      mappings: [createFileMapping('/a', 'gone.txt'), createFileMapping('/b', '../secret.txt')],
    },
  });
  await using mock = await startMock({ root });
  expect((await fetch(`${mock.url}/a`)).status).toBe(500);
  expect(await fetchText(`${mock.url}/b`)).not.toContain('CANARY');
  expect(mock.verify).toThrow(/gone\.txt.*secret\.txt/s);
});

test.each([
  ['mjs', "import { startMock } from 'mockwright'; import { get } from 'node:http';"],
  ['cjs', "const { startMock } = require('mockwright'); const { get } = require('node:http');"],
])('a plain .%s program exits once it stops a mock during a delay', async (extension, imports) => {
  const cwd = createTempDirectory({
    'package.json': {},
    [`main.${extension}`]: `${imports}
      startMock().then(async (mock) => {
        mock.stub('GET /slow').reply(200).delay(600_000);
        get(mock.url + '/slow').on('error', (error) => console.log(error.code));
        await mock.waitForRequest('GET /slow', { timeout: 30_000 });
        await mock.stop();
      });`,
  });
  expect(await runNode([`main.${extension}`], { cwd })).toMatchObject({
    code: 0,
    stdout: 'ECONNRESET\n',
  });
});

test('a scenario may be added or removed while the mock runs', async () => {
  const root = createTempRoot({ 'scenarios/old/scenario.properties': '' });
  await using mock = await createMock({ root });
  renameSync(join(root, 'scenarios/old'), join(root, 'scenarios/new'));
  expect(() => mock.selectScenario('old')).toThrow('There is no scenario "old"');
  expect(() => mock.selectScenario('new')).not.toThrow();
});
