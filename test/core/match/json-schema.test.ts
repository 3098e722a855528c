import { createMock, startMock } from 'mockwright';
import { afterAll, describe, expect, test } from 'vitest';
import { compareRequest } from '../../../src/core/match/near-misses.js';
import { MockRequest } from '../../../src/core/match/mock-request.js';
import { compileRequestPattern } from '../../../src/core/match/request-pattern.js';
import { createTempRoot } from '../../helpers/temp-directory.js';

const SCHEMA_VERSIONS = ['V4', 'V6', 'V7', 'V201909', 'V202012'];

const mock = await createMock({ root: createTempRoot(), onUnmatched: 'allow' });
afterAll(() => mock.stop());

async function stubAndPost(schema: unknown, body: string, schemaVersion?: string) {
  mock.reset();
  const bodyPatterns = [{ matchesJsonSchema: JSON.stringify(schema), schemaVersion }];
  mock.stub({ request: { urlPath: '/x', bodyPatterns }, response: {} });
  const response = await mock.fetch('http://mock.test/x', { method: 'POST', body });
  return { status: response.status, text: await response.text() };
}

async function getStatuses(schema: unknown, values: unknown[], schemaVersion?: string) {
  const statuses: number[] = [];
  for (const value of values)
    statuses.push((await stubAndPost(schema, JSON.stringify(value), schemaVersion)).status);
  return statuses;
}

function listDifferences(schema: unknown, body: string) {
  const matchers = compileRequestPattern({
    bodyPatterns: [{ matchesJsonSchema: JSON.stringify(schema) }],
  });
  const rawBody = Buffer.from(body);
  const request = new MockRequest({ method: 'POST', url: '/x', rawHeaders: [], rawBody });
  const { differences } = compareRequest(matchers, request);
  return differences.map(({ field, expected, received }) => [field, expected, received]);
}

describe.each(SCHEMA_VERSIONS)('with schemaVersion %s', (schemaVersion) => {
  test.each<[string, object, unknown, unknown]>([
    ['a Java regex', { pattern: '(?i)\\Qa.b\\E\\p{Digit}++' }, 'xA.B12', 'axb12'],
    [
      'a Java regex in patternProperties',
      { patternProperties: { '\\A\\p{Upper}': { type: 'array' } } },
      { a: 1, B: [] },
      { B: 1 },
    ],
    ['a nullable type', { items: { type: 'string', nullable: true } }, ['a', null], [1]],
    ['a nullable enum', { items: { enum: ['a'], nullable: true } }, ['a', null], ['b']],
    ['nullable: false', { items: { type: 'string', nullable: false } }, ['a'], [null]],
    ['a decimal multipleOf', { items: { multipleOf: 0.01 } }, [19.99, 0.07, 1e21], [19.991]],
    ['const', { items: { const: { required: true } } }, [{ required: true }], [{}]],
    [
      'properties that are named after keywords',
      { properties: { required: false, $schema: false, nullable: false } },
      {},
      { $schema: 1 },
    ],
    [
      'a dependency of a property that is named after a keyword',
      { dependencies: { required: { required: ['a'] } } },
      { required: 1, a: 1 },
      { required: 1 },
    ],
    [
      'a reference into OpenAPI components',
      {
        items: { $ref: '#/components/schemas/id' },
        components: { schemas: { id: { type: 'integer', nullable: true } } },
      },
      [1, null],
      ['a'],
    ],
    [
      'a duplicated generated $id',
      { properties: { a: { $id: '#/properties/b', type: 'string' }, b: {} } },
      { a: 'x' },
      { a: 1 },
    ],
    [
      'a subschema with a different $schema',
      { items: { $schema: 'http://json-schema.org/draft-06/schema#', type: 'string' } },
      ['a'],
      [1],
    ],
    [
      'an unknown $schema',
      { $schema: 'http://json-schema.org/schema#', type: 'array' },
      [],
      { a: 1 },
    ],
    [
      'a schema with an invalid definition that is not referenced',
      { type: 'array', definitions: { unused: { $ref: '#/missing' } } },
      [],
      { a: 1 },
    ],
  ])('validates %s', async (_name, schema, validValue, invalidValue) => {
    expect(await getStatuses(schema, [validValue, invalidValue], schemaVersion)).toEqual([
      200, 404,
    ]);
  });
});

