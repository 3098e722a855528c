import { formatCount } from '../../../support/text.js';
import { UNTRIED_REASONS } from '../report-types.js';
import type { ExcludedTest, FaultsReport, GroupedFinding } from '../report-types.js';

const MAX_LISTED_ITEMS = 10;
const MAX_INLINE_ITEMS = 6;

export interface ReportList {
  heading: string;
  items: string[];
}

export function describeTest({ file, test }: Pick<ExcludedTest, 'file' | 'test'>): string {
  return test === undefined ? file : `${file} > ${test}`;
}

function truncateList(items: readonly string[], maxCount: number): string[] {
  const omittedCount = items.length - maxCount;
  return [...items.slice(0, maxCount), ...(omittedCount > 0 ? [`and ${omittedCount} more`] : [])];
}

/** Returns the labelled lines that follow the heading of a finding. */
export function listFindingDetails(finding: GroupedFinding): [label: string, text: string][] {
  const { variant, otherVariants, otherTests, location } = finding;
  const otherTestsSuffix =
    otherTests.length > 0 ? `, and ${formatCount(otherTests.length, 'other test')}` : '';
  const variantsSuffix =
    otherVariants.length > 0
      ? ` (also ${truncateList(otherVariants, MAX_INLINE_ITEMS).join(', ')})`
      : '';
  return [
    ['variant', variant + variantsSuffix],
    ['test', describeTest(finding) + otherTestsSuffix],
    ...(location === undefined ? [] : [['at', location] as [string, string]]),
  ];
}

export function formatSummary(report: FaultsReport): string {
  const { findings, knownFindings, runCount, operationCount, testCount } = report;
  const noun = knownFindings.length > 0 ? 'new finding' : 'finding';
  const count = findings.length > 0 ? formatCount(findings.length, noun) : `No ${noun}s`;
  return `${count} in ${formatCount(runCount, 'run')} of ${formatCount(testCount, 'test')} and ${formatCount(operationCount, 'operation')}.`;
}

/** Returns what the report says besides its new findings. The JSON report has every item. */
export function listNotes(report: FaultsReport): ReportList[] {
  const describeEntry = (entry: FaultsReport['fixedFindings'][number]): string =>
    `${entry.kind}: ${entry.operation}, ${entry.variant}`;
  const untriedLists = [...Map.groupBy(report.notTried, ({ reason }) => reason)].map(
    ([reason, entries]) => ({
      heading: `${formatCount(entries.flatMap(({ variants }) => variants).length, 'variant')} ${UNTRIED_REASONS[reason]}`,
      items: entries.map(
        (entry) =>
          `${entry.operation} in ${describeTest(entry)}: ${truncateList(entry.variants, MAX_INLINE_ITEMS).join(', ')}`,
      ),
    }),
  );
  const lists = [
    { heading: 'Known from the baseline', items: report.knownFindings.map(describeEntry) },
    {
      heading: 'Fixed, and removed from the baseline by --update-baseline',
      items: report.fixedFindings.map(describeEntry),
    },
    ...untriedLists,
  ].map(({ heading, items }) => ({ heading, items: truncateList(items, MAX_LISTED_ITEMS) }));
  const excludedItems = report.excludedTests.map((test) => `${describeTest(test)}. ${test.reason}`);
  return [{ heading: 'Left out', items: excludedItems }, ...lists].filter(
    ({ items }) => items.length > 0,
  );
}
