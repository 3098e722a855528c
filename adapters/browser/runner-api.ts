// In the browser build, this module replaces src/testing/runner-api.ts for the Vitest hooks.

export { CONCURRENT_TESTS_MESSAGE_PREFIX, createTestError } from '../../src/testing/test-errors.js';

/** A browser has no asynchronous context. */
export function runAsTest<Result>(_test: unknown, callback: () => Result): Result {
  return callback();
}
