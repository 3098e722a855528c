import { resolve } from 'node:path';
import * as v from 'valibot';
import { createLineFinder, parseLenientJson } from '../../formats/json/json-tree.js';
import { readText } from '../../storage/files.js';
import { writeAtomically } from '../../storage/write.js';
import { FileContentError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import { formatJsonFile } from '../../support/json.js';
import { describeFieldError, findFieldError } from '../../support/validation.js';
import { compareTexts } from './analysis/find-faults.js';
import type { SearchResult } from './analysis/find-faults.js';
import { FINDING_KINDS } from './latest-findings.js';
import type { BaselineEntry, FaultsReport } from './report-types.js';

export const DEFAULT_BASELINE_FILE = 'mockwright.faults.json';

function describeObjectIssue({ expected }: v.LooseObjectIssue): string {
  return expected === 'Object' ? 'must be an object.' : 'is required.';
}

/** An entry may have more fields, such as a `note`, which an update preserves. */
const baselineSchema = v.looseObject(
  {
    findings: v.array(
      v.looseObject(
        {
          id: v.string(),
          kind: v.picklist(FINDING_KINDS),
          operation: v.string(),
          variant: v.string(),
          test: v.string(),
          file: v.string(),
        },
        describeObjectIssue,
      ),
    ),
  },
  describeObjectIssue,
);

/** Returns no entries if `file` does not exist, unless `isRequired`. */
export function readBaseline(file: string, isRequired: boolean): BaselineEntry[] {
  if (!isRequired && !existsSync(file)) return [];
  const text = readText(resolve(file), file);
  if (text.trim() === '') return [];
  const value = parseLenientJson(text, file);
  const error = findFieldError(baselineSchema, value);
  if (!error) return (value as { findings: BaselineEntry[] }).findings;
  throw new FileContentError(
    { file, line: createLineFinder(text)(error.path) },
    `${describeFieldError(error).trim()} Correct it, or delete the file and run with --update-baseline.`,
  );
}

/** An entry that this run has not tried, because of a filter or `--max-runs`, is not fixed. */
function listFixedEntries(
  entries: readonly BaselineEntry[],
  { report, conclusiveRuns }: SearchResult,
): BaselineEntry[] {
  const foundIds = new Set(report.findings.map(({ id }) => id));
  const triedKeys = new Set(
    conclusiveRuns.map(({ test: { reference }, usage, variant }) =>
      JSON.stringify([reference.file, reference.test, usage.operation, variant.name]),
    ),
  );
  return entries.filter(
    ({ id, file, test, operation, variant }) =>
      !foundIds.has(id) &&
      (triedKeys.has(JSON.stringify([file, test, operation, variant])) || !existsSync(file)),
  );
}

export function applyBaseline(
  result: SearchResult,
  entries: readonly BaselineEntry[],
): FaultsReport {
  const knownIds = new Set(entries.map(({ id }) => id));
  const { findings } = result.report;
  return {
    ...result.report,
    findings: findings.filter(({ id }) => !knownIds.has(id)),
    knownFindings: findings.filter(({ id }) => knownIds.has(id)),
    fixedFindings: listFixedEntries(entries, result),
  };
}

/** Adds the findings of `result` to `file`, removes the fixed ones, and returns the new entries. */
export function updateBaseline(
  file: string,
  entries: readonly BaselineEntry[],
  result: SearchResult,
): BaselineEntry[] {
  const fixedEntries = new Set(listFixedEntries(entries, result));
  const entriesById = new Map(
    entries.filter((entry) => !fixedEntries.has(entry)).map((entry) => [entry.id, entry]),
  );
  for (const { id, kind, operation, variant, test, file: testFile } of result.report.findings)
    entriesById.set(id, {
      ...entriesById.get(id),
      id,
      kind,
      operation,
      variant,
      test,
      file: testFile,
    });
  const findings = [...entriesById.values()].sort((left, right) =>
    compareTexts(`${left.operation} ${left.id}`, `${right.operation} ${right.id}`),
  );
  writeAtomically(resolve(file), file, formatJsonFile({ findings }));
  return findings;
}
