import { createFeatureHost } from '../../../control/create-mock.js';
import type { FeatureHost } from '../../../control/feature-host.js';
import type { OperationContext } from '../../../control/operation-context.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { isMockwrightError } from '../../../support/errors.js';
import { LIMITS } from '../../../support/limits.js';
import { readLatestFindings } from '../../faults/latest-findings.js';
import { getApiOperations } from '../../openapi/load.js';
import type { Cause, Remedy } from '../diagnosis/cause.js';
import { listCauses } from '../diagnosis/diagnose-failure.js';
import { canLoadFailure, loadFailure } from '../failures/load.js';
import { listFailures, matchesSearch, readFailureDetails } from '../failures/read.js';
import type { SavedFailure } from '../failures/read.js';

const MAX_LISTED_TESTS = 5;

interface CauseGroup {
  cause: Cause;
  remedy: Remedy | undefined;
  failures: Set<SavedFailure>;
}

/**
 * Explains the saved failures against the mappings and documents as they are now. Each is loaded
 * into a temporary mock with its own root, so `host` does not change.
 */
export async function diagnoseFailures(
  { host }: OperationContext,
  search: string | undefined,
  limit: number,
): Promise<object> {
  const { failures: allFailures, unreadableCount } = listFailures(host);
  const failures = allFailures.filter(({ summary }) => matchesSearch(summary, search)).reverse();
  const groups = await groupCauses(host, failures, limit);
  const mappingNames = new Set<string>();
  return {
    failedTestCount: new Set(failures.map(getTestKey)).size,
    causeCount: groups.length,
    causes: groups.slice(0, limit).map((group) => summarizeGroup(host, group, mappingNames)),
    ...(unreadableCount > 0 && { unreadable: unreadableCount }),
    ...summarizeFaultFindings(host, search, limit),
  };
}

async function groupCauses(
  host: FeatureHost,
  failures: readonly SavedFailure[],
  limit: number,
): Promise<CauseGroup[]> {
  const hostsBySettings = new Map<string, FeatureHost>();
  const groupsByKey = new Map<string, CauseGroup>();
  const addCause = async (failure: SavedFailure, cause: Cause): Promise<void> => {
    const key = JSON.stringify([failure.root, cause.verdict, cause.reason, cause.groupKey]);
    const isListed = !groupsByKey.has(key) && groupsByKey.size < limit;
    const remedy = isListed ? await cause.createRemedy?.() : undefined;
    groupsByKey.getOrInsert(key, { cause, remedy, failures: new Set() }).failures.add(failure);
  };
  const testErrors: [SavedFailure, Cause][] = [];
  for (const failure of failures) {
    const { root, openapi, summary } = failure;
    try {
      const testHost = hostsBySettings.getOrInsertComputed(
        JSON.stringify([root, openapi, summary.templating]),
        () => createTemporaryHost(host, failure),
      );
      const details = readFailureDetails(failure);
      loadFailure(testHost, failure, details);
      const context = { host: testHost, operations: await getApiOperations(testHost) };
      for (const cause of listCauses(context, details)) {
        if (!cause.requests) await addCause(failure, cause);
        else testErrors.push([failure, cause]);
      }
    } catch (error) {
      if (!isMockwrightError(error)) throw error;
      await addCause(failure, {
        verdict: 'unknown',
        reason: 'The test cannot be diagnosed.',
        error: error.message,
        fix: 'Follow error, and call diagnose_failures again.',
        groupKey: [error.message],
      });
    }
  }
  // Each mock of a test saves the test's own error. It is a cause once, and only if no mock has another.
  const explainedTests = new Set(
    groupsByKey
      .values()
      .flatMap((group) => group.failures)
      .map(getTestKey),
  );
  const getRequestCount = ([{ summary }]: [SavedFailure, Cause]): number => summary.requestCount;
  for (const [failure, cause] of testErrors.sort(
    (left, right) => getRequestCount(right) - getRequestCount(left),
  )) {
    if (!explainedTests.has(getTestKey(failure))) await addCause(failure, cause);
    explainedTests.add(getTestKey(failure));
  }
  return [...groupsByKey.values()];
}

function getTestKey({ file, summary }: SavedFailure): string {
  return JSON.stringify([file, summary.runner, summary.project, summary.name]);
}

function createTemporaryHost(
  { settings }: FeatureHost,
  { root, openapi, summary }: SavedFailure,
): FeatureHost {
  return createFeatureHost({
    ...settings,
    runMode: 'test',
    root,
    openapi,
    templating: summary.templating ?? 'mapping',
    scenario: summary.scenario,
    mappings: [],
    journalLimit: LIMITS.journalEntries,
  });
}

function summarizeGroup(
  host: FeatureHost,
  { cause, remedy = {}, failures }: CauseGroup,
  mappingNames: Set<string>,
): object {
  const { verdict, isInferred, groupKey: _key, createRemedy: _create, ...fields } = cause;
  const tests = [...failures].map(({ summary }) => `${summary.file} > ${summary.name}`);
  const [failure] = failures as Set<SavedFailure> & [SavedFailure];
  const { mapping, mappingId, scenario } = remedy;
  if (mapping?.name && !mappingId) mapping.name = reserveName(mapping.name, mappingNames);
  return {
    verdict,
    inferred: isInferred,
    ...fields,
    ...remedy,
    scenario: scenario === host.scenarios.selected.name ? undefined : scenario,
    otherRoot: canLoadFailure(host, failure) ? undefined : toDisplayPath(failure.root ?? ''),
    tests: tests.slice(0, MAX_LISTED_TESTS),
    ...(tests.length > MAX_LISTED_TESTS && { testCount: tests.length }),
    // The other verdicts need no further call.
    ...((isInferred ?? verdict === 'unknown') && { testId: failure.summary.id }),
  };
}

/** `create_mapping` rejects a second mapping with the same name. */
function reserveName(name: string, reservedNames: Set<string>): string {
  let uniqueName = name;
  for (let suffix = 2; reservedNames.has(uniqueName); suffix++)
    uniqueName = `${name.slice(0, 45)} (case ${suffix})`;
  reservedNames.add(uniqueName);
  return uniqueName;
}

function summarizeFaultFindings(
  { workspace }: FeatureHost,
  search: string | undefined,
  limit: number,
): object {
  const findings = readLatestFindings(workspace?.root)?.findings.filter(({ test, file }) =>
    matchesSearch({ name: test, file }, search),
  );
  if (!findings) return {};
  return {
    faultFindingCount: findings.length,
    faultFindings: findings
      .slice(0, limit)
      .map(({ id, kind, operation, variant, test, file, location, message, stub }) => ({
        id,
        kind,
        operation,
        variant,
        test,
        file,
        location,
        message,
        stub,
      })),
  };
}
