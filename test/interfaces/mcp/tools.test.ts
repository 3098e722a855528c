import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { startMock } from 'mockwright';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { getBodyOrStatus, createMapping } from './json-rpc-client.js';

const MAPPING_ID = '0b0e7c4e-5d1a-4a57-9d0a-3c1f6f1a2b3c';
const LONG_BODY = 'x'.repeat(100_000);
const root = createTempRoot({
  'mappings/order.json': createMapping('/order', LONG_BODY, {
    id: MAPPING_ID,
    name: 'An order',
    priority: 1,
  }),
  'mappings/file.json': { request: { url: '/file' }, response: { bodyFileName: 'sub/dir/a.json' } },
  'mappings/login.json': {
    scenarioName: 'login',
    requiredScenarioState: 'Started',
    newScenarioState: 'in',
    request: {
      urlPath: '/login',
      headers: { Authorization: { equalTo: 'Bearer CANARY' } },
      cookies: { id: { equalTo: 'CANARY' } },
      bodyPatterns: [{ equalToJson: { user: 'ada', password: 'CANARY' } }],
    },
    response: { jsonBody: { access_token: 'CANARY' } },
  },
  '__files/sub/dir/a.json': '{"é":1}',
  '__files/empty.txt': '',
  '__files/long.txt': `a${'é'.repeat(40_000)}`,
  '__files/image.png': Buffer.from([0x89, 0x50, 0, 0xff]),
  'outside.txt': 'CANARY',
  'scenarios/down/scenario.properties': 'extends=default',
  'scenarios/down/mappings/order.json': createMapping('/order', 'down'),
  'scenarios/stock/scenario.properties': 'http.port=0',
  'scenarios/stock/mappings/stock.json': createMapping('/stock'),
  'scenarios/stock/__files/stock.txt': 'CANARY',
});
symlinkSync('../outside.txt', join(root, '__files/link.txt'));
const mock = await startMock({ root, onUnmatched: 'allow' });
const { client, call, callExpectingError } = await connectMcpClient(mock.mcpUrl);
beforeEach(() => mock.reset());
afterAll(() => mock.stop());

const sendLoginRequest = () =>
  fetch(`${mock.url}/login?api_key=CANARY`, {
    method: 'POST',
    headers: { authorization: 'Bearer CANARY', cookie: 'id=CANARY' },
    body: '{"user":"ada","password":"CANARY"}',
  });

describe('tools/list', async () => {
  const { tools } = await client.listTools();

  test.each([
    ['list_mappings', 'read', [], ['search', 'limit', 'offset']],
    ['get_mapping', 'read', ['id'], []],
    ['get_body_file', 'read', ['name'], []],
    ['list_received_requests', 'read', [], ['limit']],
    ['list_scenarios', 'read', [], []],
    ['list_resource_items', 'read', [], ['path', 'limit', 'offset']],
    ['verify_mapping_matches', 'read', [], ['id', 'limit']],
    ['create_mapping', 'write', ['mapping'], ['dryRun']],
    ['update_mapping', 'destructive', ['id', 'mapping'], ['dryRun']],
    ['delete_mapping', 'destructive', ['id'], ['dryRun']],
    ['select_scenario', 'write', ['name'], []],
  ])('%s %s', (name, effect, required, optional) => {
    const { inputSchema, annotations } = tools.find((tool) => tool.name === name)!;
    expect(inputSchema.required).toEqual(required);
    expect(Object.keys(inputSchema.properties!)).toEqual([...required, ...optional]);
    for (const property of Object.values(inputSchema.properties!))
      expect(property).toMatchObject({ type: expect.any(String), description: expect.any(String) });
    expect(annotations).toMatchObject({
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'destructive',
    });
  });

  test('declares that dryRun defaults to true', () => {
    const dryRuns = tools.flatMap(({ inputSchema }) => inputSchema.properties?.['dryRun'] ?? []);
    expect(new Set(dryRuns.map((schema: any) => schema.default))).toEqual(new Set([true]));
  });

  test('contains only the selected toolsets', async () => {
    await using mockWithoutTools = await startMock({ tools: [] });
    const connection = await connectMcpClient(mockWithoutTools.mcpUrl);
    expect((await connection.client.listTools()).tools).toEqual([]);
    await expect(connection.call('list_mappings')).rejects.toMatchObject({ code: -32602 });
  });
});

