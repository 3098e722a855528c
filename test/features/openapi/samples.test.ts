import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  createResponseSpec,
  createDocument,
  createGeneratedMock,
  createJsonContent,
  createTestMock,
  createSchemaRef,
  writeSpec,
} from './support.js';

// Ajv validates the samples independently of the library that mockwright uses.
const ajv = addFormats(new Ajv2020({ strict: false, multipleOfPrecision: 9 }));

const createObjectSchema = (properties: object, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
});
const stringSchema = { type: 'string' };

async function fetchSample(schema: unknown, schemas: object = {}, openapi = '3.1.0') {
  const { sendRequest, result, getFailureText } = await createGeneratedMock(
    createResponseSpec(createJsonContent(schema), { openapi, components: { schemas } }),
  );
  const body = await (await sendRequest('/it')).json();
  expect([result.warnings, getFailureText()]).toEqual([[], '']);
  return body;
}

test('a recursive schema produces a finite, valid sample', async () => {
  const Directory = createObjectSchema(
    {
      name: stringSchema,
      children: { type: 'array', items: createSchemaRef('Directory') },
      parent: createSchemaRef('Directory'),
    },
    ['name', 'children'],
  );
  const body = await fetchSample(createSchemaRef('Directory'), { Directory });
  expect(body.children).toEqual([{ name: 'string', children: [] }]);
  expect(
    ajv.validate({ ...createSchemaRef('Directory'), components: { schemas: { Directory } } }, body),
  ).toBe(true);
});

test('every branch of an allOf is in the sample', async () => {
  const id = { ...createObjectSchema({ id: { type: 'integer' } }), example: { id: 1 } };
  expect(await fetchSample({ allOf: [id, createObjectSchema({ label: stringSchema })] })).toEqual({
    id: 0,
    label: 'string',
  });
});

test('a nullable schema can be used twice', async () => {
  const Address = { ...createObjectSchema({ city: stringSchema }), nullable: true };
  const body = await fetchSample(
    createObjectSchema({ from: createSchemaRef('Address'), to: createSchemaRef('Address') }),
    { Address },
    '3.0.3',
  );
  expect(body).toEqual({ from: { city: 'string' }, to: { city: 'string' } });
});

test('a union with null is sampled as its other type', async () => {
  const schema = createObjectSchema({
    a: { type: ['integer', 'null'] },
    b: { type: ['null', 'integer'] },
    c: { anyOf: [{ type: 'null' }, stringSchema] },
  });
  expect(await fetchSample(schema)).toEqual({ a: 0, b: 0, c: 'string' });
});

test('a response has its readOnly properties and not its writeOnly ones', async () => {
  const Card = createObjectSchema(
    { id: { ...stringSchema, readOnly: true }, pin: { ...stringSchema, writeOnly: true } },
    [],
  );
  const schema = { allOf: [createSchemaRef('Card'), { required: ['id', 'pin'] }] };
  expect(await fetchSample(schema, { Card })).toEqual({ id: 'string' });
});

test('a discriminator value identifies the branch, even if the branches include their parent', async () => {
  const discriminator = { propertyName: 'kind', mapping: { cat: '#/components/schemas/Cat' } };
  const schemas = {
    Pet: {
      ...createObjectSchema({ kind: stringSchema }),
      oneOf: [createSchemaRef('Cat'), createSchemaRef('Dog')],
      discriminator,
    },
    Cat: { allOf: [createSchemaRef('Pet'), createObjectSchema({ lives: { type: 'integer' } })] },
    Dog: { allOf: [createSchemaRef('Pet'), createObjectSchema({ bark: stringSchema })] },
  };
  expect(await fetchSample(createSchemaRef('Pet'), schemas, '3.0.3')).toEqual({
    kind: 'cat',
    lives: 0,
  });
});

test('mutually recursive schemas produce a small sample', async () => {
  const names = Array.from({ length: 30 }, (_unused, index) => `S${index}`);
  const links = Object.fromEntries(names.map((name) => [name, createSchemaRef(name)]));
  const schemas = Object.fromEntries(
    names.map((name) => [name, createObjectSchema({ id: stringSchema, ...links }, ['id'])]),
  );
  const body = await fetchSample(createSchemaRef('S0'), schemas);
  expect(body).toMatchObject({ id: 'string', S1: { id: 'string' } });
  expect(JSON.stringify(body).length).toBeLessThan(100_000);
});

test('a sample satisfies the exclusive bounds of OpenAPI 3.0', async () => {
  expect(
    await fetchSample({ type: 'integer', minimum: 5, exclusiveMinimum: true }, {}, '3.0.3'),
  ).toBe(6);
});

test("finds a sample for a pattern in Java's dialect", async () => {
  expect(await fetchSample({ ...stringSchema, pattern: '(?i)^(ab|cd)-[0-9]{3}$' })).toMatch(
    /^(ab|cd)-\d{3}$/i,
  );
});

test.each([
  { ...stringSchema, pattern: '^[\\p{Lu}]{2}\\p{N}{3}\\p{Script=Han}$' },
  { ...stringSchema, not: { const: 'string' } },
  {
    type: 'object',
    patternProperties: { '^x-': stringSchema },
    additionalProperties: false,
    minProperties: 2,
  },
  { type: 'object', propertyNames: { pattern: '^[a-z]{2}$' }, minProperties: 2 },
  { type: 'object', propertyNames: { enum: ['en', 'de'] }, minProperties: 2 },
  { ...createObjectSchema({ card: stringSchema }), dependentRequired: { card: ['expiry'] } },
  {
    oneOf: [
      createObjectSchema({ a: stringSchema }, []),
      createObjectSchema({ b: stringSchema }, []),
      createObjectSchema({ c: stringSchema }, []),
    ],
  },
  { oneOf: [{ type: 'integer' }, { type: 'number' }] },
  { allOf: [{ type: 'integer', minimum: 1, multipleOf: 11 }, { multipleOf: 13 }] },
])('finds a sample for %j', async (schema) => {
  expect(ajv.validate(schema, await fetchSample(schema))).toBe(true);
});

