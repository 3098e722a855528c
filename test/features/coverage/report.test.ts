import { createMock, startMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { startServeCommand } from '../../helpers/process.js';
import {
  createDocument,
  createMapping,
  findOperation,
  listRoutesWith,
  SHOP_DOCUMENT,
} from './shop.js';

const FILES = {
  'openapi/shop.json': SHOP_DOCUMENT,
  'mappings/pets.json': { mappings: [createMapping('GET /v2/pets'), createMapping('GET /v1/old')] },
  'scenarios/gone/scenario.properties': 'extends=default',
  'scenarios/gone/mappings/pet.json': createMapping('GET /v2/pets/{id}', 404),
};
const root = createTempRoot(FILES);

describe('mock.coverage()', () => {
  test('reports the file and scenario that map each status', async () => {
    await using mock = await createMock({ root });
    const report = await mock.coverage();

    expect(findOperation(report, 'GET /pets/{petId}')).toMatchObject({
      mapped: true,
      exercised: false,
      basePath: '/v2',
      mappings: [{ kind: 'file', scenario: 'gone', source: expect.stringMatching(/pet\.json$/) }],
      responses: [
        { status: '200', mapped: false, exercised: false },
        { status: '404', mapped: true, mappedBy: ['file'], exercised: false },
      ],
    });
    expect(report.summary.mapped).toEqual({ covered: 2, total: 4, percent: 50 });
    expect(report.drift).toMatchObject([
      { path: '/v1/old', source: expect.stringMatching(/pets\.json:\d+$/) },
    ]);
  });

  test('counts a stub after it has responded, even after a reset', async () => {
    await using mock = await startMock({ root, journalLimit: 0 });
    mock.stub('POST /v2/pets').reply(422);
    expect(findOperation(await mock.coverage(), 'POST /pets').mapped).toBe(false);

    await fetch(`${mock.url}/v2/pets`, { method: 'POST' });
    mock.reset();

    expect(findOperation(await mock.coverage(), 'POST /pets')).toMatchObject({
      exercised: true,
      mappings: [{ kind: 'stub', source: expect.stringMatching(/report\.test\.ts:\d+$/) }],
      responses: [
        { status: '201', exercised: false },
        { status: '4XX', exercised: true, mappedBy: ['stub'] },
        { status: 'default', exercised: false },
      ],
    });
  });

  test('counts a fault for the operation and for no status', async () => {
    await using mock = await createMock({ root });
    mock.stub('GET /v2/pets/mine').fault('EMPTY_RESPONSE');
    await expect(mock.fetch('http://shop.example/v2/pets/mine')).rejects.toThrow();

    expect(findOperation(await mock.coverage(), 'GET /pets/mine')).toMatchObject({
      exercised: true,
      responses: [{ mapped: false, exercised: false }],
    });
  });

  test('counts neither an unmatched request nor the response of a catch-all stub', async () => {
    await using mock = await createMock({ root });
    await mock.fetch('http://shop.example/v2/pets/7');
    mock.stub('ANY /**').reply(404);
    await mock.fetch('http://shop.example/v2/pets/7');

    expect(listRoutesWith(await mock.coverage(), 'exercised')).toEqual([]);
  });

  test('uses an overridden base path', async () => {
    await using mock = await createMock({
      root,
      openapi: { basePath: '/' },
      mappings: [createMapping('GET /pets/mine')],
    });

    expect(listRoutesWith(await mock.coverage(), 'mapped')).toEqual(['GET /pets/mine']);
  });

  test('never rounds up to a threshold', async () => {
    const routes = Array.from({ length: 2001 }, (_item, index) => `GET /r${index}`);
    await using mock = await createMock({
      root: createTempRoot({
        'openapi/a.json': createDocument(Object.fromEntries(routes.map((route) => [route, [200]]))),
      }),
      mappings: routes.slice(1).map((route) => createMapping(route)),
      coverage: { mapped: 100 },
    });
    const { summary, shortfalls } = await mock.coverage();

    expect(summary.mapped.percent).toBe(99.9);
    expect(shortfalls).toMatchObject([{ measure: 'mapped', missing: ['GET /r0'] }]);
  });

  test('returns a notice and a null percentage if there is no document', async () => {
    await using mock = await createMock({ mappings: [createMapping('GET /pets')] });

    expect(await mock.coverage()).toMatchObject({
      notice: expect.stringContaining('no OpenAPI document'),
      summary: { mapped: { percent: null } },
      operations: [],
      drift: [],
    });
  });
});

test.each([
  [{ maped: 100 }, 'The option "coverage.maped" is not a known option. Did you mean "mapped"?'],
  [{ mapped: 101 }, '"coverage.mapped" must be a percentage from 0 to 100, but is 101.'],
  [{ exercised: '80' }, '"coverage.exercised" must be a percentage from 0 to 100'],
  [{ drift: 0.5 }, '"coverage.drift" must be a count of mappings'],
  [{ ignore: ['/health'] }, "as in 'GET /health'"],
  [80, '"coverage" must be an object'],
])('rejects the option %j', async (coverage: any, message) => {
  await expect(createMock({ root, coverage })).rejects.toThrow(message);
});

describe('report_coverage', () => {
  test('reports the current mappings of the selected scenario', async () => {
    await using mock = await startMock({ root });
    const { call, client } = await connectMcpClient(mock.mcpUrl);
    await fetch(`${mock.url}/v2/pets`);
    const first = await call('report_coverage');
    mock.selectScenario('gone');
    const second = await call('report_coverage');
    await client.close();

    expect(first).toMatchObject({ scenario: 'default', drift: [{ path: '/v1/old' }] });
    expect(listRoutesWith(first, 'mapped')).toEqual(['GET /pets']);
    expect(listRoutesWith(first, 'exercised')).toEqual(['GET /pets']);
    expect(listRoutesWith(second, 'mapped')).toEqual(['GET /pets', 'GET /pets/{petId}']);
    expect(listRoutesWith(second, 'exercised')).toEqual([]);
  });

  test('under serve, lists the mapped endpoints until a document is added', async () => {
    const rootWithoutDocument = createTempRoot({
      'mappings/pets.json': createMapping('GET /v2/pets'),
    });
    const server = await startServeCommand(['--root', rootWithoutDocument]);
    const { call, client } = await connectMcpClient(server.mcpUrl);
    await fetch(`${server.url}/v2/pets`);
    const withoutDocument = await call('report_coverage');
    writeFiles(rootWithoutDocument, { 'openapi/shop.json': SHOP_DOCUMENT });
    const withDocument = await call('report_coverage');
    await client.close();
    await server.stop();

    expect(withoutDocument).toMatchObject({
      notice: expect.stringContaining('no OpenAPI'),
      mappedEndpoints: ['GET /v2/pets'],
    });
    expect(listRoutesWith(withDocument, 'exercised')).toEqual(['GET /pets']);
  });
});
