import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { createTempRoot } from '../helpers/temp-directory.js';

const TEXT = '# Größe\r\nextends=café\r\n';

function createChildMock(properties: Buffer) {
  const root = createTempRoot({
    'scenarios/café/mappings/a.json': { request: { url: '/a' }, response: { body: 'inherited' } },
    'scenarios/child/scenario.properties': properties,
  });
  return createMock({ root, scenario: 'child' });
}

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a byte order mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['Latin-1', Buffer.from(TEXT, 'latin1')],
])('a properties file in %s is read', async (_encoding, bytes) => {
  await using mock = await createChildMock(bytes);
  expect(await (await mock.fetch('/a')).text()).toBe('inherited');
});

test('a properties file in UTF-16 is rejected with the cause', async () => {
  await expect(createChildMock(Buffer.from(`\uFEFF${TEXT}`, 'utf16le'))).rejects.toThrow(
    'is not UTF-8',
  );
});
