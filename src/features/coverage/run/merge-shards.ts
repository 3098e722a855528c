import { basename, join, resolve } from 'node:path';
import { isDirectory } from '../../../storage/files.js';
import { MockwrightError } from '../../../support/errors.js';
import { readdirSync } from '../../../support/file-system.js';
import { escapeControlCharacters } from '../../../support/text.js';
import { getReportSignature, mergeReports } from '../merge.js';
import { computePathDigest, getCurrentRunId } from './run-identity.js';
import { readShardFile, SHARD_FILE_PATTERN } from './shard-file.js';
import type { ShardFile } from './shard-file.js';

/** The merged reports, or the reason that the shards are not one complete run. */
export type ShardMergeResult = { mocks: ShardFile['mocks'] } | { errorMessage: string };

const RERUN_ADVICE = 'Old data is never counted: empty the directory and run every shard again.';

/**
 * Reads recursively and includes hidden directories: CI systems put each artifact in a
 * subdirectory, and `.mockwright` is hidden.
 */
function readShards(directory: string): ShardFile[] {
  if (!isDirectory(directory))
    throw new MockwrightError(
      `"${directory}" is not a directory. Pass --merge the directory that contains the shard files.`,
      'not-found',
    );
  const files = readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((path) => SHARD_FILE_PATTERN.test(basename(path)))
    .map((path) => readShardFile(join(directory, path)));
  const uniqueFiles = new Map(files.map((file) => [JSON.stringify(file), file]));
  return [...uniqueFiles.values()].sort((left, right) => left.shard.index - right.shard.index);
}

function formatShardName({ shard }: ShardFile): string {
  return `${shard.index}/${shard.count}`;
}

function findDuplicateShard(files: readonly ShardFile[]): string | undefined {
  const duplicate = files.find(({ shard }, index) => files[index - 1]?.shard.index === shard.index);
  return duplicate && `Shard ${formatShardName(duplicate)} occurs twice, with different data.`;
}

function findMixedRuns(
  files: readonly ShardFile[],
  first: ShardFile,
  rootDirectory: string,
): string | undefined {
  const runId = getCurrentRunId();
  const digests = new Map<string, string>();
  for (const file of files) {
    if (file.shard.count !== first.shard.count || file.runId !== first.runId)
      return `Shards ${formatShardName(first)} and ${formatShardName(file)} come from different runs.`;
    if (runId && file.runId && file.runId !== runId)
      return `Shard ${formatShardName(file)} has the run ID ${file.runId}, but the current run ID is ${runId}.`;
    for (const [path, digest] of Object.entries(file.inputs)) {
      if ((digests.get(path) ?? digest) !== digest)
        return `The shards ran with different versions of ${path}.`;
      digests.set(path, digest);
    }
  }
  return findChangedInput(digests, rootDirectory);
}

/**
 * Returns an error message if a file no longer has its digest in `digests`. Skips the check if none
 * of the files exists, as in a CI job without a checkout.
 */
function findChangedInput(
  digests: ReadonlyMap<string, string>,
  rootDirectory: string,
): string | undefined {
  const currentDigests = new Map(
    digests.keys().map((path) => [path, computePathDigest(resolve(rootDirectory, path))]),
  );
  if (!currentDigests.values().some(Boolean)) return undefined;
  const changed = digests.keys().find((path) => currentDigests.get(path) !== digests.get(path));
  return changed && `${changed} has changed since the shards ran.`;
}

function listMissingShards(files: readonly ShardFile[], count: number): string[] {
  const presentIndexes = new Set(files.map(({ shard }) => shard.index));
  return Array.from({ length: count }, (_item, index) => index + 1)
    .filter((index) => !presentIndexes.has(index))
    .map((index) => `${index}/${count}`);
}

function createMissingShardsResult(names: readonly string[], advice: string): ShardMergeResult {
  const subject = names.length === 1 ? `Shard ${names[0]} is` : `Shards ${names.join(', ')} are`;
  return { errorMessage: `${subject} missing. Run every shard, and ${advice}` };
}

function createMixedRunsResult(message: string): ShardMergeResult {
  return { errorMessage: `${escapeControlCharacters(message)} ${RERUN_ADVICE}` };
}

export function mergeShards(directory: string): ShardMergeResult {
  const files = readShards(directory);
  const [first] = files;
  if (!first)
    return {
      errorMessage: `Every shard is missing: "${directory}" contains no file such as shard-1-of-2.json. A run with --shard writes one to .mockwright/coverage/shards.`,
    };
  const mixedRunError = findMixedRuns(files, first, '.') ?? findDuplicateShard(files);
  if (mixedRunError) return createMixedRunsResult(mixedRunError);
  const missingShards = listMissingShards(files, first.shard.count);
  if (missingShards.length === 0) return mergeShardReports(files);
  return createMissingShardsResult(
    missingShards,
    "copy each one's file from .mockwright/coverage/shards to the --merge directory.",
  );
}

/**
 * Merges the `files` from `reportCount` reports of the runner. A report with no test file carries no
 * shard file. A CI matrix may run one shard several times, and with several shard counts.
 */
export function mergeEmbeddedShards(
  files: readonly ShardFile[],
  reportCount: number,
  rootDirectory: string,
): ShardMergeResult {
  if (files.length === 0)
    return {
      errorMessage:
        'No report contains coverage data. Run every shard with the configuration that has the option "coverage".',
    };
  const missingShards: string[] = [];
  for (const [count, group] of Map.groupBy(files, ({ shard }) => shard.count)) {
    const mixedRunError = findMixedRuns(group, group[0] as ShardFile, rootDirectory);
    if (mixedRunError) return createMixedRunsResult(mixedRunError);
    missingShards.push(...listMissingShards(group, count));
  }
  if (missingShards.length <= reportCount - files.length) return mergeShardReports(files);
  return createMissingShardsResult(
    missingShards,
    "copy each one's report to the merged directory.",
  );
}

function mergeShardReports(files: readonly ShardFile[]): ShardMergeResult {
  const mocksByName = Map.groupBy(
    files.flatMap(({ mocks }) => mocks),
    ({ name }) => name,
  );
  const reportsByName = new Map(
    mocksByName.entries().map(([name, mocks]) => [name, mocks.map(({ report }) => report)]),
  );
  if (reportsByName.size === 0)
    return { errorMessage: 'No shard ran a test, so there is nothing to gate.' };
  if (reportsByName.values().some((reports) => new Set(reports.map(getReportSignature)).size > 1))
    return { errorMessage: `The shards had different operations or thresholds. ${RERUN_ADVICE}` };
  return {
    mocks: [...reportsByName].map(([name, reports]) => ({ name, report: mergeReports(reports) })),
  };
}
