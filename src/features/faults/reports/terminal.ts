import { styleText } from 'node:util';
import { escapeControlCharacters, indent } from '../../../support/text.js';
import type { FaultsReport, GroupedFinding } from '../report-types.js';
import { formatSummary, listFindingDetails, listNotes } from './view.js';

const LABEL_WIDTH = 9;

function formatLines(lines: readonly string[]): string {
  return indent(escapeControlCharacters(lines.join('\n')));
}

function formatFinding(finding: GroupedFinding): string {
  const { kind, operation, message, stub } = finding;
  const details = [...listFindingDetails(finding), ['stub', stub] as const].map(
    ([label, text]) => label.padEnd(LABEL_WIDTH) + indent(text, LABEL_WIDTH).trimStart(),
  );
  const heading = `${styleText(['bold', 'red'], kind)}  ${styleText('bold', escapeControlCharacters(operation))}`;
  return `${heading}\n${formatLines([message, ...details])}`;
}

export function toTerminal(report: FaultsReport): string {
  return [
    ...report.findings.map(formatFinding),
    ...listNotes(report).map(({ heading, items }) => `${heading}:\n${formatLines(items)}`),
    styleText('bold', formatSummary(report)),
  ].join('\n\n');
}
