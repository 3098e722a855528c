import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createMock, startMock } from 'mockwright';
import { afterAll, describe, expect, test } from 'vitest';
import { connectMcpClient } from '../helpers/mcp.js';
import { createTempRoot } from '../helpers/temp-directory.js';

const root = createTempRoot({ '__files/a.txt': 'from a file' });
const mock = await createMock({ root, templating: 'all', onUnmatched: 'allow' });
afterAll(() => mock.stop());

function stubOnly(request: object, response: object = {}) {
  mock.reset();
  mock.stub({ request, response });
}

const sendRequest = (path: string, init?: RequestInit) => mock.fetch(`http://a.test${path}`, init);

describe('a method list', () => {
  test.each([
    [{ oneOf: ['PUT', 'PATCH'] }, [404, 200, 200], 'PUT|PATCH'],
    [{ oneOf: ['PUT'] }, [404, 200, 404], 'PUT'],
    [{ noneOf: ['GET', 'PUT'] }, [404, 404, 200], 'ANY except GET|PUT'],
  ])('%j matches its methods, and is explained', async (method, statuses, description) => {
    stubOnly({ method, urlPath: '/a' });
    const responses = await Promise.all(
      ['GET', 'PUT', 'PATCH'].map((name) => sendRequest('/a', { method: name })),
    );
    expect(responses.map(({ status }) => status)).toEqual(statuses);
    expect(await responses[0]!.text()).toContain(`${description} /a`);
  });

  test.each([
    [{}, '"oneOf" or "noneOf"'],
    [{ oneof: ['GET'] }, 'Did you mean "oneOf"?'],
    [{ oneOf: 'GET' }, 'method.oneOf must be an array'],
    [['GET'], 'request.method'],
  ])('%j is rejected', (method, message) => {
    expect(() => stubOnly({ method })).toThrow(message);
  });

  test('covers only the operations that it accepts', async () => {
    const operation = { responses: { 200: { description: '' } } };
    const pathItem = { get: operation, put: operation, delete: operation };
    const paths = { '/a': pathItem, '/b/{id}': pathItem };
    await using apiMock = await createMock({
      root: createTempRoot({ 'openapi/a.json': { openapi: '3.1.0', paths } }),
      mappings: [
        { request: { method: { oneOf: ['GET', 'PUT'] }, urlPath: '/a' }, response: {} },
        { request: { method: { noneOf: ['GET'] }, urlPathPattern: '/b/\\d+' }, response: {} },
      ],
    });
    const mapped = (await apiMock.coverage()).operations.filter((entry) => entry.mapped);
    expect(mapped.map(({ method, path }) => `${method} ${path}`).sort()).toEqual([
      'DELETE /b/{id}',
      'GET /a',
      'PUT /a',
      'PUT /b/{id}',
    ]);
  });
});

describe('a number operator', () => {
  const VALUES = ['9.5', '10', '1e1', '10.0f', '11', '', 'ten', '0x0a', 'NaN'];

  test.each([
    [{ equalToNumber: '10.00' }, ['10', '1e1', '10.0f']],
    [{ greaterThanNumber: 10 }, ['11']],
    [{ greaterThanEqualNumber: 10 }, ['10', '1e1', '10.0f', '11']],
    [{ lessThanNumber: 10 }, ['9.5']],
    [{ lessThanEqualNumber: 10 }, ['9.5', '10', '1e1', '10.0f']],
    [{ greaterThanNumber: 0 }, ['9.5', '10', '1e1', '10.0f', '11']],
  ])('%j matches %j', async (pattern, expected) => {
    stubOnly({ queryParameters: { n: pattern } });
    const responses = await Promise.all(VALUES.map((value) => sendRequest(`/?n=${value}`)));
    expect(VALUES.filter((_value, index) => responses[index]!.ok)).toEqual(expected);
    expect((await sendRequest('/')).ok).toBe(false);
  });

  test('tests what a JSONPath selects, and explains a mismatch', async () => {
    stubOnly({ bodyPatterns: [{ matchesJsonPath: { expression: '$.n', lessThanNumber: 5 } }] });
    expect((await sendRequest('/', { method: 'POST', body: '{"n":4.5}' })).ok).toBe(true);
    const response = await sendRequest('/', { method: 'POST', body: '{"n":5}' });
    expect(await response.text()).toContain('a number less than 5');
  });

  test('rejects an operand that is not a number', () => {
    expect(() => stubOnly({ headers: { n: { equalToNumber: '1,5' } } })).toThrow(
      'request.headers.n.equalToNumber must be a number, but is "1,5".',
    );
  });
});

