import { beforeAll, describe, expect, test } from 'vitest';
import { createProject, runTests } from '../helpers/runners.js';
import type { Runner } from '../helpers/runners.js';
import { summarizePassingTests, SHARED_FILES, createTestFile } from './project.js';

function runFixtures(runner: Runner) {
  const directory = createProject({
    ...SHARED_FILES,
    'isolation.test.js': createTestFile(runner, 'both/isolation.js'),
    'failures.test.js': createTestFile(runner, 'both/failures.js'),
    'concurrent.test.js': createTestFile(runner, 'both/concurrent.js'),
    'jsdom.test.js': `/** @${runner}-environment jsdom */\n${createTestFile(runner, 'both/jsdom.js')}`,
    ...(runner === 'vitest' && {
      'mock-fixtures.test.js': createTestFile(runner, 'vitest/mock-fixtures.js'),
    }),
  });
  return runTests(runner, directory, runner === 'jest' ? ['--runInBand'] : ['--testTimeout=30000']);
}

describe.each([
  ['vitest', 22],
  ['jest', 20],
] as const)('setupMock in %s', (runner, expectedPassCount) => {
  let result: Awaited<ReturnType<typeof runTests>>;
  beforeAll(async () => void (result = await runFixtures(runner)));
  const getFailureText = (title: string) => result.tests[title].errors.join('\n');

  test('isolates tests, under jsdom and fake timers too, and lets the runner exit', () => {
    expect(summarizePassingTests(result.tests)).toEqual({ count: expectedPassCount, failed: [] });
    expect(result.output).not.toMatch(/did not exit|prevents .* from exiting/);
  });

  test('fails a test whose app ignored an unmatched request, and shows the file and the field', () => {
    expect(getFailureText('ignored unmatched request')).toMatch(
      /POST \/orders.*mocks\/mappings\/shop\.json:4.*\$\.qty\s+expected:? +1\s+received:? +"1"/s,
    );
  });

  test("reports an unmatched request together with the test's error", () => {
    expect(getFailureText('unmatched request and test error')).toMatch(
      /failure of the test itself.*GET \/typo/s,
    );
  });

  test('shows the nearly matched stub, with its line', () => {
    expect(getFailureText('nearly matched stub')).toMatch(
      /Stubs that nearly matched.*failures\.test\.js:15.*loud/s,
    );
  });

  test.each([
    ['failed matcher', 'Nearest requests'],
    ['unused stub', 'GET /basket'],
    ['unused stub', 'and 3 more'],
    ['stub with no reply', 'Call .reply() or .fault()'],
    ['reply that throws', 'No such customer'],
    ['unmatched request in beforeEach', 'GET /from-before-each'],
    ['unmatched request in afterEach', 'GET /from-after-each'],
    ['unmatched request in beforeAll', 'GET /from-before-all'],
    ['unmatched request before a reset in afterEach', 'GET /typo'],
    ['after a stop', 'mock.stop() has stopped the mock'],
    ['shared by concurrent test 200', 'Concurrent tests cannot share one mock'],
    ['shared by concurrent test 401', 'Concurrent tests cannot share one mock'],
  ])('fails for: %s', (title, expectedText) => {
    expect(getFailureText(title)).toContain(expectedText);
  });

  test('prints no serialized error fields below the message', () => {
    expect(result.output).not.toContain('Serialized Error');
  });

  test('fails the file for an unmatched request in afterAll', () => {
    expect(result.output).toMatch(/Outside any test.*GET \/from-after-all/s);
  });

  if (runner === 'jest') {
    test('rejects even one concurrent test, which gets no hooks', () => {
      expect(getFailureText('single concurrent test')).toContain('cannot share one mock');
    });
  }

  if (runner === 'vitest') {
    test('mockFixtures verifies each test, and rejects a shared environment variable', () => {
      expect(getFailureText('unmatched request in a fixture')).toContain('GET /typo');
      expect(
        getFailureText('first user of a variable') + getFailureText('second user of a variable'),
      ).toContain('SHARED_URL already points to another mock');
    });
  }
});
