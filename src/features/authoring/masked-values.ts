import { rewriteValues } from '../../core/mapping/rewrite-values.js';
import { isBinary } from '../../core/match/difference.js';
import type { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import { MockwrightError } from '../../support/errors.js';
import { MASK, MASK_OR_TRUNCATION_MARKER, maskAndTruncate, maskValue } from '../../support/mask.js';
import { isRecord, mapValues } from '../../support/objects.js';
import { findSecrets } from '../../support/secrets/find-secrets.js';
import { formatPath } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';

const MASK_CONTEXT_CHARACTERS = 8;

export interface BodySummary {
  body?: string;
  bodyBytes?: number;
  bodyTruncated?: boolean;
  bodyIsBinary?: true;
}

/** Returns the body masked and truncated to `maxLength`. A binary body yields only its size. */
export function summarizeBody(
  content: LazyParsedValue | undefined,
  maxLength: number,
): BodySummary {
  if (!content || content.bytes.length === 0) return {};
  const bodyBytes = content.bytes.length;
  if (isBinary(content)) return { bodyBytes, bodyIsBinary: true };
  const { text } = content;
  return {
    body: maskAndTruncate(text, maxLength),
    bodyBytes,
    bodyTruncated: text.length > maxLength,
  };
}

/** Masks the credentials in `pattern`, and truncates each string in it to `maxLength`. */
export function maskPattern(pattern: unknown, maxLength: number): unknown {
  return rewriteValues(pattern, (value, isSecret) => {
    if (isSecret) return maskValue(String(value));
    return typeof value === 'string' ? maskAndTruncate(value, maxLength) : value;
  });
}

/**
 * Returns `edited` with the secrets of `original` in place of the masks that `maskPattern` put
 * there. A mask at any other path remains.
 */
export function restoreMaskedValues(
  edited: unknown,
  original: unknown,
  masked: unknown = maskPattern(original, Infinity),
): unknown {
  const restoreChild = (child: unknown, key: string | number): unknown =>
    restoreMaskedValues(
      child,
      Reflect.get(Object(original), key),
      Reflect.get(Object(masked), key) ?? null,
    );
  if (typeof edited === 'object' && !JSON.stringify(edited).includes(MASK)) return edited;
  if (Array.isArray(edited)) {
    const maskedItems: unknown[] = Array.isArray(masked) ? masked : [];
    return edited.map((item: unknown, index) =>
      JSON.stringify(item).includes(MASK)
        ? restoreChild(item, findOriginalIndex(edited, index, maskedItems))
        : item,
    );
  }
  if (isRecord(edited)) return mapValues(edited, restoreChild);
  if (typeof edited !== 'string' || !edited.includes(MASK)) return edited;
  if (edited === masked) return original;
  return typeof original === 'string' ? restoreMasksInText(edited, original) : edited;
}

/** Returns the index that an item had before the edit, or -1 if a removal makes that ambiguous. */
function findOriginalIndex(edited: unknown[], index: number, maskedItems: unknown[]): number {
  const itemText = JSON.stringify(edited[index]);
  const equalIndexes = [...maskedItems.keys()].filter(
    (candidate) => JSON.stringify(maskedItems[candidate]) === itemText,
  );
  if (equalIndexes.length === 1) return equalIndexes[0] as number;
  return edited.length < maskedItems.length ? -1 : index;
}

/** Restores each mask of an edited text that follows the same characters as its secret did. */
function restoreMasksInText(edited: string, original: string): string {
  const spans = findSecrets(original);
  const parts = edited.split(MASK);
  if (parts.length !== spans.length + 1) return edited;
  const restoredParts = spans.map(({ start, end, jsonNumber }, index) => {
    const contextStart = Math.max(start - MASK_CONTEXT_CHARACTERS, spans[index - 1]?.end ?? 0);
    const part = parts[index] as string;
    const isUnmoved = !jsonNumber && part.endsWith(original.slice(contextStart, start));
    return part + (isUnmoved ? original.slice(start, end) : MASK);
  });
  return restoredParts.join('') + parts.at(-1);
}

/**
 * Throws if `value` contains a mask or truncation marker, as when it was copied from a tool result.
 * A marker that `previous` has at the same path is allowed, because recorded mappings contain
 * masks.
 */
export function assertNotMaskedOrTruncated(
  value: unknown,
  previous?: unknown,
  path: FieldPath = [],
): void {
  if (typeof value === 'object' && value !== null) {
    for (const [key, child] of Object.entries(value)) {
      const childPath = [...path, Array.isArray(value) ? Number(key) : key];
      assertNotMaskedOrTruncated(child, Reflect.get(Object(previous), key), childPath);
    }
  }
  const marker = typeof value === 'string' ? MASK_OR_TRUNCATION_MARKER.exec(value)?.[0] : undefined;
  if (marker === undefined || (typeof previous === 'string' && previous.includes(marker))) return;
  throw new MockwrightError(
    `${formatPath(path)} contains "${marker}", which marks a masked or truncated value and is not what was sent. ` +
      'Omit that part, match it with "contains" or "matches", or use the real value.',
  );
}
