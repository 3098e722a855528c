export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function toArray<Item>(value: Item | readonly Item[] | undefined): readonly Item[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? (value as Item[]) : [value as Item];
}

export function appendToGroup<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  convert: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, convert(value, key)]),
  );
}

/** Recurses at most `limit` levels and allocates nothing, because it runs on every large body. */
export function isNestedDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (limit < 0) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (isNestedDeeperThan(item, limit - 1)) return true;
    return false;
  }
  const fields = value as Record<string, unknown>;
  for (const name in fields) if (isNestedDeeperThan(fields[name], limit - 1)) return true;
  return false;
}

/** Converts `lists` to an object, in which a list with one item is replaced by that item. */
export function toOneOrMany(
  lists: Iterable<readonly [string, readonly string[]]>,
): Record<string, string | string[]> {
  return Object.fromEntries(
    [...lists].map(([name, values]) => [
      name,
      values.length === 1 ? (values[0] as string) : [...values],
    ]),
  );
}

/** A binary search in the ascending list `sorted`. */
export function countValuesBelow(sorted: readonly number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
