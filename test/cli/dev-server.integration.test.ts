import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startAgent } from '../features/authoring/agent.js';
import { runCli, runNode, startNode, startServeCommand } from '../helpers/process.js';
import {
  createTempDirectory,
  readFiles,
  REPOSITORY,
  writeFiles,
} from '../helpers/temp-directory.js';

const VITE = join(REPOSITORY, 'node_modules/vite/bin/vite.js');
const POLL_OPTIONS = { timeout: 20_000, interval: 50 };
const createMapping = (body: string) => ({ request: { url: '/api/file' }, response: { body } });
const createConfig = (options: string) =>
  `import { mockwright } from 'mockwright/vitest-plugin';
  export default { server: { host: '127.0.0.1' }, plugins: [mockwright(${options})] };`;
const OPTIONS = "{ root: 'mocks', dev: '/api', setup: 'mocks/setup.ts', env: 'VITE_API_URL' }";
const FILES = {
  'package.json': { type: 'module' },
  'index.html': '<script type="module" src="/main.js"></script>',
  'main.js': 'console.log(import.meta.env.VITE_API_URL);',
  'vite.config.js': createConfig(OPTIONS),
  'mocks/mappings/file.json': createMapping('file 1'),
  'mocks/data.ts': "export const text: string = 'code 1';",
  'mocks/setup.ts': `import { text } from './data.ts';
    export default (mock: any) => { mock.stub('GET /api/code').reply(200, text); mock.stubWebSocket('/api/feed').onConnect().reply(text); };`,
};

const getText = async (url: string) => (await fetch(url)).text();

async function expectReloads(cwd: string, url: string, output: { stderr: string }) {
  const pollText = (path: string) => expect.poll(() => getText(url + path), POLL_OPTIONS);
  expect([await getText(`${url}/api/file`), await getText(`${url}/api/code`)]).toEqual([
    'file 1',
    'code 1',
  ]);
  writeFiles(cwd, {
    'mocks/mappings/file.json': createMapping('file 2'),
    'mocks/data.ts': "export const text = 'code 2';",
  });
  await pollText('/api/file').toBe('file 2');
  await pollText('/api/code').toBe('code 2');
  writeFiles(cwd, { 'mocks/setup.ts': "export default () => { throw new Error('typo'); };" });
  await expect.poll(() => output.stderr, POLL_OPTIONS).toContain('mocks/setup.ts failed: typo');
  expect(await getText(`${url}/api/code`)).toBe('code 2');
}

test('vite dev serves and reloads the mocks, and the MCP entry of init sees its traffic', async () => {
  const cwd = createTempDirectory(FILES);
  await runCli(['init'], { cwd });
  const { args } = JSON.parse(readFiles(cwd)['.mcp.json']!).mcpServers.mockwright;
  await using agent = await startAgent(join(cwd, 'mocks/mappings'), args);
  expect(await agent.call('list_mappings')).toMatchObject({ total: 1 });

  const { child, output, exited } = startNode([VITE, '--port', '0'], { cwd });
  onTestFinished(() => void child.kill());
  await vi.waitUntil(() => /MCP: +http/.test(output.stdout) || child.exitCode, POLL_OPTIONS);
  const url = /Local: +(http\S+)\//.exec(output.stdout)?.[1] as string;
  expect(url, output.stderr).toBeDefined();
  const mockUrl = /Mocks: +\/api, (http\S+)/.exec(output.stdout)?.[1] as string;
  expect(await getText(`${url}/main.js`)).toContain(mockUrl);
  expect(await getText(/UI: +(http\S+)/.exec(output.stdout)?.[1] as string)).toContain('inspector');
  const socket = new WebSocket(`${url}/api/feed`);
  expect((await once(socket, 'message'))[0].data).toBe('code 1');
  socket.close();
  expect(await getText(`${url}/apiary`)).toContain('main.js');
  expect((await fetch(`${url}/api/missing`)).status).toBe(404);
  expect(JSON.stringify(await agent.call('list_received_requests'))).toContain('/api/missing');
  await expectReloads(cwd, url, output);

  writeFiles(cwd, { 'vite.config.js': createConfig("{ dev: '/v2', env: 'VITE_API_URL' }") });
  await expect.poll(() => output.stdout, POLL_OPTIONS).toContain('server restarted');
  await expect(fetch(mockUrl)).rejects.toThrow();
  child.kill();
  await exited;
  expect(JSON.stringify(await agent.call('list_received_requests'))).not.toContain('/api/');
});

test('a production build contains nothing of the mocks', async () => {
  const cwd = createTempDirectory(FILES);
  expect((await runNode([VITE, 'build'], { cwd })).code).toBe(0);
  const files = readFiles(join(cwd, 'dist'));
  expect(Object.keys(files)).toHaveLength(2);
  expect(JSON.stringify(files)).not.toMatch(/mock|127\.0|code 1/i);
});

test('serve --setup reloads the module and its imports, and applies it after an admin reset', async () => {
  const cwd = createTempDirectory(FILES);
  const server = await startServeCommand(['--setup', 'mocks/setup.ts'], { cwd });
  await expectReloads(cwd, server.url, server.output);
  await fetch(`${server.url}/__admin/reset`, { method: 'POST' });
  expect(await getText(`${server.url}/api/code`)).toBe('code 2');
  const { code, stderr } = await server.stop();
  expect([code, stderr]).toEqual([0, expect.not.stringContaining('Warning')]);
});

test.each([
  ['missing.ts', 'missing.ts failed: the file does not exist'],
  ['mocks/data.ts', 'its default export must be a function'],
])('serve --setup %s is an error', async (file, message) => {
  const args = ['serve', '--port', '0', '--management-port', '0', '--setup', file];
  expect(await runCli(args, { cwd: createTempDirectory(FILES) })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
