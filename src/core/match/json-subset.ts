import { isRecord } from '../../support/objects.js';

/**
 * Returns a copy of the JSON `value` without the properties that `includesName` rejects and the
 * primitives that `includesValue` rejects. The copy still matches `value` as a subset. Arrays match
 * by exact length, so an array with a rejected item is omitted entirely. Returns `undefined` if
 * `value` itself is omitted.
 */
export function filterJsonSubset(
  value: unknown,
  includesName: (name: string) => boolean,
  includesValue: (value: unknown) => boolean,
): unknown {
  const filterChild = (child: unknown): unknown =>
    filterJsonSubset(child, includesName, includesValue);
  if (Array.isArray(value)) {
    const items = value.map(filterChild);
    return items.includes(undefined) ? undefined : items;
  }
  if (!isRecord(value)) return includesValue(value) ? value : undefined;
  const entries = Object.entries(value).map(([name, child]) => [
    name,
    includesName(name) ? filterChild(child) : undefined,
  ]);
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
}
