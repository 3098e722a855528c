import { expect, test } from 'vitest';
import { createProject, runTests } from '../../helpers/runners.js';
import { createDocument, createMapping } from './shop.js';

test('files that share a Vitest worker each get a mock, and pass one gate together', async () => {
  const cwd = createProject({
    'mocks/openapi/api.json': createDocument({ 'GET /a': [200], 'GET /b': [200] }),
    'mocks/mappings/all.json': { mappings: [createMapping('GET /a'), createMapping('GET /b')] },
    'vitest.config.mjs': `
      import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright({ root: 'mocks', env: 'API', coverage: { exercised: 100 } })], test: { globals: true } };`,
    'a.test.js': `test('a', () => fetch(process.env.API + '/a'));`,
    'b.test.js': `test('b', () => fetch(process.env.API + '/b'));`,
  });
  const { code, output } = await runTests('vitest', cwd, ['--no-isolate', '--maxWorkers=1']);

  expect(output).toMatch(/exercised +100% +2 of 2 operations +≥ 100% +ok/);
  expect(code).toBe(0);
});
