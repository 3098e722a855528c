import { join } from 'node:path';
import { listVisibleEntries } from '../../../storage/files.js';
import { writeRunData } from '../../../storage/run-data.js';
import { rmSync, statSync } from '../../../support/file-system.js';
import type { CoverageMeasurement } from './measure.js';
import { computePathDigests, getCurrentRunId } from './run-identity.js';
import { readShardFile, SHARD_FILE_PATTERN, SHARD_FORMAT_VERSION } from './shard-file.js';
import type { Shard, ShardFile } from './shard-file.js';

const SHARD_DIRECTORY = 'coverage/shards';

/**
 * Lists only the shard files written before this process started, because concurrent shards share
 * the directory.
 */
function listPreviousShards(rootDirectory: string): { name: string; path: string }[] {
  const shardDirectory = join(rootDirectory, '.mockwright', SHARD_DIRECTORY);
  const processStartMs = Date.now() - process.uptime() * 1000;
  return listVisibleEntries(shardDirectory)
    .map(({ name }) => ({ name, path: join(shardDirectory, name) }))
    .filter(
      ({ name, path }) =>
        SHARD_FILE_PATTERN.test(name) &&
        (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? processStartMs) < processStartMs,
    );
}

export function discardShards(rootDirectory: string): void {
  for (const { path } of listPreviousShards(rootDirectory)) rmSync(path, { force: true });
}

function hasRunId(path: string, runId: string): boolean {
  try {
    return readShardFile(path).runId === runId;
  } catch {
    return false;
  }
}

/**
 * Deletes the shard files of previous runs. Without a run ID, an existing file named
 * `shardFileName` means that a new run has started.
 */
function discardStaleShards(rootDirectory: string, shardFileName: string, { count }: Shard): void {
  const runId = getCurrentRunId();
  const previousShards = listPreviousShards(rootDirectory);
  const isNewRun = previousShards.some(({ name }) => name === shardFileName);
  for (const { name, path } of previousShards) {
    const isCurrent =
      name.endsWith(`-of-${count}.json`) && (runId ? hasRunId(path, runId) : !isNewRun);
    if (!isCurrent) rmSync(path, { force: true });
  }
}

export function createShardFile(
  rootDirectory: string,
  shard: Shard,
  measurements: readonly CoverageMeasurement[],
): ShardFile {
  const runId = getCurrentRunId();
  return {
    format: SHARD_FORMAT_VERSION,
    shard: { index: shard.index, count: shard.count },
    runId,
    inputs: computePathDigests(
      runId ? [] : measurements.flatMap(({ inputPaths }) => inputPaths),
      rootDirectory,
    ),
    mocks: measurements.map((measurement) => ({
      name: measurement.name,
      report: measurement.report,
    })),
  };
}

export function writeShard(
  rootDirectory: string,
  shard: Shard,
  measurements: readonly CoverageMeasurement[],
): string {
  const name = `shard-${shard.index}-of-${shard.count}.json`;
  const file = createShardFile(rootDirectory, shard, measurements);
  discardStaleShards(rootDirectory, name, shard);
  return writeRunData(
    join(rootDirectory, '.mockwright'),
    `${SHARD_DIRECTORY}/${name}`,
    JSON.stringify(file),
  );
}
