import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import * as v from 'valibot';
import { buildCoverageReport } from '../../features/coverage/build-mock-report.js';
import { THRESHOLD_SCHEMAS } from '../../features/coverage/options.js';
import type { CoverageThresholds } from '../../features/coverage/report-types.js';
import { toMarkdown } from '../../features/coverage/reports/markdown.js';
import {
  failsGate,
  HTML_REPORT_HINT,
  publishReports,
  REPORT_DIRECTORY,
  writeReports,
} from '../../features/coverage/reports/publish.js';
import { toTerminal } from '../../features/coverage/reports/terminal.js';
import type { ReportView } from '../../features/coverage/reports/view.js';
import { mergeShards } from '../../features/coverage/run/merge-shards.js';
import { describeMissingDocument, toReport } from '../../features/coverage/summary.js';
import { getApiOperations } from '../../features/openapi/load.js';
import { attachResourceFiles } from '../../features/resources/attach.js';
import { MockwrightError } from '../../support/errors.js';
import { createOfflineHost, EXIT_CODES, printJson, printLine } from '../command.js';

interface CoverageFlags {
  root?: string;
  openapi?: string[];
  basePath?: string;
  scenario?: string;
  include?: string[];
  ignore?: string[];
  merge?: string;
  minMapped?: number;
  minExercised?: number;
  minResponses?: number;
  maxDrift?: number;
  json?: boolean;
  markdown?: boolean;
  out?: string;
}

function createThresholdParser(measure: keyof CoverageThresholds): (text: string) => number {
  return (text) => {
    const value = /^[\d.]+%?$/.test(text) ? Number(text.replace('%', '')) : text;
    const issue = v.safeParse(THRESHOLD_SCHEMAS[measure], value).issues?.[0];
    if (issue) throw new InvalidArgumentError(`It ${issue.message}`);
    return value as number;
  };
}

export function defineCommand(command: Command): void {
  const mergeOption = new Option('--merge <directory>', 'gate the shard files of a test run');
  const markdownOption = new Option('--markdown', 'print Markdown, for a job summary');
  command
    .description('report how much of the OpenAPI document the mappings and tests cover')
    .option('--openapi <files...>', 'the documents (default: those in <root>/openapi)')
    .option('--base-path <path>', 'the prefix of every path, instead of the one in the document')
    .option('--scenario <name>', 'count only this scenario and those that it extends')
    .option('--include <entries...>', 'the only routes or tags to count, as in "ANY /orders/**"')
    .option('--ignore <routes...>', 'routes to exclude, as in "ANY /internal/**"')
    .addOption(mergeOption.conflicts(['openapi', 'basePath', 'scenario', 'include', 'ignore']))
    .option(
      '--min-mapped <percent>',
      'fail if fewer operations have a mapping',
      createThresholdParser('mapped'),
    )
    .option(
      '--min-exercised <percent>',
      'with --merge: fail if tests called fewer operations',
      createThresholdParser('exercised'),
    )
    .option(
      '--min-responses <percent>',
      'with --merge: fail if tests received fewer statuses',
      createThresholdParser('responses'),
    )
    .option(
      '--max-drift <count>',
      'fail if more mappings match no operation',
      createThresholdParser('drift'),
    )
    .option('--json', 'print JSON')
    .addOption(markdownOption.conflicts('json'))
    .option('--out <directory>', 'write the HTML, JSON and Markdown reports there')
    .action((flags: CoverageFlags) =>
      flags.merge === undefined
        ? checkMappingCoverage(flags)
        : checkShardCoverage(flags.merge, flags),
    );
}

function toThresholds(flags: CoverageFlags): CoverageThresholds {
  const {
    minMapped: mapped,
    minExercised: exercised,
    minResponses: responses,
    maxDrift: drift,
  } = flags;
  const thresholdEntries = Object.entries({ mapped, exercised, responses, drift });
  return Object.fromEntries(thresholdEntries.filter(([, value]) => value !== undefined));
}

async function checkMappingCoverage(flags: CoverageFlags): Promise<void> {
  const { root, scenario, basePath, include, ignore } = flags;
  if (flags.minExercised !== undefined || flags.minResponses !== undefined) {
    throw new MockwrightError(
      '--min-exercised and --min-responses need a test run. Set "coverage" in the Vitest plugin or the Jest preset, or add --merge DIRECTORY after a sharded run.',
    );
  }
  const openapi = flags.openapi?.map((file) => ({ file, basePath })) ?? [{ basePath }];
  const host = createOfflineHost({
    root,
    scenario,
    openapi,
    coverage: { ...toThresholds(flags), include, ignore },
  });
  attachResourceFiles(host, await getApiOperations(host));
  const report = await buildCoverageReport(
    host,
    scenario === undefined ? 'all scenarios' : 'selected scenario',
  );
  if (report.notice === undefined)
    return printReports([{ name: '', report, hasRun: false }], flags);
  if (flags.json) printJson(report);
  throw new MockwrightError(
    report.documents.length === 0 ? describeMissingDocument('--openapi') : report.notice,
  );
}

/** A threshold in `flags` overrides the one that the shards ran with. */
function checkShardCoverage(shardDirectory: string, flags: CoverageFlags): void {
  const mergeResult = mergeShards(shardDirectory);
  if ('errorMessage' in mergeResult) {
    process.stderr.write(`mockwright: ${mergeResult.errorMessage}\n`);
    process.exitCode = EXIT_CODES.checkFailed;
    return;
  }
  const views = mergeResult.mocks.map(({ name, report }) => ({
    name,
    report: toReport(report, { ...report.thresholds, ...toThresholds(flags) }),
    hasRun: true,
  }));
  printReports(views, flags);
  if (flags.out === undefined)
    process.stderr.write(`\n${publishReports(views, resolve(REPORT_DIRECTORY))}\n`);
}

function printReports(
  views: readonly ReportView[],
  { json, markdown, out, merge }: CoverageFlags,
): void {
  const reportsByName = Object.fromEntries(views.map(({ name, report }) => [name, report]));
  if (json) printJson(views.length === 1 ? views[0]?.report : { mocks: reportsByName });
  else printLine(views.map(markdown ? toMarkdown : toTerminal).join('\n\n'));
  if (json || markdown) {
    for (const { message } of views.flatMap(({ report }) => report.shortfalls))
      process.stderr.write(`mockwright: ${message}\n`);
  }
  if (out !== undefined) writeReports(views, resolve(out));
  else if (!json && !markdown && merge === undefined) printLine(`\n${HTML_REPORT_HINT}`);
  if (views.some(failsGate)) process.exitCode = EXIT_CODES.checkFailed;
}