describe('a failed call returns an error result', () => {
  test.each([
    ['get_mapping', {}, "Argument 'id' is required"],
    ['get_mapping', { id: null }, "Argument 'id' is required"],
    ['get_mapping', { id: 7 }, "Argument 'id' must be a string, but was '7'"],
    [
      'delete_mapping',
      { id: MAPPING_ID, dryRun: 'no' },
      "Argument 'dryRun' must be true or false, but was 'no'",
    ],
    ['list_received_requests', { limit: 0 }, "Argument 'limit' must be at least 1, but was '0'"],
    ['list_mappings', { limit: 1.5 }, "Argument 'limit' must be an integer, but was '1.5'"],
    ['create_mapping', { mapping: [] }, "Argument 'mapping' must be an object, but was 'Array'"],
    [
      'delete_mapping',
      { id: MAPPING_ID, dry_run: false },
      `Argument 'dry_run' is not one of delete_mapping. Did you mean "dryRun"?`,
    ],
    ['get_mapping', { id: 'x' }, 'The scenario "default" has no mapping with the id "x".'],
  ])('%s %j', async (name, args, text) => {
    expect(await callExpectingError(name, args)).toBe(text);
  });

  test('for a journal that is disabled', async () => {
    await using mockWithoutJournal = await startMock({ journalLimit: 0 });
    const connection = await connectMcpClient(mockWithoutJournal.mcpUrl);
    for (const name of ['list_received_requests', 'verify_mapping_matches'])
      expect(await connection.callExpectingError(name)).toContain('journal is disabled');
  });

  test('with the reason of a failure, and its path in the log only', async () => {
    const brokenRoot = createTempRoot();
    await using failingMock = await startMock({ root: brokenRoot });
    symlinkSync('scenarios', join(brokenRoot, 'scenarios'));
    const log = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const text = await (
      await connectMcpClient(failingMock.mcpUrl)
    ).callExpectingError('list_scenarios');
    expect(log.mock.calls.join('')).toContain(brokenRoot);
    log.mockRestore();
    expect(text).toBe(
      "Tool 'list_scenarios' failed: Too many symbolic links encountered. The cause is in the mockwright log.",
    );
  });
});

describe('mappings', () => {
  test('are listed in order of precedence, truncated and masked', async () => {
    mock.stub('GET /stubbed', { headers: { 'x-api-key': 'CANARY' } }).reply(201);
    const listed = await call('list_mappings');
    expect(listed).toMatchObject({ scenario: 'default', total: 4 });
    expect(listed.mappings.slice(0, 2)).toMatchObject([
      {
        source: expect.stringMatching(/^stub\(\) at test\/interfaces\/mcp\//),
        response: { status: 201 },
      },
      {
        id: MAPPING_ID,
        name: 'An order',
        request: { method: 'GET', urlPath: '/order' },
        response: { status: 200, bodyBytes: 100_000, bodyTruncated: true },
      },
    ]);
    const text = JSON.stringify([listed, await call('get_mapping', { id: listed.mappings[0].id })]);
    expect(text.length).toBeLessThan(3000);
    expect(text).not.toMatch(new RegExp(`CANARY|${root}`));
  });

  test('can be searched and paged', async () => {
    expect(await call('list_mappings', { search: 'an ORDER' })).toMatchObject({ total: 1 });
    const { mappings } = await call('list_mappings');
    expect(await call('list_mappings', { offset: 1, limit: 1 })).toMatchObject({
      total: 3,
      nextOffset: 2,
      mappings: [mappings[1]],
    });
  });

  test('are returned in full by id, with a body file by name only', async () => {
    expect((await call('get_mapping', { id: MAPPING_ID })).response.body).toBe(LONG_BODY);
    const [{ id }] = (await call('list_mappings', { search: 'file.json' })).mappings;
    expect(await call('get_mapping', { id })).toEqual({
      id: expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/),
      request: { url: '/file' },
      response: { bodyFileName: 'sub/dir/a.json' },
    });
  });

  test('are created with a warning while their body file is missing', async () => {
    const mapping = { request: {}, response: { bodyFileName: 'later.json' } };
    expect((await call('create_mapping', { mapping })).warnings).toHaveLength(1);
  });
});

