import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import {
  createResponseSpec,
  createDocument,
  createJsonContent,
  createTestMock,
  createSchemaRef,
  writeSpec,
  createJsonRequestInit,
  SHOP_PATH,
  SHOP_TEXT,
} from './support.js';

const ORDER = { id: 7, total: 5 };

/** Stubs `route` with `reply`, sends one request, and returns the verification failure text. */
async function verifyExchange(
  route: string,
  reply: [number, unknown?, any?],
  init: RequestInit = {},
) {
  const { mock, sendRequest, getFailureText } = await createTestMock({ openapi: SHOP_PATH });
  const [method, url] = route.split(' ');
  mock.stub(route).reply(...reply);
  await sendRequest(url, { ...init, method });
  return getFailureText();
}

test('a violation names the operation, the JSON path, both values and the stub', async () => {
  const message = await verifyExchange('GET /v2/orders/7', [200, { total: '5', state: 'lost' }]);
  expect(message.replace(/test\.ts:\d+/, 'test.ts:N')).toMatchInlineSnapshot(`
    "GET http://api.test/v2/orders/7 breaks the contract of GET /v2/orders/{id} (getOrder) in test/features/openapi/fixtures/shop.yaml:
      response body $.id
        expected: an integer (required)
        received: (absent)
      response body $.total
        expected: a number
        received: "5"
      response body $.state
        expected: one of "open", "paid"
        received: "lost"
    It received 200 from stub() at test/features/openapi/contract.test.ts:N.
    If that is intended, give the mapping metadata: { contract: false }, or call .skipContract() on the stub."
  `);
});

test('documents in the openapi directory are used, unless the option is false', async () => {
  const root = createTempRoot({
    'openapi/shop.yaml': SHOP_TEXT,
    'mappings/order.json': { request: { url: '/v2/orders/7' }, response: { jsonBody: { id: 7 } } },
  });
  const [enabled, disabled] = [
    await createTestMock({ root }),
    await createTestMock({ root, openapi: false }),
  ];
  await Promise.all([enabled.sendRequest('/v2/orders/7'), disabled.sendRequest('/v2/orders/7')]);
  expect(enabled.getFailureText()).toMatch(/response body \$\.total[^]*mappings\/order\.json:1/);
  expect(disabled.getFailureText()).toBe('');
});

describe('reports a violation for', () => {
  test.each<[string, Parameters<typeof verifyExchange>, string]>([
    ['an undocumented status', ['GET /v2/orders', [202, []]], 'expected: 200\n    received: 202'],
    ['an undocumented 4xx for a valid request', ['GET /v2/orders', [418]], 'response status'],
    ['an invalid error body', ['GET /v2/orders/7', [404, { title: 1 }]], 'response body $.title'],
    [
      'an invalid item',
      ['GET /v2/orders', [200, [ORDER, { ...ORDER, tags: [1] }]]],
      '$[1].tags[0]',
    ],
    ['no body', ['GET /v2/orders', [200]], 'response body\n    expected: application/json'],
    ['another media type', ['GET /v2/orders', [200, '[]']], 'response header content-type'],
    [
      'malformed JSON',
      ['GET /v2/orders', [200, "['a']", { 'content-type': 'application/json' }]],
      'expected: JSON',
    ],
    [
      'an invalid compressed body',
      [
        'GET /v2/orders',
        [200, gzipSync('{}'), { 'content-type': 'application/json', 'content-encoding': 'gzip' }],
      ],
      'expected: an array',
    ],
    [
      'a writeOnly property in a response',
      ['GET /v2/orders/7', [200, { ...ORDER, pin: '1234' }]],
      'response body $.pin',
    ],
    [
      'an invalid request body',
      ['POST /v2/orders', [201, ORDER], createJsonRequestInit({ total: -1 })],
      'request body $.total\n    expected: at least 0\n    received: -1',
    ],
    ['no request body', ['POST /v2/orders', [201, ORDER]], 'request body\n'],
    [
      'JSON sent as text',
      ['POST /v2/orders', [201, ORDER], { body: '{"total":1}' }],
      'request header content-type',
    ],
    ['an invalid path parameter', ['GET /v2/orders/seven', [200, ORDER]], 'request path id'],
    ['an invalid query', ['GET /v2/orders?limit=101', [200, []]], 'at most 100\n    received: 101'],
    ['an undocumented method', ['PUT /v2/orders', [200]], 'expected: GET or POST'],
    ['a path without its base path', ['GET /orders', [200, []]], 'expected: /v2/orders'],
  ])('%s', async (_name, args, expected) => {
    expect(await verifyExchange(...args)).toContain(expected);
  });
});

