import { describe, expect, test } from 'vitest';
import { readFiles, createTempRoot } from '../../helpers/temp-directory.js';
import {
  createResponseSpec,
  createDocument,
  createGeneratedMock,
  createJsonContent,
  createTestMock,
  writeSpec,
  SHOP_PATH,
  SHOP_TEXT,
} from './support.js';

const createTextResponse = (example: string) => ({
  description: '',
  content: { 'text/plain': { example } },
});
const createTextPathItem = (example: string) => ({
  get: { responses: { 200: createTextResponse(example) } },
});

describe('mapping selection', () => {
  test.each([
    [{}, 200],
    [{ Prefer: 'code=404' }, 404],
    [{ Prefer: 'example=cat, code="404"' }, 404],
    [{ Prefer: 'code=200' }, 200],
    [{ Prefer: 'return=minimal' }, 200],
    [{ 'x-traffic-parrot-select-response-status': '404' }, 404],
  ])('the headers %j select the status %d', async (headers, status) => {
    const { mock, sendRequest, getFailureText } = await createTestMock({ openapi: SHOP_PATH });
    await mock.generate(SHOP_PATH);
    expect((await sendRequest('/v2/orders/7', { headers })).status).toBe(status);
    expect(getFailureText()).toBe('');
  });

  test('a request that selects an undocumented status is unmatched', async () => {
    const { mock, sendRequest } = await createTestMock();
    await mock.generate(SHOP_PATH);
    await sendRequest('/v2/orders/7', { headers: { Prefer: 'code=418' } });
    expect(mock.unmatched()).toHaveLength(1);
  });

  test('a range and default get the first unused status, and a 2xx is served by default', async () => {
    const empty = { description: '' };
    const { sendRequest, result } = await createGeneratedMock(
      createDocument({
        '/a': {
          get: {
            responses: { 400: empty, '4xx': empty, 500: empty, default: empty, '2XX': empty },
          },
        },
        '/b': { get: { responses: { default: empty, 404: empty } } },
        '/c': { get: {} },
      }),
    );
    const getStatus = async (path: string, code?: number) =>
      (await sendRequest(path, { headers: code ? { Prefer: `code=${code}` } : {} })).status;
    expect(result.mappings).toHaveLength(8);
    expect(await getStatus('/a')).toBe(200);
    expect(await getStatus('/a', 401)).toBe(401);
    expect(await getStatus('/a', 501)).toBe(501);
    expect([await getStatus('/b'), await getStatus('/c')]).toEqual([200, 200]);
  });

  test.each([false, true])(
    'a literal path takes precedence over a templated one (reversed: %s)',
    async (isReversed) => {
      const paths = ['/cats/mine', '/cats/{id}.json', '/cats/{id}', '/{kind}/7', '/café/{id}'];
      const entries = paths.map((path) => [path, createTextPathItem(path)]);
      const { sendRequest, getFailureText } = await createGeneratedMock(
        createDocument(Object.fromEntries(isReversed ? entries.toReversed() : entries)),
      );
      const urls = ['/cats/mine', '/cats/7.json', '/cats/7', '/dogs/7', '/café/7'];
      expect(await Promise.all(urls.map(async (url) => (await sendRequest(url)).text()))).toEqual(
        paths,
      );
      expect(getFailureText()).toBe('');
    },
  );

  test('a user-defined mapping takes precedence, even an older one with low priority', async () => {
    const request = { urlPathTemplate: '/v2/orders/{id}' };
    const root = createTempRoot({
      'mappings/mine.json': { priority: 900, request, response: { body: 'mine' } },
    });
    const { mock, sendRequest } = await createTestMock({ root });
    await mock.generate(SHOP_PATH);
    expect(await (await sendRequest('/v2/orders/export')).text()).toBe('mine');
  });
});

describe('the base path', () => {
  const variables = { host: { default: 'a.test' }, version: { default: 'v3', enum: ['v3', 'v4'] } };
  test.each([
    [{ servers: [{ url: 'https://a.test/v2/' }] }, '/v2/it'],
    [{ servers: [{ url: '/v2' }] }, '/v2/it'],
    [{ servers: [{ url: './v2' }] }, '/v2/it'],
    [{ servers: [{ url: 'a.test/v2' }] }, '/v2/it'],
    [{ servers: [{ url: 'http://localhost:3000' }] }, '/it'],
    [{ servers: [{ url: 'https://{host}/api/{version}', variables }] }, '/api/v3/it'],
    [{ openapi: undefined, swagger: '2.0', basePath: '/old' }, '/old/it'],
  ])('of %j is served', async (rest, path) => {
    const { sendRequest } = await createGeneratedMock(
      createResponseSpec({ description: '' }, rest),
    );
    expect((await sendRequest(path)).status).toBe(200);
  });

  test('in the servers of a path item overrides that of the document', async () => {
    const paths = { '/it': { ...createTextPathItem('it'), servers: [{ url: '/files' }] } };
    const { sendRequest } = await createGeneratedMock(
      createDocument(paths, { servers: [{ url: '/v2' }] }),
    );
    expect((await sendRequest('/files/it')).status).toBe(200);
  });

  test('can be overridden in the call', async () => {
    const { mock, sendRequest } = await createTestMock();
    await mock.generate(SHOP_PATH, { basePath: '/' });
    expect((await sendRequest('/orders')).status).toBe(200);
  });

  test('of the openapi option applies to generation and to contract checks', async () => {
    const root = createTempRoot({ 'openapi/shop.yaml': SHOP_TEXT });
    const { mock, sendRequest, getFailureText } = await createTestMock({
      root,
      openapi: { basePath: '/shop' },
    });
    await mock.generate('shop.yaml');
    expect((await sendRequest('/shop/orders')).status).toBe(200);
    await sendRequest('/shop/orders?limit=many');
    expect(getFailureText()).toContain('request query limit');
  });
});

