const MAX_CACHE_ENTRIES = 500;
const MAX_KEY_LENGTH = 2000;

/**
 * Caches the results of `compute`. Request data can supply a key, so the entry count and key length
 * are limited.
 */
export function memoize<Result>(compute: (key: string) => Result): (key: string) => Result {
  const cache = new Map<string, Result>();
  return (key) => {
    let result = cache.get(key);
    if (result === undefined) {
      result = compute(key);
      if (cache.size >= MAX_CACHE_ENTRIES) cache.clear();
      if (key.length <= MAX_KEY_LENGTH) cache.set(key, result);
    }
    return result;
  };
}

/** As `memoize`, but returns `undefined` for a key on which `compile` throws. */
export function memoizeIgnoringErrors<Result>(
  compile: (key: string) => Result,
): (key: string) => Result | undefined {
  return memoize((key) => {
    try {
      return compile(key);
    } catch {
      return undefined;
    }
  });
}
