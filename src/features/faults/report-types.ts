import type { FaultFinding, FindingKind, LatestFindings } from './latest-findings.js';

export interface TestReference {
  test: string;
  /** Relative to the directory in which the command ran. */
  file: string;
}

export interface GroupedFinding extends FaultFinding {
  /** The other variants and the other tests that show the same cause. */
  otherVariants: string[];
  otherTests: TestReference[];
}

export interface ExcludedTest {
  /** Absent if the whole file did not run. */
  test?: string | undefined;
  file: string;
  reason: string;
}

export const UNTRIED_REASONS = {
  'max-runs': 'not run, because of --max-runs',
  'not-reached': 'never sent, because the test made no matching call when it ran alone',
  unmatched: 'inconclusive, because the app then sent a request that no mapping matches',
  aborted: 'inconclusive, because the worker exited or stopped responding',
  unconfirmed: 'not reported, because the second run did not confirm the finding',
} as const;

/** The variants of one operation in one test that have no result. */
export interface UntriedVariants extends TestReference {
  operation: string;
  variants: string[];
  reason: keyof typeof UNTRIED_REASONS;
}

export interface BaselineEntry extends TestReference {
  id: string;
  kind: FindingKind;
  operation: string;
  variant: string;
}

export interface FaultsReport extends LatestFindings {
  testCount: number;
  operationCount: number;
  findings: GroupedFinding[];
  /** The findings that the baseline file lists. */
  knownFindings: GroupedFinding[];
  /** The entries of the baseline file that this run has shown to be fixed. */
  fixedFindings: BaselineEntry[];
  excludedTests: ExcludedTest[];
  notTried: UntriedVariants[];
}
