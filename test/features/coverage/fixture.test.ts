import { mockFixtures, setupMock } from 'mockwright/vitest';
import { beforeAll, describe, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { createMapping, findOperation, listRoutesWith, SHOP_DOCUMENT } from './shop.js';

const root = createTempRoot({
  'openapi/shop.json': SHOP_DOCUMENT,
  'mappings/pets.json': {
    mappings: ['', '/mine', '/7'].map((path) => createMapping(`GET /v2/pets${path}`)),
  },
});

describe('mock.coverage() under a fixture', () => {
  const mock = setupMock({ root });
  beforeAll(async () => {
    await fetch(`${mock.url}/v2/pets/mine`);
  });

  test('lists', async () => {
    expect((await fetch(`${mock.url}/v2/pets`)).status).toBe(200);
  });

  test('counts the calls of passed tests and of the running test', async () => {
    await fetch(`${mock.url}/v2/pets/7`);
    const report = await mock.coverage();

    expect(listRoutesWith(report, 'exercised')).toEqual(['GET /pets', 'GET /pets/{petId}']);
    expect(findOperation(report, 'GET /pets').tests).toEqual([
      {
        file: 'test/features/coverage/fixture.test.ts',
        name: 'mock.coverage() under a fixture > lists',
      },
    ]);
  });
});

test.extend(mockFixtures({ root, coverage: { mapped: 100 } }))(
  'thresholds that no gate enforces fail the test',
  ({ mock }) => {
    expect(() => mock.verify()).toThrow('Move the option to the Vitest plugin or the Jest preset');
    mock.reset();
  },
);
