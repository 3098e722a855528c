import { isDeepStrictEqual } from 'node:util';
import type { MockResponse } from '../../../core/respond/response.js';
import { decompress } from '../../../formats/compression.js';
import { getHeaderValues } from '../../../support/headers.js';
import { isRecord } from '../../../support/objects.js';
import type { BodyEdit, BodyPath } from '../run-types.js';

export function getDecodedBody({ body, headers }: MockResponse): Buffer {
  return decompress(body, getHeaderValues(headers, 'content-encoding').join()) ?? body;
}

/**
 * Returns `value` with `edit` applied wherever its path exists. It returns `value` itself if
 * nothing changes, and never mutates it.
 */
export function applyBodyEdit(value: unknown, edit: BodyEdit, depth: number = 0): unknown {
  const key = edit.path[depth];
  if (key === undefined) return isDeepStrictEqual(value, edit.value) ? value : edit.value;
  if (key === null) {
    if (!Array.isArray(value)) return value;
    const items = value.map((item) => applyBodyEdit(item, edit, depth + 1));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (!isRecord(value) || !Object.hasOwn(value, key)) return value;
  const editedValue = applyBodyEdit(value[key], edit, depth + 1);
  if (editedValue === value[key]) return value;
  const entries = Object.entries({ ...value, [key]: editedValue });
  return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
}

/** For example, `items[].price`, or `body` for an empty `path`. */
export function formatBodyPath(path: BodyPath): string {
  const text = path.map((key) => (key === null ? '[]' : `.${key}`)).join('');
  return text.replace(/^\./, '') || 'body';
}
