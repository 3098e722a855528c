import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFiles, createTempDirectory } from '../helpers/temp-directory.js';
import type { Files } from '../helpers/temp-directory.js';
import { runCli } from '../helpers/process.js';
import { runTests } from '../helpers/runners.js';
import type { Runner } from '../helpers/runners.js';
import { startAgent } from '../features/authoring/agent.js';
import { SPECIFICATION } from '../features/authoring/shop.js';

const OPTIONS = "{ root: 'mocks', env: 'MOCK_API_URL' }";
const PAGE_OPTIONS = "{ root: 'mocks', env: 'MOCK_API_URL', intercept: 'page' }";
const runInit = (cwd: string, ...args: string[]) => runCli(['init', ...args], { cwd });

async function initializeProject(files: Files, ...args: string[]) {
  const cwd = createTempDirectory(files);
  const { code, stdout, stderr } = await runInit(cwd, ...args);
  expect(code, stderr).toBe(0);
  return { cwd, stdout, files: readFiles(cwd) };
}

async function expectTestsToPass(runner: Runner, cwd: string, testCount: number) {
  const { code, tests, output } = await runTests(runner, cwd);
  expect([code, Object.keys(tests).length], output).toEqual([0, testCount]);
}

test('an empty directory gets a passing test and a server that starts; a second run changes nothing', async () => {
  const cwd = createTempDirectory();
  expect((await runInit(cwd, '--dry-run')).stdout).toContain('Would create vitest.config.js');
  expect(readFiles(cwd)).toEqual({});
  await runInit(cwd);
  const files = readFiles(cwd);
  expect((await runInit(cwd)).stdout).not.toMatch(/Created|Updated/);
  expect(readFiles(cwd)).toEqual(files);
  await expectTestsToPass('vitest', cwd, 2);

  const { command, args } = JSON.parse(files['.mcp.json']!).mcpServers.mockwright;
  expect(command).toBe('node');
  await using agent = await startAgent(cwd, args);
  expect(await agent.call('list_mappings')).toMatchObject({ total: 1 });
});

const { peerDependencies } = JSON.parse(
  readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
);

test.each([
  ['vitest', 5],
  ['jest', 30],
])('recommends only %s %i', async (runner, majorVersion) => {
  expect(peerDependencies[runner]).toBe(`^${majorVersion}.0.0`);
  const command = `npm install --save-dev ${runner}@${majorVersion}\n`;
  const getOutput = async (version: string) =>
    (
      await initializeProject(
        { [`node_modules/${runner}/package.json`]: { version } },
        '--runner',
        runner,
      )
    ).stdout;
  expect(await getOutput(`${majorVersion}.1.0`)).not.toContain('npm install');
  expect(await getOutput(`${majorVersion - 1}.1.0`)).toContain(
    `Replace ${runner} ${majorVersion - 1}.1.0 with the supported version: ${command}`,
  );
  // Outside the repository, no parent directory has the runner installed.
  using emptyDirectory = mkdtempDisposableSync(join(tmpdir(), 'mockwright-init-'));
  expect((await runInit(emptyDirectory.path, '--runner', runner)).stdout).toContain(
    `Install the runner: ${command}`,
  );
});

test('Jest in package.json keeps its preset, rootDir and testRegex', async () => {
  const jest = { rootDir: 'src', preset: '../base.js', testRegex: '.*\\.spec\\.js$' };
  const { cwd, files } = await initializeProject({
    'package.json': { name: 'app', jest },
    'base.js': 'module.exports = { globals: { fromBase: 1 } };',
    'src/app/a.spec.js':
      "test('existing', () => expect([fromBase, process.env.MOCK_API_URL.length > 0]).toEqual([1, true]));",
  });
  expect(JSON.parse(files['package.json']!)).toEqual({
    name: 'app',
    jest: { ...jest, preset: '../mockwright.preset.cjs' },
    scripts: { test: 'jest' },
  });
  await runInit(cwd);
  expect(readFiles(cwd)).toEqual(files);
  await expectTestsToPass('jest', cwd, 3);
});

test('a root with a specification gets no example route', async () => {
  const { cwd, files } = await initializeProject(
    {
      'package.json': { type: 'module', scripts: { test: 'jest --ci' } },
      'jest.config.mjs': "export default async () => ({ testEnvironment: 'node' });",
      'api/openapi/shop.json': SPECIFICATION,
    },
    '--root',
    'api',
  );
  expect(Object.keys(files)).not.toContain('api/mappings/hello.json');
  await expectTestsToPass('jest', cwd, 1);
});

const VITEST_IMPORT = "import { mockwright } from 'mockwright/vitest-plugin';";
const JEST_IMPORT = "const { withMockwright } = require('mockwright/jest-preset');";

