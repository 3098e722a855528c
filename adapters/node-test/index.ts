import { AssertionError } from 'node:assert';
import type { RequestMatch } from '../../src/core/mapping/request-match.js';
import type { MockOptions } from '../../src/storage/settings/options.js';
import type { ExpectedRequest } from '../../src/testing/matcher-types.js';
import type { Mock } from '../../src/testing/mock.js';
import {
  getOrCreateMock,
  getPresetMocks,
  mockMatchers,
  RunnerManagedMock,
} from '../../src/testing/runner-api.js';
import { takePresetOptions } from '../../presets/node-test/global-setup.js';
import { registerHooks } from './hooks.js';

export { createGlobalSetup } from '../../presets/node-test/global-setup.js';

for (const [name, options] of Object.entries(takePresetOptions()))
  registerHooks(getPresetMocks().getOrInsert(name, new RunnerManagedMock(options)));

/**
 * Returns a mock for this file or `describe`, which is reset before each test and verified after
 * it. With no argument or a name, it is the mock of `createGlobalSetup`.
 */
export function setupMock<Paths = unknown>(options?: MockOptions | string): Mock<Paths> {
  return getOrCreateMock(options, process.argv[1], registerHooks);
}

function assertMatcherResult(
  result: { pass: boolean; message(): string },
  stackStartFn: (...args: never[]) => void,
): void {
  if (!result.pass) throw new AssertionError({ message: result.message(), stackStartFn });
}

/** Asserts that `mock` received a matching request: exactly `times` times if set, else at least once. */
export function assertReceived(
  mock: Mock,
  route: string,
  match?: RequestMatch & { times?: number },
): void {
  assertMatcherResult(mockMatchers.toHaveReceived(mock, route, match), assertReceived);
}

/** Asserts that `mock` received `routes` in this order. Other requests may occur between them. */
export function assertReceivedInOrder(mock: Mock, routes: readonly ExpectedRequest[]): void {
  assertMatcherResult(mockMatchers.toHaveReceivedInOrder(mock, routes), assertReceivedInOrder);
}

/** Asserts that each `stub()` has responded: `count` times if it has `.times(count)`, else once. */
export function assertUsedAllStubs(mock: Mock): void {
  assertMatcherResult(mockMatchers.toHaveUsedAllStubs(mock), assertUsedAllStubs);
}
