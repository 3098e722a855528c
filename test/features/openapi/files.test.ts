import { existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import type { MockOptions } from 'mockwright';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  readFiles,
  createTempDirectory,
  createTempRoot,
  writeFiles,
} from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { runCli } from '../../helpers/process.js';
import { createResponseSpec, createDocument, createJsonContent, SHOP_TEXT } from './support.js';

const TOOL_NAME = 'generate_mappings_from_openapi';
const ORDER_FILE = 'mappings/shop/get-v2-orders-id-200.json';
const SHOP_WITHOUT_DELETE = SHOP_TEXT.replace(/ {4}delete:\n.*\n.*\n/, '');

/** Starts a mock on `root`, so that it reads the current files, and calls the MCP tool. */
async function callGenerateTool(root: string, args: object = {}, options: MockOptions = {}) {
  const mock = await startMock({ root, persist: true, ...options });
  onTestFinished(() => mock.stop());
  const { call: callTool, callExpectingError: getToolError } = await connectMcpClient(mock.mcpUrl);
  const result = await callTool(TOOL_NAME, {
    specificationFile: 'shop.yaml',
    dryRun: false,
    ...args,
  });
  return { mock, result, callTool, getToolError };
}

async function createGeneratedRoot() {
  const root = createTempRoot({ 'openapi/shop.yaml': SHOP_TEXT });
  await callGenerateTool(root);
  return root;
}

function editOrderMapping(root: string, applyEdit: (mapping: any) => void) {
  const mapping = JSON.parse(readFileSync(join(root, ORDER_FILE), 'utf8'));
  applyEdit(mapping);
  return mapping;
}

describe('mockwright generate', () => {
  test('previews, writes a new root, and changes nothing when it runs again', async () => {
    const cwd = createTempDirectory({ 'specs/shop.yaml': SHOP_TEXT });
    const runGenerate = (...flags: string[]) =>
      runCli(['generate', 'specs/shop.yaml', ...flags], { cwd });

    expect((await runGenerate('--dry-run')).stdout).toContain('added    GET /v2/orders/{id} 404');
    expect(existsSync(join(cwd, 'mocks'))).toBe(false);

    const { stdout, code } = await runGenerate();
    expect([code, stdout.split('\n')[0]]).toEqual([
      0,
      'specs/shop.yaml: 5 operations, 7 mappings in the scenario "default" (7 added, 0 replaced, 0 unchanged, 0 removed).',
    ]);
    const files = readFiles(join(cwd, 'mocks'));
    expect(JSON.parse(files[ORDER_FILE])).toMatchInlineSnapshot(`
      {
        "id": "9240a79d-206a-5059-830d-54948f348253",
        "metadata": {
          "openapi": {
            "digest": "c069e05900c2",
            "file": "../specs/shop.yaml",
            "operation": "GET /orders/{id}",
            "response": "200",
          },
        },
        "name": "GET /v2/orders/{id} 200",
        "priority": 1000006,
        "request": {
          "headers": {
            "Prefer": {
              "or": [
                {
                  "doesNotContain": "code=",
                },
                {
                  "contains": "code=200",
                },
                {
                  "contains": "code="200"",
                },
              ],
            },
            "x-traffic-parrot-select-response-status": {
              "or": [
                {
                  "absent": true,
                },
                {
                  "equalTo": "200",
                },
              ],
            },
          },
          "method": "GET",
          "urlPathTemplate": "/v2/orders/{id}",
        },
        "response": {
          "headers": {
            "Content-Type": "application/json",
          },
          "jsonBody": {
            "id": 7,
            "state": "paid",
            "total": 12.5,
          },
          "status": 200,
        },
      }
    `);

    const { ino } = statSync(join(cwd, 'mocks', ORDER_FILE));
    const secondResult = JSON.parse((await runGenerate('--json')).stdout);
    expect(secondResult.mappings.map(({ change }: any) => change)).toEqual(
      Array(7).fill('unchanged'),
    );
    expect([readFiles(join(cwd, 'mocks')), statSync(join(cwd, 'mocks', ORDER_FILE)).ino]).toEqual([
      files,
      ino,
    ]);
  });

  test('reports an edited mapping, in a scenario and under another base path', async () => {
    const cwd = createTempDirectory({
      'mocks/openapi/shop.yaml': SHOP_TEXT,
      'mocks/scenarios/new/mappings/.keep': '',
    });
    const args = ['generate', 'shop.yaml', '--scenario', 'new', '--base-path', '/'];
    await runCli(args, { cwd });
    const file = 'mocks/scenarios/new/mappings/shop/get-orders-id-200.json';
    writeFiles(cwd, { [file]: readFiles(cwd)[file].replace('12.5', '99') });
    expect((await runCli(args, { cwd })).stdout).toContain(
      `Edited since they were generated:\n  GET /orders/{id} 200  ${file}\n    was replaced; the edited file is in .mockwright/edited/`,
    );
  });

  test('exits with 2 for an invalid document, and writes nothing', async () => {
    const cwd = createTempDirectory({
      'api.json': createResponseSpec(createJsonContent({ $ref: '#/nowhere' })),
    });
    const { code, stderr } = await runCli(['generate', 'api.json'], { cwd });
    expect([code, existsSync(join(cwd, 'mocks'))]).toEqual([2, false]);
    expect(stderr).toContain('the $ref "#/nowhere" cannot be resolved');
  });
});