describe.each([
  ['V4', 'http://json-schema.org/draft-04/schema#', true],
  ['V6', 'http://json-schema.org/draft-06/schema#', true],
  ['V7', 'https://json-schema.org/draft-07/schema', true],
  ['V201909', 'https://json-schema.org/draft/2019-09/schema', false],
  ['V202012', 'https://json-schema.org/draft/2020-12/schema', false],
])('%s or the $schema %s', (schemaVersion, $schema, isBefore2019) => {
  const oppositeVersion = isBefore2019 ? 'V202012' : 'V7';

  test('checks format only before 2019', async () => {
    const values = ['2030-01-31', '2030-02-31'];
    const expected = [200, isBefore2019 ? 404 : 200];
    const schema = { format: 'date' };
    expect(await getStatuses(schema, values, schemaVersion)).toEqual(expected);
    expect(await getStatuses({ ...schema, $schema }, values, oppositeVersion)).toEqual(expected);
  });

  test('ignores the siblings of $ref only before 2019', async () => {
    const values = [[], [1], {}];
    const expected = [200, isBefore2019 ? 200 : 404, 404];
    const schema = { $ref: '#/definitions/a', maxItems: 0, definitions: { a: { type: 'array' } } };
    expect(await getStatuses(schema, values, schemaVersion)).toEqual(expected);
    expect(await getStatuses({ ...schema, $schema }, values, oppositeVersion)).toEqual(expected);
  });
});

test('V4 has boolean exclusive limits, and later versions have numeric ones', async () => {
  const values = [[1], [2], [3], [4]];
  const items = { minimum: 1, exclusiveMinimum: true, maximum: 3, exclusiveMaximum: false };
  expect(await getStatuses({ items }, values, 'V4')).toEqual([404, 200, 200, 404]);
  expect(await getStatuses({ items }, values, 'V6')).toEqual([404, 404, 404, 404]);
  const numericSchema = { items: { exclusiveMinimum: 1, exclusiveMaximum: 4 } };
  expect(await getStatuses(numericSchema, values, 'V6')).toEqual([404, 200, 200, 404]);
});

test.each([
  ['V4', 'id'],
  ['V6', '$id'],
  ['V202012', '$id'],
])('%s resolves a reference to an embedded %s', async (schemaVersion, idKeyword) => {
  const schema = {
    [idKeyword]: 'https://schemas.test/order.json',
    items: { $ref: 'line.json' },
    definitions: { line: { [idKeyword]: 'line.json', type: 'object' } },
  };
  expect(await getStatuses(schema, [[{}], [1]], schemaVersion)).toEqual([200, 404]);
});

test.each<[unknown, string]>([
  [5, 'it must be an object or a boolean'],
  [{ properties: { a: { type: 'text' } } }, '"type" must be one of array, boolean'],
  [{ properties: { a: { minLength: '1' } } }, '"minLength" must be a number, but is "1"'],
  [{ properties: { a: { enum: [] } } }, '"enum" must be a non-empty array'],
  [{ properties: { a: null } }, '"properties" must be an object whose values are schemas'],
  [{ properties: { a: { anyOf: {} } } }, '"anyOf" must be an array of schemas'],
  [{ items: [{ type: 'string' }] }, '"items" must be an object or a boolean'],
  [{ properties: { a: { pattern: '*' } } }, 'there is nothing to repeat'],
  [{ items: { patternProperties: { '*': false } } }, 'there is nothing to repeat'],
  [{ properties: { a: { $ref: '#/missing' } } }, 'the reference "#/missing" cannot be resolved'],
  [{ items: { $ref: '#/x' }, x: { $ref: 'line.json' } }, 'the reference "line.json" cannot be'],
])('%j matches nothing, even a body that does not reach its error', async (schema, reason) => {
  expect(listDifferences(schema, '{}')).toEqual([
    ['body', expect.stringContaining(reason), '"{}"'],
  ]);
  expect(await stubAndPost(schema, '{}')).toEqual({
    status: 404,
    text: expect.stringContaining('nothing can match. The schema is not valid: '),
  });
});

