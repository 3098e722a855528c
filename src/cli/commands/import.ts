import type { Command } from 'commander';
import { importHar } from '../../features/record/import-har.js';
import { createTerminalProgress } from '../../features/record/progress.js';
import { formatRecordingSummary } from '../../features/record/summary.js';
import { printJson, printLine } from '../command.js';
import {
  addRecordingFlags,
  collectNames,
  resolveTargetDirectory,
  toRecordingRules,
} from '../recording-flags.js';
import type { RecordingFlags } from '../recording-flags.js';

interface ImportFlags extends RecordingFlags {
  host?: string[];
  includeStatic?: boolean;
}

export function defineCommand(command: Command): void {
  addRecordingFlags(command)
    .description('convert a HAR file into mappings, with secrets redacted')
    .argument('<file>', 'a HAR file from Chrome, Firefox or Playwright')
    .option(
      '--host <host>',
      'import only this host, as in api.example.com or *.example.com',
      collectNames,
    )
    .option('--include-static', 'also import pages, scripts, styles, images and fonts')
    .action(runImport);
}

function runImport(file: string, flags: ImportFlags): void {
  const { host: hosts, includeStatic, dryRun } = flags;
  const options = {
    ...toRecordingRules(flags),
    hosts,
    includeStatic,
    dryRun,
    progress: createTerminalProgress(),
  };
  const summary = importHar(file, resolveTargetDirectory(flags), options);
  if (flags.json) return printJson({ dryRun: dryRun === true, ...summary });
  printLine(formatRecordingSummary(summary, dryRun));
  if (summary.hosts.length > 1)
    printLine(
      `They come from ${summary.hosts.join(', ')}. Use --host to select among these hosts.`,
    );
}