describe(TOOL_NAME, () => {
  test('previews by default, and then writes and serves', async () => {
    const root = createTempRoot({ 'openapi/shop.yaml': SHOP_TEXT });
    const { mock, result, callTool } = await callGenerateTool(root, { dryRun: undefined });
    expect(result).toMatchObject({
      dryRun: true,
      warnings: [],
      toApply: expect.stringContaining('"dryRun": false'),
    });
    expect(result.wouldGenerate).toHaveLength(7);
    expect(Object.keys(readFiles(root))).toEqual(['openapi/shop.yaml']);

    expect(
      await callTool(TOOL_NAME, { specificationFile: 'shop.yaml', dryRun: false }),
    ).toMatchObject({
      landed: 'files',
    });
    mock.reset();
    expect(await (await fetch(`${mock.url}/v2/orders/1`)).json()).toMatchObject({ id: 7 });
    expect(Object.keys(readFiles(root))).toHaveLength(8);
  });

  test('generates in memory without persist, and accepts only a file name', async () => {
    const root = createTempRoot({ 'openapi/shop.yaml': SHOP_TEXT, 'outside.yaml': SHOP_TEXT });
    const { result, getToolError } = await callGenerateTool(root, {}, { persist: false });
    expect([result.landed, Object.keys(readFiles(root)).length]).toEqual(['memory', 2]);
    for (const specificationFile of [
      '../outside.yaml',
      '..\\outside.yaml',
      join(root, 'outside.yaml'),
      SHOP_TEXT,
    ])
      expect(await getToolError(TOOL_NAME, { specificationFile })).toContain(
        'not a path or a document',
      );
    expect(await getToolError(TOOL_NAME, { specificationFile: 'outside.yaml' })).toContain(
      'It contains: "shop.yaml"',
    );
  });
});

