import { runCli } from '../../helpers/process.js';
import { createProject } from '../../helpers/runners.js';
import type { Runner } from '../../helpers/runners.js';
import type { Files } from '../../helpers/temp-directory.js';

const createOperation = (schema: object, otherResponses = {}) => ({
  responses: {
    200: { description: 'OK', content: { 'application/json': { schema } } },
    ...otherResponses,
  },
});

const USER_SCHEMA = {
  type: 'object',
  required: ['name'],
  properties: {
    name: { type: 'string' },
    address: { type: 'object', required: ['city'], properties: { city: { type: 'string' } } },
  },
};

export const USER = { name: 'Ada', address: { city: 'London' } };

/** Documents `GET /NAME` for each of `names`, with a user whose `address` is optional. */
export function createUserApi(names: string[]): Files {
  return {
    'mocks/openapi/api.json': {
      openapi: '3.1.0',
      info: { title: 'Users', version: '1' },
      paths: Object.fromEntries(
        names.map((name) => [`/${name}`, { get: createOperation(USER_SCHEMA) }]),
      ),
    },
    'mocks/mappings/users.json': {
      mappings: names.map((name) => ({
        request: { method: 'GET', urlPath: `/${name}` },
        response: { status: 200, headers: { 'Content-Type': 'application/json' }, jsonBody: USER },
      })),
    },
  };
}

/** A test file for `runner`, in which `app` has the exports of app.js and `vi` is the runner's helper. */
export function createTestFile(runner: Runner, body: string, setupArgument = '') {
  const header =
    runner === 'vitest'
      ? `import { createRequire } from 'node:module';
import { setupMock } from 'mockwright/vitest';
import * as app from './app.js';
const require = createRequire(import.meta.url);`
      : `const { setupMock } = require('mockwright/jest');
const app = require('./app.js');
const vi = jest;`;
  return `${header}\nconst mock = setupMock(${setupArgument});\n${body}`;
}

/** `source` is an ES module with only `export function` and `export async function`. */
export function createAppFile(runner: Runner, source: string) {
  if (runner === 'vitest')
    return `import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);${source}`;
  const names = [...source.matchAll(/^export (?:async )?function (\w+)/gm)].map(([, name]) => name);
  return `${source.replace(/^export /gm, '')}\nmodule.exports = { ${names.join(', ')} };`;
}

export function createPresetProject(runner: Runner, options: object, files: Files) {
  const optionsSource = JSON.stringify({ root: 'mocks', env: 'API_URL', ...options });
  return createProject({
    'package.json': { name: 'project', private: true, scripts: { test: runner } },
    'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
export default { plugins: [mockwright(${optionsSource})], test: { globals: true, retry: 2 } };`,
    'jest.config.js': `module.exports = require('mockwright/jest-preset').withMockwright(${optionsSource}, { transform: {} });`,
    ...files,
  });
}

export async function runFaults(cwd: string, args: string[] = []) {
  const result = await runCli(['faults', '--json', ...args], { cwd });
  if (!result.stdout) throw new Error(result.stderr);
  const report = JSON.parse(result.stdout);
  const summaries = report.findings.map(
    ({ kind, operation, variant }: any) => `${kind}: ${operation}, ${variant}`,
  );
  return { ...result, report, summaries };
}
