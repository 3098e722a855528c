import { expect, test } from 'vitest';
import {
  createResponseSpec,
  createJsonContent,
  createTestMock,
  createSchemaRef,
  writeSpec,
} from './support.js';

async function verifyResponseBody(body: unknown, schemas: object) {
  const openapi = writeSpec(
    createResponseSpec(createJsonContent(createSchemaRef('Body')), { components: { schemas } }),
  );
  const { mock, sendRequest, getFailureText } = await createTestMock({ openapi });
  mock.stub('GET /it').reply(200, body);
  await sendRequest('/it');
  return getFailureText();
}

const createNodeSchema = (kind: string) => ({
  required: ['kind'],
  properties: { child: createSchemaRef('Body'), kind: { enum: [kind] }, size: { type: 'integer' } },
});

test.each([
  ['oneOf', { oneOf: ['list', 'quote', 'item'].map(createNodeSchema) }],
  ['anyOf', { anyOf: ['list', 'quote', 'item'].map(createNodeSchema) }],
  [
    'allOf',
    { allOf: [{ properties: { child: createSchemaRef('Body') } }, createNodeSchema('item')] },
  ],
])(
  'a deep tree of %s is validated down to its leaf, and its one violation is reported once',
  async (_, Body) => {
    const createTree = (size: unknown, depth = 40): object =>
      depth === 0 ? { kind: 'item', size } : { kind: 'item', child: createTree(size, depth - 1) };
    expect(await verifyResponseBody(createTree(1), { Body })).toBe('');
    const message = await verifyResponseBody(createTree('big'), { Body });
    expect(message.match(/response body .*/g)).toEqual([
      `response body $${'.child'.repeat(40)}.size`,
    ]);
  },
);

test('uniqueItems compares by value and ignores key order', async () => {
  const Body = { type: 'array', uniqueItems: true };
  const items = [1, '1', [1, 2], [2, 1], { 0: 1, 1: 2 }, null, { a: { b: 1, c: 2 } }];
  expect(await verifyResponseBody(items, { Body })).toBe('');
  expect(await verifyResponseBody([...items, { a: { c: 2, b: 1 } }], { Body })).toContain(
    'unique items',
  );
});
