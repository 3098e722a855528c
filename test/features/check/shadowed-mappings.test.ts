import { join } from 'node:path';
import * as fc from 'fast-check';
import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { runCli } from '../../helpers/process.js';

const urlArbitrary = fc.constantFrom(
  {},
  { url: '/a/1' },
  { url: '/a/1?q=1' },
  { urlPath: '/a/1' },
  { urlPath: '/b' },
  { urlPathTemplate: '/a/{id}' },
  { urlPathTemplate: '/{id}/1', pathParameters: { id: { equalTo: 'a' } } },
  { urlPathTemplate: '/a/{id}', pathParameters: { id: { equalTo: 'a' } } },
  { urlPattern: '/a/\\d' },
  { urlPathPattern: '/a/\\d' },
  { urlPattern: '/.*' },
);
const valuePatternArbitrary = fc.constantFrom({ equalTo: '1' }, { absent: true });
const requestFieldsArbitrary = fc.record(
  {
    method: fc.constantFrom('GET', 'POST', 'ANY'),
    queryParameters: fc.record({ q: valuePatternArbitrary }),
    headers: fc.record({ h: valuePatternArbitrary }),
  },
  { requiredKeys: [] },
);
const mappingArbitrary = fc.tuple(urlArbitrary, requestFieldsArbitrary, fc.constantFrom(4, 5));
const REQUESTS = ['/a/1', '/a/2', '/a/a', '/b'].flatMap((path) =>
  ['', '?q=1'].flatMap((query) =>
    ['GET', 'POST'].flatMap((method) =>
      [{}, { h: '1' }].map((headers) => ({ url: path + query, method, headers })),
    ),
  ),
);

test('no request selects a mapping that check reports as never-wins', async () => {
  const mappingSets = await fc.sample(fc.array(mappingArbitrary, { minLength: 8, maxLength: 8 }), {
    seed: 4,
    numRuns: 40,
  });
  const files = mappingSets.flatMap((mappingSet, scenario) =>
    mappingSet.map(([route, rest, priority], index) => {
      const name = `scenarios/${scenario}/mappings/${index}.json`;
      return [
        name,
        { priority, request: { ...route, ...rest }, response: { body: `mocks/${name}` } },
      ];
    }),
  );
  const root = createTempRoot(Object.fromEntries(files));
  const { stdout } = await runCli(['check', '--json'], { cwd: join(root, '..') });
  const shadowedFiles: string[] = JSON.parse(stdout).findings.map(({ file }: any) => file);

  await using mock = await createMock({ root });
  const matchedFiles = new Set<string>();
  for (const scenario of mappingSets.keys()) {
    mock.selectScenario(String(scenario));
    for (const { url: path, ...init } of REQUESTS)
      matchedFiles.add(await (await mock.fetch(`http://localhost${path}`, init)).text());
  }
  expect(shadowedFiles.length).toBeGreaterThan(10);
  expect(shadowedFiles.filter((file) => matchedFiles.has(file))).toEqual([]);
});
