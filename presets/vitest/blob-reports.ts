import type { RunnerTestFile } from 'vitest';
import type { Reporter, TestModule, Vitest } from 'vitest/node';
import type { ShardFile } from '../../src/features/coverage/run/shard-file.js';

export type RunEndListener = (
  ...args: Parameters<NonNullable<Reporter['onTestRunEnd']>>
) => Promise<void>;

const META_KEY = 'mockwrightCoverage';

/** A blob report has no field for a plugin's data, but contains the `meta` of each test file. */
export function embedShardFile(testModule: TestModule, file: ShardFile): void {
  Reflect.set(testModule.meta(), META_KEY, JSON.stringify(file));
}

export function readShardFiles(testFiles: readonly RunnerTestFile[]): ShardFile[] {
  return testFiles.flatMap(({ meta }) => {
    const text: unknown = Reflect.get(meta, META_KEY);
    return typeof text === 'string' ? (JSON.parse(text) as ShardFile) : [];
  });
}

/**
 * Vitest calls its reporters concurrently, so this makes each blob reporter await `listener`.
 * Returns whether there is a blob reporter.
 */
export function runBeforeBlobReporters(vitest: Vitest, listener: RunEndListener): boolean {
  const blobReporters = (Reflect.get(vitest, 'reporters') as Reporter[]).filter(
    (reporter) => reporter.constructor?.name === 'BlobReporter',
  );
  for (const reporter of blobReporters) {
    const writeBlob = reporter.onTestRunEnd?.bind(reporter);
    reporter.onTestRunEnd = async (...args) => {
      await listener(...args);
      await writeBlob?.(...args);
    };
  }
  return blobReporters.length > 0;
}
