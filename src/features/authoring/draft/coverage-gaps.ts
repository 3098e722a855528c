import type { FeatureHost } from '../../../control/feature-host.js';
import { MockwrightError } from '../../../support/errors.js';
import { suggestNearestName } from '../../../support/text.js';
import { listDocumentedStatuses } from '../../openapi/generate/request.js';
import type { DocumentedStatus } from '../../openapi/generate/request.js';
import { getApiOperations } from '../../openapi/load.js';
import { describeOperation } from '../../openapi/operation.js';
import type { Operation } from '../../openapi/operation.js';
import {
  createDocumentedResponse,
  createGenerationContext,
  selectStatus,
} from '../from-specification.js';
import type { LastRunReport } from '../last-run-reports.js';
import type { TestPlan } from './draft-test.js';
import { toResponseMessage } from './plan-step.js';
import { createSampleRequest } from './sample-request.js';

/** A documented status that no passing test has received. */
export interface CoverageGap extends DocumentedStatus {
  operation: Operation;
}

export function describeGap({ operation, key }: CoverageGap): string {
  return `${describeOperation(operation)} ${key}`;
}

/** Returns the gaps in the `reports` of the last test run. */
export async function listGaps(
  host: FeatureHost,
  reports: readonly LastRunReport[],
): Promise<CoverageGap[]> {
  const unexercisedResponses = new Set(
    reports
      .flatMap(({ report }) => report.operations)
      .flatMap(({ method, basePath, path, responses }) =>
        responses
          .filter(({ exercised }) => !exercised)
          .map(({ status }) => `${method} ${basePath} ${path} ${status}`),
      ),
  );
  return (await getApiOperations(host)).all.flatMap((operation) => {
    const { method, basePath, path } = operation;
    return listDocumentedStatuses(operation)
      .filter(({ key }) => unexercisedResponses.has(`${method} ${basePath} ${path} ${key}`))
      .map((documentedStatus) => ({ operation, ...documentedStatus }));
  });
}

/**
 * `selector` is an operationId or `METHOD /path` (with or without the base path), optionally
 * followed by a status. Without any status, returns the operation's entries in `knownGaps`, or its
 * default status if it has none.
 */
export async function selectGaps(
  host: FeatureHost,
  knownGaps: readonly CoverageGap[],
  selector: string,
  status: number | undefined,
): Promise<CoverageGap[]> {
  const [, name = '', key] = /^(.*?)(?: +(\d\d\d|\dXX|default))?$/s.exec(selector.trim()) ?? [];
  const operation = await findOperation(host, name);
  const selectorStatus =
    listDocumentedStatuses(operation).find((candidate) => candidate.key === key)?.status ?? key;
  const requestedStatus =
    status ?? (selectorStatus === undefined ? undefined : Number(selectorStatus));
  const operationGaps = knownGaps.filter(
    (gap) => describeOperation(gap.operation) === describeOperation(operation),
  );
  if (requestedStatus === undefined && operationGaps.length > 0) return operationGaps;
  return [{ operation, ...selectStatus(operation, requestedStatus) }];
}

async function findOperation(host: FeatureHost, name: string): Promise<Operation> {
  const operations = await getApiOperations(host);
  const { all } = operations;
  if (all.length === 0) {
    throw new MockwrightError(
      "There is no specification to select an operation from. Add one to the root's openapi directory, or draft from requestIds.",
      'not-found',
    );
  }
  const [, method = '', path = ''] = /^(\w+) +(\/.*)$/s.exec(name) ?? [];
  const upperCaseMethod = method.toUpperCase();
  const operation =
    all.find(({ operationId }) => operationId === name) ??
    all.find(
      (candidate) =>
        candidate.method === upperCaseMethod &&
        (candidate.fullPath === path || candidate.path === path),
    ) ??
    operations.find(upperCaseMethod, path);
  if (operation) return operation;
  const names = all.flatMap((candidate) =>
    [describeOperation(candidate), candidate.operationId ?? []].flat(),
  );
  throw new MockwrightError(
    `The specification has no operation "${name}".${suggestNearestName(name, names)} report_coverage lists them.`,
    'not-found',
  );
}

/** Returns a plan with one exchange, generated from the specification for `gap`. */
export async function createGapTestPlan(
  host: FeatureHost,
  gap: CoverageGap,
  warnings: string[],
): Promise<TestPlan> {
  const { operation, status } = gap;
  const context = createGenerationContext(host, operation, warnings);
  const request = await createSampleRequest(context, operation);
  const documentedStatus = operation.statuses.length > 0 ? status : undefined;
  const response = toResponseMessage(
    await createDocumentedResponse(context, operation, documentedStatus),
  );
  return {
    title: `${describeOperation(operation)} responds with ${status}`,
    scenario: host.scenarios.selected.name,
    exchanges: [{ matched: true, request, response }],
  };
}
