import type { Command } from 'commander';
import type { CleanupChange } from '../../features/record/cleanup/changes.js';
import { createCleanedScenario } from '../../features/record/cleanup/create-cleaned-scenario.js';
import type { CleanupReport } from '../../features/record/cleanup/create-cleaned-scenario.js';
import { createTerminalProgress } from '../../features/record/progress.js';
import { escapeControlCharacters, formatCount } from '../../support/text.js';
import { createOfflineHost, printJson, printLine } from '../command.js';

interface CleanupFlags {
  root?: string;
  scenario?: string;
  targetScenario?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** Does not apply to `--dry-run`, which lists every change. */
const MAX_DISPLAYED_CHANGES = 40;

export function defineCommand(command: Command): void {
  command
    .description('convert a recorded scenario into a new one that also matches new ids')
    .option('--scenario <name>', 'the recorded scenario (default: "default")')
    .option('--target-scenario <name>', 'the new scenario (default: the same name with "-clean")')
    .option('--dry-run', 'show each change, and write nothing')
    .option('--json', 'print the report as JSON')
    .action(runCleanup);
}

function runCleanup({
  targetScenario: target,
  dryRun = false,
  json,
  ...options
}: CleanupFlags): void {
  const host = createOfflineHost({ ...options, persist: true });
  const report = createCleanedScenario(host, {
    target,
    dryRun,
    progress: createTerminalProgress(),
  });
  if (json) printJson({ dryRun, ...report });
  else printLine(escapeControlCharacters(describeReport(report, dryRun)));
}

function describeChange({ change, mapping, why, templates = [] }: CleanupChange): string {
  return [
    `${mapping}: ${change}, as ${why}`,
    ...templates.map((template) => `  template: ${template}`),
  ].join('\n');
}

function describeReport(report: CleanupReport, isDryRun: boolean): string {
  const {
    changes,
    droppedMappingDirectories: droppedDirectories,
    mappingsAfter,
    mappingsBefore,
    replayed,
  } = report;
  const displayedChanges = isDryRun ? changes : changes.slice(0, MAX_DISPLAYED_CHANGES);
  return [
    ...displayedChanges.map(describeChange),
    ...(displayedChanges.length < changes.length
      ? [`And ${changes.length - displayedChanges.length} more, which --dry-run lists.`]
      : []),
    `Replayed ${formatCount(replayed, 'recorded request')}; each got the same status and body.`,
    `${isDryRun ? 'Would write' : 'Wrote'} ${formatCount(mappingsAfter, 'mapping')} to ${report.folder}, from ${mappingsBefore} in "${report.sourceScenario}".`,
    ...(droppedDirectories.length > 0 ? [`Not copied: ${droppedDirectories.join(', ')}.`] : []),
  ].join('\n');
}
