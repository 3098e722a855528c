import { expect, test } from 'vitest';
import { runNode } from '../helpers/process.js';
import { createProject, runTests } from '../helpers/runners.js';

test('a passing test reads only the chunks that it needs', async () => {
  const cwd = createProject({
    'start.cjs': `
      const listChunks = () => Object.keys(require.cache).slice(1).map((path) => require('node:path').basename(path));
      require('mockwright').startMock({}).then(async (mock) => {
        mock.stub('POST /orders/{id}', { headers: { authorization: 'Bearer a' }, json: { a: 1 } }).reply(201, {});
        await fetch(mock.url + '/orders/1', { method: 'POST', headers: { authorization: 'Bearer a' }, body: '{"a":1}' });
        mock.verify();
        await mock.stop();
        console.log(JSON.stringify(listChunks().sort()));
      });`,
  });
  const { stdout } = await runNode(['start.cjs'], { cwd });
  expect(JSON.parse(stdout)).toEqual([
    'chunk-core.js',
    'chunk-fixtures.js',
    'chunk-rolldown-runtime.js',
    'index.js',
  ]);
});

test('in Jest, a chunk loads between two tests, where require() throws', async () => {
  const cwd = createProject({
    'jest.config.cjs': "module.exports = { testEnvironment: './environment.cjs' };",
    'environment.cjs': `
      module.exports = class extends require('jest-environment-node').TestEnvironment {
        async handleTestEvent({ name }) {
          if (name === 'test_done') await this.global.betweenTests?.();
        }
      };`,
    'a.test.js': `
      const { createMock } = require('mockwright');
      let body;
      test('first', async () => {
        const mock = await createMock({ onUnmatched: 'allow' });
        mock.stub('GET /users').reply(200);
        globalThis.betweenTests = async () => {
          body ??= await (await mock.fetch('/user?token=ghp_' + 'a1B2'.repeat(9))).text();
        };
      });
      test('second', () => {
        expect(body).toContain('GET /users');
        expect(body).toContain('[masked]');
      });`,
  });
  const { tests, output } = await runTests('jest', cwd, ['--runInBand']);
  expect(
    Object.values(tests).map(({ status }) => status),
    output,
  ).toEqual(['passed', 'passed']);
});
