import { startMock } from 'mockwright';
import { expect, test } from 'vitest';

test('a Trailer header that names no field does not break the response', async () => {
  await using mock = await startMock();
  mock.stub('GET /trailer').reply(200, 'text', { trailer: 'expires' });
  mock.stub('GET /fine').reply(200, 'fine');
  const response = await fetch(`${mock.url}/trailer`);
  expect([response.status, await response.text()]).toEqual([200, 'text']);
  expect(await (await fetch(`${mock.url}/fine`)).text()).toBe('fine');
});