describe('an entity body', () => {
  test.each([
    [{ data: 'é {{request.path}}', format: 'text' }, 'é /a'],
    [{ data: { b: 1 } }, '{"b":1}'],
    [{ data: [1] }, '[1]'],
    [{ data: 'é€', charset: 'iso-8859-1' }, [0xe9, 0x3f]],
    [{ data: 'a', charset: 'UTF-16' }, [0xfe, 0xff, 0, 0x61]],
    [{ base64Data: '/wA=', compression: 'gzip' }, [0xff, 0]],
    [{ filePath: 'a.txt' }, 'from a file'],
    [{ dataStore: '__files', dataRef: 'a.txt' }, 'from a file'],
  ])('%j is sent', async (body, expected) => {
    stubOnly({}, { body });
    const response = await sendRequest('/a');
    expect(Buffer.from(await response.bytes())).toEqual(Buffer.from(expected as string));
    expect([...response.headers.keys()]).toEqual(['content-length']);
  });

  test.each([
    [{ data: 'a', filePath: 'a.txt' }, 'response.body must have only one of'],
    [{ dataStore: 'blobs', dataRef: 'a' }, 'response.body.dataStore must be "__files"'],
    [{ data: 'a', charset: 'EBCDIC' }, 'response.body.charset must be one of'],
    [{ filepath: 'a.txt' }, 'Did you mean "filePath"?'],
    [{ id: 1 }, '"jsonBody"'],
    [[], '"jsonBody"'],
    [{}, '"jsonBody"'],
  ])('%j is rejected', (body, message) => {
    expect(() => stubOnly({}, { body })).toThrow(message);
  });

  test('in a file keeps long numbers, and an edit leaves no stale entity', async () => {
    const json = '{"b":12345678901234567890,"1":1.0}';
    const fileRoot = createTempRoot({
      'mappings/a.json': `{"request":{"url":"/a"},"response":{"body":{"data":${json}}}}`,
    });
    await using fileMock = await startMock({ root: fileRoot, persist: true });
    expect(await (await fetch(`${fileMock.url}/a`)).text()).toBe(json);
    const { call, client } = await connectMcpClient(fileMock.mcpUrl);
    const [{ id }] = (await call('list_mappings')).mappings;
    const mapping = { request: { url: '/a' }, response: { status: 204 } };
    await call('update_mapping', { id, mapping, dryRun: false });
    await client.close();
    const savedMapping = JSON.parse(readFileSync(join(fileRoot, 'mappings/a.json'), 'utf8'));
    expect(savedMapping.response).toEqual({ status: 204 });
  });
});

test.each([
  ["'$[*]'", '[10,9,1.50]', '[1.50,9,10]'],
  ["'$[*]'", '[9007199254740993,9007199254740992]', '[9007199254740992,9007199254740993]'],
  [
    "'$.u[*].n' order='desc'",
    '{"u":[{"n":"B"},{},{"n":"a"}],"z":1}',
    '{"u":[{"n":"a"},{"n":"B"},{}],"z":1}',
  ],
  [
    "'$[*].n' nulls='last'",
    '[{"n":null},{"n":true},{"n":false,"i":1},{"n":false}]',
    '[{"n":false,"i":1},{"n":false},{"n":true},{"n":null}]',
  ],
  ["'$[*].n'", '[]', '[]'],
  [
    "'$[*]'",
    '[1,"a"]',
    '[ERROR: All sort field values must be of the same comparable type (Number, String, or Boolean)]',
  ],
  ["'$[*]' order='up'", '[]', "[ERROR: order parameter must be 'asc' or 'desc']"],
  ["'$[*]'", '{"a":1}', "[ERROR: JSONPath does not reference an array ('$')]"],
])('jsonSort %s sorts %s', async (args, body, expected) => {
  stubOnly({}, { body: `{{jsonSort request.body ${args}}}` });
  expect(await (await sendRequest('/', { method: 'POST', body })).text()).toBe(expected);
});
