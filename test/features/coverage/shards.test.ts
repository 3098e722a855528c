import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  mergeEmbeddedShards,
  mergeShards,
} from '../../../src/features/coverage/run/merge-shards.js';
import { createShardFile, writeShard } from '../../../src/features/coverage/run/write-shard.js';
import { toReport } from '../../../src/features/coverage/summary.js';
import { createTempDirectory, writeFiles } from '../../helpers/temp-directory.js';
import { EMPTY_RUN_ID_ENV } from './gated-project.js';

// gate.integration.test.ts covers shards written by real test runners. These tests call `writeShard` directly,
// because each would otherwise need several runner processes.

beforeEach(() => {
  for (const name of Object.keys(EMPTY_RUN_ID_ENV)) vi.stubEnv(name, '');
});
afterEach(() => {
  vi.unstubAllEnvs();
});

/** Writes a shard file with an old modification time, as if a previous process had written it. */
function writePreviousShard(
  directory: string,
  index: number,
  { runId = '', count = 2, mapped = 100 } = {},
) {
  vi.stubEnv('MOCKWRIGHT_RUN_ID', runId);
  const report = toReport({ operations: [], drift: [], documents: [] }, { mapped });
  utimesSync(writeShard(directory, { index, count }, [{ name: '', report, inputPaths: [] }]), 1, 1);
}

test('without a run ID, rerunning a shard discards the other shards', () => {
  const directory = createTempDirectory();
  for (const index of [1, 2, 1]) writePreviousShard(directory, index);

  expect(mergeShards(directory)).toEqual({
    errorMessage: expect.stringContaining('Shard 2/2 is missing'),
  });
});

test('a job that is retried within one CI run preserves the other shards', () => {
  const directory = createTempDirectory();
  for (const index of [1, 2, 1]) writePreviousShard(directory, index, { runId: '7' });

  expect(mergeShards(directory)).toHaveProperty('mocks');
});

test.each([
  [{ runId: '6' }, { runId: '7' }, 'come from different runs'],
  [{ count: 3 }, {}, 'come from different runs'],
  [{ mapped: 90 }, {}, 'different operations or thresholds'],
])('rejects merging %j with %j', (first, second, expectedMessage) => {
  const directory = createTempDirectory();
  writePreviousShard(join(directory, 'a'), 2, second);
  writePreviousShard(join(directory, 'b'), 1, first);

  expect(mergeShards(directory)).toEqual({
    errorMessage: expect.stringContaining(expectedMessage),
  });
});

test('rejects a complete set of shards cached from a previous CI run', () => {
  const directory = createTempDirectory();
  for (const index of [1, 2]) writePreviousShard(directory, index, { runId: '6' });
  vi.stubEnv('MOCKWRIGHT_RUN_ID', '7');

  expect(mergeShards(directory)).toEqual({
    errorMessage: expect.stringContaining('has the run ID 6, but the current run ID is 7'),
  });
});

test('reports an empty directory and a corrupt file', () => {
  const directory = createTempDirectory();
  expect(mergeShards(directory)).toEqual({
    errorMessage: expect.stringContaining('Every shard is missing'),
  });

  writeFiles(directory, { 'shard-1-of-1.json': '{"format":1,' });
  expect(() => mergeShards(directory)).toThrow('shard-1-of-1.json is corrupt');
});

test.each([
  ['an empty last shard', ['1/2'], 2, undefined],
  ['a matrix of shards', ['1/2', '2/2', '1/2', '2/2', '1/1'], 5, undefined],
  ['a repeated shard in place of another', ['1/2', '1/2'], 2, 'Shard 2/2 is missing'],
  ['a report of a previous run', ['1/1', '3/3'], 2, 'Shards 1/3, 2/3 are missing'],
  ['no coverage data', [], 2, 'No report contains coverage data'],
])('merges blob reports with %s', (_title, shardNames, reportCount, expectedMessage) => {
  const report = toReport({ operations: [], drift: [], documents: [] }, {});
  const files = shardNames.map((name) => {
    const [index, count] = name.split('/').map(Number) as [number, number];
    return createShardFile('.', { index, count }, [{ name: '', report, inputPaths: [] }]);
  });

  expect(mergeEmbeddedShards(files, reportCount, '.')).toEqual(
    expectedMessage
      ? { errorMessage: expect.stringContaining(expectedMessage) }
      : { mocks: [{ name: '', report }] },
  );
});
