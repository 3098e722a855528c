import { expect, test } from 'vitest';
import { createProject, runTests } from '../../helpers/runners.js';
import { createDocument, createMapping } from './shop.js';

const OPTIONS = JSON.stringify({ root: 'mocks', coverage: { exercised: 100 } });
const SEND_REQUEST = "await fetch(mock.url + '/levels')";

const PROJECTS = {
  vitest: {
    'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright(${OPTIONS})], test: { globals: true } };`,
    'skips.test.js': `import { setupMock } from 'mockwright/vitest'; const mock = setupMock();
      test('skips', async ({ skip }) => { ${SEND_REQUEST}; skip(); });`,
    'fails.test.js': `import { setupMock } from 'mockwright/vitest'; const mock = setupMock();
      test.fails('fails', async () => { ${SEND_REQUEST}; throw new Error('Expected'); });`,
  },
  jest: {
    'jest.config.js': `module.exports = require('mockwright/jest-preset').withMockwright(${OPTIONS});`,
    'fails.test.js': `const mock = require('mockwright/jest').setupMock();
      test.failing('fails', async () => { ${SEND_REQUEST}; throw new Error('Expected'); });`,
  },
};

test.each(['vitest', 'jest'] as const)(
  'in %s, a last test that skips itself or is expected to fail covers nothing',
  async (runner) => {
    const directory = createProject({
      ...PROJECTS[runner],
      'mocks/openapi/stock.json': createDocument({ 'GET /levels': [200] }),
      'mocks/mappings/levels.json': createMapping('GET /levels'),
    });
    const { code, output, tests } = await runTests(runner, directory);
    expect(tests.fails.status).toBe('passed');
    expect(output).toContain('FAIL exercised is 0%');
    expect(code).toBe(1);
  },
);
