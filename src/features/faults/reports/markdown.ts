import { escapeMarkdown } from '../../coverage/reports/markdown.js';
import type { FaultsReport, GroupedFinding } from '../report-types.js';
import { formatSummary, listFindingDetails, listNotes } from './view.js';

function formatList(items: readonly string[]): string {
  return items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
}

/** A line of `stub` never starts with a backtick, so it cannot close the fence. */
function formatFinding(finding: GroupedFinding): string[] {
  const { kind, operation, message, stub } = finding;
  return [
    `### ${escapeMarkdown(`${kind}: ${operation}`)}`,
    escapeMarkdown(message),
    formatList(listFindingDetails(finding).map(([label, text]) => `${label}: ${text}`)),
    `\`\`\`ts\n${stub}\n\`\`\``,
  ];
}

export function toMarkdown(report: FaultsReport): string {
  const sections = [
    '## API faults',
    formatSummary(report),
    ...report.findings.flatMap(formatFinding),
    ...listNotes(report).flatMap(({ heading, items }) => [`### ${heading}`, formatList(items)]),
  ];
  return `${sections.join('\n\n')}\n`;
}
