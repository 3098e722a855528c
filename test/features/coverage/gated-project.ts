import { createProject } from '../../helpers/runners.js';
import type { Runner } from '../../helpers/runners.js';
import { createDocument, createMapping, SHOP_DOCUMENT } from './shop.js';

/** Clears the run ID variables, in case this suite itself runs in CI. */
export const EMPTY_RUN_ID_ENV = Object.fromEntries(
  [
    'GITHUB_RUN_ID',
    'CI_PIPELINE_ID',
    'CIRCLE_WORKFLOW_WORKSPACE_ID',
    'BUILDKITE_BUILD_ID',
    'BUILD_BUILDID',
  ].map((name) => [name, '']),
);

const OPTIONS = JSON.stringify({
  coverage: { mapped: 100, exercised: 100, responses: 50, drift: 0 },
  mocks: {
    shop: { root: 'mocks/shop' },
    stock: { root: 'mocks/stock' },
    mail: { coverage: false },
  },
});

const CONFIGS = {
  vitest: {
    'vitest.config.mjs': `
      import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright(${OPTIONS})], test: { globals: true } };`,
  },
  jest: {
    'jest.config.js': `
      const { withMockwright } = require('mockwright/jest-preset');
      module.exports = withMockwright(${OPTIONS}, { preset: './team/jest-preset.js', transform: {} });`,
    'team/jest-preset.js': `module.exports = { globalTeardown: '<rootDir>/team/teardown.js' };`,
    'team/teardown.js': `module.exports = async () => console.error('Team teardown ran.');`,
  },
};

/**
 * Creates a project whose tests pass but do not exercise `GET /pets/mine`. One test fails if
 * `FORCE_FAILURE` is set.
 */
export function createGatedProject(runner: Runner) {
  const header =
    runner === 'vitest'
      ? `import { setupMock } from 'mockwright/vitest';`
      : `const { setupMock } = require('mockwright/jest');`;
  return createProject({
    ...CONFIGS[runner],
    'mocks/shop/openapi/shop.json': SHOP_DOCUMENT,
    'mocks/shop/mappings/pets.json': {
      mappings: [createMapping('GET /v2/pets'), createMapping('GET /v2/pets/mine')],
    },
    'mocks/shop/scenarios/gone/mappings/pet.json': createMapping('GET /v2/pets/{id}', 404),
    'mocks/stock/openapi/stock.json': createDocument({ 'GET /levels': [200] }),
    'mocks/stock/mappings/levels.json': createMapping('GET /levels'),
    'first.test.js': `${header}
      const shop = setupMock('shop');
      const stock = setupMock('stock');
      beforeAll(() => fetch(shop.url + '/v2/pets/mine'));
      test('lists', async () => {
        await fetch(shop.url + '/v2/pets');
        await fetch(stock.url + '/levels');
      });
      test('creates', async () => {
        shop.stub('POST /v2/pets').reply(201);
        await fetch(shop.url + '/v2/pets', { method: 'POST' });
        expect(process.env.FORCE_FAILURE).toBeUndefined();
      });`,
    'second.test.js': `${header}
      const shop = setupMock('shop');
      const localMock = setupMock({ root: 'mocks/shop', scenario: 'gone' });
      describe('a file-local mock', () => {
        test('gets a 404', async () => {
          shop.stub('GET /v2/toys').reply(200);
          await fetch(localMock.url + '/v2/pets/7');
        });
      });`,
  });
}