describe('reports no violation for', () => {
  test.each<[string, Parameters<typeof verifyExchange>]>([
    ['an invalid request that gets a 4xx response', ['GET /v2/orders?limit=many', [400, 'bad']]],
    ['a stubbed 5xx', ['GET /v2/orders', [503, 'down']]],
    ['a documented 4xx with no body', ['GET /v2/orders/7', [404]]],
    [
      'a status in a range, in any JSON type',
      ['POST /v2/orders', [409, { title: 'Twice' }], createJsonRequestInit({ total: 1 })],
    ],
    [
      'a request with no readOnly id and a writeOnly pin',
      ['POST /v2/orders', [201, ORDER], createJsonRequestInit({ total: 1, pin: '1' })],
    ],
    ['null in a union', ['GET /v2/orders/7', [200, { ...ORDER, discount: null }]]],
    [
      'a literal path that overlaps a templated one',
      ['GET /v2/orders/export', [200, 'id', { 'content-type': 'text/csv' }]],
    ],
    ['a path of another service', ['POST /oauth/token', [200, {}]]],
  ])('%s', async (_name, args) => {
    expect(await verifyExchange(...args)).toBe('');
  });

  test('a fault, and a mapping that opts out', async () => {
    const { mock, sendRequest, getFailureText } = await createTestMock({ openapi: SHOP_PATH });
    mock.stub('GET /v2/orders').fault('CONNECTION_RESET_BY_PEER');
    mock.stub({
      request: { url: '/v2/orders/x' },
      response: { jsonBody: 1 },
      metadata: { contract: false },
    });
    await expect(sendRequest('/v2/orders')).rejects.toThrow('fetch failed');
    await sendRequest('/v2/orders/x');
    expect(getFailureText()).toBe('');
  });
});

test('a computed response is validated each time, and an invalid static one fails each test that receives it', async () => {
  const mappings = [{ request: { url: '/v2/orders' }, response: { jsonBody: {} } }];
  const { mock, sendRequest, getFailureText } = await createTestMock({
    openapi: SHOP_PATH,
    mappings,
  });
  mock
    .stub('GET /v2/orders/{id}')
    .reply(({ params }) => ({ body: { id: 1, total: 2 - +params.id } }));
  await sendRequest('/v2/orders/1');
  expect(getFailureText()).toBe('');
  await sendRequest('/v2/orders/3');
  expect(getFailureText()).toContain('received: -1');
  for (let iteration = 0; iteration < 2; iteration++) {
    mock.reset();
    await sendRequest('/v2/orders');
    expect(getFailureText()).toContain('expected: an array');
  }
});

test('credentials in a violation are masked', async () => {
  const message = await verifyExchange(
    'POST /v2/orders?token=CANARY',
    [201, { ...ORDER, pin: 'CANARY' }],
    createJsonRequestInit({ total: 1, pin: ['CANARY'] }),
  );
  expect(message).toContain('request body $.pin');
  expect(message).not.toContain('CANARY');
});

