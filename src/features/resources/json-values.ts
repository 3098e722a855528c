import { parseWithNumbers } from '../../formats/json/json-numbers.js';
import { isRecord } from '../../support/objects.js';
import type { ResourceItem } from './types.js';

// An item is JSON data, except that an integer beyond 2^53, such as a 64-bit ID, is a
// `JSON.rawJSON` value, so that a response has the digits that were stored.

export function isItemObject(value: unknown): value is ResourceItem {
  return isRecord(value) && !JSON.isRawJSON(value);
}

/** Whether `text` may contain an integer that `JSON.parse` would round. */
export function mayContainLongInteger(text: string): boolean {
  return /\d{16}/.test(text);
}

/** Parses `text`, which must be a JSON number. */
export function parseNumber(text: string): unknown {
  const number = Number(text);
  return /^-?[1-9]\d*$/.test(text) && !Number.isSafeInteger(number) ? JSON.rawJSON(text) : number;
}

/** Parses `text`, which must be valid JSON, and preserves each long integer. */
export function parseItemJson(text: string): unknown {
  return mayContainLongInteger(text) ? parseWithNumbers(text, parseNumber) : JSON.parse(text);
}

/** Returns a deep copy that contains only plain JSON data. A long integer is rounded. */
export function toPlainJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}

/** Returns a string, number or boolean as a URL contains it, or `undefined` for another value. */
export function toScalarText(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return JSON.isRawJSON(value) ? value.rawJSON : undefined;
}

/** Reads only an own property, because `name` may come from a request. */
export function getOwnValue(value: unknown, name: string): unknown {
  return isItemObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

/** Returns `name` in a form in which `per_page`, `perPage` and `Per-Page` are equal. */
export function normalizeName(name: string): string {
  return name.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
}

/**
 * Merges `patch` into a copy of `target`, recursively for objects. `nullHandling` is `remove` in a
 * JSON Merge Patch (RFC 7396).
 */
export function mergeObjects(
  target: ResourceItem,
  patch: ResourceItem,
  nullHandling: 'assign' | 'remove',
): ResourceItem {
  const merged = new Map(Object.entries(target));
  for (const [name, value] of Object.entries(patch)) {
    const previous = merged.get(name);
    if (value === null && nullHandling === 'remove') merged.delete(name);
    else if (!isItemObject(value)) merged.set(name, value);
    else
      merged.set(name, mergeObjects(isItemObject(previous) ? previous : {}, value, nullHandling));
  }
  return Object.fromEntries(merged);
}