test.each([
  [
    'vite.config.ts',
    'import react from "r"; // UI\r\nexport default defineConfig(({ mode }) => {\r\n\treturn { plugins: [\r\n\t\treact(),\r\n\t] };\r\n});',
    `import react from "r"; // UI\r\n${VITEST_IMPORT}\r\nexport default defineConfig(({ mode }) => {\r\n\treturn { plugins: [\r\n\t\tmockwright(${OPTIONS}),\r\n\t\treact(),\r\n\t] };\r\n});`.replaceAll(
      "'",
      '"',
    ),
  ],
  [
    'vitest.config.mts',
    "const config = { root: 'web', plugins } satisfies C;\nexport default mergeConfig(base, config);",
    `${VITEST_IMPORT}\n\nconst config = { root: 'web', plugins: [mockwright(${OPTIONS.replace('mocks', '../mocks')}), plugins] } satisfies C;\nexport default mergeConfig(base, config);`,
  ],
  [
    'vitest.config.cjs',
    "'use strict';\nmodule.exports = { test: {} };",
    `'use strict';\nconst { mockwright } = require('mockwright/vitest-plugin');\n\nmodule.exports = { plugins: [mockwright(${OPTIONS})], test: {} };`,
  ],
  [
    'jest.config.js',
    '// @ts-check\n/** @type {C} */\nconst config = { verbose: true };\nmodule.exports = createJestConfig(config);',
    `// @ts-check\n${JEST_IMPORT}\n\n/** @type {C} */\nconst config = { verbose: true };\nmodule.exports = createJestConfig(withMockwright(${OPTIONS}, config));`,
  ],
  [
    'jest.config.ts',
    "\uFEFFimport type { Config } from 'jest';\nexport default { preset: 'ts-jest' } as Config;",
    `import type { Config } from 'jest';\nimport { withMockwright } from 'mockwright/jest-preset';\nexport default withMockwright(${OPTIONS}, { preset: 'ts-jest' } as Config);`,
  ],
  [
    'vitest.config.js',
    "export default { test: { environment: 'happy-dom' } };",
    `${VITEST_IMPORT}\n\nexport default { plugins: [mockwright(${PAGE_OPTIONS})], test: { environment: 'happy-dom' } };`,
  ],
  [
    'jest.config.cjs',
    "module.exports = { testEnvironment: 'jsdom' };",
    `${JEST_IMPORT}\n\nmodule.exports = withMockwright(${PAGE_OPTIONS}, { testEnvironment: 'jsdom' });`,
  ],
  [
    'jest.config.json',
    '{\n  "verbose": true // loud\n}',
    '{\n  "preset": "./mockwright.preset.cjs",\n  "verbose": true // loud\n}',
  ],
])('%s is edited only by insertion', async (name, before, after) => {
  const runner = name.startsWith('jest') ? 'jest' : 'vitest';
  const { files } = await initializeProject({
    'package.json': { devDependencies: { [runner]: '*' } },
    [name]: before,
  });
  expect(files[name]).toBe(after);
});

test.each([
  ['vitest.config.js', 'export default { ...base };'],
  ['vitest.config.js', 'export default { test: { projects: [] } };'],
  ['jest.config.js', 'module.exports = () => { if (ci) return a; return {}; };'],
  ['jest.config.js', 'module.exports = {'],
  ['vitest.config.js', 'export default () => { const mockwright = 1; return { mockwright }; };'],
  ['jest.config.js', 'const withMockwright = true;\nmodule.exports = {};'],
])('%s is skipped if an edit is unsafe: %s', async (name, text) => {
  const { files, stdout } = await initializeProject({ [name]: text });
  expect(files[name]).toBe(text);
  expect(stdout).toMatch(new RegExp(`Skipped ${name}: .*ockwright\\(\\{ root`));
  expect(files['test/mockwright.test.js']).toContain("setupMock({ root: 'mocks' })");
});

test("the first test is written where the runner's include pattern matches", async () => {
  const { files } = await initializeProject({
    'vitest.config.js':
      "export default { test: { coverage: { include: ['lib/**'] }, include: ['src/**/*.test.ts'] } };",
    'tests/page.spec.ts': '',
    'src/cart/cart.test.ts': '',
  });
  expect(Object.keys(files)).toContain('src/cart/mockwright.test.ts');
});

test('each client in use gets the server, and keeps its comments and other servers', async () => {
  const existingConfig = '{ "mcpServers": { "mockwright": { "url": "mine" } } }';
  const { files } = await initializeProject({
    '.mcp.json': existingConfig,
    '.cursor/mcp.json': '',
    '.vscode/mcp.json':
      '// Mine.\n{\n\t"servers": {\n\t\t"db": { "command": "db" }, // Keep.\n\t},\n}\n',
  });
  expect(files['.mcp.json']).toBe(existingConfig);
  expect(JSON.parse(files['.cursor/mcp.json']!).mcpServers.mockwright.args).toContain(
    '${workspaceFolder}/mocks',
  );
  expect(files['.vscode/mcp.json']).toMatch(
    /^\/\/ Mine\.\n\{\n\t"servers": \{\n\t\t"mockwright": \{\n\t\t\t"type": "stdio",.*\},\n\t\t"db": \{ "command": "db" \}, \/\/ Keep\.\n\t\},\n\}\n$/s,
  );
});

test.each([
  [{ '.mcp.json': '{\n"mcpServers": {' }, [], '.mcp.json:2: this is not JSON'],
  [{}, ['--client', 'cursr'], 'Did you mean "cursor"?'],
  [{ 'package.json': '{"scripts":{"test":"mocha"}}' }, [], 'Choose one with --runner'],
  [{ mocks: 'text' }, [], 'is a file'],
])('invalid input is rejected before anything is written: %j %j', async (files, args, message) => {
  const cwd = createTempDirectory(files);
  expect(await runInit(cwd, ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readFiles(cwd)).toEqual(files);
});
