import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { connectMcpClient } from '../../helpers/mcp.js';
import { runCli, startServeCommand } from '../../helpers/process.js';
import { createProject, RUNNERS, runTests } from '../../helpers/runners.js';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { SHOP_DOCUMENT } from './documents.js';

const WAIT_OPTIONS = { timeout: 15_000, interval: 25 };

test('serve lists and reloads resource files, and MCP shows their items', async () => {
  const root = createTempRoot({
    'resources/orders.json': { path: '/orders', seed: [{ id: 1 }] },
    'resources/users.json': { path: '/users' },
  });
  const { url, mcpUrl, output, stop } = await startServeCommand(['--root', root]);
  const getJson = async (path: string) => (await fetch(url + path)).json().catch(() => undefined);
  const waitForJson = (path: string, expected: unknown) =>
    vi.waitFor(async () => expect(await getJson(path)).toEqual(expected), WAIT_OPTIONS);
  expect(output.stdout).toMatch(/^Resource \/orders +1 item from .*resources\/orders\.json$/m);
  await fetch(`${url}/users`, {
    method: 'POST',
    body: '{"name":"Ada","password":"hunter2hunter2"}',
  });

  writeFiles(root, { 'resources/orders.json': { path: '/orders', seed: [{ id: 5 }] } });
  await waitForJson('/orders', [{ id: 5 }]);
  writeFiles(root, { 'resources/orders.json': { path: '/orders', seed: [{ id: 6 }, { id: 6 }] } });
  await vi.waitUntil(() => output.stderr.includes('is also the id of seed[0]'), WAIT_OPTIONS);
  expect(await getJson('/orders')).toEqual([{ id: 5 }]);

  const { call, callExpectingError, client } = await connectMcpClient(mcpUrl);
  expect((await call('list_resource_items')).resources).toMatchObject([
    { path: '/orders', itemCount: 1, routes: expect.arrayContaining(['DELETE /orders/{id}']) },
    { path: '/users', itemCount: 1 },
  ]);
  expect((await call('list_resource_items', { path: '/users' })).items).toEqual([
    { id: 1, name: 'Ada', password: '[masked]' },
  ]);
  expect(await callExpectingError('list_resource_items', { path: '/user' })).toContain('"/users"?');
  await client.close();

  writeFiles(root, { 'resources/orders.json': { path: '/orders' } });
  await waitForJson('/orders', []);
  writeFiles(root, { 'openapi/api.json': SHOP_DOCUMENT });
  await waitForJson('/v2/orders', { orders: [], meta: { total: 0, next: null } });
  rmSync(join(root, 'resources'), { recursive: true });
  await waitForJson('/users', undefined);
  await stop();
});

test('check validates resource files, and coverage counts their routes', async () => {
  const root = createTempRoot({
    'openapi/api.json': SHOP_DOCUMENT,
    'resources/orders.json': { path: '/orders', seed: [{ total: 5 }] },
  });
  expect(await runCli(['check', '--root', root])).toMatchObject({ code: 0 });
  const { stdout: coverage } = await runCli(['coverage', '--root', root, '--json']);
  expect(JSON.parse(coverage).operations.filter(({ mapped }: any) => mapped)).toHaveLength(4);
  writeFiles(root, {
    'resources/users.yaml': 'path: /users',
    'scenarios/a/resources/orders.json': { path: '/orders', seed: [{ total: '5' }] },
    'scenarios/a/resources/users.json': { seed: [] },
  });
  const { code, stdout } = await runCli(['check', '--root', root, '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings).toMatchObject([
    { rule: 'ignored-file' },
    { rule: 'invalid', line: 5, message: expect.stringContaining('seed[0].total') },
    { rule: 'invalid', message: 'path is required.' },
  ]);
});

test.each(RUNNERS)('%s restores a resource for each test, and gates on it', async (runner) => {
  const options = "{ root: 'mocks', coverage: { mapped: 80, exercised: 40 } }";
  const project = createProject({
    ...(runner === 'jest'
      ? {
          'jest.config.js': `module.exports = require('mockwright/jest-preset').withMockwright(${options});`,
        }
      : {
          'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
            export default { plugins: [mockwright(${options})], test: { globals: true } };`,
        }),
    'mocks/openapi/api.json': SHOP_DOCUMENT,
    'mocks/resources/orders.json': { path: '/orders', seed: [{ total: 5 }] },
    'orders.test.js': `
      ${runner === 'jest' ? "const { setupMock } = require('mockwright/jest');" : "import { setupMock } from 'mockwright/vitest';"}
      const mock = setupMock();
      test.each([1, 2])('creates %i', async () => {
        ${runner === 'jest' ? 'jest' : 'vi'}.useFakeTimers({ toFake: ['Date'], advanceTimers: true });
        const headers = { 'content-type': 'application/json' };
        await fetch(mock.url + '/v2/orders', { method: 'POST', headers, body: '{"total":1}' });
        expect((await (await fetch(mock.url + '/v2/orders')).json()).meta.total).toBe(2);
        expect(mock.stubResource('/notes', { seed: [{}] }).listItems()).toStrictEqual([{ id: 1 }]);
      });`,
  });
  const { code, output, tests } = await runTests(runner, project);
  expect(
    Object.values(tests).map(({ status }) => status),
    output,
  ).toEqual(['passed', 'passed']);
  expect(code, output).toBe(0);
});
