import type { Runner } from '../../helpers/runners.js';

const createJsonContent = (schema: object, example?: unknown) => ({
  description: '',
  content: { 'application/json': { schema, example } },
});
const createObjectSchema = (properties: object) => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
});
const orderSchema = createObjectSchema({
  id: { type: 'integer' },
  state: { enum: ['open', 'paid'] },
});
const createParameter = (name: string, location: string, schema: object, rest = {}) => ({
  name,
  in: location,
  required: true,
  schema,
  ...rest,
});
const createPostPathItem = (type: string, schema: object) => ({
  post: {
    requestBody: { required: true, content: { [type]: { schema } } },
    responses: { 204: { description: '' } },
  },
});
const noteSchema = createObjectSchema({
  text: { type: 'string', minLength: 9 },
  stars: { type: 'integer' },
});

export const SPECIFICATION = {
  openapi: '3.0.3',
  info: { title: 'Shop', version: '1' },
  servers: [{ url: 'https://shop.example/v1' }],
  paths: {
    '/ping': {
      get: {
        responses: { 200: createJsonContent(createObjectSchema({ ok: { type: 'boolean' } })) },
      },
    },
    '/orders/{id}': {
      get: {
        operationId: 'getOrder',
        parameters: [createParameter('id', 'path', { type: 'integer', minimum: 5 })],
        responses: {
          200: createJsonContent(orderSchema, { id: 7, state: 'paid' }),
          404: createJsonContent(createObjectSchema({ error: { type: 'string' } })),
        },
      },
    },
    '/orders': {
      post: {
        parameters: [
          createParameter('tags', 'query', {
            type: 'array',
            minItems: 2,
            items: { type: 'integer' },
          }),
          createParameter('filter', 'query', createObjectSchema({ size: { type: 'integer' } }), {
            style: 'deepObject',
          }),
          createParameter('X-Shop', 'header', { type: 'string', pattern: '^s[0-9]{3}$' }),
          createParameter('region', 'cookie', { enum: ['eu'] }),
        ],
        requestBody: createJsonContent(
          createObjectSchema({ id: { type: 'integer', readOnly: true }, sku: { enum: ['a'] } }),
        ),
        responses: { 201: createJsonContent(orderSchema), '4XX': { description: '' } },
      },
    },
    '/cards': createPostPathItem(
      'application/json',
      createObjectSchema({ cvc: { type: 'integer', minimum: 100 } }),
    ),
    '/form': createPostPathItem('application/x-www-form-urlencoded', noteSchema),
    '/upload': createPostPathItem('multipart/form-data', noteSchema),
    '/text': createPostPathItem('text/plain', { type: 'string', minLength: 3 }),
  },
};

export const PING_MAPPING = {
  request: { method: 'GET', urlPath: '/v1/ping' },
  response: { jsonBody: { ok: true } },
};

/** Returns a runner's configuration file. Uses worker threads and no Babel, which start fastest. */
export function createRunnerConfiguration(runner: Runner, options: object) {
  const text = JSON.stringify({ root: 'mocks', env: 'SHOP_URL', ...options });
  return runner === 'vitest'
    ? {
        'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
export default { plugins: [mockwright(${text})], test: { globals: true, pool: 'threads' } };`,
      }
    : {
        'jest.config.js': `const { withMockwright } = require('mockwright/jest-preset');
module.exports = withMockwright(${text}, { transform: {} });`,
      };
}
