import { createMock } from 'mockwright';
import { expect, test } from 'vitest';

test.each([
  ['ID-ab-AB', 200],
  ['id-ab-AB', 404],
  ['ID-AB-ab', 404],
])('a case-insensitive backreference ignores only its own case: %s', async (body, status) => {
  await using mock = await createMock();
  mock.stub({ request: { bodyPatterns: [{ matches: 'ID-([a-z]+)-(?i)\\1' }] }, response: {} });
  expect((await mock.fetch('/', { method: 'POST', body })).status).toBe(status);
});
