import { escapeControlCharacters, indent } from '../../../support/text.js';
import { describeDrift } from '../summary.js';
import {
  createGapTable,
  formatHeading,
  listMetrics,
  listOperationsWithGaps,
  truncateLines,
} from './view.js';
import type { ReportView } from './view.js';

const MAX_DISPLAYED_ROWS = 30;
const STATUS_LABELS = { passed: 'ok', failed: 'SHORT', '': '' };

/**
 * CI interprets a log line that starts with `::` as a command, so `text` must not start a new line.
 */
function toSingleLine(text: string): string {
  return escapeControlCharacters(text.replace(/[\n\t]/g, ' '));
}

function formatTable(rows: readonly string[][]): string {
  const cells = rows.map((row) => row.map(toSingleLine));
  const getColumnWidth = (column: number): number =>
    Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(getColumnWidth(column))));
  return indent(lines.map((line) => line.join('  ').trimEnd()).join('\n'));
}

function formatList(heading: string, items: readonly string[]): string {
  const lines = truncateLines(items, MAX_DISPLAYED_ROWS).map((item) => `  - ${toSingleLine(item)}`);
  return [heading, ...lines].join('\n');
}

function formatTotals(view: ReportView): string {
  return formatTable(
    listMetrics(view).map(({ name, value, detail, requirement, status }) => [
      name,
      value.padStart(5),
      detail,
      requirement,
      STATUS_LABELS[status],
    ]),
  );
}

function formatGaps(view: ReportView): string {
  const operations = listOperationsWithGaps(view);
  if (operations.length === 0) return '';
  const omittedCount = operations.length - MAX_DISPLAYED_ROWS;
  const table = formatTable(createGapTable(operations.slice(0, MAX_DISPLAYED_ROWS), view));
  return omittedCount > 0 ? `${table}\n  … and ${omittedCount} more with gaps` : table;
}

function formatDetails(view: ReportView): string[] {
  const { drift, shortfalls } = view.report;
  const isDriftReported =
    drift.length === 0 || shortfalls.some(({ measure }) => measure === 'drift');
  return [
    formatGaps(view),
    isDriftReported ? '' : indent(formatList('Drift:', drift.map(describeDrift))),
    ...shortfalls.map(({ message, missing }) => formatList(`FAIL ${message}`, missing)),
  ];
}

/**
 * Formats `view` for a terminal. A partial run prints only the totals, because most of its gaps
 * come from tests that did not run.
 */
export function toTerminal(view: ReportView): string {
  const { notice } = view.report;
  const body = notice
    ? [notice]
    : [formatTotals(view), ...(view.partialRunNotice ? [] : formatDetails(view))];
  return [toSingleLine(formatHeading(view)), ...body].filter(Boolean).join('\n\n');
}
