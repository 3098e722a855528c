import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { createMock, startMock } from 'mockwright';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packTree, unpackTree } from '../../src/formats/json/packed-tree.js';
import { createTempDirectory, writeFiles } from '../helpers/temp-directory.js';
import type { Files } from '../helpers/temp-directory.js';

const CACHE_DIRECTORY = 'node_modules/.cache/mockwright/parsed';

function enterProject(files: Files) {
  const previousDirectory = process.cwd();
  process.chdir(createTempDirectory({ 'node_modules/.keep': '', ...files }));
  onTestFinished(() => process.chdir(previousDirectory));
}

function getEntryPath() {
  const names = readdirSync(CACHE_DIRECTORY);
  expect(names).toHaveLength(1);
  return join(CACHE_DIRECTORY, names[0]);
}

/** Keeps the size and the modification time. */
function replaceInFile(path: string, before: string, after: string) {
  const { atime, mtime } = statSync(path);
  writeFileSync(path, readFileSync(path, 'latin1').replace(before, after), 'latin1');
  utimesSync(path, atime, mtime);
}

/** Expects the same result from the start that writes the cache and from one that reads it. */
async function expectSameResultFromCache<Result>(observe: () => Promise<Result>) {
  const expected = await observe();
  const { ino, mtimeMs } = statSync(getEntryPath());
  expect(await observe()).toEqual(expected);
  expect(statSync(getEntryPath())).toMatchObject({ ino, mtimeMs });
  return expected;
}

describe('mapping files', () => {
  const reply = (request: object, body: string, fields = {}) => ({
    request,
    response: { body },
    ...fields,
  });
  const FILES = {
    'mocks/mappings/a.json': reply({ urlPath: '/users/1' }, 'first', { insertionIndex: 5 }),
    'mocks/mappings/b.json': reply({ urlPathTemplate: '/users/{id}' }, 'template'),
    'mocks/mappings/empty.json': { mappings: [] },
    'mocks/mappings/list.json': {
      mappings: [
        reply({ urlPathPattern: '.*/any' }, 'regex'),
        reply({ url: '/caf%C3%A9?a=1' }, 'encoded'),
        reply({ urlPath: '/twice' }, 'older'),
        reply({ urlPath: '/twice' }, 'newer'),
        reply({ urlPath: '/auth', basicAuth: { username: 'a', password: 'b' } }, 'legacy'),
        reply({ urlPath: '/account' }, 'open', {
          scenarioName: 'account',
          requiredScenarioState: 'open',
        }),
        reply({ urlPath: '/padding' }, 'x'.repeat(20_000)),
      ],
    },
  };
  const PATHS = ['/users/1', '/users/2', '/x/any', '/caf%C3%A9?a=1', '/twice', '/account'];

  async function fetchBodies(paths = PATHS) {
    await using mock = await createMock({ root: 'mocks' });
    mock.setState('account', 'open');
    const bodies = [];
    for (const path of paths) bodies.push(await (await mock.fetch(path)).text());
    return bodies;
  }

  test('a cached start selects the same mappings', async () => {
    enterProject(FILES);
    expect(await expectSameResultFromCache(fetchBodies)).toEqual(
      'first template regex encoded newer open'.split(' '),
    );
  });

  test('a cached start has the same IDs, order and near misses', async () => {
    enterProject(FILES);
    const { explanation } = await expectSameResultFromCache(async () => {
      await using mock = await startMock({ root: 'mocks', onUnmatched: 'allow' });
      const readAdmin = async (path: string) => (await fetch(`${mock.url}/__admin/${path}`)).json();
      await mock.fetch('/twice');
      const { requests } = await readAdmin('requests');
      const explanation = await (await mock.fetch('/paddin')).text();
      return { id: requests[0].stubMapping.id, explanation, list: await readAdmin('mappings') };
    });
    expect(explanation).toContain('/padding');
  });

  test('an edit applies to the next start, and not to a running mock', async () => {
    enterProject(FILES);
    await fetchBodies();
    await using mock = await createMock({ root: 'mocks' });
    replaceInFile('mocks/mappings/a.json', '/users/1', '/other/1');
    expect(await (await mock.fetch('/users/1')).text()).toBe('first');
    expect(await fetchBodies(['/users/1', '/other/1'])).toEqual(['template', 'first']);
  });

  test('a file that became invalid fails every start', async () => {
    enterProject(FILES);
    await fetchBodies();
    replaceInFile('mocks/mappings/b.json', 'response', 'responze');
    await expect(createMock({ root: 'mocks' })).rejects.toThrow('mocks/mappings/b.json');
    await expect(createMock({ root: 'mocks' })).rejects.toThrow('mocks/mappings/b.json');
  });

  test('a corrupt, truncated or unwritable cache changes no result', async () => {
    enterProject(FILES);
    const expected = await fetchBodies();
    replaceInFile(getEntryPath(), '1/twice', '1/other');
    expect(await fetchBodies()).toEqual(expected);
    writeFileSync(getEntryPath(), '');
    expect(await fetchBodies()).toEqual(expected);
    rmSync('node_modules/.cache', { recursive: true });
    writeFiles('.', { 'node_modules/.cache': 'not a directory' });
    expect(await fetchBodies()).toEqual(expected);
  });
});

