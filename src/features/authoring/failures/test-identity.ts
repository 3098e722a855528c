import type { FeatureHost } from '../../../control/feature-host.js';
import type { TestInfo } from '../../../core/events.js';

/**
 * Identifies a test's saved failure. Its values feed `createFailureId`, so they must be the same on
 * every run.
 */
export interface TestIdentity {
  test: TestInfo;
  /** Index of the test among the tests of its file that have the same name. */
  sameNameIndex: number;
  /** Index of the mock among the test's mocks that have the same root. */
  sameRootMockIndex: number;
  /** Every mock of the test, including those that start later. */
  mocks: Set<FeatureHost>;
}

export const FAILURES_DIRECTORY = 'failed';
