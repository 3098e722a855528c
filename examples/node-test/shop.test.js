import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertReceived, setupMock } from 'mockwright/node-test';
import { salesToday } from './shop.js';

// Fails a test for an unmatched request, even if the app caught the error.
const mock = setupMock({ root: 'mocks' });

void test("reads today's sales", async () => {
  assert.equal(await salesToday(mock.url, 'kiel'), 1200);

  assertReceived(mock, 'POST /graphql', { json: { variables: { day: /^\d{4}-\d\d-\d\d$/ } } });
});

void test("passes on the API's error", async () => {
  mock
    .stub('POST /graphql', { graphql: { operationName: 'Sales' } })
    .reply(200, { errors: [{ message: 'No such shop' }] });

  await assert.rejects(salesToday(mock.url, 'atlantis'), /No such shop/);
});
