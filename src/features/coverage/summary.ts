import type { CoverageThresholds } from '../../storage/settings/coverage-option.js';
import { formatCount } from '../../support/text.js';
import type {
  CoverageRatio,
  CoverageReport,
  CoverageShortfall,
  CoverageSummary,
  DriftedMapping,
  OperationCoverage,
} from './report-types.js';
import { createRouteLabeler } from './reports/route-labels.js';

export type CoverageFindings = Pick<CoverageReport, 'operations' | 'drift' | 'documents'>;

export const PERCENTAGE_METRICS = ['mapped', 'exercised', 'responses'] as const;
export type PercentageMetric = (typeof PERCENTAGE_METRICS)[number];

/** `setting` is the option or flag that specifies a document. The text is stored as the report's `notice`. */
export function describeMissingDocument(setting: string = 'the option "openapi"'): string {
  return `There is no OpenAPI document to measure against. Put one in the "openapi" directory of the root, or name it with ${setting}.`;
}

const NO_OPERATIONS_NOTICE =
  'The OpenAPI document has no operations to measure, or all are ignored.';

const METRIC_DESCRIPTIONS: Record<PercentageMetric, string> = {
  mapped: 'operations have a mapping',
  exercised: 'operations were called by a passing test',
  responses: 'documented statuses reached a passing test',
};

export function formatRoute({ method, path }: { method: string; path: string }): string {
  return `${method} ${path}`;
}

export function describeDrift(drifted: DriftedMapping): string {
  const hint = drifted.nearest ? `; nearest is ${drifted.nearest}` : '';
  return `${formatRoute(drifted)}  (${drifted.source}${hint})`;
}

export function formatPercent({ percent }: CoverageRatio): string {
  return percent === null ? 'n/a' : `${percent}%`;
}

/** Rounds `percent` down, so that it is 100 only if every item is covered. */
function computeRatio<Item>(
  items: readonly Item[],
  isCovered: (item: Item) => boolean,
): CoverageRatio {
  const covered = items.filter(isCovered).length;
  const total = items.length;
  return {
    covered,
    total,
    percent: total === 0 ? null : Math.floor((covered * 1000) / total) / 10,
  };
}

export function computeRatios(
  operations: readonly OperationCoverage[],
): Record<PercentageMetric, CoverageRatio> {
  return {
    mapped: computeRatio(operations, ({ mapped }) => mapped),
    exercised: computeRatio(operations, ({ exercised }) => exercised),
    responses: computeRatio(
      operations.flatMap(({ responses }) => responses),
      ({ exercised }) => exercised,
    ),
  };
}

function listUncoveredRoutes(
  measure: PercentageMetric,
  operations: readonly OperationCoverage[],
): string[] {
  const { formatLabel } = createRouteLabeler(operations);
  if (measure !== 'responses')
    return operations.filter((operation) => !operation[measure]).map(formatLabel);
  return operations.flatMap((operation) => {
    const statuses = operation.responses.flatMap(({ status, exercised }) =>
      exercised ? [] : status,
    );
    return statuses.length === 0 ? [] : `${formatLabel(operation)} ${statuses.join(', ')}`;
  });
}

function checkPercentageThreshold(
  measure: PercentageMetric,
  ratio: CoverageRatio,
  minPercent: number,
  operations: readonly OperationCoverage[],
): CoverageShortfall[] {
  const { covered, total } = ratio;
  // Subtracting 1e-9 stops a floating-point error, as in 1.1 × 1000, from adding 1 to
  // `requiredCount`.
  const requiredCount = Math.max(
    Math.ceil((minPercent * total) / 100 - 1e-9),
    minPercent > 0 ? 1 : 0,
  );
  if (covered >= requiredCount) return [];
  const message =
    total === 0
      ? `${measure} needs ${minPercent}%, but there is nothing to measure.`
      : `${measure} is ${formatPercent(ratio)}, below the required ${minPercent}%: ${covered} of ${total} ${METRIC_DESCRIPTIONS[measure]}. It needs ${requiredCount - covered} more.`;
  return [{ measure, message, missing: listUncoveredRoutes(measure, operations) }];
}

function checkDriftThreshold(
  { drift, documents }: CoverageFindings,
  maxCount: number,
): CoverageShortfall[] {
  if (documents.length === 0)
    return [{ measure: 'drift', message: 'drift cannot be measured.', missing: [] }];
  if (drift.length <= maxCount) return [];
  const message = `drift is ${drift.length}, above the allowed ${maxCount}: ${formatCount(drift.length, 'mapping fits', 'mappings fit')} no operation.`;
  return [{ measure: 'drift', message, missing: drift.map(describeDrift) }];
}

/** Adds the summary to `findings`, and checks it against `thresholds`. */
export function toReport(
  findings: CoverageFindings,
  thresholds: CoverageThresholds,
): CoverageReport {
  const { operations, drift, documents } = findings;
  const summary: CoverageSummary = { ...computeRatios(operations), drift: drift.length };
  const shortfalls = [
    ...PERCENTAGE_METRICS.flatMap((measure) =>
      checkPercentageThreshold(measure, summary[measure], thresholds[measure] ?? 0, operations),
    ),
    ...(thresholds.drift === undefined ? [] : checkDriftThreshold(findings, thresholds.drift)),
  ];
  const notice =
    documents.length === 0
      ? describeMissingDocument()
      : operations.length === 0 && NO_OPERATIONS_NOTICE;
  return {
    ...(notice && { notice }),
    summary,
    thresholds,
    shortfalls,
    documents,
    operations,
    drift,
  };
}