describe('schemas', () => {
  const getViolationText = async (schema: unknown, body: unknown, rest?: object) => {
    const { mock, sendRequest, getFailureText } = await createTestMock({
      openapi: writeSpec(createResponseSpec(createJsonContent(schema), rest)),
    });
    mock.stub('GET /it').reply(() => ({ json: body }));
    await sendRequest('/it');
    return getFailureText().split('\n').slice(1, -2).join(' ').replace(/ +/g, ' ').trim();
  };
  const createPetSchema = (kind: string, properties: object) => ({
    type: 'object',
    properties: { kind: { enum: [kind] }, ...properties },
  });
  const pets = {
    oneOf: [
      createPetSchema('cat', { lives: { type: 'integer' } }),
      createPetSchema('dog', { bark: { type: 'string' }, size: { type: 'integer' } }),
    ],
  };
  const components = {
    schemas: { Cat: { required: ['lives'] }, Dog: {}, Name: { type: 'string' } },
  };
  const tagged = {
    oneOf: [createSchemaRef('Cat'), createSchemaRef('Dog')],
    discriminator: { propertyName: 'kind' },
  };

  test.each<[unknown, unknown, string]>([
    [pets, { kind: 'dog', bark: 1, size: 1 }, '$.bark expected: a string received: 1'],
    [pets, { kind: 'fish' }, '$.kind expected: "cat" or "dog" received: "fish"'],
    [
      { anyOf: [{ type: 'string' }, { type: 'integer' }] },
      true,
      '$ expected: a string or an integer received: true',
    ],
    [tagged, { kind: 'Cat' }, '$.lives expected: a value (required) received: (absent)'],
    [tagged, { kind: 'Cat', lives: 9 }, ''],
    [
      { additionalProperties: false },
      { 'a/b~ é': 1 },
      '$["a/b~ é"] expected: nothing: the schema does not allow it received: 1',
    ],
    [{ type: 'string' }, null, '$ expected: a string received: null'],
    [{ type: 'string', enum: ['a'], nullable: true }, null, ''],
    [{ allOf: [createSchemaRef('Name')], nullable: true }, null, ''],
    [{ ...createSchemaRef('Name'), maxLength: 1 }, 'siblings of $ref are ignored in 3.0', ''],
    [
      { type: 'string', format: 'date' },
      '2024-02-30',
      '$ expected: a string in the format date received: "2024-02-30"',
    ],
    [{ type: 'string', format: 'url' }, 'http://localhost', ''],
    [{ type: 'string', pattern: '^[\\w-.]+\\_$' }, 'a-b.c_', ''],
    [
      { type: 'string', pattern: '^(a+)+$' },
      'ab',
      '$ expected: a match for ^(a+)+$ received: "ab"',
    ],
    [{ type: 'string', pattern: '(?i)^ab$' }, 'AB', ''],
    [
      { type: 'string', pattern: '(?i)^ab$' },
      'AC',
      '$ expected: a match for (?i)^ab$ received: "AC"',
    ],
    [
      { type: 'string', pattern: '\\A\\p{Alpha}++\\z' },
      'a1',
      '$ expected: a match for \\A\\p{Alpha}++\\z received: "a1"',
    ],
    [{ type: 'string', pattern: '^[[:digit:]]+$' }, '12', ''],
    [{ type: 'number', multipleOf: 0.01 }, 19.99, ''],
    [{ type: 'array', minItems: 2 }, [1], '$ expected: at least 2 items received: [1]'],
    [{ properties: { constructor: { type: 'string' } } }, {}, ''],
  ])('%j against %j', async (schema, body, expected) => {
    expect(await getViolationText(schema, body, { components })).toBe(
      expected && `response body ${expected}`,
    );
  });

  test('siblings of a $ref apply from OpenAPI 3.1', async () => {
    const violationText = await getViolationText(
      { ...createSchemaRef('Name'), maxLength: 1 },
      'ab',
      {
        components,
        openapi: '3.1.0',
      },
    );
    expect(violationText).toContain('at most 1 character');
  });

  test('the message for a body with 5000 violations is truncated', async () => {
    const violationText = await getViolationText(
      { type: 'array', items: { type: 'string' } },
      Array(5000).fill(1),
    );
    expect(violationText).toMatch(/^response body \$\[0\].{0,800}and 4990 more fields$/);
  });
});

test('an unresolvable $ref fails only the tests that use it, and the message names its file', async () => {
  const paths = {
    '/good': { get: { responses: { 200: createJsonContent(createSchemaRef('Cat')) } } },
    '/bad': { get: { responses: { 200: createJsonContent({ items: createSchemaRef('Cta') }) } } },
  };
  const openapi = writeSpec(createDocument(paths, { components: { schemas: { Cat: {} } } }));
  const { mock, sendRequest, getFailureText } = await createTestMock({ openapi });
  mock.stub('GET /{any}').reply(() => ({ json: [] }));
  await sendRequest('/good');
  expect(getFailureText()).toBe('');
  await sendRequest('/bad');
  await sendRequest('/bad');
  expect(getFailureText()).toMatch(
    /api\.json: the \$ref "#\/components\/schemas\/Cta" cannot be resolved[^]*2 times/,
  );
});

test('a pattern that needs a time limit is still checked', async () => {
  const openapi = writeSpec(
    createResponseSpec(createJsonContent({ type: 'string', pattern: '^(a+)+$' })),
  );
  const { mock, sendRequest, getFailureText } = await createTestMock({ openapi });
  mock.stub('GET /it').reply(() => ({ json: 'aab' }));
  await sendRequest('/it');
  expect(getFailureText()).toContain('a match for ^(a+)+$');
});

test('a violation masks a credential or a cookie, but not the expected constraint', async () => {
  const schema = { type: 'string', minLength: 20 };
  const parameters = [
    { name: 'X-Api-Key', in: 'header', schema },
    { name: 'visitor', in: 'cookie', schema },
  ];
  const openapi = writeSpec(createDocument({ '/it': { get: { parameters } } }));
  const { mock, sendRequest, getFailureText } = await createTestMock({ openapi });
  mock.stub('GET /it').reply(200);
  await sendRequest('/it', { headers: { 'X-Api-Key': 'CANARY', cookie: 'visitor=CANARY' } });
  const message = getFailureText();

  expect(message.match(/expected: +at least 20 characters/g)).toHaveLength(2);
  expect(message).not.toContain('CANARY');
});
