import { join } from 'node:path';
import { toDisplayPath } from '../../../support/call-site.js';
import { isCi } from '../../../support/ci.js';
import { isMockwrightError } from '../../../support/errors.js';
import { failsGate, publishReports, REPORT_DIRECTORY } from '../reports/publish.js';
import { toTerminal } from '../reports/terminal.js';
import type { ReportView } from '../reports/view.js';
import { disambiguateGateNames } from './gate-registry.js';
import type { GateRegistry } from './gate-registry.js';
import { measureCoverage } from './measure.js';
import type { CoverageMeasurement } from './measure.js';
import { mergeEmbeddedShards } from './merge-shards.js';
import type { Shard, ShardFile } from './shard-file.js';
import { createShardFile, discardShards, writeShard } from './write-shard.js';

/** The test runner's description of the run that has just ended. */
export interface TestRunInfo {
  /** The parent directory of `.mockwright/`. */
  rootDirectory: string;
  shard: Shard | undefined;
  /** Whether the run was filtered or in watch mode. */
  isPartial: boolean;
  /** Set if the user selected projects. A gate whose mock was never started is then skipped. */
  skipsUnusedGates?: boolean;
  /** Stores the run's data in the runner's own report, for `finishMergedRun`. */
  embedShard?: ((file: ShardFile) => void) | undefined;
}

export interface GateResult {
  text: string;
  isFailed: boolean;
}

const PARTIAL_RUN_NOTICE =
  'This was a filtered or watch run, so the thresholds are not enforced. On a CI system, they always are.';

function saveShard(
  measurements: readonly CoverageMeasurement[],
  rootDirectory: string,
  shard: Shard,
): GateResult {
  const file = writeShard(rootDirectory, shard, measurements);
  const text = [
    `API coverage: shard ${shard.index} of ${shard.count} is saved in ${toDisplayPath(file)}.`,
    'Copy the files of all shards to one directory, and check the thresholds with: mockwright coverage --merge DIRECTORY',
  ];
  return { text: text.join('\n'), isFailed: false };
}

function evaluateGates(
  measurements: ShardFile['mocks'],
  { rootDirectory, isPartial }: Pick<TestRunInfo, 'rootDirectory' | 'isPartial'>,
): GateResult {
  const partialRunNotice = isPartial && !isCi() ? PARTIAL_RUN_NOTICE : undefined;
  const views = measurements.map(({ name, report }): ReportView => ({
    name,
    report,
    hasRun: true,
    partialRunNotice,
  }));
  const text = [
    ...views.map(toTerminal),
    partialRunNotice,
    publishReports(views, join(rootDirectory, REPORT_DIRECTORY)),
  ];
  return {
    text: text.filter(Boolean).join('\n\n'),
    isFailed: !partialRunNotice && views.some(failsGate),
  };
}

/**
 * Cleans up after an interrupted run without evaluating the gates. Also deletes previous shard
 * files, so that they cannot be merged as this run's.
 */
export function abandonRun(gates: GateRegistry, rootDirectory: string): void {
  gates.discardData();
  discardShards(rootDirectory);
}

/** Merges the worker data, writes the reports or the shard file, and returns the gate result. */
export async function finishRun(gates: GateRegistry, runInfo: TestRunInfo): Promise<GateResult> {
  try {
    const measurements: CoverageMeasurement[] = [];
    for (const gate of disambiguateGateNames(gates.all)) {
      if (!runInfo.skipsUnusedGates || gates.hasUsedSlot(gate.slots))
        measurements.push(await measureCoverage(gate, gates.dataDirectory));
    }
    runInfo.embedShard?.(
      createShardFile(runInfo.rootDirectory, runInfo.shard ?? { index: 1, count: 1 }, measurements),
    );
    if (runInfo.shard) return saveShard(measurements, runInfo.rootDirectory, runInfo.shard);
    discardShards(runInfo.rootDirectory);
    return evaluateGates(measurements, runInfo);
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return { text: `API coverage cannot be measured. ${error.message}`, isFailed: true };
  } finally {
    gates.discardData();
  }
}

/** Evaluates the gates from the `files` that were embedded in `reportCount` reports of the runner. */
export function finishMergedRun(
  files: readonly ShardFile[],
  reportCount: number,
  rootDirectory: string,
): GateResult {
  const result = mergeEmbeddedShards(files, reportCount, rootDirectory);
  return 'errorMessage' in result
    ? { text: `API coverage cannot be measured. ${result.errorMessage}`, isFailed: true }
    : evaluateGates(result.mocks, { rootDirectory, isPartial: false });
}
