import { expect } from '@jest/globals';
import type { MockOptions } from '../../src/storage/settings/options.js';
import type { MockMatchers } from '../../src/testing/matcher-types.js';
import type { Mock } from '../../src/testing/mock.js';
import { getOrCreateMock, mockMatchers } from '../../src/testing/runner-api.js';
import { registerHooks } from './hooks.js';

declare global {
  namespace jest {
    interface Matchers<R, T> extends MockMatchers<R, T> {}
  }
}

declare module 'expect' {
  interface Matchers<R, T> extends MockMatchers<R, T> {}
}

expect.extend(mockMatchers);

/**
 * Returns a mock for this file or `describe`, which is reset before each test and verified after
 * it. With no argument or a name, it is the preset's mock. With options, a new mock starts in
 * `beforeAll`.
 */
export function setupMock<Paths = unknown>(options?: MockOptions | string): Mock<Paths> {
  return getOrCreateMock(options, expect.getState().testPath, registerHooks);
}