describe('a body file', () => {
  test.each([
    ['sub/dir/a.json', { contents: '{"é":1}', bytes: 8, returnedBytes: 8, truncated: false }],
    ['empty.txt', { contents: '', bytes: 0, returnedBytes: 0, truncated: false }],
    [
      'long.txt',
      { contents: `a${'é'.repeat(32_767)}`, bytes: 80_001, returnedBytes: 65_535, truncated: true },
    ],
    [
      'image.png',
      { binary: true, bytes: 4, returnedBytes: 0, message: expect.stringContaining('4 bytes') },
    ],
  ])('%s is read', async (name, result) => {
    expect(await call('get_body_file', { name })).toEqual({ name, ...result });
  });

  test.each([
    ['../outside.txt', 'points outside'],
    ['sub\\..\\..\\outside.txt', 'points outside'],
    ['link.txt', 'points outside'],
    [join(root, 'outside.txt'), 'points outside'],
    ['stock.txt', 'is not in'],
    ['sub', 'is not in'],
    ['empty.txt/a', 'is not in'],
    ['emty.txt', 'Did you mean "empty.txt"?'],
  ])('%s is rejected', async (name, expectedText) => {
    const text = await callExpectingError('get_body_file', { name });
    expect(text).toContain(expectedText);
    expect(text).not.toContain(root);
  });
});

describe('received requests', () => {
  test('are listed most recent first, from every port, tagged with their scenario', async () => {
    expect(await call('list_received_requests')).toMatchObject({ total: 0, requests: [] });
    await getBodyOrStatus(mock.url, '/order');
    await getBodyOrStatus(mock.scenarioUrl('stock'), '/stock');
    await getBodyOrStatus(mock.url, '/typo');
    expect((await call('list_received_requests')).requests).toMatchObject([
      { url: '/typo', scenario: 'default', matched: false, status: 404 },
      { url: '/stock', scenario: 'stock', matched: true },
      { method: 'GET', url: '/order', scenario: 'default', mappingId: MAPPING_ID, status: 200 },
    ]);
    expect(await call('list_received_requests', { limit: 1 })).toMatchObject({
      total: 3,
      truncated: true,
      requests: [{ url: '/typo' }],
    });
  });

  test('are masked, and their bodies truncated or omitted', async () => {
    const postBody = (body: string | Buffer) => fetch(`${mock.url}/in`, { method: 'POST', body });
    await sendLoginRequest();
    await postBody(Buffer.from([0, 1, 2]));
    await postBody(gzipSync(`${' '.repeat(1984)}{"password":"CANARY"}${LONG_BODY}`));
    const { requests } = await call('list_received_requests');
    expect(requests).toMatchObject([
      { bodyBytes: 102_005, bodyTruncated: true },
      { bodyBytes: 3, bodyIsBinary: true },
      {
        url: '/login?api_key=[masked]',
        headers: { authorization: 'Bearer [masked]', cookie: '[masked]' },
        body: '{"user":"ada","password":"[masked]"}',
        bodyTruncated: false,
      },
    ]);
    expect(JSON.stringify(requests)).not.toMatch(/CAN|x{2001}/);
  });

  test('that the journal has evicted are counted', async () => {
    await using mockWithSmallJournal = await startMock({ journalLimit: 1, onUnmatched: 'allow' });
    await Promise.all([
      getBodyOrStatus(mockWithSmallJournal.url, '/a'),
      getBodyOrStatus(mockWithSmallJournal.url, '/b'),
    ]);
    const connection = await connectMcpClient(mockWithSmallJournal.mcpUrl);
    for (const name of ['list_received_requests', 'verify_mapping_matches'])
      expect(await connection.call(name)).toMatchObject({ droppedFromJournal: 1 });
  });
});

