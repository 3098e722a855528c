import { beforeAll, describe, expect, test } from 'vitest';
import { createProject, RUNNERS, runTests } from '../helpers/runners.js';
import { createTestFile, SHARED_FILES, summarizePassingTests } from './project.js';

const AXIOS_IMPORTS = {
  vitest: "import axios from 'axios';",
  jest: "const axios = require('axios');",
};

describe.each(RUNNERS)('the owner of a request in %s', (runner) => {
  let result: Awaited<ReturnType<typeof runTests>>;
  beforeAll(async () => {
    const directory = createProject({
      ...SHARED_FILES,
      'ownership.test.js': createTestFile(runner, 'both/ownership.js'),
      'dom.test.js': `/** @${runner}-environment jsdom */ ${AXIOS_IMPORTS[runner]} ${createTestFile(runner, 'both/dom-ownership.js')}`,
      'environment.test.js': createTestFile(runner, 'both/environment.js'),
    });
    result = await runTests(runner, directory, ['--testTimeout=30000']);
  });
  const getFailureText = (title: string) => result.tests[title].errors.join('\n');

  test('no test fails for the request of another, and each wait is bounded', () => {
    expect(summarizePassingTests(result.tests)).toEqual({ count: 30, failed: [] });
  });

  test.each([
    'fetch',
    'fetch with a body',
    'fetch to localhost',
    'intercepted fetch',
    'mock.fetch',
    'node:http',
    'XMLHttpRequest',
    'axios',
  ])('an unawaited, unmatched request from %s fails the test that made it', (client) => {
    expect(getFailureText(`unawaited and unmatched: ${client}`)).toContain('/audit');
    expect(getFailureText(`unawaited and unmatched: ${client}`)).not.toContain('earlier test');
  });

  test('an unawaited, unmatched request fails the last test of a file', () => {
    expect(getFailureText('the last test')).toContain('GET /last');
  });

  test.each([
    ['fetch', 69],
    ['mock.fetch', 70],
    ['node:http', 71],
  ])('a late request from %s names the earlier test and the call site', (client, line) => {
    expect(getFailureText(`late request: ${client}`)).toContain(
      `sent at ownership.test.js:${line} by work that the earlier test "a timer of an earlier test > ${client} > passes: starts a timer for ${client}" started`,
    );
  });

  test.each([
    ['curl with no timeout', 'curl'],
    ['curl in a shell', 'curl'],
    ['another program', 'node'],
  ])('a synchronous child that calls the mock is explained: %s', (title, program) => {
    expect(getFailureText(title)).toContain(`The synchronous child process "${program}" calls`);
  });

  test('a variable in env does not get the real URL back when the file ends', () => {
    expect(result.output).toContain('FILE_URL is http://127.0.0.1:9');
  });

  test('a beforeAll that throws prints no warning', () => {
    expect(result.output).toContain('The failure of the hook');
    expect(result.output).not.toContain('WARN');
  });
});
