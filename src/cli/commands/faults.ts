import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import type { Runner } from '../../features/authoring/project.js';
import { findFaults } from '../../features/faults/analysis/find-faults.js';
import type { SearchResult } from '../../features/faults/analysis/find-faults.js';
import { RunScheduler } from '../../features/faults/analysis/run-scheduler.js';
import {
  applyBaseline,
  DEFAULT_BASELINE_FILE,
  readBaseline,
  updateBaseline,
} from '../../features/faults/baseline.js';
import { toMarkdown } from '../../features/faults/reports/markdown.js';
import { publishReports } from '../../features/faults/reports/publish.js';
import { toTerminal } from '../../features/faults/reports/terminal.js';
import { MockwrightError } from '../../support/errors.js';
import { mkdtempSync, rmSync } from '../../support/file-system.js';
import { LIMITS } from '../../support/limits.js';
import { EXIT_CODES, printJson, printLine, waitForStopSignal } from '../command.js';
import { DriverProcess } from '../faults/driver-process.js';
import { ProgressDisplay } from '../faults/progress.js';
import { resolveRunnerCommand, RUNNERS } from '../faults/runner-command.js';
import type { RunnerCommand } from '../faults/runner-command.js';

interface FaultsFlags {
  root?: string;
  runner?: Runner;
  maxFindings: number;
  maxRuns: number;
  baseline?: string;
  updateBaseline?: boolean;
  json?: boolean;
  markdown?: boolean;
}

function createCountParser(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`It must be an integer of at least ${minimum}.`);
  };
}

export function defineCommand(command: Command): void {
  command
    .description('rerun the tests with failures and other valid responses, and report the bugs')
    .argument('[runner arguments...]', 'after --: arguments for Vitest or Jest')
    .addOption(
      new Option('--runner <name>', 'the test runner (default: detected)').choices(RUNNERS),
    )
    .option('--max-findings <count>', 'exit with 1 above this many', createCountParser(0), 0)
    .option(
      '--max-runs <count>',
      'the most runs of one test with one variant',
      createCountParser(1),
      LIMITS.faultRuns,
    )
    .option('--baseline <file>', `the known findings (default: "${DEFAULT_BASELINE_FILE}")`)
    .option('--update-baseline', 'write the findings to the baseline file')
    .option('--json', 'print JSON')
    .addOption(new Option('--markdown', 'print Markdown, for a job summary').conflicts('json'))
    .action(runFaults);
}

async function searchSuite(command: RunnerCommand, maxRunCount: number): Promise<SearchResult> {
  await using cleanups = new AsyncDisposableStack();
  const queueDirectory = mkdtempSync(join(tmpdir(), 'mockwright-faults-'));
  cleanups.defer(() => rmSync(queueDirectory, { recursive: true, force: true }));
  const driver = cleanups.use(new DriverProcess(command, queueDirectory));
  const display = cleanups.use(new ProgressDisplay());
  const scheduler = cleanups.use(
    new RunScheduler(driver, queueDirectory, (progress) => display.update(progress)),
  );
  const search = driver.listFiles().then((files) => findFaults(scheduler, files, maxRunCount));
  const result = await Promise.race([search, waitForStopSignal()]);
  if (result) return result;
  throw new MockwrightError('The run was interrupted, so no report is saved.');
}

async function runFaults(runnerArgs: string[], flags: FaultsFlags): Promise<void> {
  const baselineFile = flags.baseline ?? DEFAULT_BASELINE_FILE;
  const isBaselineRequired = flags.baseline !== undefined && !flags.updateBaseline;
  let baseline = readBaseline(baselineFile, isBaselineRequired);
  const result = await searchSuite(resolveRunnerCommand(flags.runner, runnerArgs), flags.maxRuns);
  if (flags.updateBaseline) baseline = updateBaseline(baselineFile, baseline, result);
  const report = applyBaseline(result, baseline);

  if (flags.json) printJson(report);
  else printLine(flags.markdown ? toMarkdown(report) : toTerminal(report));
  const roots = flags.root === undefined ? result.roots : [...result.roots, resolve(flags.root)];
  process.stderr.write(`\n${publishReports(report, roots)}\n`);
  if (flags.updateBaseline) process.stderr.write(`Baseline: ${baselineFile}\n`);
  if (report.runCount === 0) {
    throw new MockwrightError(
      'Nothing was checked, because no passing test calls a mock. Each test needs setupMock(), mockFixtures() or a preset.',
    );
  }
  if (report.findings.length > flags.maxFindings) process.exitCode = EXIT_CODES.checkFailed;
}
