import { describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../helpers/temp-directory.js';
import {
  createDocument,
  createJsonContent,
  createJsonRequestInit,
  createResponseSpec,
  createSchemaRef,
  createTestMock,
  writeSpec,
} from './support.js';

const OK = { responses: { 200: { description: '' } } };

/** Returns a function that stubs and sends one request, and returns the violations on one line. */
async function createVerifier(document: unknown, options: object = {}) {
  const file = typeof document === 'string' ? document : writeSpec(document);
  const { mock, sendRequest, getFailureText } = await createTestMock({
    openapi: { file, ...options },
  });
  const verify = async (url: string, init: RequestInit = {}, reply: object = {}) => {
    mock.reset();
    mock.stub({ request: {}, response: reply });
    await (await sendRequest(url, init)).text();
    return getFailureText().replace(/\s+/g, ' ');
  };
  return verify;
}

/** Returns a function that validates a response body against `schema`. */
async function createBodyVerifier(schema: unknown, extraFields: object = {}, options: object = {}) {
  const verify = await createVerifier(
    createResponseSpec(createJsonContent(schema), extraFields),
    options,
  );
  return (body: unknown) => verify('/it', {}, { body: JSON.stringify(body) });
}

function createTypedReply(contentType: string, body: string) {
  return { headers: { 'Content-Type': contentType }, body };
}

describe('keywords', () => {
  test.each<[object, unknown, unknown, string]>([
    [{ type: 'integer', format: 'int32' }, 2 ** 31 - 1, 2 ** 31, 'in the range of int32'],
    [{ type: 'integer', format: 'int32' }, -(2 ** 31), -(2 ** 31) - 1, 'in the range of int32'],
    [{ type: 'integer', format: 'uint8', nullable: true }, null, -1, 'in the range of uint8'],
    [{ type: 'integer', format: 'int64' }, 2 ** 63, 1e19, 'in the range of int64'],
    [{ properties: { a: { enum: [] } } }, {}, { a: 1 }, 'its enum is empty'],
    [{ maximum: '1200' }, 1200, 1201, 'at most 1200'],
    [{ minimum: '1', exclusiveMinimum: 'true' }, 2, 1, 'more than 1'],
    [{ maxLength: '2' }, 'ab', 'abc', 'at most 2 characters'],
    [{ maximum: 'many' }, 'text', 1, 'its maximum "many" is not a number'],
    [{ pattern: '\\A[a-z]+\\z' }, 'ab', 'ab\n', 'a match for'],
    [{ pattern: '\\A\\h{4}\\z' }, '0aF9', '0aG9', 'a match for'],
    [{ pattern: '^[[:alpha:]_]+$' }, 'x_y', 'x1', 'a match for'],
    [{ pattern: '^(?P<a_b>\\d)(?P=a_b)$' }, '11', '12', 'a match for'],
    [{ pattern: '^[a\\p{Han}]+$' }, 'a中', 'b', 'a match for'],
    [{ pattern: '^{.*}$' }, '{a}', 'a', 'a match for'],
    [{ pattern: '(' }, 1, 'a', 'its pattern ( is not a valid regular expression'],
    [
      { required: ['a'], properties: { a: { type: 'null', oneOf: [{ type: 'string' }] } } },
      1,
      {},
      'contradict each other',
    ],
  ])('%j accepts %j and rejects %j', async (schema, valid, invalid, expected) => {
    const verify = await createBodyVerifier(schema);
    expect(await verify(valid)).toBe('');
    expect(await verify(invalid)).toContain(expected);
  });

  test.each([true, false])(
    '$dynamicRef takes the outermost anchor (with $id: %s)',
    async (hasId) => {
      const createId = (name: string) => hasId && { $id: `https://schemas.test/${name}` };
      const page = hasId ? { $ref: 'page' } : createSchemaRef('Page');
      const createPage = (type: string) => ({
        ...createId(type),
        ...page,
        $defs: { item: { $dynamicAnchor: 'item', type } },
      });
      const schemas = {
        Page: {
          ...createId('page'),
          items: { $dynamicRef: '#item' },
          $defs: { item: { $dynamicAnchor: 'item' } },
        },
        Names: createPage('string'),
        Counts: createPage('integer'),
      };
      const verify = await createBodyVerifier(
        { properties: { names: createSchemaRef('Names'), counts: createSchemaRef('Counts') } },
        { openapi: '3.1.0', components: { schemas } },
      );
      expect(await verify({ names: ['a'], counts: [1] })).toBe('');
      expect(await verify({ names: [1] })).toContain('$.names[0] expected: a string');
      expect(await verify({ counts: ['a'] })).toContain('$.counts[0] expected: an integer');
    },
  );

  test('unevaluatedProperties sees through $dynamicRef, in contracts and in matchesJsonSchema', async () => {
    const schema = {
      $id: 'https://schemas.test/closed',
      $dynamicAnchor: 'node',
      $ref: 'open',
      unevaluatedProperties: false,
      $defs: {
        open: {
          $id: 'open',
          $dynamicAnchor: 'node',
          properties: { child: { $dynamicRef: '#node' } },
        },
      },
    };
    const verify = await createBodyVerifier(schema, { openapi: '3.1.0' });
    expect(await verify({ child: { child: {} } })).toBe('');
    expect(await verify({ child: { chlid: {} } })).toContain('$.child.chlid');

    const { mock, sendRequest } = await createTestMock();
    mock.stub({ request: { bodyPatterns: [{ matchesJsonSchema: schema }] }, response: {} });
    expect((await sendRequest('/', createJsonRequestInit({ child: { child: {} } }))).status).toBe(
      200,
    );
    expect((await sendRequest('/', createJsonRequestInit({ child: { chlid: {} } }))).status).toBe(
      404,
    );
  });
});

describe('discriminators', () => {
  const extend = (parent: string, properties: object) => ({
    allOf: [createSchemaRef(parent), { properties }],
  });
  const createSchemas = (discriminator: object) => ({
    components: {
      schemas: {
        Payment: {
          required: ['kind'],
          properties: { kind: { type: 'string' } },
          discriminator: { propertyName: 'kind', ...discriminator },
        },
        Card: extend('Payment', { last4: { type: 'string' }, state: { enum: ['open'] } }),
        Visa: extend('Card', { bin: { type: 'integer' } }),
        Bank: extend('Payment', { iban: { type: 'string' } }),
        NewPayment: extend('Payment', { note: { type: 'string' } }),
      },
    },
  });
  const mapping = { card: 'Card', visa: createSchemaRef('Visa').$ref, bank: 'Bank' };
  const either = { oneOf: [createSchemaRef('Card'), createSchemaRef('Bank')] };
  const parent = createSchemaRef('Payment');

  test.each<[object, object, string]>([
    [parent, { kind: 'card', last4: '1' }, ''],
    [parent, { kind: 'card', last4: 1 }, '$.last4 expected: a string'],
    [parent, { kind: 'card', state: 'lost' }, '$.state expected: "open"'],
    [parent, { kind: 'visa', bin: 'x' }, '$.bin expected: an integer'],
    [parent, { kind: 'cash' }, '$.kind expected: "card" or "visa" or "bank"'],
    [{ allOf: [parent], nullable: true }, { kind: 'bank', iban: 1 }, '$.iban'],
    [either, { kind: 'card' }, ''],
    [either, { kind: 'visa', bin: 4 }, ''],
    [either, { kind: 'visa', bin: 'x' }, '$.bin'],
    [either, { kind: 'bank', iban: 1 }, '$.iban'],
    [createSchemaRef('Bank'), { kind: 'card' }, '$.kind expected: "bank"'],
    [createSchemaRef('NewPayment'), { kind: 'card' }, ''],
  ])('%j with %j', async (schema, body, expected) => {
    const verify = await createBodyVerifier(schema, createSchemas({ mapping }));
    expect(await verify(body)).toEqual(expected && expect.stringContaining(expected));
  });

  test('without a mapping, the name of a subtype selects it, also in Swagger 2.0', async () => {
    const verify = await createVerifier({
      swagger: '2.0',
      paths: { '/it': { get: { responses: { 200: { schema: { $ref: '#/definitions/Pet' } } } } } },
      definitions: {
        Pet: { discriminator: 'kind', properties: { kind: { type: 'string' } } },
        Cat: { allOf: [{ $ref: '#/definitions/Pet' }], required: ['lives'] },
        Dog: {
          allOf: [{ $ref: '#/definitions/Pet' }],
          'x-discriminator-value': 'dog',
          required: ['bark'],
        },
      },
    });
    expect(await verify('/it', {}, { jsonBody: { kind: 'Cat', lives: 9 } })).toBe('');
    expect(await verify('/it', {}, { jsonBody: { kind: 'Cat' } })).toContain('$.lives');
    expect(await verify('/it', {}, { jsonBody: { kind: 'dog' } })).toContain('$.bark');
  });

  test('without a mapping, a value in the enum of the parent selects the subtype of that name', async () => {
    const schemas = {
      Pet: {
        properties: { kind: { enum: ['cat', 'fish'] } },
        discriminator: { propertyName: 'kind' },
      },
      Cat: { allOf: [createSchemaRef('Pet')], required: ['lives'] },
      Dog: { allOf: [createSchemaRef('Pet')], required: ['bark'] },
    };
    const verify = await createBodyVerifier(createSchemaRef('Pet'), { components: { schemas } });
    expect(await verify({ kind: 'cat' })).toContain('$.lives');
    expect(await verify({ kind: 'fish' })).toBe('');
  });

  test('a mapping may name a subtype in another file', async () => {
    const directory = createTempDirectory({
      'api.json': createResponseSpec(createJsonContent({ $ref: 'pet.json' })),
      'pet.json': { discriminator: { propertyName: 'kind', mapping: { cat: 'cat.json' } } },
      'cat.json': { allOf: [{ $ref: 'pet.json' }], required: ['lives'] },
    });
    const verify = await createVerifier(`${directory}/api.json`);
    expect(await verify('/it', {}, { jsonBody: { kind: 'cat' } })).toContain('$.lives');
  });

  test('defaultMapping takes an unknown or absent value', async () => {
    const schemas = { Cat: { required: ['lives'] }, Other: { required: ['name'] } };
    const verify = await createBodyVerifier(
      {
        oneOf: [createSchemaRef('Cat'), createSchemaRef('Other')],
        discriminator: { propertyName: 'kind', defaultMapping: 'Other' },
      },
      { openapi: '3.2.0', components: { schemas } },
    );
    expect([await verify({ kind: 'fish', name: 'a' }), await verify({ name: 'a' })]).toEqual([
      '',
      '',
    ]);
    expect(await verify({ lives: 9 })).toContain('$.name');
    expect(await verify({ kind: 'Cat', name: 'a' })).toContain('$.lives');
  });

  test('a generated body names its subtype', async () => {
    const createPathItem = (schema: object) => ({
      get: { responses: { 200: createJsonContent(schema) } },
    });
    const paths = {
      '/parent': createPathItem(parent),
      '/bank': createPathItem(createSchemaRef('Bank')),
    };
    for (const [discriminator, expected] of [
      [{ mapping }, ['card', 'bank']],
      [{}, ['Card', 'Bank']],
    ] as const) {
      const { mock, sendRequest } = await createTestMock();
      await mock.generate(writeSpec(createDocument(paths, createSchemas(discriminator))));
      expect(await (await sendRequest('/parent')).json()).toEqual({
        kind: expected[0],
        last4: 'string',
        state: 'open',
      });
      expect(await (await sendRequest('/bank')).json()).toEqual({
        kind: expected[1],
        iban: 'string',
      });
    }
  });
});

describe('security', () => {
  const securitySchemes = {
    bearer: { type: 'http', scheme: 'bearer' },
    oauth: { type: 'oauth2' },
    key: { type: 'apiKey', in: 'query', name: 'key' },
    app: { type: 'apiKey', in: 'header', name: 'X-App' },
    session: { type: 'apiKey', in: 'cookie', name: 'sid' },
    certificate: { type: 'mutualTLS' },
  };
  const createSecuredDocument = (security: object[] | undefined) =>
    createDocument(
      {
        '/it': {
          get: {
            security,
            responses: { ...OK.responses, 404: createJsonContent({ required: ['title'] }) },
          },
        },
      },
      { security: [{ bearer: [] }], components: { securitySchemes } },
    );

  test.each<[object[] | undefined, string, Record<string, string>, string]>([
    [
      undefined,
      '',
      {},
      'expected: the header authorization with the scheme Bearer (openapi: { security: false } skips this check) received: (absent)',
    ],
    [undefined, '', { authorization: 'bearer CANARY' }, ''],
    [undefined, '', { authorization: 'Bearer ' }, 'is empty or has another scheme'],
    [undefined, '', { authorization: 'Basic CANARY' }, 'is empty or has another scheme'],
    [[], '', {}, ''],
    [[{ bearer: [] }, {}], '', {}, ''],
    [[{ certificate: [] }], '', {}, ''],
    [[{ oauth: [] }], '', { authorization: 'token CANARY' }, ''],
    [[{ oauth: [] }], '?access_token=CANARY', {}, ''],
    [[{ key: [], app: [] }], '?key=CANARY', {}, 'received: only the query parameter key'],
    [[{ key: [], app: [] }], '?key=CANARY', { 'x-app': '1' }, ''],
    [[{ key: [] }, { session: [] }], '?key=', {}, 'the query parameter key, or the cookie sid'],
    [[{ key: [] }, { session: [] }], '', { cookie: 'sid=CANARY' }, ''],
    [[{ typo: [] }], '', {}, '"typo", which the document does not define'],
  ])('%j with the query "%s" and the headers %j', async (security, query, headers, expected) => {
    const verify = await createVerifier(createSecuredDocument(security));
    const message = await verify(`/it${query}`, { headers });
    expect(message).toEqual(expected && expect.stringContaining(expected));
    expect(message).not.toContain('CANARY');
  });

  test('is not required for an error response, whose body is still checked, or with security: false', async () => {
    const verify = await createVerifier(createSecuredDocument(undefined));
    expect(await verify('/it', {}, { status: 401 })).toBe('');
    expect(await verify('/it', {}, { status: 404, jsonBody: {} })).toContain('$.title');
    expect(
      await (
        await createVerifier(createSecuredDocument(undefined), { security: false })
      )('/it'),
    ).toBe('');
  });
});

test('a gateway may send an undocumented 401, 403, 408 or 429', async () => {
  const verify = await createVerifier(createDocument({ '/it': { get: OK } }));
  for (const status of [401, 403, 408, 429])
    expect(await verify('/it', {}, { status, body: 'no' })).toBe('');
  expect(await verify('/it', {}, { status: 409 })).toContain('response status');
});

describe('routes', () => {
  const post = {
    parameters: [{ name: 'id', in: 'path', schema: { type: 'integer' } }],
    requestBody: createJsonContent({ required: ['a'] }),
  };

  test.each(['/x/1/', '//x/1', '/x//1'])('%s has the contract of /x/{id}', async (path) => {
    const verify = await createVerifier(createDocument({ '/x/{id}': { post } }));
    expect(await verify(path, createJsonRequestInit({ a: 1 }))).toBe('');
    expect(await verify(path, createJsonRequestInit({}))).toContain('request body $.a');
  });

  test.each<[string, object, string]>([
    ['https://a.test/{tenant}/api', { tenant: { default: 'demo' } }, '/acme/api'],
    [
      'https://{host}{base}',
      { host: { default: 'a.test' }, base: { default: '/api/v1' } },
      '/api/v2',
    ],
    ['/v{major}', { major: { default: '1' } }, '/v7'],
    [
      '/{a}/{b}',
      { a: { default: 'x', enum: ['x', 'y'] }, b: { default: '1', enum: ['1', '2'] } },
      '/y/2',
    ],
  ])('the server %s with %j also applies under %s', async (url, variables, prefix) => {
    const verify = await createVerifier(
      createDocument({ '/x/{id}': { post } }, { servers: [{ url, variables }] }),
    );
    expect(await verify(`${prefix}/x/1`, createJsonRequestInit({ a: 1 }))).toBe('');
    expect(await verify(`${prefix}/x/1`, createJsonRequestInit({}))).toContain('request body $.a');
  });

  test('a request has the contract of the operation that its flag selects', async () => {
    const createPathItem = (name: string, parameters: object[]) => ({
      get: { parameters, responses: { 200: createJsonContent({ required: [name] }) } },
    });
    const flag = { name: 'tags', in: 'query', required: true, allowEmptyValue: true };
    const verify = await createVerifier(
      createDocument({
        '/file': createPathItem('size', []),
        '/file#tags': createPathItem('tags', [flag]),
      }),
    );
    expect(await verify('/file?tags', {}, { jsonBody: { tags: [] } })).toBe('');
    expect(await verify('/file?tags', {}, { jsonBody: { size: 1 } })).toContain('$.tags');
    expect(await verify('/file', {}, { jsonBody: { tags: [] } })).toContain('$.size');
  });
});

describe('parameters', () => {
  const colors = { type: 'array', maxItems: 2, items: { enum: ['a,b', 'c', 'd'] } };
  const point = {
    type: 'object',
    required: ['x'],
    properties: { x: { type: 'integer' }, y: { enum: ['%41'] } },
  };
  const query = { name: 'color', in: 'query', explode: false, schema: colors };
  const createQueryString = (type: string) => ({
    name: 'all',
    in: 'querystring',
    required: true,
    content: { [type]: { schema: point } },
  });
  const form = createQueryString('application/x-www-form-urlencoded');
  const cookie = { name: 'point', in: 'cookie', style: 'cookie', required: true, schema: point };

  test.each<[object, string, string, string]>([
    [query, '1?color=a%2Cb,c', '', ''],
    [query, '1?color=a%2Cb', '', ''],
    [query, '1?color=c%2Cd', '', ''],
    [query, '1?color=c%2Cd,c', '', 'color[0]'],
    [{ name: 'id', in: 'path', schema: colors }, 'a%2Cb,c', '', ''],
    [{ ...query, in: 'cookie' }, '1', 'color=a%2Cb,c', ''],
    [cookie, '1', 'x=1; y=%41; other=2', ''],
    [cookie, '1', 'x=one', 'point.x'],
    [form, '1?x=1', '', ''],
    [form, '1?x=one', '', 'request query $.x'],
    [form, '1', '', '(required)'],
    [createQueryString('application/json'), `1?${encodeURIComponent('{"x":1}')}`, '', ''],
    [
      createQueryString('application/json'),
      `1?${encodeURIComponent('{"x":"1"}')}`,
      '',
      'request query $.x',
    ],
  ])('%j with /%s and the cookie "%s"', async (parameter, url, cookieText, expected) => {
    const verify = await createVerifier(
      createDocument({ '/{id}': { get: { parameters: [parameter] } } }, { openapi: '3.2.0' }),
    );
    expect(await verify(`/${url}`, { headers: { cookie: cookieText } })).toEqual(
      expected && expect.stringContaining(expected),
    );
  });

  test('a quoted cookie value may contain a semicolon', async () => {
    const { mock, sendRequest } = await createTestMock();
    const body = '{{request.cookies.a}} {{request.cookies.b}} {{request.cookies.c}}';
    mock.stub({ request: {}, response: { body, transformers: ['response-template'] } });
    const response = await sendRequest('/', { headers: { cookie: 'a="x;y=1"; b=2;c="open' } });
    expect(await response.text()).toBe('x;y=1 2 "open');
  });
});

describe('media types', () => {
  const item = { required: ['id'] };
  const data = { type: 'string', contentMediaType: 'application/json', contentSchema: item };
  const content = {
    'application/json; version=1': { schema: { required: ['name'] } },
    'application/json; version=2': { schema: { required: ['givenName'] } },
    'application/x-ndjson': { itemSchema: item },
    'application/json-seq': { schema: { type: 'array', items: item } },
    'text/event-stream': {
      itemSchema: { properties: { event: { enum: ['tick'] }, retry: { type: 'integer' }, data } },
    },
    'application/jsonl': { schema: { type: 'object', ...item } },
    'application/xml': {},
  };
  const document = createResponseSpec({ description: '', content }, { openapi: '3.2.0' });

  test.each([
    ['application/json;charset=utf-8; Version="2"', '{"givenName":1}', ''],
    ['application/json; version=2', '{"name":1}', '$.givenName'],
    ['application/json', '{"givenName":1}', ''],
    ['application/json', '{}', '$.name'],
    ['application/json; version=3', '{"name":1}', 'header content-type'],
    ['application/x-ndjson', '{"id":1}\r\n\n{"id":2}', ''],
    ['application/x-ndjson', '{"id":1}\n{}\n', '$[1].id'],
    ['application/x-ndjson', '{"id":1}\n{', '$[1] expected: JSON'],
    ['application/jsonl', '{"id":1}\n{}\n', '$[1].id'],
    ['application/json-seq', '\x1e{"id":1}\n\x1e{}\n', '$[1].id'],
    ['text/event-stream', ': hello\n\nevent: tick\nretry: 5\ndata: {"id":\ndata: 1}\n\n', ''],
    ['text/event-stream', 'event: tock\ndata: {"id":1}\n\n', '$[0].event'],
    ['text/event-stream', 'data: {"id":1}\r\n\r\ndata: {}\r\n\r\n', '$[1].data.id'],
    ['application/xml', '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', ''],
    ['application/xml', '<a><b></a>', 'expected: well-formed XML'],
  ])('%s with the body %j', async (type, body, expected) => {
    const verify = await createVerifier(document);
    expect(await verify('/it', {}, createTypedReply(type, body))).toEqual(
      expected && expect.stringContaining(expected),
    );
  });

  test('the items of a stream are checked, also in a template', async () => {
    const verify = await createVerifier(document);
    expect(await verify('/it', {}, { stream: { chunks: [{ jsonBody: {} }] } })).toContain(
      '$[0].id',
    );
    const stream = { events: [{ data: { id: 1 }, event: '{{request.method}}' }] };
    expect(await verify('/it', {}, { stream, transformers: ['response-template'] })).toContain(
      '$[0].event',
    );
  });
});

describe('openapi.strict', () => {
  const line = { allOf: [{ properties: { sku: {} } }, { properties: { count: {} } }] };
  const order = {
    properties: {
      lines: { items: line },
      metadata: { type: 'object' },
      labels: { properties: { a: {} }, additionalProperties: true },
    },
  };
  const parameters = [
    { name: 'limit', in: 'query' },
    { name: 'filter', in: 'query', style: 'deepObject', schema: { type: 'object' } },
    { name: 'range', in: 'query', schema: { properties: { from: {} } } },
  ];
  const document = createDocument(
    {
      '/orders': {
        post: {
          parameters,
          security: [{}, { key: [] }],
          requestBody: createJsonContent(order),
          responses: { 200: createJsonContent(order) },
        },
      },
    },
    { components: { securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'key' } } } },
  );
  const valid = { lines: [{ sku: 1, count: 1 }], metadata: { any: 1 }, labels: { b: 1 } };

  test.each<[string, object, object, string]>([
    ['/orders?limit=1&filter[a]=1&from=1&key=1', valid, valid, ''],
    [
      '/orders?limt=1',
      {},
      {},
      'request query limt expected: nothing: the document does not declare it, and openapi.strict is set. Did you mean "limit"?',
    ],
    ['/orders', { lines: [{ cuont: 1 }] }, {}, 'request body $.lines[0].cuont'],
    ['/orders', {}, { total: 1 }, 'response body $.total'],
    ['/ordrs', {}, {}, 'the nearest is /orders'],
    ['/orders/', {}, {}, 'request path'],
  ])('%s with %j and %j', async (url, requestBody, jsonBody, expected) => {
    const args = [url, createJsonRequestInit(requestBody), { jsonBody }] as const;
    expect(await (await createVerifier(document, { strict: true }))(...args)).toEqual(
      expected && expect.stringContaining(expected),
    );
    expect(await (await createVerifier(document))(...args)).toBe('');
  });

  test('generation removes an undeclared property from an example', async () => {
    const file = writeSpec(
      createResponseSpec(createJsonContent(line, { example: { sku: 1, old: 2 } })),
    );
    const { mock, sendRequest, getFailureText } = await createTestMock({
      openapi: { file, strict: true },
    });
    expect((await mock.generate(file)).warnings).toEqual([
      expect.stringContaining('$.old is not declared'),
    ]);
    expect(await (await sendRequest('/it')).json()).toEqual({ sku: 1 });
    expect(getFailureText()).toBe('');
  });
});
