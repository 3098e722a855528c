import { expect, test } from 'vitest';
import { createProject, runTests, RUNNERS } from '../helpers/runners.js';

const createTestFile = (runner: string, spyOwner: string) => `
const fs = require('node:fs');
const { startMock } = require('mockwright');

test('each feature loads, and the spy stays in place', async () => {
  const readSpy = ${spyOwner}.spyOn(fs, 'readFileSync').mockReturnValue('<not JavaScript>');
  const mock = await startMock({ root: 'mocks', https: true });
  mock.stub({
    request: { url: '/echo', bodyPatterns: [{ matchesJsonPath: '$.name' }] },
    response: { body: "{{jsonPath request.body '$.name'}}", transformers: ['response-template'] },
  });
  const arrival = mock.waitForRequest('POST /echo');
  const echo = await mock.fetch('/echo', { method: 'POST', body: '{"name":"${runner}"}' });
  const results = [await echo.text(), (await arrival).path, await (await mock.fetch('/file')).text()];
  const { status } = await fetch(mock.managementUrl + '/__admin/health');
  const { documents } = await mock.coverage();
  const spyResult = fs.readFileSync('package.json');
  readSpy.mockRestore();
  await mock.stop();
  expect([...results, status, documents, spyResult]).toEqual(['${runner}', '/echo', 'from a file', 200, [], '<not JavaScript>']);
});`;

test.each(RUNNERS)('%s: a spy on fs.readFileSync does not reach the package', async (runner) => {
  const cwd = createProject({
    'mocks/mappings/file.json': { request: { url: '/file' }, response: { bodyFileName: 'a.txt' } },
    'mocks/__files/a.txt': 'from a file',
    'spy.test.js': createTestFile(runner, runner === 'jest' ? 'jest' : 'vi'),
  });
  const { tests, output } = await runTests(runner, cwd);
  expect(Object.values(tests), output).toEqual([{ status: 'passed', errors: [] }]);
});
