import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { formatStub } from '../../../src/features/faults/analysis/format-stub.js';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { createUserApi } from './projects.js';

/** Runs the stub of a crash under `response` on a new mock, whose document has only a 200. */
async function pasteStub(variant: object, response: object) {
  const stub = formatStub({
    kind: 'crash',
    run: { variant, usage: { route: 'GET /user' } },
    observation: { response, injectedCount: 1, attemptCount: 1 },
  } as any);
  const document = createUserApi(['user'])['mocks/openapi/api.json'];
  const mock = await startMock({ root: createTempRoot({ 'openapi/api.json': document }) });
  // oxlint-disable-next-line typescript/no-implied-eval -- The stub is source text.
  new Function('mock', stub)(mock);
  return { mock, stub };
}

test('the stub of an undocumented status breaks no contract', async () => {
  const response = { status: 423, headers: { 'Retry-After': '1' }, jsonBody: { message: 'Wait' } };
  const { mock } = await pasteStub({ type: 'status', breaksContract: true }, response);
  await using _ = mock;

  const { status, headers } = await fetch(`${mock.url}/user`);

  expect([status, headers.get('retry-after')]).toEqual([423, '1']);
  expect(mock.verify).not.toThrow();
});

test('the stub of a truncated body ends the connection, and breaks no contract', async () => {
  const headers = { 'Content-Type': 'application/json' };
  const stream = { chunks: ['{"name":"A'], end: 'break' };
  const variant = { type: 'truncated', breaksContract: true };
  const { mock } = await pasteStub(variant, { status: 200, headers, stream });
  await using _ = mock;

  const response = await fetch(`${mock.url}/user`);

  await expect(response.json()).rejects.toThrow('terminated');
  expect(mock.verify).not.toThrow();
});

test('a stub keeps text as text, and masks secrets', async () => {
  const name = "'); throw new Error(`${1}`); //";
  const body = JSON.stringify({ name, password: 'correct-horse-battery' });
  const { mock, stub } = await pasteStub({ type: 'edit' }, { status: 200, body });
  await using _ = mock;

  expect(await (await fetch(`${mock.url}/user`)).json()).toEqual({ name, password: '[masked]' });
  expect(stub).not.toContain('horse');
});
