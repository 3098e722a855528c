import { withMockwright } from 'mockwright/jest-preset';
import { expect, test } from 'vitest';
import { createProject, runTests, RUNNERS } from '../helpers/runners.js';
import { summarizePassingTests, SHARED_FILES, createTestFile } from './project.js';

const OPTIONS = JSON.stringify({
  root: 'mocks',
  mocks: { payments: { env: 'PAYMENTS_URL' }, stock: { env: 'STOCK_URL', scenario: 'outage' } },
});

const CONFIGS = {
  vitest: {
    'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright(${OPTIONS})], test: { globals: true, setupFiles: './app.cjs' } };`,
  },
  jest: {
    'jest.config.js': `const { withMockwright } = require('mockwright/jest-preset');
      module.exports = withMockwright(${OPTIONS}, { setupFiles: ['./app.cjs'] });`,
  },
};

test.each(RUNNERS)('the %s preset starts its mocks before any import', async (runner) => {
  const directory = createProject({
    ...SHARED_FILES,
    ...CONFIGS[runner],
    'preset.test.js': createTestFile(runner, 'both/preset.js'),
    'no-setup-mock.test.js': createTestFile(runner, 'both/no-setup-mock.js'),
    'broken.test.js': "throw new Error('This file fails to load');",
  });
  const { tests, output } = await runTests(
    runner,
    directory,
    runner === 'jest' ? ['--runInBand'] : [],
    {
      PAYMENTS_URL: 'https://payments.invalid',
    },
  );
  expect(summarizePassingTests(tests)).toEqual({ count: 6, failed: [] });
  expect(tests['unmatched request in a file without setupMock'].errors.join()).toContain('/typo');
  expect(output).not.toMatch(/did not exit|prevents .* from exiting/);
});

test('without isolation, a module that is loaded once keeps a working URL and mock', async () => {
  const createTestSource = (name: string) => `import { mock, url } from './once.js';
    test('passes: ${name}', async () => {
      expect(await (await fetch(url + '/ping')).text()).toBe('pong');
      expect(mock).toHaveReceived('GET /ping', { times: 1 });
      mock.selectScenario('outage');
    });
    test('rejected request in ${name}', () => fetch(url + '/${name}', { method: 'patch' }));`;
  const directory = createProject({
    ...SHARED_FILES,
    ...CONFIGS.vitest,
    'once.js': `import { setupMock } from 'mockwright/vitest';
      export const mock = setupMock('payments');
      export const url = process.env.PAYMENTS_URL;`,
    'first.test.js': createTestSource('first'),
    'second.test.js': createTestSource('second'),
  });
  const { tests, output } = await runTests('vitest', directory, ['--no-isolate', '--maxWorkers=1']);
  expect(summarizePassingTests(tests)).toEqual({ count: 2, failed: [] });
  for (const name of ['first', 'second'])
    expect(tests[`rejected request in ${name}`].errors.join()).toContain(
      `rejected patch /${name}.`,
    );
  expect(output).not.toMatch(/prevents .* from exiting/);
});

test('the Jest preset preserves the rest of the configuration', () => {
  const config = withMockwright({}, { preset: 'ts-jest', setupFilesAfterEnv: ['./mine.js'] });
  expect(config.preset).toBe('ts-jest');
  expect(config.setupFilesAfterEnv).toEqual([expect.stringContaining('jest-setup'), './mine.js']);
});

test('a preset rejects invalid options and configurations', () => {
  expect(() => withMockwright({ rot: 'mocks' } as any)).toThrow('Did you mean "root"?');
  expect(() => withMockwright({ mocks: {} })).toThrow('must name each mock');
  expect(() => withMockwright({}, { projects: [] })).toThrow('Wrap each project');
  expect(() => withMockwright({}, withMockwright())).toThrow('applied twice');
  expect(() => withMockwright({ mappings: [{ request: () => 1 }] } as any)).toThrow(
    '"mappings[0].request" is not plain data',
  );
});
