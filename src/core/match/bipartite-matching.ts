/**
 * Returns whether each item of `expected` can be assigned a distinct item of `actual` for which
 * `isMatch` is true (bipartite matching with augmenting paths).
 */
export function canPairItems<Expected, Actual>(
  expected: readonly Expected[],
  actual: readonly Actual[],
  isMatch: (expected: Expected, actual: Actual) => boolean,
): boolean {
  const expectedByActualIndex = new Map<number, Expected>();
  const assignItem = (item: Expected, startIndex: number, visitedIndexes: Set<number>): boolean => {
    // Tries unassigned indexes first, from `startIndex`, so equally ordered arrays need one pass.
    for (let offset = 0; offset < actual.length; offset++) {
      const index = (startIndex + offset) % actual.length;
      if (expectedByActualIndex.has(index) || !isMatch(item, actual[index] as Actual)) continue;
      expectedByActualIndex.set(index, item);
      return true;
    }
    for (const [index, assignedItem] of expectedByActualIndex) {
      if (visitedIndexes.has(index) || !isMatch(item, actual[index] as Actual)) continue;
      visitedIndexes.add(index);
      if (!assignItem(assignedItem, index, visitedIndexes)) continue;
      expectedByActualIndex.set(index, item);
      return true;
    }
    return false;
  };
  return (
    expected.length <= actual.length &&
    expected.every((item, index) => assignItem(item, index, new Set()))
  );
}
