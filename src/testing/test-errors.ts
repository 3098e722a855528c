import { MockwrightError } from '../support/errors.js';

// This module runs in browsers too.

export const CONCURRENT_TESTS_MESSAGE_PREFIX =
  "Concurrent tests cannot share one mock: each would see and reset the others' stubs and requests. Run them in sequence, or create one mock per test";

/** The error has no stack frames: they would list only the runner's hooks. */
export function createTestError(message: string): MockwrightError {
  const error = new MockwrightError(message);
  error.stack = `${error.name}: ${message}`;
  return error;
}

export function createNotStartedError(): MockwrightError {
  return new MockwrightError(
    'The mock has not started: setupMock(options) starts it in beforeAll. Use it inside a test or a hook, ' +
      'or add the Vitest plugin or the Jest preset, which start it before the imports of the test file.',
  );
}

export function createDescribeBodyError(): MockwrightError {
  return new MockwrightError(
    'The body of a describe runs before any test, so this change would also affect the tests outside it. Move it into beforeAll or beforeEach.',
  );
}