test('a $ref to a URL is not fetched', async () => {
  await using schemaServer = await startMock({ root: createTempRoot() });
  schemaServer.stub('GET /order.json').reply(200, { type: 'object' });
  const $ref = `${schemaServer.url}/order.json`;
  expect(await stubAndPost({ $ref }, '{}')).toEqual({
    status: 404,
    text: expect.stringContaining(`the reference "${$ref}" cannot be resolved`),
  });
  expect(schemaServer.requests()).toEqual([]);
});

test('a pattern with catastrophic backtracking times out', async () => {
  expect(await stubAndPost({ pattern: '^(\\w+\\s?)+$' }, `"${'a'.repeat(60)}!"`)).toEqual({
    status: 500,
    text: expect.stringMatching(/\^\(\\w\+\\s\?\)\+\$ .*2000 ms/),
  });
});

test.each<[unknown, string, string[][]]>([
  [
    { required: ['a', 'b'] },
    '{}',
    [
      ['body $.a', 'a value', '(absent)'],
      ['body $.b', 'a value', '(absent)'],
    ],
  ],
  [{ dependentRequired: { a: ['b'] } }, '{"a":1}', [['body $.b', 'a value', '(absent)']]],
  [{ dependencies: { a: ['b'] } }, '{"a":1}', [['body $.b', 'a value', '(absent)']]],
  [{ additionalProperties: false }, '{"a":[1]}', [['body $.a', '(absent)', '[1]']]],
  [{ unevaluatedProperties: false }, '{"a":1}', [['body $.a', '(absent)', '1']]],
  [
    { properties: { 'a/b ~%é': { type: 'string', nullable: true } } },
    '{"a/b ~%é":1}',
    [['body $["a/b ~%é"]', 'a value of type string or null', '1']],
  ],
  [
    { additionalProperties: { items: { const: 'a' } } },
    '{"0":["a","b"]}',
    [['body $["0"][1]', '"a"', '"b"']],
  ],
  [
    { allOf: [{ items: { $ref: '#/$defs/size' } }], $defs: { size: { enum: ['S', 'M'] } } },
    '["XL"]',
    [['body $[0]', 'one of ["S","M"]', '"XL"']],
  ],
  [
    { items: { $id: 'https://schemas.test/sku.json', pattern: '^\\d+$' } },
    '["a"]',
    [['body $[0]', 'a match for ^\\d+$', '"a"']],
  ],
  [{ minItems: 2 }, '[1]', [['body $', 'a value that satisfies "minItems": 2', '[1]']]],
  [
    { contains: { const: 3 } },
    '[1,2]',
    [['body $', 'a value that satisfies "contains": {"const":3}', '[1,2]']],
  ],
  [
    { contains: { const: 1 }, minContains: 2 },
    '[1,2]',
    [['body $', 'a value that satisfies "minContains": 2', '[1,2]']],
  ],
  [
    { propertyNames: { maxLength: 1 } },
    '{"ab":1,"c":2,"de":3}',
    ['"ab"', '"de"'].map((name) => [
      'body $',
      'a value that satisfies "propertyNames": {"maxLength":1}',
      `the property name ${name}`,
    ]),
  ],
  [
    { anyOf: [{ required: ['a'] }, { type: 'array' }] },
    '{}',
    [
      ['body $', 'a value that satisfies "anyOf": [{"required":["a"]},{"type":"array"}]', '{}'],
      ['body $.a', 'a value', '(absent)'],
      ['body $', 'a value of type array', '{}'],
    ],
  ],
  [false, '{}', [['body $', 'no value, because the schema is false', '{}']]],
  [{ type: 'object' }, '<a/>', [['body', 'JSON that matches the schema', 'not JSON: "<a/>"']]],
  [{ maxLength: 1 }, 'ab', [['body $', 'a value that satisfies "maxLength": 1', '"ab"']]],
])('a mismatch of %j with %s names the field', (schema, body, expectedDifferences) => {
  expect(listDifferences(schema, body)).toEqual(expectedDifferences);
});

test('a mismatch lists at most 10 differences', () => {
  const required = Array.from({ length: 50 }, (_item, index) => `field${index}`);
  expect(listDifferences({ required }, '{}')).toHaveLength(10);
});
