import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import {
  readFiles,
  createTempDirectory,
  createTempRoot,
  writeFiles,
} from '../../helpers/temp-directory.js';
import { callAdminApi, MAPPING_ID, createMapping, getBodyOrStatus } from './admin-client.js';

const FILES = {
  'mappings/a.json': createMapping('/a', 'a', {
    id: MAPPING_ID,
    persistent: true,
    metadata: { team: 'x' },
  }),
  'mappings/b.json': {
    mappings: [{ request: { url: '/b' }, response: { bodyFileName: 'b.txt' } }],
  },
  '__files/b.txt': 'b',
};

describe('persistence', () => {
  test.each([
    ['DELETE /mappings', undefined],
    ['DELETE /mappings/unmatched', undefined],
    ['POST /mappings/remove-by-metadata', { contains: 'team' }],
    ['POST /mappings/import', { mappings: [], importOptions: { deleteAllNotInImport: true } }],
  ])('%s removes no file, and a reset restores the mappings', async (route, body) => {
    const root = createTempRoot(FILES);
    const before = readFiles(root);
    await using mock = await startMock({ root, persist: true });
    expect((await callAdminApi(mock.url, route, body)).status).toBe(200);
    expect(await getBodyOrStatus(mock.url, '/a')).toBe(404);
    await callAdminApi(mock.url, 'POST /reset');
    expect(await getBodyOrStatus(mock.url, '/a')).toBe('a');
    expect(readFiles(root)).toEqual(before);
  });

  test('only a persistent mapping is written, edited and deleted on disk', async () => {
    const root = createTempRoot();
    await using mock = await startMock({ root, persist: true });
    await callAdminApi(mock.url, 'POST /mappings', createMapping('/memory', 'm'));
    expect(readFiles(root)).toEqual({});
    const persistentFields = { id: MAPPING_ID, name: 'Saved', persistent: true };
    await callAdminApi(
      mock.url,
      'POST /mappings',
      createMapping('/saved', 'one', persistentFields),
    );
    await callAdminApi(
      mock.url,
      `PUT /mappings/${MAPPING_ID}`,
      createMapping('/saved', 'two', persistentFields),
    );
    expect(Object.values(readFiles(root)).map((text) => JSON.parse(text))).toMatchObject([
      createMapping('/saved', 'two', persistentFields),
    ]);
    await callAdminApi(mock.url, `DELETE /mappings/${MAPPING_ID}`);
    expect(readFiles(root)).toEqual({});
  });

  test('a persistent mapping can be recreated after a bulk delete, in its previous file', async () => {
    const root = createTempRoot(FILES);
    await using mock = await startMock({ root, persist: true });
    await callAdminApi(mock.url, 'DELETE /mappings');
    const recreatedMapping = createMapping('/a', 'again', { id: MAPPING_ID, persistent: true });
    expect((await callAdminApi(mock.url, 'POST /mappings', recreatedMapping)).status).toBe(201);
    await callAdminApi(mock.url, 'POST /reset');
    expect(await getBodyOrStatus(mock.url, '/a')).toBe('again');
    expect(readdirSync(join(root, 'mappings'))).toEqual(['a.json', 'b.json']);
  });

  test('save writes the in-memory mappings, also with equal names, and precedence is the same after a restart', async () => {
    const root = createTempRoot(FILES);
    const before = readFiles(root);
    await using mock = await startMock({ root, persist: true });
    for (const [name, body] of [
      ['z', 'old'],
      ['z', 'mid'],
      ['c', 'new'],
    ])
      await callAdminApi(mock.url, 'POST /mappings', createMapping('/same', body, { name }));
    expect((await callAdminApi(mock.url, 'POST /mappings/save')).status).toBe(200);
    expect(readFiles(root)).toMatchObject(before);
    await using restarted = await startMock({ root });
    expect(await getBodyOrStatus(restarted.url, '/same')).toBe('new');
    expect((await callAdminApi(restarted.url, 'GET /mappings')).json.meta.total).toBe(5);
  });

  test('an import edits a list in place, also after a bulk delete, and uses the first of two mappings with one id', async () => {
    const ids = [1, 2, 3, 4].map((digit) => MAPPING_ID.replace(/1$/, String(digit)));
    const createIndexedMapping = (index: number, body: string) =>
      createMapping(`/${index}`, body, { id: ids[index], persistent: true });
    const list = { mappings: [0, 1, 2].map((index) => createIndexedMapping(index, 'old')) };
    const root = createTempRoot({ 'mappings/list.json': list });
    await using mock = await startMock({ root, persist: true });
    await callAdminApi(mock.url, 'DELETE /mappings');
    const mappings = [
      createIndexedMapping(2, 'new'),
      createIndexedMapping(3, 'new'),
      createIndexedMapping(0, 'new'),
      createIndexedMapping(2, 'lost'),
    ];
    expect((await callAdminApi(mock.url, 'POST /mappings/import', { mappings })).status).toBe(200);
    const getResponses = () =>
      Promise.all([0, 1, 2, 3].map((index) => getBodyOrStatus(mock.url, `/${index}`)));
    expect(await getResponses()).toEqual(['new', 404, 'new', 'new']);
    expect(JSON.parse(readFiles(root)['mappings/list.json']).mappings).toEqual([
      createIndexedMapping(0, 'new'),
      createIndexedMapping(1, 'old'),
      createIndexedMapping(2, 'new'),
    ]);
    await callAdminApi(mock.url, 'POST /reset');
    expect(await getResponses()).toEqual(['new', 'old', 'new', 'new']);
  });

  test('a mock that does not persist stores every change in memory', async () => {
    const root = createTempRoot(FILES);
    const before = readFiles(root);
    await using mock = await startMock({ root });
    await callAdminApi(mock.url, 'POST /mappings', createMapping('/p', 'p', { persistent: true }));
    await callAdminApi(mock.url, `DELETE /mappings/${MAPPING_ID}`);
    await callAdminApi(mock.url, 'PUT /files/b.txt', 'changed');
    await callAdminApi(mock.url, 'PUT /files/new/caf%C3%A9%20menu.txt', 'soup');
    expect(await getBodyOrStatus(mock.url, '/b')).toBe('changed');
    await callAdminApi(mock.url, 'DELETE /files/b.txt');
    expect((await callAdminApi(mock.url, 'GET /files')).json).toEqual(['new/café menu.txt']);
    expect((await callAdminApi(mock.url, 'POST /mappings/save')).error).toContain('persist: true');
    expect(readFiles(root)).toEqual(before);
    mock.reset();
    expect(await getBodyOrStatus(mock.url, '/b')).toBe('b');
  });

  test('a reset reloads the files, and retains the last valid version of an invalid one', async () => {
    const root = createTempRoot(FILES);
    await using mock = await startMock({ root });
    writeFiles(root, {
      'mappings/c.json': createMapping('/c', 'c'),
      'mappings/a.json': '{"request',
    });
    await callAdminApi(mock.url, 'POST /mappings/reset');
    expect([await getBodyOrStatus(mock.url, '/a'), await getBodyOrStatus(mock.url, '/c')]).toEqual([
      'a',
      'c',
    ]);
  });
});

test('the file routes are confined to __files, and explain each error', async () => {
  const outsideDirectory = createTempDirectory({ 'secret.txt': 'secret' });
  const root = createTempRoot({ ...FILES, '__files/directory/c.txt': 'c' });
  symlinkSync(outsideDirectory, join(root, '__files/link'));
  await using mock = await startMock({ root, persist: true });
  const names = [
    '../mappings/a.json',
    '..%2Fmappings%2Fa.json',
    '..%5Cmappings%5Ca.json',
    'link/secret.txt',
    'a%00b',
    '.',
    'x'.repeat(300),
  ];
  for (const name of names) {
    for (const method of ['GET', 'PUT', 'DELETE']) {
      const { status, text } = await callAdminApi(mock.url, `${method} /files/${name}`, 'x');
      expect(status, `${method} ${name}`).toBe(422);
      expect(text).not.toContain(root);
    }
  }
  expect((await callAdminApi(mock.url, 'DELETE /files/directory')).error).toContain(
    'is a directory',
  );
  expect(readFiles(outsideDirectory)).toEqual({ 'secret.txt': 'secret' });
  expect(await getBodyOrStatus(mock.url, '/a')).toBe('a');
});
