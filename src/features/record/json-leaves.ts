import { visit } from 'jsonc-parser';
import { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import type { FieldPath } from '../../support/validation.js';

/**
 * A primitive value or property name in JSON text. `offset` allows replacing it without
 * reformatting the rest.
 */
export interface JsonLeaf {
  /** For a property name, the path of that property's value. */
  path: FieldPath;
  value: string | number | boolean | null;
  /** The token's raw JSON text. */
  rawText: string;
  offset: number;
  isPropertyName: boolean;
}

/** Returns the parsed value if `text` is a strict JSON object or array, otherwise `undefined`. */
export function parseJsonDocument(text: string): object | undefined {
  if (!/^[ \t\r\n]*[{[]/.test(text)) return undefined;
  const { json } = new LazyParsedValue(text);
  return 'source' in json && json.source === text ? (json.value as object) : undefined;
}

/** Returns the leaves in document order. `parseJsonDocument` must accept `text`. */
export function listJsonLeaves(text: string): JsonLeaf[] {
  const leaves: JsonLeaf[] = [];
  const addLeaf = (
    path: FieldPath,
    value: JsonLeaf['value'],
    offset: number,
    length: number,
    isName: boolean,
  ): void => {
    leaves.push({
      path,
      value,
      rawText: text.slice(offset, offset + length),
      offset,
      isPropertyName: isName,
    });
  };
  visit(text, {
    onObjectProperty: (name, offset, length, _line, _column, path) =>
      addLeaf([...path(), name], name, offset, length, true),
    onLiteralValue: (value, offset, length, _line, _column, path) =>
      addLeaf(path(), value as JsonLeaf['value'], offset, length, false),
  });
  return leaves;
}

/** Replaces each leaf of `text` with the raw JSON text that `rewriteLeaf` returns for it. */
export function rewriteJsonLeaves(
  text: string,
  rewriteLeaf: (leaf: JsonLeaf, index: number, leaves: readonly JsonLeaf[]) => string,
): string {
  let result = '';
  let copiedLength = 0;
  listJsonLeaves(text).forEach((leaf, index, leaves) => {
    const source = rewriteLeaf(leaf, index, leaves);
    if (source === leaf.rawText) return;
    result += text.slice(copiedLength, leaf.offset) + source;
    copiedLength = leaf.offset + leaf.rawText.length;
  });
  return result + text.slice(copiedLength);
}

/** Returns the last property name in `path`; for an array item, that is the array's name. */
export function getFieldName(path: FieldPath): string {
  return path.findLast((key) => typeof key === 'string') ?? '';
}
