import { expect, test } from 'vitest';
import { createProject, runTests, RUNNERS } from '../../helpers/runners.js';
import { SHOP_TEXT } from './support.js';

const FILE_HEADERS = {
  vitest: `import { setupMock } from 'mockwright/vitest';\nimport http from 'node:http';`,
  jest: `/** @jest-environment jsdom */\nconst { setupMock } = require('mockwright/jest');\nconst http = require('node:http');`,
};

const TEST_CASES = `
const mock = setupMock({ root: 'mocks' });
const getStatus = (path) => new Promise((done) => http.get(mock.url + path, (response) => done(response.resume().statusCode)));
beforeAll(async () => {
  await mock.generate('shop.yaml');
  await mock.generate('split.yaml');
});
test('violates the contract', async () => {
  mock.stub('GET /v2/orders/{id}').reply(200, { id: 1, total: '5' });
  await getStatus('/v2/orders/1');
});
test('is generated', async () => {
  expect([await getStatus('/v2/orders/1'), await getStatus('/code')]).toEqual([200, 200]);
});`;

const MULTI_FILE_DOCUMENT = `openapi: 3.0.0
paths: { /code: { get: { responses: { 200: { content: { application/json: { schema: { $ref: code.json } } } } } } } }`;

test.each(RUNNERS)(
  'in %s a violation fails its test, and generated mappings persist for the test file',
  async (runner) => {
    const cwd = createProject({
      'mocks/openapi/shop.yaml': SHOP_TEXT,
      'mocks/openapi/split.yaml': MULTI_FILE_DOCUMENT,
      'mocks/openapi/code.json': { type: 'string', pattern: '^[A-Z]{3}$' },
      'shop.test.js': FILE_HEADERS[runner] + TEST_CASES,
    });
    const { tests } = await runTests(runner, cwd);
    expect(tests).toEqual({
      'violates the contract': {
        status: 'failed',
        errors: [
          expect.stringMatching(/\(getOrder\)[^]*\$\.total\s+expected: +a number\s+received: "5"/),
        ],
      },
      'is generated': { status: 'passed', errors: [] },
    });
  },
);
