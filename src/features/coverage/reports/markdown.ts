import { describeDrift } from '../summary.js';
import {
  createGapTable,
  formatHeading,
  listMetrics,
  listOperationsWithGaps,
  truncateLines,
} from './view.js';
import type { ReportView } from './view.js';

/** GitHub rejects a job summary larger than 1 MiB. */
const MAX_DISPLAYED_ROWS = 200;
const STATUS_ICONS = { passed: '✅', failed: '❌', '': '' };

/** Escapes the characters that Markdown could parse as markup, a link, a mention or an emoji. */
export function escapeMarkdown(value: string): string {
  return value.replace(/\p{Cc}+/gu, ' ').replace(/[\\`*_[\]<>|&~#!$@]|:(?! )|(?<=www)\./g, '\\$&');
}

function formatTable([header = [], ...rows]: readonly string[][]): string {
  return [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map(escapeMarkdown).join(' | ')} |`)
    .join('\n');
}

function formatList(items: readonly string[]): string {
  return truncateLines(items, MAX_DISPLAYED_ROWS)
    .map((item) => `- ${escapeMarkdown(item)}`)
    .join('\n');
}

function formatTotals(view: ReportView): string {
  const rows = listMetrics(view).map(({ name, value, detail, requirement, status }) => [
    name,
    value,
    detail,
    `${requirement} ${STATUS_ICONS[status]}`.trim(),
  ]);
  return formatTable([['Measure', 'Result', 'Count', 'Required'], ...rows]);
}

function formatDetails(view: ReportView): string[] {
  const { drift, shortfalls } = view.report;
  const gaps = listOperationsWithGaps(view);
  const omittedCount = gaps.length - MAX_DISPLAYED_ROWS;
  return [
    view.partialRunNotice
      ? escapeMarkdown(view.partialRunNotice)
      : formatList(shortfalls.map(({ message }) => message)),
    ...(gaps.length > 0
      ? ['### Gaps', formatTable(createGapTable(gaps.slice(0, MAX_DISPLAYED_ROWS), view))]
      : []),
    omittedCount > 0 ? `… and ${omittedCount} more` : '',
    ...(drift.length > 0 ? ['### Drift', formatList(drift.map(describeDrift))] : []),
  ];
}

export function toMarkdown(view: ReportView): string {
  const { notice } = view.report;
  const body = notice ? [escapeMarkdown(notice)] : [formatTotals(view), ...formatDetails(view)];
  return `${[`## ${escapeMarkdown(formatHeading(view))}`, ...body].filter(Boolean).join('\n\n')}\n`;
}