test('the root of an API with a base path responds with and without a trailing slash', async () => {
  const paths = { '/': { get: { responses: { 200: createJsonContent(stringSchema) } } } };
  const { mock, sendRequest } = await createGeneratedMock(
    createDocument(paths, { servers: [{ url: '/v2.1' }] }),
  );

  expect([(await sendRequest('/v2.1')).status, (await sendRequest('/v2.1/')).status]).toEqual([
    200, 200,
  ]);
  expect((await mock.coverage()).summary).toMatchObject({ mapped: { percent: 100 }, drift: 0 });
});

const FORMATS = 'date time date-time duration uuid email hostname ipv4 ipv6 uri uri-reference byte';
const LEAF_SCHEMAS: object[] = [
  ...FORMATS.split(' ').map((format) => ({ ...stringSchema, format })),
  { ...stringSchema, pattern: '^[A-Z]{2}\\d{4}(-[a-f]+)?$' },
  { ...stringSchema, pattern: '^[a-z]+$', minLength: 12, maxLength: 14 },
  { ...stringSchema, maxLength: 2 },
  { ...stringSchema, minLength: 40, example: 'too short' },
  { ...stringSchema, enum: ['a', 'b', 'c'], default: 'z' },
  { type: 'integer', minimum: 7, multipleOf: 5 },
  { type: 'integer', maximum: -3 },
  { type: 'integer', minimum: 0.5 },
  { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
  { type: 'number', minimum: 0.15, multipleOf: 0.1 },
  { type: 'boolean' },
  { oneOf: [{ type: 'number' }, { type: 'integer' }, stringSchema] },
  { not: { type: 'object' } },
  { type: 'object', minProperties: 2, additionalProperties: { type: 'integer' } },
  { type: 'object', required: ['undeclared', 'constructor'] },
  { type: 'array', prefixItems: [stringSchema, { type: 'integer' }], items: false },
  { type: 'array', items: { type: 'integer' }, contains: { minimum: 9 } },
  {
    ...createObjectSchema({ kind: stringSchema, size: { type: 'integer' } }),
    if: createObjectSchema({ kind: stringSchema }),
    // oxlint-disable-next-line unicorn/no-thenable
    then: createObjectSchema({ size: { minimum: 3 } }),
  },
];

const schemaArbitrary = fc.letrec<{ schema: object }>((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...LEAF_SCHEMAS),
    fc
      .tuple(tie('schema'), tie('schema'))
      .map(([a, b]) => ({ ...createObjectSchema({ a, b }), additionalProperties: false })),
    fc
      .tuple(tie('schema'), tie('schema'))
      .map(([a, b]) => ({ allOf: [createObjectSchema({ a }), createObjectSchema({ b })] })),
    fc
      .tuple(tie('schema'), tie('schema'))
      .map(([a, b]) => ({ oneOf: [createObjectSchema({ a }), createObjectSchema({ b })] })),
    tie('schema').map((items) => ({ type: 'array', items, minItems: 2 })),
  ),
})).schema;

test('samples match their schemas, and are deterministic', async () => {
  const unique = LEAF_SCHEMAS.slice(0, 23).map((items) => ({
    type: 'array',
    items,
    minItems: 2,
    uniqueItems: true,
  }));
  const cases = [
    ...LEAF_SCHEMAS,
    ...unique,
    ...(await fc.sample(schemaArbitrary, { seed: 7, numRuns: 60 })),
  ];
  const paths = cases.map((schema, index) => [
    `/${index}`,
    { get: { responses: { 200: createJsonContent(schema) } } },
  ]);
  const content = createDocument(Object.fromEntries(paths), { openapi: '3.1.0' });
  const [first, second] = [await createGeneratedMock(content), await createGeneratedMock(content)];
  expect(first.result.warnings).toEqual([]);
  for (const [index, schema] of cases.entries()) {
    const body = await (await first.sendRequest(`/${index}`)).json();
    expect(ajv.validate(schema, body), JSON.stringify({ schema, body })).toBe(true);
    expect(await (await second.sendRequest(`/${index}`)).json()).toEqual(body);
  }
});

test.each(['api.json', 'api.yaml'])('long integers in %s are not rounded', async (name) => {
  const example = { id: 'LONG', note: '1234567890123456800', near: ['COLLIDING_A', 'COLLIDING_B'] };
  const headers = { 'X-Id': { schema: { type: 'integer' }, example: 'LONG' } };
  const text = JSON.stringify(
    createResponseSpec({ ...createJsonContent({}, { example }), headers }),
  )
    .replaceAll('"LONG"', '1234567890123456789')
    .replace('"COLLIDING_A"', '9007199254740992')
    .replace('"COLLIDING_B"', '9007199254740993');
  const { mock, sendRequest } = await createTestMock();
  const { warnings } = await mock.generate(writeSpec(text, name));
  const response = await sendRequest('/it');

  expect(await response.text()).toContain('{"id":1234567890123456789,"note":"1234567890123456800"');
  expect(response.headers.get('x-id')).toBe('1234567890123456789');
  expect(warnings[0]).toContain('GET /it 200: 9007199254740992 is rounded');
});
