import * as v from 'valibot';
import { readText } from '../../../storage/files.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { MockwrightError } from '../../../support/errors.js';
import { THRESHOLD_SCHEMAS } from '../options.js';
import type { CoverageReport } from '../report-types.js';

export const SHARD_FORMAT_VERSION = 1;
export const SHARD_FILE_PATTERN = /^shard-\d+-of-\d+\.json$/i;

export interface Shard {
  /** 1-based. */
  index: number;
  count: number;
}

/**
 * A stored format. It contains complete reports, so the merging job needs no configuration or
 * checkout.
 */
export interface ShardFile {
  format: typeof SHARD_FORMAT_VERSION;
  shard: Shard;
  runId?: string | undefined;
  /**
   * Digests of the documents, mappings and test files that the reports depend on, by path, to
   * detect a stale shard. Empty if `runId` is set, which serves that purpose.
   */
  inputs: Record<string, string>;
  mocks: { name: string; report: CoverageReport }[];
}

const stringSchema = v.string();
const stringArraySchema = v.array(stringSchema);
const coverageFieldSchemas = {
  mapped: v.boolean(),
  exercised: v.boolean(),
  mappedBy: stringArraySchema,
};
const operationSchema = v.object({
  ...coverageFieldSchemas,
  method: stringSchema,
  path: stringSchema,
  tags: stringArraySchema,
  responses: v.array(v.object({ ...coverageFieldSchemas, status: stringSchema })),
  mappings: v.array(v.object({ kind: stringSchema, source: stringSchema })),
  tests: v.array(v.object({ file: stringSchema, name: stringSchema })),
});
const reportSchema = v.object({
  operations: v.array(operationSchema),
  drift: v.array(v.object({ method: stringSchema, path: stringSchema, source: stringSchema })),
  documents: v.array(v.object({ file: stringSchema, title: stringSchema })),
  thresholds: v.object(THRESHOLD_SCHEMAS),
});
const shardNumberSchema = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100_000));
const shardFileSchema = v.object({
  format: v.literal(SHARD_FORMAT_VERSION),
  shard: v.object({ index: shardNumberSchema, count: shardNumberSchema }),
  runId: v.optional(stringSchema),
  inputs: v.record(stringSchema, stringSchema),
  mocks: v.array(v.object({ name: stringSchema, report: reportSchema })),
});

export function readShardFile(path: string): ShardFile {
  const label = toDisplayPath(path);
  const parsed = v.safeParse(v.pipe(stringSchema, v.parseJson()), readText(path, label));
  if (parsed.success && v.is(shardFileSchema, parsed.output)) return parsed.output as ShardFile;
  throw new MockwrightError(
    `${label} is corrupt, or was written by a newer version of mockwright. Run that shard again with this version.`,
  );
}
