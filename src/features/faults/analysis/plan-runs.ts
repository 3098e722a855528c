import type { OperationUsage, StackFrame, Variant } from '../run-types.js';
import type { SuiteTest } from './suite.js';

/** One run of one test, with one variant of one operation. */
export interface VariantRun {
  test: SuiteTest;
  usage: OperationUsage;
  variant: Variant;
}

export function getFrameKey({ file, line }: StackFrame): string {
  return `${file}:${line}`;
}

/** Equal for the runs that send one variant to one path through the app. */
export function getCodePathKey({ usage, variant }: VariantRun): string {
  return [usage.operation, variant.name, ...usage.callFrames.map(getFrameKey)].join('\n');
}

/**
 * Returns every run of `tests`, in the order in which a limited budget should be spent: each path
 * through the app before a second test of one, and each operation before a second variant of one.
 */
export function planRuns(tests: Iterable<SuiteTest>): VariantRun[] {
  const countsByCodePath = new Map<string, number>();
  const rankedRuns = [];
  // A test whose own stubs send a failure often ends before the code that handles a success.
  const orderedTests = [...tests].toSorted(
    (left, right) => Number(left.record.hasFailedResponse) - Number(right.record.hasFailedResponse),
  );
  for (const test of orderedTests) {
    for (const usage of test.record.usages) {
      const groups = Map.groupBy(usage.variants, ({ type }) => type === 'edit');
      for (const [variantRank, variant] of groups.values().flatMap((group) => group.entries())) {
        const run = { test, usage, variant };
        const key = getCodePathKey(run);
        const repetition = countsByCodePath.get(key) ?? 0;
        countsByCodePath.set(key, repetition + 1);
        rankedRuns.push({ run, repetition, variantRank });
      }
    }
  }
  return rankedRuns
    .sort(
      (left, right) => left.repetition - right.repetition || left.variantRank - right.variantRank,
    )
    .map(({ run }) => run);
}
