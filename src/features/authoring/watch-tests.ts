import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import type { TestInfo } from '../../core/events.js';
import { getRunDataDirectory } from '../../storage/run-data-directory.js';
import { getErrorMessage } from '../../support/errors.js';
import { existsSync, readdirSync } from '../../support/file-system.js';
import { getGlobalState } from '../../support/global-state.js';
import { LIMITS } from '../../support/limits.js';
import { log } from '../../support/log.js';
import type { ReportedFailure } from './failures/format.js';
import { FAILURES_DIRECTORY } from './failures/test-identity.js';
import type { TestIdentity } from './failures/test-identity.js';

/** Loaded lazily, once a test has failed or a saved failure exists. */
interface FailureStore {
  saveFailure(
    host: FeatureHost,
    directory: string,
    identity: TestIdentity,
    errors: readonly string[],
    reportedFailures: readonly ReportedFailure[],
  ): void;
  deleteFailure(host: FeatureHost, directory: string, identity: TestIdentity): void;
}

/**
 * Saves each failed test, and deletes the saved failure when the test passes. Every test file loads
 * this module, so keep its imports small.
 */
export function watchTests(host: FeatureHost, loadStore: () => FailureStore): void {
  const directory = join(getRunDataDirectory(host.workspace?.root), FAILURES_DIRECTORY);
  const mockSets: Set<FeatureHost>[] = [];
  let mayHaveSavedFailures: boolean | undefined;
  let identity: TestIdentity;
  const failuresByMessage = new Map<string, ReportedFailure>();
  host.events.on('failure', (kind, message) => {
    if (failuresByMessage.size < LIMITS.verificationFailures)
      failuresByMessage.set(message, { kind, message });
  });
  host.events.on('testStart', (test) => {
    identity = identifyTest(host, test);
    mockSets.push(identity.mocks);
  });
  host.events.on('testEnd', ({ isExpectedToFail }, { passed, isSkipped, errors }) => {
    const reportedFailures = [...failuresByMessage.values()];
    failuresByMessage.clear();
    if (isSkipped) return;
    try {
      if (!passed && !isExpectedToFail) {
        mayHaveSavedFailures = true;
        loadStore().saveFailure(host, directory, identity, errors, reportedFailures);
      } else if (
        (mayHaveSavedFailures ??= existsSync(directory) && readdirSync(directory).length > 0)
      ) {
        loadStore().deleteFailure(host, directory, identity);
      }
    } catch (error) {
      // A read-only project must not change the result of a test.
      log('WARN', `The list of failed tests is not up to date. ${getErrorMessage(error)}`);
    }
  });
  // A retry may start new mocks, and the registry must not retain a stopped one.
  host.onStop(() => mockSets.forEach((mocks) => mocks.delete(host)));
}

function identifyTest(host: FeatureHost, test: TestInfo): TestIdentity {
  const { countsByName, testsById } = getGlobalState('testIdentities', () => ({
    countsByName: new Map<string, number>(),
    testsById: new Map<number, Pick<TestIdentity, 'sameNameIndex' | 'mocks'>>(),
  }));
  const { sameNameIndex, mocks } = testsById.getOrInsertComputed(test.id, () => {
    const name = `${test.project} ${test.file} ${test.name}`;
    const count = countsByName.get(name) ?? 0;
    countsByName.set(name, count + 1);
    return { sameNameIndex: count, mocks: new Set() };
  });
  const sameRootMocks = [...mocks.add(host)].filter(
    ({ workspace }) => workspace?.root === host.workspace?.root,
  );
  return { test, sameNameIndex, sameRootMockIndex: sameRootMocks.indexOf(host), mocks };
}
