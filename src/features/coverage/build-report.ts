import { toDisplayPath } from '../../support/call-site.js';
import { maskText } from '../../support/mask.js';
import { computeDissimilarity } from '../../support/text.js';
import { GrpcSpecification } from '../openapi/grpc-specifications.js';
import { describeOperation } from '../openapi/operation-index.js';
import type { Operation, OperationIndex } from '../openapi/operation-index.js';
import { getOperationKey } from './coverage-data.js';
import type { CoverageData } from './coverage-data.js';
import { stripQuery } from './endpoints.js';
import { compileRoutePredicate, stripVariableNames } from './route-predicate.js';
import { filterIncludedOperations } from './include.js';
import { listMappingKinds, sortUnique } from './merge.js';
import type { CoverageSettings } from './options.js';
import type { CoverageReport, DriftedMapping, OperationCoverage } from './report-types.js';
import { toReport } from './summary.js';

/**
 * Finding `nearest` scans every operation, so it is limited to this many drifted mappings. The
 * wrong document can produce thousands.
 */
const MAX_HINTED_DRIFT_COUNT = 100;
/** An operation is reported as `nearest` only if its distance from the mapping is below this value. */
const MAX_HINT_DISTANCE = 0.4;

function toOperationCoverage(
  operation: Operation,
  calls: CoverageData['calls'] = [],
  mappingRecords: CoverageData['mappings'] = [],
): OperationCoverage {
  const { method, path, basePath, operationId, summary, deprecated } = operation;
  const mappings = sortUnique(mappingRecords.map(({ mapping }) => mapping));
  const responses = operation.statuses.map((status) => {
    const mappedBy = listMappingKinds(
      mappingRecords.flatMap((record) => (record.status === status ? record.mapping : [])),
    );
    const exercised = calls.some((call) => call.status === status);
    return { status, mapped: mappedBy.length > 0, mappedBy, exercised };
  });
  const tests = sortUnique(calls.flatMap(({ test }) => test ?? []));
  return {
    method,
    path,
    mapped: mappings.length > 0,
    exercised: calls.length > 0,
    responses,
    mappedBy: listMappingKinds(mappings),
    mappings,
    tests: tests.map(({ file, name }) => ({ file: toDisplayPath(file), name: maskText(name) })),
    basePath,
    document: operation.specification.label,
    ...(operationId !== undefined && { operationId }),
    ...(summary !== undefined && { summary }),
    tags: [...operation.tags],
    ...(deprecated && { deprecated }),
  };
}

function addNearestOperation(
  drifted: DriftedMapping,
  operations: readonly Operation[],
): DriftedMapping {
  const normalizedPath = stripVariableNames(stripQuery(drifted.path)).replace(
    /\/\d+(?=\/|$)/g,
    '/{}',
  );
  let nearest: Operation | undefined;
  let minDistance = MAX_HINT_DISTANCE;
  for (const operation of operations) {
    // Comparing `path` as well as `fullPath` finds a mapping that omits the base path.
    const distances = [operation.fullPath, operation.path].map((path) =>
      computeDissimilarity(normalizedPath, stripVariableNames(path)),
    );
    const distance = Math.min(...distances) + (operation.method === drifted.method ? 0 : 0.15);
    if (distance < minDistance) [nearest, minDistance] = [operation, distance];
  }
  return nearest ? { ...drifted, nearest: describeOperation(nearest) } : drifted;
}

export function buildReport(
  { all, specifications }: OperationIndex,
  dataSets: readonly CoverageData[],
  { thresholds, include, ignore }: CoverageSettings,
): CoverageReport {
  const isIgnored = compileRoutePredicate(ignore);
  const calls = Map.groupBy(
    dataSets.flatMap((data) => data.calls),
    ({ operation }) => operation,
  );
  const mappings = Map.groupBy(
    dataSets.flatMap((data) => data.mappings),
    ({ operation }) => operation,
  );
  const operations = filterIncludedOperations(all, include)
    .filter(
      ({ method, path, fullPath }) => !isIgnored(method, path) && !isIgnored(method, fullPath),
    )
    .map((operation) =>
      toOperationCoverage(
        operation,
        calls.get(getOperationKey(operation)),
        mappings.get(getOperationKey(operation)),
      ),
    );
  const drift = sortUnique(
    specifications.every((item) => item instanceof GrpcSpecification)
      ? []
      : dataSets.flatMap((data) => data.drift),
  )
    .filter((drifted) => !isIgnored(drifted.method, stripQuery(drifted.path)))
    .map((drifted, index) =>
      index < MAX_HINTED_DRIFT_COUNT ? addNearestOperation(drifted, all) : drifted,
    );
  const documents = specifications.map(({ label, title }) => ({ file: label, title }));
  return toReport({ operations, drift, documents }, thresholds);
}
