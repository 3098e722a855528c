import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readFiles } from '../helpers/temp-directory.js';
import type { Runner } from '../helpers/runners.js';

const FIXTURES_DIRECTORY = join(import.meta.dirname, 'fixtures');

const IMPORTS = {
  vitest:
    "import { execSync, spawnSync } from 'node:child_process'; import http from 'node:http'; import { vi as runner } from 'vitest'; import { startMock } from 'mockwright'; import { mockFixtures, setupMock } from 'mockwright/vitest'; import app from './app.cjs';",
  jest: "const { execSync, spawnSync } = require('node:child_process'); const http = require('node:http'); const runner = jest; const { startMock } = require('mockwright'); const { setupMock } = require('mockwright/jest'); const app = require('./app.cjs');",
};

/**
 * Returns `fixture` as a test file for `runner`. The imports go on line 1, so line numbers do not
 * change.
 */
export function createTestFile(runner: Runner, fixture: string) {
  return IMPORTS[runner] + readFileSync(join(FIXTURES_DIRECTORY, fixture), 'utf8');
}

export const SHARED_FILES = {
  'app.cjs': 'module.exports = { urls: [process.env.PAYMENTS_URL, process.env.STOCK_URL] };',
  ...Object.fromEntries(
    Object.entries(readFiles(join(FIXTURES_DIRECTORY, 'mocks'))).map(([path, text]) => [
      `mocks/${path}`,
      text,
    ]),
  ),
};

/**
 * Counts the tests whose titles start with `passes:`, and lists those of them that did not pass.
 */
export function summarizePassingTests(tests: Record<string, { status: string; errors: string[] }>) {
  const expectedPasses = Object.entries(tests).filter(([title]) => title.startsWith('passes:'));
  return {
    count: expectedPasses.length,
    failed: expectedPasses.filter(([, { status }]) => status !== 'passed'),
  };
}
