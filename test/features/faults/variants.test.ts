import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFeatureHost } from '../../../src/control/create-mock.js';
import { MockRequest } from '../../../src/core/match/mock-request.js';
import { createResponse } from '../../../src/core/respond/response.js';
import { readBaseline } from '../../../src/features/faults/baseline.js';
import { readLatestFindings } from '../../../src/features/faults/latest-findings.js';
import { createOperationFinder } from '../../../src/features/faults/variants/documented-variants.js';
import { applyBodyEdit } from '../../../src/features/faults/variants/edit-body.js';
import { listFailureVariants } from '../../../src/features/faults/variants/failure-variants.js';
import { resolveSettings } from '../../../src/storage/settings/resolve.js';
import { createTempDirectory, createTempRoot } from '../../helpers/temp-directory.js';

const toResponse = (schema: object) => ({
  description: '',
  content: { 'application/json': { schema } },
});

async function findOperation(responses: object) {
  const root = createTempRoot({
    'openapi/api.json': {
      openapi: '3.0.3',
      servers: [{ url: '/v1' }, { url: '/v2' }],
      paths: { '/orders/{id}': { get: { responses } } },
    },
  });
  const find = await createOperationFinder(createFeatureHost(resolveSettings({ root }, 'test')));
  return find(new MockRequest({ method: 'GET', url: '/v2/orders/7', rawHeaders: [] }))!;
}

test('a success has only the variants that its schema allows', async () => {
  const operation = await findOperation({
    200: toResponse({
      allOf: [{ required: ['state', 'lines', 'payment'] }],
      properties: {
        state: { enum: ['open', 'paid'] },
        note: { type: 'string', nullable: true },
        anything: {},
        tags: { type: 'array', items: { type: 'string' } },
        lines: { type: 'array', minItems: 1, items: { properties: { sku: { type: 'string' } } } },
        payment: {
          oneOf: [
            { required: ['type', 'last4'], properties: { type: { enum: ['card'] }, last4: {} } },
            { required: ['type', 'iban'], properties: { type: { enum: ['bank'] }, iban: {} } },
          ],
        },
      },
    }),
  });
  const body = {
    state: 'open',
    note: '',
    anything: [1],
    undeclared: 1,
    tags: ['new'],
    lines: [{}, { sku: 'a' }],
    payment: { type: 'card', last4: '4242' },
  };

  const variants = operation.listEditVariants(
    createResponse(200, [], Buffer.from(JSON.stringify(body))),
  );

  expect(operation).toMatchObject({ name: 'GET /v1/orders/{id}', route: 'GET /v2/orders/{id}' });
  expect(variants.map(({ name }) => name)).toEqual([
    'note absent',
    'note null',
    'anything absent',
    'tags absent',
    'tags empty',
    'lines[].sku absent',
    'state = "paid"',
  ]);
});

test('a documented error has a valid body, and one that lacks a required header is marked', async () => {
  const error = toResponse({ required: ['code'], properties: { code: { enum: ['gone'] } } });
  const rateLimit = { headers: { 'X-Quota': { required: true, schema: { type: 'integer' } } } };
  const { errors } = await findOperation({
    200: { description: '' },
    410: error,
    429: rateLimit,
    '5XX': error,
  });

  expect(listFailureVariants(true, errors)).toMatchObject([
    { name: '500', response: { jsonBody: { code: 'gone' } }, breaksContract: false },
    { name: 'connection reset' },
    { name: '429 with Retry-After', breaksContract: true },
    { name: 'truncated body', breaksContract: true },
    { name: '502 with HTML' },
    { name: '410', response: { jsonBody: { code: 'gone' } }, breaksContract: false },
  ]);
});

test('an edit does not mutate its input, and a second one changes nothing', async () => {
  const key = fc.constantFrom('a', 'b', '__proto__');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.nat(2),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value')),
    ),
  }));
  const path = fc.tuple(fc.array(fc.option(key), { maxLength: 2 }), key);
  const replacement = fc.constantFrom(undefined, null, [], 1);
  await fc.assert(
    fc.property(value, path, replacement, (body, [parents, lastKey], newValue) => {
      const text = JSON.stringify(body);
      const edit = { path: [...parents, lastKey], value: newValue };
      const editedBody = applyBodyEdit(body, edit);
      expect(JSON.stringify(body)).toBe(text);
      expect(editedBody === body).toBe(JSON.stringify(editedBody) === text);
      expect(applyBodyEdit(editedBody, edit)).toBe(editedBody);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a baseline may have a BOM and CRLF, and an invalid one names its line', () => {
  const entry = {
    id: '1',
    kind: 'hang',
    operation: 'GET /a',
    variant: '500',
    test: 't',
    file: 'f',
  };
  const directory = createTempDirectory({
    'windows.json': `\uFEFF${JSON.stringify({ findings: [entry] }, undefined, 2).replaceAll('\n', '\r\n')}`,
    'empty.json': '',
    'incomplete.json': { findings: [{ id: '1' }] },
    'invalid.json': { findings: [{ ...entry, kind: 'freeze' }] },
  });

  expect(readBaseline(join(directory, 'windows.json'), true)).toEqual([entry]);
  expect(() => readBaseline(join(directory, 'invalid.json'), true)).toThrow(
    /:5: findings\[0\]\.kind must be/,
  );
  expect(readBaseline(join(directory, 'empty.json'), true)).toEqual([]);
  expect(() => readBaseline(join(directory, 'incomplete.json'), true)).toThrow('kind is required');
  expect(readBaseline(join(directory, 'missing.json'), false)).toEqual([]);
  expect(() => readBaseline(join(directory, 'missing.json'), true)).toThrow(/Cannot read/);
});

test('there are no latest findings before the first run', () => {
  expect(readLatestFindings(createTempRoot())).toBeUndefined();
});
