import type { CoverageReport, OperationCoverage } from '../report-types.js';
import { formatPercent, PERCENTAGE_METRICS } from '../summary.js';
import { createRouteLabeler } from './route-labels.js';

/** The report of one mock, with the context that the formatters need. */
export interface ReportView {
  /** The mock's name; empty if there is only one mock. */
  name: string;
  report: CoverageReport;
  /** Whether tests ran. If false, only `mapped` and `drift` are known. */
  hasRun: boolean;
  /** Set if only some of the tests ran, in which case the thresholds are not enforced. */
  partialRunNotice?: string | undefined;
}

export interface CoverageMetric {
  name: 'mapped' | 'exercised' | 'responses' | 'drift';
  /** A percentage such as `75%`, or the number of drifted mappings. */
  value: string;
  /** For example, `3 of 4 operations`. */
  detail: string;
  /** For example, `≥ 80%`; empty if there is no threshold. */
  requirement: string;
  /** Empty if there is no threshold, or it is not enforced. */
  status: 'passed' | 'failed' | '';
}

export function formatTitle({ name, report }: ReportView): string {
  const titles = report.documents.map(({ title }) => title).join(', ');
  return name && titles ? `${name} (${titles})` : name || titles;
}

export function formatHeading(view: ReportView): string {
  return ['API coverage', formatTitle(view)].filter(Boolean).join(': ');
}

export function listMetrics({ report, hasRun, partialRunNotice }: ReportView): CoverageMetric[] {
  const { summary, thresholds, shortfalls } = report;
  const evaluateThreshold = (
    name: CoverageMetric['name'],
    rule: string,
  ): Omit<CoverageMetric, 'value' | 'detail'> => {
    if (thresholds[name] === undefined) return { name, requirement: '', status: '' };
    const isFailed = shortfalls.some(({ measure }) => measure === name);
    return {
      name,
      requirement: rule,
      status: partialRunNotice ? '' : isFailed ? 'failed' : 'passed',
    };
  };
  const percentages = PERCENTAGE_METRICS.filter((name) => hasRun || name === 'mapped').map(
    (name) => ({
      ...evaluateThreshold(name, `≥ ${thresholds[name]}%`),
      value: formatPercent(summary[name]),
      detail: `${summary[name].covered} of ${summary[name].total} ${name === 'responses' ? 'statuses' : 'operations'}`,
    }),
  );
  const drift = {
    ...evaluateThreshold('drift', `≤ ${thresholds.drift}`),
    value: String(summary.drift),
    detail: summary.drift === 1 ? 'mapping fits no operation' : 'mappings fit no operation',
  };
  return [...percentages, drift];
}

/** Returns the statuses that are not exercised or, if `hasRun` is false, not mapped. */
function listMissingStatuses(operation: OperationCoverage, hasRun: boolean): string[] {
  return operation.responses
    .filter((response) => !(hasRun ? response.exercised : response.mapped))
    .map(({ status }) => status);
}

export function hasGap(operation: OperationCoverage, hasRun: boolean): boolean {
  return (
    !operation.mapped ||
    (hasRun && !operation.exercised) ||
    listMissingStatuses(operation, hasRun).length > 0
  );
}

/** Returns the operations that have a coverage gap, the least covered first. */
export function listOperationsWithGaps({ report, hasRun }: ReportView): OperationCoverage[] {
  const getRank = ({ mapped, exercised }: OperationCoverage): number =>
    Number(mapped) + Number(exercised);
  return report.operations
    .filter((operation) => hasGap(operation, hasRun))
    .sort((left, right) => getRank(left) - getRank(right));
}

/** Returns the header row, followed by one row for each of `operations`. */
export function createGapTable(
  operations: readonly OperationCoverage[],
  { report, hasRun }: ReportView,
): string[][] {
  const { formatLabel } = createRouteLabeler(report.operations);
  const includeIfRun = (cell: string): string[] => (hasRun ? [cell] : []);
  return [
    [
      'Operation',
      'Mapped',
      ...includeIfRun('Exercised'),
      hasRun ? 'Untested statuses' : 'Unmapped statuses',
    ],
    ...operations.map((operation) => [
      formatLabel(operation),
      operation.mappedBy.join(', ') || 'no',
      ...includeIfRun(operation.exercised ? 'yes' : 'no'),
      listMissingStatuses(operation, hasRun).join(' '),
    ]),
  ];
}

/** Groups each operation under its first tag only. */
export function groupByTag(
  operations: readonly OperationCoverage[],
): Map<string, OperationCoverage[]> {
  return Map.groupBy(operations, ({ tags }) => tags[0] ?? 'Untagged');
}

export function truncateLines(lines: readonly string[], maxCount: number): string[] {
  return lines.length <= maxCount
    ? [...lines]
    : [...lines.slice(0, maxCount), `… and ${lines.length - maxCount} more`];
}
