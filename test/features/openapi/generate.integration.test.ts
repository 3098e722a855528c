import { join } from 'node:path';
import { startMock } from 'mockwright';
import Stripe from 'stripe';
import { expect, test } from 'vitest';
import { runCli } from '../../helpers/process.js';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { SHARED_ROUTES } from './shared-routes.js';
import {
  createDocument,
  createJsonContent,
  createSchemaRef,
  createTestMock,
  writeSpec,
} from './support.js';

const text = { type: 'string' };
const price = {
  required: ['id', 'object'],
  properties: {
    id: text,
    object: { enum: ['price'] },
    unit_amount_decimal: { ...text, format: 'decimal', nullable: true },
  },
};

function createListOperation(properties: object = {}) {
  const data = { type: 'array', items: createSchemaRef('price') };
  const schema = {
    required: ['data', 'has_more'],
    properties: { data, has_more: { type: 'boolean' }, ...properties },
  };
  return { responses: { 200: createJsonContent(schema) } };
}

const document = createDocument(
  {
    '/v1/prices': {
      get: createListOperation(),
      post: { responses: { 200: createJsonContent(createSchemaRef('price')) } },
    },
    '/v1/prices/search': { get: createListOperation({ next_page: { ...text, nullable: true } }) },
  },
  {
    security: [{ bearer: [] }],
    components: {
      schemas: { price },
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
    },
  },
);

test("Stripe's SDK parses a generated object, and pages through a generated list to its end", async () => {
  const file = writeSpec(document);
  await using mock = await startMock({ openapi: file });
  await mock.generate(file);
  const { hostname: host, port } = new URL(mock.url);
  const stripe = new Stripe('sk_test_1', {
    host,
    port,
    protocol: 'http',
    maxNetworkRetries: 0,
    telemetry: false,
  });

  const created = await stripe.prices.create({ currency: 'eur' });

  expect(String(created.unit_amount_decimal)).toBe('1.5');
  expect(await stripe.prices.list().autoPagingToArray({ limit: 5 })).toHaveLength(1);
  expect(await stripe.prices.search({ query: 'a' }).autoPagingToArray({ limit: 5 })).toHaveLength(
    1,
  );
  mock.verify();
});

test('check passes on what generate wrote, and a bad schema costs only its own mapping', async () => {
  const createPathItem = (content: object) => ({
    get: { responses: { 200: { description: '', content } } },
  });
  const broken = createJsonContent(createSchemaRef('Missing'));
  const paths = {
    ...SHARED_ROUTES,
    '/xml': createPathItem({
      'text/xml': { schema: {} },
      'application/xml': { schema: { type: 'string' } },
      'image/svg+xml': { example: '<a>' },
    }),
    '/serialized': createPathItem({
      'application/json': {
        schema: { type: 'integer' },
        examples: { a: { serializedValue: '{' } },
      },
    }),
    '/braces': createPathItem({ 'text/plain': { example: 'Hello {{request.path}}' } }),
    '/events': createPathItem({
      'text/event-stream': {
        itemSchema: {
          required: ['data'],
          properties: {
            data: {
              type: 'string',
              contentMediaType: 'application/json',
              contentSchema: { required: ['id'] },
            },
          },
        },
      },
    }),
    '/loop': { get: { responses: { 200: createJsonContent(createSchemaRef('Loop')) } } },
    '/broken': { get: { responses: { 200: broken, 404: { description: '' } } } },
    '/csv': createPathItem({
      'application/json': {},
      'text/csv': { schema: createSchemaRef('Missing') },
    }),
    '/partly': { get: { responses: { 200: { description: '' }, 404: broken } } },
  };
  const components = { schemas: { Loop: { allOf: [createSchemaRef('Loop')] } } };
  const root = createTempRoot({ 'openapi/api.json': createDocument(paths, { components }) });

  const { warnings } = JSON.parse(
    (await runCli(['generate', join(root, 'openapi/api.json'), '--root', root, '--json'])).stdout,
  );
  const { stdout, code } = await runCli(['check', '--strict', '--root', root]);

  expect([code, stdout]).toEqual([0, expect.stringContaining('nothing to report')]);
  expect(warnings.slice(1)).toEqual([
    expect.stringMatching(/^GET \/serialized 200: the response body must be JSON/),
    expect.stringMatching(/^GET \/loop has no mapping: A schema includes itself/),
    expect.stringMatching(/^GET \/broken has no mapping: .*Missing/),
    expect.stringMatching(/^GET \/csv \(text\/csv\) 200 has no mapping: .*Missing/),
    expect.stringMatching(/^GET \/partly 404 has no mapping: .*Missing/),
  ]);
  const { operations } = await (await createTestMock({ root })).mock.coverage();
  expect(operations.filter(({ mapped }) => !mapped).map(({ path }) => path)).toEqual([
    '/loop',
    '/broken',
  ]);
});
