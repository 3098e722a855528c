import { expect as baseExpect, test as baseTest } from '@playwright/test';
import type {
  Expect,
  ExpectMatcherState,
  MatcherReturnType,
  PlaywrightTestArgs,
  PlaywrightTestOptions,
  PlaywrightWorkerArgs,
  PlaywrightWorkerOptions,
  TestType,
} from '@playwright/test';
import type { MockMatchers } from '../../src/testing/matcher-types.js';
import type { Mock } from '../../src/testing/mock.js';
import { mockMatchers } from '../../src/testing/runner-api.js';
import { mockFixtures } from './fixtures.js';
import type { MockFixtures } from './fixtures.js';

export { mockFixtures } from './fixtures.js';
export type { MockFixtures } from './fixtures.js';

type PlaywrightMatchers = {
  [Name in keyof MockMatchers<void>]: (
    this: ExpectMatcherState,
    mock: Mock,
    ...args: Parameters<MockMatchers<void>[Name]>
  ) => MatcherReturnType;
};

/** Playwright's `test`, with the fixtures `mock` and `mocks`. Each test is verified when it ends. */
export const test: TestType<
  PlaywrightTestArgs & PlaywrightTestOptions & MockFixtures,
  PlaywrightWorkerArgs & PlaywrightWorkerOptions
> = baseTest.extend<MockFixtures>(mockFixtures());

/** Playwright's `expect`, with the matchers for a mock. */
export const expect: Expect<PlaywrightMatchers> = baseExpect.extend(mockMatchers);
