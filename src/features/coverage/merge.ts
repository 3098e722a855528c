import type {
  CoverageReport,
  CoveringMapping,
  MappingKind,
  OperationCoverage,
  ResponseCoverage,
} from './report-types.js';
import { formatRoute, toReport } from './summary.js';

/**
 * Deduplicates and sorts `items` by their JSON, so that a report does not depend on the order in
 * which workers finish.
 */
export function sortUnique<Item>(items: Iterable<Item>): Item[] {
  const itemsByJson = new Map([...items].map((item) => [JSON.stringify(item), item]));
  return [...itemsByJson.keys()].sort().map((text) => itemsByJson.get(text) as Item);
}

export function listMappingKinds(mappings: readonly CoveringMapping[]): MappingKind[] {
  return sortUnique(mappings.map(({ kind }) => kind));
}

/**
 * Reports with equal signatures have the same thresholds, and the same operations and statuses in
 * the same order.
 */
export function getReportSignature({ operations, thresholds }: CoverageReport): string {
  const rows = operations.map(({ method, path, responses }) => [
    method,
    path,
    responses.map(({ status }) => status),
  ]);
  return JSON.stringify([thresholds, rows]);
}

function mergeResponses(copies: readonly ResponseCoverage[]): ResponseCoverage {
  return {
    status: (copies[0] as ResponseCoverage).status,
    mapped: copies.some(({ mapped }) => mapped),
    mappedBy: sortUnique(copies.flatMap(({ mappedBy }) => mappedBy)),
    exercised: copies.some(({ exercised }) => exercised),
  };
}

function mergeOperations(copies: readonly OperationCoverage[]): OperationCoverage {
  const mappings = sortUnique(copies.flatMap((copy) => copy.mappings));
  return {
    ...(copies[0] as OperationCoverage),
    mapped: mappings.length > 0,
    exercised: copies.some(({ exercised }) => exercised),
    responses: transposeRows(copies.map(({ responses }) => responses)).map(mergeResponses),
    mappedBy: listMappingKinds(mappings),
    mappings,
    tests: sortUnique(copies.flatMap(({ tests }) => tests)),
  };
}

function transposeRows<Item>(rows: readonly Item[][]): Item[][] {
  return (rows[0] ?? []).map((_item, index) => rows.map((row) => row[index] as Item));
}

/**
 * Merges the reports of the shards of one run. All `reports` must have the same
 * `getReportSignature`.
 */
export function mergeReports(reports: readonly CoverageReport[]): CoverageReport {
  const { documents, thresholds } = reports[0] as CoverageReport;
  const operations = transposeRows(reports.map((report) => report.operations)).map(mergeOperations);
  // Only some drifted mappings get `nearest`, so deduplicate by route and source, ignoring that
  // field.
  const driftedMappings = sortUnique(reports.flatMap((report) => report.drift));
  const drift = [
    ...new Map(
      driftedMappings.map((drifted) => [`${formatRoute(drifted)} ${drifted.source}`, drifted]),
    ).values(),
  ];
  return toReport({ operations, drift, documents }, thresholds);
}