describe('regeneration', () => {
  test('replaces only the mappings generated from the same file', async () => {
    const root = await createGeneratedRoot();
    writeFiles(root, {
      'openapi/shop.yml': SHOP_TEXT,
      'mappings/shop/mine.json': { request: { url: '/mine' }, response: {} },
      'mappings/shop/copy.json': editOrderMapping(root, (mapping) => delete mapping.id),
    });
    await callGenerateTool(root, { specificationFile: 'shop.yml' });
    const before = readFiles(root);
    expect(Object.keys(before)).toHaveLength(18);

    const changed = SHOP_WITHOUT_DELETE.replace('total: 12.5', 'total: 13');
    writeFiles(root, { 'openapi/shop.yaml': changed });
    const { result } = await callGenerateTool(root);

    const { 'mappings/shop/delete-v2-orders-id-204.json': _removed, ...preservedFiles } = before;
    expect(readFiles(root)).toEqual({
      ...preservedFiles,
      'openapi/shop.yaml': changed,
      [ORDER_FILE]: expect.stringContaining('"total": 13'),
    });
    expect(result).toMatchObject({ removed: [{ name: 'DELETE /v2/orders/{id} 204' }], edited: [] });
  });

  test('reports an edited mapping in the preview and the result, and backs up its file', async () => {
    const root = await createGeneratedRoot();
    const original = readFiles(root);
    writeFiles(root, {
      [ORDER_FILE]: editOrderMapping(root, ({ response }) => (response.jsonBody.total = 99)),
    });
    const expectedEdits = [{ name: 'GET /v2/orders/{id} 200', outcome: 'replaced' }];

    expect((await callGenerateTool(root, { dryRun: true })).result.edited).toMatchObject(
      expectedEdits,
    );
    const { result } = await callGenerateTool(root);
    expect(result.edited).toMatchObject(expectedEdits);
    expect(readFiles(root)).toEqual(original);
    expect(readFileSync(join(root, '..', result.edited[0].backup), 'utf8')).toContain(
      '"total": 99',
    );
  });

  test('preserves a mapping whose metadata.openapi was deleted', async () => {
    const root = await createGeneratedRoot();
    writeFiles(root, {
      [ORDER_FILE]: editOrderMapping(root, (mapping) => delete mapping.metadata),
    });
    const before = readFiles(root);
    expect((await callGenerateTool(root)).result.edited).toMatchObject([{ outcome: 'kept' }]);
    expect(readFiles(root)).toEqual(before);
  });

  test('does not treat reformatting or moving a file as an edit', async () => {
    const root = await createGeneratedRoot();
    writeFiles(root, {
      [ORDER_FILE]: `\uFEFF${JSON.stringify(
        editOrderMapping(root, () => {}),
        undefined,
        '\t',
      ).replaceAll('\n', '\r\n')}`,
    });
    renameSync(join(root, 'mappings/shop'), join(root, 'mappings/moved'));
    const before = readFiles(root);
    expect((await callGenerateTool(root)).result).toMatchObject({
      edited: [],
      counts: { changed: 0 },
    });
    expect(readFiles(root)).toEqual(before);
  });

  test('preserves user-defined mappings in a file that also contains a generated one', async () => {
    const root = await createGeneratedRoot();
    const userMapping = { request: { url: '/mine' }, response: {} };
    writeFiles(root, {
      'mappings/all.json': { mappings: [userMapping, editOrderMapping(root, () => {})] },
      'openapi/shop.yaml': SHOP_TEXT.replace('total: 12.5', 'total: 13'),
    });
    rmSync(join(root, ORDER_FILE));
    await callGenerateTool(root);
    const { mappings } = JSON.parse(readFiles(root)['mappings/all.json']);
    expect(mappings).toMatchObject([userMapping, { response: { jsonBody: { total: 13 } } }]);
  });

  test('detects an edit saved while the mock is running, and rejects an invalid file', async () => {
    const root = await createGeneratedRoot();
    const { callTool, getToolError } = await callGenerateTool(root);
    const args = { specificationFile: 'shop.yaml' };
    writeFiles(root, {
      [ORDER_FILE]: editOrderMapping(root, (mapping) => (mapping.name = 'Mine')),
    });
    expect((await callTool(TOOL_NAME, args)).edited).toMatchObject([{ name: 'Mine' }]);
    writeFiles(root, { [ORDER_FILE]: '{ "request": ' });
    const before = readFiles(root);
    expect(await getToolError(TOOL_NAME, { ...args, dryRun: false })).toContain(ORDER_FILE);
    expect(readFiles(root)).toEqual(before);
  });

  test('changes nothing when it cannot write', async () => {
    const root = createTempRoot({
      'openapi/shop.yaml': SHOP_TEXT,
      mappings: 'a file, not a directory',
    });
    const { getToolError } = await callGenerateTool(root, { dryRun: true });
    expect(
      await getToolError(TOOL_NAME, { specificationFile: 'shop.yaml', dryRun: false }),
    ).toContain('Nothing was changed.');
    expect(Object.keys(readFiles(root))).toHaveLength(2);
  });
});

test.each([[[0, 3, 4]], [[1, 2]], [[0, 1, 2, 3, 4]]])(
  'updates generated mappings that were moved to a list file, and removes indexes %j',
  async (removedIndexes) => {
    const allIndexes = [0, 1, 2, 3, 4];
    const remainingIndexes = allIndexes.filter((index) => !removedIndexes.includes(index));
    const createSpecification = (example: string, indexes: number[]) => {
      const get = { responses: { 200: createJsonContent({}, { example }) } };
      return createDocument(Object.fromEntries(indexes.map((index) => [`/${index}`, { get }])));
    };
    const root = createTempRoot({ 'openapi/shop.yaml': createSpecification('old', allIndexes) });
    await callGenerateTool(root);
    const texts = Object.values(readFiles(join(root, 'mappings')));
    rmSync(join(root, 'mappings/shop'), { recursive: true });
    writeFiles(root, {
      'mappings/all.json': `{"mappings": [\n${texts.join(',')}]}`,
      'openapi/shop.yaml': createSpecification('new', [...remainingIndexes, 5]),
    });
    await callGenerateTool(root);
    const { mappings } = JSON.parse(readFiles(root)['mappings/all.json']);
    expect(mappings.map(({ name }: any) => name)).toEqual(
      remainingIndexes.map((index) => `GET /${index} 200`),
    );
    expect(JSON.stringify(mappings)).not.toContain('old');
  },
);
