import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFiles, createTempDirectory } from '../../helpers/temp-directory.js';
import { runCli } from '../../helpers/process.js';
import { createDocument, createMapping, listRoutesWith, SHOP_DOCUMENT } from './shop.js';

const UNSAFE_TEXT = '<img src=x> | [a](b) @all\n::error::\u001b[31m';
const cwd = createTempDirectory({
  'mocks/openapi/shop.json': SHOP_DOCUMENT,
  'mocks/mappings/pets.json': {
    mappings: [createMapping('GET /v2/pets'), createMapping('GET /v2/pet')],
  },
  'mocks/scenarios/gone/mappings/pet.json': createMapping('GET /v2/pets/{id}', 404),
  'unsafe.json': createDocument({ 'GET /a|b': [200] }, { info: { title: UNSAFE_TEXT } }),
  'bare/mappings/pets.json': createMapping('GET /pets'),
});
const runCoverage = (...args: string[]) => runCli(['coverage', ...args], { cwd });

test('prints the table and lists uncovered operations without a test run', async () => {
  const { code, stdout } = await runCoverage('--min-mapped', '75', '--max-drift', '0');

  expect(code).toBe(1);
  expect(stdout).toMatchInlineSnapshot(`
    "API coverage: Shop

      mapped    50%  2 of 4 operations          ≥ 75%  SHORT
      drift       1  mapping fits no operation  ≤ 0    SHORT

      Operation          Mapped  Unmapped statuses
      POST /pets         no      201 4XX default
      GET /pets/mine     no      200
      GET /pets/{petId}  file    200

    FAIL mapped is 50%, below the required 75%: 2 of 4 operations have a mapping. It needs 1 more.
      - POST /pets
      - GET /pets/mine

    FAIL drift is 1, above the allowed 0: 1 mapping fits no operation.
      - GET /v2/pet  (mocks/mappings/pets.json:12; nearest is GET /v2/pets)

    For a page that you can search, add --out api-coverage and open api-coverage/index.html.
    "
  `);
});

test('distinguishes the same route in several documents by base path, and then by file', async () => {
  const createOrders = (url: string) =>
    createDocument({ 'GET /orders': [200] }, { servers: [{ url }] });
  const { stdout } = await runCli(['coverage', '--min-mapped', '100'], {
    cwd: createTempDirectory({
      'mocks/openapi/a.json': createOrders('https://a.example/v1'),
      'mocks/openapi/b.json': createOrders('https://b.example/v2'),
      'mocks/openapi/c.json': createOrders('https://c.example/v2'),
    }),
  });

  const labels = [
    'GET /v1/orders',
    'GET /v2/orders (mocks/openapi/b.json)',
    'GET /v2/orders (mocks/openapi/c.json)',
  ];
  expect(stdout.match(/GET .*?(?=  |$)/gm)).toEqual([...labels, ...labels]);
});

test('prints JSON and writes the reports', async () => {
  const { code, stdout } = await runCoverage('--json', '--min-mapped', '50', '--out', 'out');
  const files = readFiles(join(cwd, 'out'));

  expect(code).toBe(0);
  expect(listRoutesWith(JSON.parse(stdout), 'mapped')).toEqual(['GET /pets', 'GET /pets/{petId}']);
  expect(Object.keys(files).sort()).toEqual(['coverage.json', 'index.html', 'summary.md']);
  expect(files['coverage.json']).toBe(stdout);
  expect(files['summary.md']).toContain('| mapped | 50% | 2 of 4 operations | ≥ 50% ✅ |');
});

test('counts one scenario and excludes the ignored routes', async () => {
  const { stdout } = await runCoverage('--json', '--scenario', 'gone', '--ignore', 'ANY /pets');

  expect(JSON.parse(stdout).summary).toMatchObject({ mapped: { covered: 1, total: 2 }, drift: 0 });
});

test('escapes text from a document in the terminal and in Markdown', async () => {
  const { stdout } = await runCoverage('--openapi', 'unsafe.json', '--out', 'unsafe');
  const markdown = readFiles(join(cwd, 'unsafe'))['summary.md'];

  expect(stdout).toContain('@all ::error::\\x1b[31m\n');
  expect(markdown).toContain(String.raw`\<img src=x\> \| \[a\](b) \@all \:\:error`);
  expect(markdown).toContain(String.raw`| GET /a\|b | no | 200 |`);
});

test.each([
  [['--root', 'bare', '--min-mapped', '0'], 'There is no OpenAPI document'],
  [['--min-exercised', '80'], 'need a test run'],
  [['--min-mapped', 'all'], 'must be a percentage from 0 to 100'],
  [['--merge', 'nowhere'], '"nowhere" is not a directory'],
])('rejects %j', async (args, message) => {
  expect(await runCoverage(...args)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
