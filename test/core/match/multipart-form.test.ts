import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { describeEachTransport } from '../../transports/transport-fixtures.js';

function createUpload(): RequestInit {
  const body = new FormData();
  body.append('user', 'Zoë');
  body.append('password', 'CANARY-1');
  body.append('tag', 'a');
  body.append('tag', 'b');
  body.append('say "hi"', '');
  body.append('notes', new File(['line\n'.repeat(2000)], 'notes.txt'));
  return { method: 'POST', body };
}

describeEachTransport((transport) => {
  test('form matches and lists the fields of a multipart body', async () => {
    const { mock } = transport;
    mock.stub('POST /it', { form: { user: 'Zoë', tag: ['a', 'b'], role: null } }).reply(201);
    mock.stub('POST /it', { form: { password: null } }).reply(202);
    mock.stub('POST /it', { form: { notes: null } }).reply(203);
    expect((await transport.sendRequest('/it', createUpload())).status).toBe(201);
    expect(mock.requests('POST /it', { form: { password: null } })).toEqual([]);
    expect(mock.requests()[0].form).toEqual({
      user: 'Zoë',
      password: 'CANARY-1',
      tag: ['a', 'b'],
      'say "hi"': '',
      notes: 'line\n'.repeat(2000),
    });
  });
});

test('a miss names the field, and suggests a stub without files and secrets', async () => {
  await using mock = await createMock();
  mock.stub('POST /it', { form: { user: 'Ada' } }).reply(200);
  const explanation = await (await mock.fetch('/it', createUpload())).text();
  expect(explanation).toMatch(/form user\n +expected: "Ada"\n +received: "Zoë"/);
  expect(explanation).toContain(
    `mock.stub('POST /it', { form: { user: 'Zoë', tag: ['a', 'b'], 'say "hi"': '' } })`,
  );
  expect(explanation).not.toContain('CANARY');
});

test('an unparsable multipart body matches no form condition', async () => {
  await using mock = await createMock();
  mock.stub('POST /it', { form: { password: null } }).reply(200);
  const headers = { 'content-type': 'multipart/form-data' };
  const response = await mock.fetch('/it', { ...createUpload(), headers });
  expect(await response.text()).toContain('with its boundary in the Content-Type header');
  expect((await mock.fetch('/it', { method: 'POST', body: new FormData() })).status).toBe(200);
});

test('formParameters reads no multipart body, also in one index with form stubs', async () => {
  await using mock = await createMock();
  mock.stub('POST /it', { form: { user: 'Zoë' } }).reply(201);
  for (const user of ['Zoë', ...Array.from({ length: 50 }, (_item, index) => `user-${index}`)]) {
    mock.stub({
      request: { method: 'POST', urlPath: '/it', formParameters: { user: { equalTo: user } } },
      response: { status: 202 },
    });
  }
  expect((await mock.fetch('/it', createUpload())).status).toBe(201);
  const body = new URLSearchParams({ user: 'Zoë' });
  expect((await mock.fetch('/it', { method: 'POST', body })).status).toBe(202);
});
