import { chmodSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { createMock, startMock } from 'mockwright';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { MappingFile } from '../../../src/storage/mapping-file.js';
import { replaceMappings, removeMappings } from '../../../src/storage/mapping-edit.js';
import { readFiles, createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import type { Files } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { getBodyOrStatus, createMapping, postJsonRpc } from './json-rpc-client.js';

const MAPPING_ID = '0b0e7c4e-5d1a-4a57-9d0a-3c1f6f1a2b3c';
const startedMocks: { stop(): Promise<void> }[] = [];
afterAll(() => Promise.all(startedMocks.map((mock) => mock.stop())));

async function startMockAtRoot(root: string, options = {}) {
  const mock = await startMock({ root, persist: true, ...options });
  startedMocks.push(mock);
  const { call, callExpectingError } = await connectMcpClient(mock.mcpUrl);
  return {
    root,
    mock,
    call,
    callExpectingError,
    applyChange: (name: string, args: object) => call(name, { ...args, dryRun: false }),
    listIds: async (search?: string): Promise<string[]> =>
      (await call('list_mappings', { search })).mappings.map(({ id }: any) => id),
  };
}

const startMockWithFiles = (files: Files = {}, options = {}) =>
  startMockAtRoot(createTempRoot(files), options);

describe('a preview', () => {
  test('is the default, says how to apply, and changes no byte', async () => {
    const old = createMapping('/a', 'old', { id: MAPPING_ID });
    const { root, mock, call } = await startMockWithFiles({ 'mappings/a.json': old });
    const before = readFiles(join(root, '..'));
    const mapping = createMapping('/b', 'new', { name: 'B' });
    expect(await call('create_mapping', { mapping })).toMatchObject({
      dryRun: true,
      wouldCreate: mapping,
      file: expect.stringMatching(/mocks\/mappings\/b\.json$/),
      toApply: 'Call create_mapping again with "dryRun": false.',
    });
    expect(await call('update_mapping', { id: MAPPING_ID, mapping })).toMatchObject({
      wouldReplace: old,
      replacement: { ...mapping, id: MAPPING_ID },
    });
    expect(await call('delete_mapping', { id: MAPPING_ID, dryRun: true })).toMatchObject({
      wouldDelete: old,
      wouldOrphanFiles: [],
    });
    expect(readFiles(join(root, '..'))).toEqual(before);
    expect([await getBodyOrStatus(mock.url, '/a'), await getBodyOrStatus(mock.url, '/b')]).toEqual([
      'old',
      404,
    ]);
  });

  test('of a deletion names the body file that nothing else uses, and does not delete it', async () => {
    const createFileMapping = (path: string, bodyFileName: string) => ({
      ...createMapping(path),
      response: { bodyFileName },
    });
    const { root, call, applyChange, listIds } = await startMockWithFiles({
      'mappings/all.json': {
        mappings: [
          createFileMapping('/own', 'own.txt'),
          createFileMapping('/x', 'shared.txt'),
          createFileMapping('/y', 'shared.txt'),
        ],
      },
      '__files/own.txt': 'own',
      '__files/shared.txt': 'shared',
    });
    const [[dedicatedId], [sharedId]] = [await listIds('/own'), await listIds('/x')];
    expect((await call('delete_mapping', { id: sharedId })).wouldOrphanFiles).toEqual([]);
    expect((await call('delete_mapping', { id: dedicatedId })).wouldOrphanFiles).toEqual([
      'own.txt',
    ]);
    expect((await applyChange('delete_mapping', { id: dedicatedId })).orphanedFiles).toEqual([
      'own.txt',
    ]);
    expect(readFiles(root)['__files/own.txt']).toBe('own');
  });
});

describe('a change', () => {
  test('is applied to the running mock and to a file named after the mapping', async () => {
    const { root, mock, applyChange } = await startMockWithFiles();
    const mapping = createMapping('/a', 'one', { name: '../Get: Café' });
    const { id, landed } = await applyChange('create_mapping', { mapping });
    const readSavedMapping = () => JSON.parse(readFiles(root)['mappings/get-café.json']!);
    expect([landed, await getBodyOrStatus(mock.url, '/a'), readSavedMapping()]).toEqual([
      'files',
      'one',
      { id, ...mapping },
    ]);
    await applyChange('update_mapping', {
      id,
      mapping: createMapping('/a', 'two', { id: 'ignored' }),
    });
    expect([await getBodyOrStatus(mock.url, '/a'), readSavedMapping()]).toEqual([
      'two',
      createMapping('/a', 'two', { id }),
    ]);
    await applyChange('delete_mapping', { id });
    expect([await getBodyOrStatus(mock.url, '/a'), readFiles(root)]).toEqual([404, {}]);
  });

  test('stays in memory without persist, until the next reset', async () => {
    const files = { 'mappings/a.json': createMapping('/a', 'old', { id: MAPPING_ID }) };
    const { root, mock, applyChange } = await startMockWithFiles(files, { persist: false });
    const before = readFiles(root);
    const created = await applyChange('create_mapping', { mapping: createMapping('/b') });
    const deleted = await applyChange('delete_mapping', { id: MAPPING_ID });
    expect([created.landed, deleted.landed]).toEqual(['memory', 'memory']);
    expect([await getBodyOrStatus(mock.url, '/a'), await getBodyOrStatus(mock.url, '/b')]).toEqual([
      404,
      'ok',
    ]);
    mock.reset();
    expect([await getBodyOrStatus(mock.url, '/a'), await getBodyOrStatus(mock.url, '/b')]).toEqual([
      'old',
      404,
    ]);
    expect(readFiles(root)).toEqual(before);
  });

  test('has the same precedence after a restart', async () => {
    const { root, mock, applyChange } = await startMockWithFiles({
      'mappings/z.json': createMapping('/a', 'z'),
    });
    const createNamedMapping = (name: string) =>
      applyChange('create_mapping', { mapping: createMapping('/a', name, { name }) });
    const { id } = await createNamedMapping('m');
    await createNamedMapping('a');
    await applyChange('update_mapping', { id, mapping: createMapping('/a', 'edited') });
    const restarted = await startMockAtRoot(root);
    expect([
      await getBodyOrStatus(mock.url, '/a'),
      await getBodyOrStatus(restarted.mock.url, '/a'),
    ]).toEqual(['a', 'a']);
  });

  test('preserves long numbers', async () => {
    const { root, mock } = await startMockWithFiles();
    const body = '{"id":12345678901234567890,"price":10.0}';
    const mapping = `{"name":"n","request":{"url":"/n"},"response":{"jsonBody":${body}}}`;
    const params = `{"name":"create_mapping","arguments":{"dryRun":false,"mapping":${mapping}}}`;
    await postJsonRpc(
      mock.mcpUrl,
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`,
    );
    expect(await getBodyOrStatus(mock.url, '/n')).toBe(body);
    expect(readFiles(root)['mappings/n.json']).toContain(body);
  });

  test("preserves a file's mode, and removes a link and not its target", async () => {
    const { root } = await startMockWithFiles({
      'mappings/a.json': createMapping('/a', 'old', { id: MAPPING_ID }),
      'mappings/b.txt': createMapping('/linked'),
    });
    chmodSync(join(root, 'mappings/a.json'), 0o660);
    symlinkSync('b.txt', join(root, 'mappings/b.json'));
    const { applyChange, listIds } = await startMockAtRoot(root);
    await applyChange('update_mapping', { id: MAPPING_ID, mapping: createMapping('/a') });
    await applyChange('delete_mapping', { id: (await listIds('/linked'))[0] });
    expect(statSync(join(root, 'mappings/a.json')).mode & 0o777).toBe(0o660);
    expect(readdirSync(join(root, 'mappings'))).toEqual(['a.json', 'b.txt']);
  });

  test('from fifty concurrent writers loses nothing', async () => {
    const paths = Array.from({ length: 25 }, (_item, index) => `/item/${index}/`);
    const { root, mock, applyChange, listIds } = await startMockWithFiles({
      'mappings/all.json': { mappings: paths.map((path) => createMapping(path, 'old')) },
    });
    const existingIds = (await listIds()).toReversed();
    await Promise.all(
      paths.flatMap((path, index) => [
        applyChange('update_mapping', {
          id: existingIds[index],
          mapping: createMapping(path, 'edited'),
        }),
        applyChange('create_mapping', { mapping: createMapping(`${path}new`, 'created') }),
      ]),
    );
    for (const { fetch } of [mock, await createMock({ root })]) {
      const getBody = async (path: string) => (await fetch(mock.url + path)).text();
      for (const path of paths)
        expect([await getBody(path), await getBody(`${path}new`)]).toEqual(['edited', 'created']);
    }
  });
});

describe('a file of many mappings', () => {
  const lines = [
    '\uFEFF// The head.',
    '{ "mappings": [',
    '\t// About a.',
    `\t{ 'request': { 'url': '/a' }, 'response': { 'body': 'say "a"' } }, // After a.`,
    '\t/* About b. */',
    '\t{',
    '\t\t"request": { "url": "/b" }, // Why this URL.',
    '\t\t"response": {',
    '\t\t\t"status": 200, // Never 201.',
    '\t\t\t"body": "b" // The last.',
    '\t\t}',
    '\t},',
    '\t// About c.',
    '\t{ "request": { "url": "/c" }, "response": { "jsonBody": { "n": 1.50 } } }',
    '] }',
  ];
  const files = { 'mappings/all.JSON': lines.join('\r\n') };
  const readLines = (root: string) => readFiles(root)['mappings/all.JSON']!.split('\r\n');

  test('changes in the fields that differ only', async () => {
    const { root, applyChange, listIds } = await startMockWithFiles(files);
    const [id] = await listIds('/b');
    const response = { status: 200, body: 'new', headers: { a: '1' } };
    await applyChange('update_mapping', { id, mapping: { request: { url: '/b' }, response } });
    expect(readLines(root)).toEqual([
      ...lines.slice(0, 6),
      `\t\t"id": "${id}",`,
      ...lines.slice(6, 9),
      '\t\t\t"body": "new", // The last.',
      '\t\t\t"headers": {',
      '\t\t\t\t"a": "1"',
      '\t\t\t}',
      ...lines.slice(10),
    ]);
  });

  test.each([
    ['/a', lines.with(3, '\t// After a.')],
    ['/b', lines.toSpliced(5, 7)],
    ['/c', lines.with(11, '\t}').toSpliced(13, 1)],
  ])('preserves every comment and every other id when %s is deleted', async (path, expected) => {
    const { root, applyChange, listIds } = await startMockWithFiles(files);
    const [allIds, [id]] = [await listIds(), await listIds(path)];
    await applyChange('delete_mapping', { id });
    expect(readLines(root)).toEqual(expected);
    expect(await (await startMockAtRoot(root)).listIds()).toEqual(
      allIds.filter((other) => other !== id),
    );
  });

  test('gives each item its own secret after an earlier item is removed', async () => {
    const users = ['ada', 'bob'].map((name) => ({ name, password: `${name}-k7Qx92mZ` }));
    const { mock, call, applyChange, listIds } = await startMockWithFiles({
      'mappings/users.json': { request: { url: '/users' }, response: { jsonBody: users } },
    });
    const [id] = await listIds();
    const { request, response } = await call('get_mapping', { id });
    expect(response.jsonBody.shift()).toEqual({ name: 'ada', password: '[masked]' });
    await applyChange('update_mapping', { id, mapping: { request, response } });
    expect(await (await mock.fetch('/users')).json()).toEqual([users[1]]);
  });

  test('preserves the ids of duplicate mappings', async () => {
    const duplicates = ['1', '2', '3'].map((body) => createMapping('/duplicate', body));
    const { root, call, applyChange, listIds } = await startMockWithFiles({
      'mappings/all.json': { mappings: duplicates },
    });
    const [third, second, first] = await listIds();
    await applyChange('delete_mapping', { id: first });
    expect([await listIds(), await (await startMockAtRoot(root)).listIds()]).toEqual([
      [third, second],
      [third, second],
    ]);
    expect((await call('get_mapping', { id: second })).response.body).toBe('2');
  });

  test('contains the expected mappings after any edit, in any formatting', async () => {
    const fields = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.jsonValue({ maxDepth: 2 }));
    const mapping = fc.record(
      { id: fc.uuid(), name: fc.string(), request: fields, response: fields },
      { requiredKeys: ['request', 'response'] },
    );
    const edit = fc.property(
      fc.array(mapping, { minLength: 1, maxLength: 3 }),
      fc.nat(),
      fc.option(mapping, { nil: undefined, freq: 3 }),
      fc.constantFrom('', '  ', '\t'),
      fc.constantFrom('\n', '\r\n', ' // a, "b" }\n', ' /* , */\n'),
      (mappings, indexSeed, replacement, indentation, lineEnd) => {
        const index = indexSeed % mappings.length;
        const text = JSON.stringify({ mappings }, undefined, indentation).replaceAll('\n', lineEnd);
        const file = new MappingFile('all.json', 'all.json', text);
        const edited = replacement
          ? replaceMappings(file, new Map([[index, replacement]]))
          : removeMappings(file, [index]);
        const expected = replacement
          ? mappings.with(index, replacement)
          : mappings.toSpliced(index, 1);
        expect(edited?.values).toEqual(JSON.parse(JSON.stringify(expected)));
      },
    );
    await fc.assert(edit, { seed: 7, numRuns: 300 });
  });
});

describe('a change is rejected, and changes nothing,', async () => {
  const { root, mock, call, callExpectingError, applyChange, listIds } = await startMockWithFiles({
    'mappings/Get-Order.json': createMapping('/order'),
    'mappings/a.json': createMapping('/a', 'old', { id: MAPPING_ID }),
    'mappings/edited.json': createMapping('/edited'),
    'mappings/gone.json': createMapping('/gone'),
    'mappings/recorded.json': createMapping('/recorded', '{"token":"[masked]"}'),
    'scenarios/child/scenario.properties': 'extends=default',
    'scenarios/blocked/mappings': 'A file where the directory should be.',
  });

  async function expectRejection(name: string, args: object, expectedText: string) {
    const before = [readFiles(root), await call('list_mappings')];
    const text = await callExpectingError(name, { ...args, dryRun: false });
    expect(text).toContain(expectedText);
    expect(text).not.toContain(root);
    expect([readFiles(root), await call('list_mappings')]).toEqual(before);
  }

  test.each([
    [
      'an id that exists',
      createMapping('/new', '', { id: MAPPING_ID.toUpperCase() }),
      'already exists',
    ],
    ['a duplicate name', createMapping('/new', '', { name: 'A' }), 'a.json already exists'],
    ['a name that differs by case', createMapping('/new', '', { name: 'get order' }), 'Get-Order'],
    [
      'a duplicate name with persistent',
      createMapping('/', '', { name: 'A', persistent: true }),
      'a.json',
    ],
    ['no response', { request: {} }, 'response is required'],
    ['a misspelt field', { request: { urlPth: '/' }, response: {} }, 'Did you mean "urlPath"?'],
    ['an invalid regex', { request: { urlPattern: '(' }, response: {} }, 'request.urlPattern'],
    ['a body file outside', { request: {}, response: { bodyFileName: '../x' } }, 'outside'],
    ['a masked value', createMapping('/new', 'Bearer [masked]'), 'mapping.response.body contains'],
    ['a truncated value', createMapping('/new', 'abc… (9000 characters)'), 'masked or truncated'],
  ])('for %s', (_case, mapping, expectedText) =>
    expectRejection('create_mapping', { mapping }, expectedText),
  );

  test("for a rename to another mapping's name", () =>
    expectRejection(
      'update_mapping',
      { id: MAPPING_ID, mapping: createMapping('/a', '', { name: 'GET order' }) },
      'another name',
    ));

  test('for a file that someone else has changed or removed', async () => {
    const [[edited], [removed]] = [await listIds('/edited'), await listIds('/gone')];
    writeFiles(root, { 'mappings/edited.json': createMapping('/edited', 'theirs') });
    rmSync(join(root, 'mappings/gone.json'));
    for (const id of [edited, removed]) {
      await expectRejection(
        'update_mapping',
        { id, mapping: createMapping('/x') },
        'modified externally',
      );
      await expectRejection('delete_mapping', { id }, 'modified externally');
    }
  });

  test('but not for a mask that the mapping already contains', async () => {
    const [id] = await listIds('/recorded');
    const mapping = { ...(await call('get_mapping', { id })), priority: 1 };
    expect((await applyChange('update_mapping', { id, mapping })).updated.priority).toBe(1);
  });

  test('for an inherited mapping, which a new one can override', async () => {
    await call('select_scenario', { name: 'child' });
    await expectRejection(
      'update_mapping',
      { id: MAPPING_ID, mapping: createMapping('/a') },
      'Select "default"',
    );
    await expectRejection('delete_mapping', { id: MAPPING_ID }, 'Select "default"');
    const { file } = await applyChange('create_mapping', {
      mapping: createMapping('/a', 'overridden'),
    });
    expect(file).toContain('scenarios/child/mappings/get-a-');
    expect(await getBodyOrStatus(mock.url, '/a')).toBe('overridden');
  });

  test('when the file cannot be written', async () => {
    const log = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    await call('select_scenario', { name: 'blocked' });
    const args = { mapping: createMapping('/new') };
    await expectRejection('create_mapping', args, "Tool 'create_mapping' failed: Cannot write");
    expect(log.mock.calls.join('')).toContain('EEXIST');
    log.mockRestore();
  });
});
