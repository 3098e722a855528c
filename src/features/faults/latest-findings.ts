import { join } from 'node:path';
import { readText } from '../../storage/files.js';
import { getRunDataDirectory } from '../../storage/run-data-directory.js';
import { MockwrightError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import { parseJsonFields } from '../../support/json.js';

export const FINDING_KINDS = [
  'crash',
  'hang',
  'ignored-error',
  'duplicate-write',
  'retry-storm',
] as const;

export type FindingKind = (typeof FINDING_KINDS)[number];

export interface FaultFinding {
  /** Stable across runs, and across edits that only move the line at `location`. */
  id: string;
  kind: FindingKind;
  /** As in `GET /orders/{id}`. */
  operation: string;
  /** As in `500`, `connection reset` or `address absent`. */
  variant: string;
  /** The names of the test's `describe` blocks and its own, joined by ` > `. */
  test: string;
  /** The test file, relative to the directory in which the command ran. */
  file: string;
  /** The line in the app, as in `src/orders.ts:12`. */
  location?: string | undefined;
  /** What the app did. Secrets are masked. */
  message: string;
  /** A statement that reproduces the finding in `test`, after the test's own stubs. */
  stub: string;
}

export interface LatestFindings {
  /** The number of runs of one test with one variant. */
  runCount: number;
  /** Excludes the findings that the baseline file lists. */
  findings: FaultFinding[];
}

/** Relative to the run data directory. */
export const FINDINGS_FILE: string = join('faults', 'findings.json');

/**
 * Returns the result of the last `mockwright faults` for the mocks directory `root`, or `undefined`
 * if it has not run.
 */
export function readLatestFindings(root: string | undefined): LatestFindings | undefined {
  const report = readFindingsFile(getRunDataDirectory(root));
  return report && { runCount: report.runCount, findings: report.findings };
}

/** The result also has the other fields of the JSON report. */
export function readFindingsFile(runDataDirectory: string): LatestFindings | undefined {
  const path = join(runDataDirectory, FINDINGS_FILE);
  if (!existsSync(path)) return undefined;
  const label = '.mockwright/faults/findings.json';
  const report = parseJsonFields(readText(path, label));
  const { runCount, findings } = report;
  if (typeof runCount === 'number' && Array.isArray(findings))
    return { ...report, runCount, findings: findings as FaultFinding[] };
  throw new MockwrightError(`${label} is not a faults report. Run "mockwright faults" again.`);
}