describe('OpenAPI documents', () => {
  const DOCUMENT = `openapi: 3.1.0
info: { title: Café, version: '1' }
paths:
  /cats/{id}:
    get:
      responses: &responses
        200:
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Cat' }
  /cats/first: { $ref: '#/components/pathItems/First' }
  /dogs:
    get:
      servers: [{ url: /v2 }]
      responses: *responses
components:
  pathItems:
    First: { get: { responses: *responses } }
  schemas:
    Cat: { required: [name], properties: { age: { maximum: .inf } } }
`;

  async function describeViolations() {
    await using mock = await createMock({ openapi: 'api.yaml' });
    mock.stub('GET /**').reply(200, { age: 3 });
    for (const path of ['/cats/1', '/cats/first', '/v2/dogs']) await mock.fetch(path);
    try {
      mock.verify();
      return '';
    } catch (error) {
      return (error as Error).message;
    }
  }

  test('a cached start reports the same violations, and sees an edit', async () => {
    enterProject({ 'api.yaml': DOCUMENT });
    const message = await expectSameResultFromCache(describeViolations);
    expect(message.match(/breaks the contract/g)).toHaveLength(3);
    replaceInFile(getEntryPath(), '["name"]', '["age" ]');
    expect(await describeViolations()).toBe(message);
    replaceInFile('api.yaml', '[name]', '[age ]');
    expect(await describeViolations()).toBe('');
  });

  test.each([
    ['pathItems/First', 'pathItems/Firzt', 'cannot be resolved'],
    ['[name]', '[name}', 'not valid YAML'],
    ['3.1.0', '4.1.0', 'declares the version'],
  ])('replacing %s with %s fails every start', async (before, after, message) => {
    enterProject({ 'api.yaml': DOCUMENT });
    await describeViolations();
    replaceInFile('api.yaml', before, after);
    await expect(createMock({ openapi: 'api.yaml' })).rejects.toThrow(message);
    await expect(createMock({ openapi: 'api.yaml' })).rejects.toThrow(message);
  });
});

test('a packed tree preserves values, key order and shared objects', async () => {
  const values = fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), fc.array(fc.double()));
  await fc.assert(
    fc.property(values, fc.integer({ min: 0, max: 4 }), (value, lazyDepth) => {
      const shared = [value];
      const root = { first: shared, ['__proto__']: { second: shared }, value };
      const copy = unpackTree(packTree(root, (path) => path.length <= lazyDepth)) as any;
      expect(copy).toEqual(root);
      expect(JSON.stringify(copy)).toBe(JSON.stringify(root));
      expect(copy['__proto__'].second).toBe(copy.first);
    }),
    { seed: 22, numRuns: 100 },
  );
});