describe('scenarios', () => {
  test('are listed, also when one is invalid', async () => {
    writeFiles(root, { 'scenarios/broken/scenario.properties': 'http.port=none' });
    expect((await call('list_scenarios')).scenarios).toEqual([
      { name: 'default', selected: true },
      { name: 'broken', selected: false, problem: expect.stringContaining('http.port') },
      { name: 'down', selected: false, extends: 'default' },
      { name: 'stock', selected: false, url: mock.scenarioUrl('stock') },
    ]);
  });

  test('once selected determine what is served and what the tools return', async () => {
    expect(await call('select_scenario', { name: 'down' })).toMatchObject({ previous: 'default' });
    expect(await getBodyOrStatus(mock.url, '/order')).toBe('down');
    const { mappings } = await call('list_mappings', { search: '/order' });
    expect(mappings.map(({ inheritedFrom }: any) => inheritedFrom)).toEqual([undefined, 'default']);
    expect(await call('get_body_file', { name: 'empty.txt' })).toMatchObject({ bytes: 0 });
    expect(await callExpectingError('select_scenario', { name: 'dwn' })).toContain(
      'Did you mean "down"?',
    );
    expect(await callExpectingError('select_scenario', { name: root })).not.toContain(root);
    expect(await call('list_scenarios')).toMatchObject({ selected: 'down' });
  });
});

describe('verify_mapping_matches', () => {
  test('shows the URLs that no longer match, and why', async () => {
    for (const path of ['/order', '/order', '/typo', '/file'])
      await getBodyOrStatus(mock.url, path);
    await getBodyOrStatus(mock.scenarioUrl('stock'), '/stock');
    expect(await call('verify_mapping_matches', { id: MAPPING_ID })).toMatchObject({
      matchedRequests: [{ url: '/order', count: 2 }],
      unmatchedRequests: [],
    });
    await call('update_mapping', {
      id: MAPPING_ID,
      mapping: createMapping('/orders'),
      dryRun: false,
    });
    const unmatchedRequest = {
      url: '/order',
      count: 2,
      servedBy: MAPPING_ID,
      differences: [{ wanted: expect.stringContaining('/orders') }],
    };
    expect(await call('verify_mapping_matches')).toMatchObject({
      checkedRequests: 5,
      matchedCount: 2,
      unmatchedCount: 3,
      unmatchedRequests: [
        { ...unmatchedRequest, nearestMapping: { id: MAPPING_ID } },
        { url: '/typo' },
      ],
      notVerifiableMappings: [],
    });
    expect(await call('verify_mapping_matches', { id: MAPPING_ID })).toMatchObject({
      matchedCount: 0,
      unmatchedRequests: [unmatchedRequest],
    });
    expect(await call('verify_mapping_matches', { limit: 2 })).toMatchObject({
      checkedRequests: 2,
      unmatchedCount: 0,
    });
  });

  test('advances no state machine, consumes no stub, and adds nothing to the journal', async () => {
    await sendLoginRequest();
    await getBodyOrStatus(mock.url, '/once');
    expect(await call('verify_mapping_matches')).toMatchObject({ matchedCount: 1 });
    mock.setState('login', 'Started');
    mock.stub('GET /once').reply(200, 'once').times(1);
    expect(await call('verify_mapping_matches')).toMatchObject({ matchedCount: 2 });
    expect(mock.requests()).toHaveLength(2);
    expect([(await sendLoginRequest()).status, await getBodyOrStatus(mock.url, '/once')]).toEqual([
      200,
      'once',
    ]);
  });

  test('lists a where stub as not verifiable, and never calls it', async () => {
    const where = vi.fn(() => true);
    mock.stub('GET /custom', { where }).reply(200);
    mock.stub('GET /regex', { query: { page: /\d/ } }).reply(200);
    for (const path of ['/custom', '/regex?page=1']) await getBodyOrStatus(mock.url, path);
    where.mockClear();
    const report = await call('verify_mapping_matches');
    expect(report).toMatchObject({
      matchedCount: 1,
      unmatchedCount: 0,
      notVerifiableCount: 1,
      notVerifiableMappings: [{ route: 'GET /custom' }],
    });
    const { id } = report.notVerifiableMappings[0];
    const singleReport = await call('verify_mapping_matches', { id });
    expect(singleReport.notVerifiableMappings).toHaveLength(1);
    expect(singleReport).not.toHaveProperty('matchedCount');
    expect(where).not.toHaveBeenCalled();
  });

  test('masks the differences', async () => {
    await fetch(`${mock.url}/login?token=CANARY`, { headers: { authorization: 'Bearer CANARY2' } });
    const report = await call('verify_mapping_matches');
    expect(report.unmatchedRequests[0].differences[0].field).toMatch(/authorization/i);
    expect(JSON.stringify(report)).not.toContain('CANARY');
  });
});