describe('bodies and headers', () => {
  const cat = {
    type: 'object',
    required: ['name'],
    properties: { name: { type: 'string' }, age: { type: 'integer' } },
  };
  const getServedResponse = async (response: object, rest?: object) => {
    const { sendRequest, result, getFailureText } = await createGeneratedMock(
      createResponseSpec(response, rest),
    );
    const httpResponse = await sendRequest('/it');
    expect(getFailureText()).toBe('');
    return { httpResponse, body: await httpResponse.text(), warnings: result.warnings };
  };

  test('the first valid example is served', async () => {
    const examples = { bad: { value: { name: 1 } }, good: { value: { name: 'Tom' } } };
    expect(await getServedResponse(createJsonContent(cat, { examples }))).toMatchObject({
      body: '{"name":"Tom"}',
      warnings: [],
    });
  });

  test('an invalid example is repaired, with a warning that names the operation', async () => {
    const { body, warnings } = await getServedResponse(
      createJsonContent(cat, { example: { age: 3, toy: 'ball' } }),
    );
    expect(JSON.parse(body)).toEqual({ age: 3, toy: 'ball', name: 'string' });
    expect(warnings).toEqual([
      'GET /it 200: the example of the body was repaired: $.name must be a string (required).',
    ]);
  });

  test('an unsatisfiable schema produces a warning that names the operation', async () => {
    const { warnings } = await getServedResponse(
      createJsonContent({ type: 'integer', minimum: 5, maximum: 4 }),
    );
    expect(warnings).toEqual([expect.stringMatching(/^GET \/it 200: no value was found/)]);
  });

  test.each([
    ['application/json', { schema: cat, example: '{"name": "Tom"}' }, '{"name":"Tom"}'],
    ['application/json', { schema: { type: 'string' }, example: 'Tom' }, '"Tom"'],
    ['application/json', { schema: { nullable: true }, example: null }, 'null'],
    ['application/json', { examples: { a: { dataValue: [1] } } }, '[1]'],
    ['text/html', { example: '<p>{{name}} é</p>' }, '<p>{{name}} é</p>'],
    ['application/xml', { schema: cat, example: '<cat/>' }, '<cat/>'],
    [
      'application/xml',
      { schema: { ...cat, xml: { name: 'cat' } } },
      '<cat>\n  <name>string</name>\n  <age>0</age>\n</cat>\n',
    ],
    ['application/x-www-form-urlencoded', { schema: cat }, 'name=string&age=0'],
    ['application/jsonl', { itemSchema: cat }, '{"name":"string","age":0}\n'],
  ])('%s with %j', async (type, media, expected) => {
    const { httpResponse, body } = await getServedResponse({
      description: '',
      content: { [type]: media },
    });
    expect([httpResponse.headers.get('content-type'), body]).toEqual([type, expected]);
  });

  test('headers that are required or have an example are sent, except Link and Content-Length', async () => {
    const headers = {
      'X-Left': { required: true, schema: { type: 'integer', minimum: 9 } },
      'X-Note': { example: 'two\r\nlines ✓', schema: { type: 'string' } },
      'X-Other': { schema: { type: 'string' } },
      Link: { example: '</it?page=2>; rel="next"' },
      'Content-Length': { example: 999 },
    };
    const { httpResponse } = await getServedResponse({ description: '', headers });
    expect(Object.fromEntries(httpResponse.headers)).toEqual({
      'content-length': '0',
      'x-left': '9',
      'x-note': 'two lines %E2%9C%93',
    });
  });

  test('a Swagger 2.0 example is served in the media type that the operation produces', async () => {
    const responses = {
      200: {
        description: '',
        schema: { $ref: '#/definitions/Cat' },
        examples: { 'application/json': { name: 'Tom' } },
      },
    };
    const { sendRequest } = await createGeneratedMock({
      swagger: '2.0',
      produces: ['application/xml'],
      paths: { '/it': { get: { produces: ['application/json'], responses }, 'x-note': 'text' } },
      definitions: { Cat: cat },
    });
    expect(await (await sendRequest('/it')).json()).toEqual({ name: 'Tom' });
  });

  test('OpenAPI 3.2 adds QUERY and other methods', async () => {
    const { get } = createTextPathItem('found');
    const paths = { '/it': { query: get, additionalOperations: { PURGE: get } } };
    const { sendRequest } = await createGeneratedMock(createDocument(paths, { openapi: '3.2.0' }));
    for (const method of ['QUERY', 'PURGE'])
      expect(await (await sendRequest('/it', { method })).text()).toBe('found');
  });
});

describe('in memory', () => {
  test('generation writes no file, replaces its previous mappings, and is undone by reset()', async () => {
    const root = createTempRoot();
    const { mock, sendRequest } = await createTestMock({ root });
    await mock.generate(SHOP_PATH, { basePath: '/old' });
    const { mappings } = await mock.generate(SHOP_PATH);
    expect(new Set(mappings.map(({ change }) => change))).toEqual(new Set(['replaced']));
    expect([
      (await sendRequest('/old/orders')).status,
      (await sendRequest('/v2/orders')).status,
    ]).toEqual([404, 200]);
    expect(readFiles(root)).toEqual({});
    mock.reset();
    expect((await sendRequest('/v2/orders')).status).toBe(404);
  });

  test('an invalid option is rejected with a specific message', async () => {
    const { mock } = await createTestMock();
    const file = writeSpec(createDocument({}));
    await expect(mock.generate(file, { basepath: '/' } as object)).rejects.toThrow(
      'Did you mean "basePath"?',
    );
    await expect(mock.generate(file, { basePath: 'v2' })).rejects.toThrow('a path such as /v2');
  });
});
