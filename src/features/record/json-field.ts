import { format } from 'jsonc-parser';
import { attachSource, mayChangeWhenParsed } from '../../formats/json/exact-json.js';
import { LIMITS } from '../../support/limits.js';
import { isNestedDeeperThan } from '../../support/objects.js';
import { parseJsonDocument } from './json-leaves.js';

/**
 * Reserves nesting levels for the enclosing mapping, which must stay within `LIMITS.nestingDepth`.
 */
const MAX_FIELD_DEPTH = LIMITS.nestingDepth - 10;

/**
 * Parses `text` for `jsonBody` or `equalToJson`, preserving number precision and key order. Returns
 * `undefined` unless it is an object or array within `MAX_FIELD_DEPTH`.
 */
export function toJsonField(text: string): object | undefined {
  const value = parseJsonDocument(text);
  if (isNestedDeeperThan(value, MAX_FIELD_DEPTH)) return undefined;
  if (value && mayChangeWhenParsed(text)) attachSource(value, text.trim());
  return value;
}

/** Indents `text`, including the preserved source text that `stringifyExact` emits verbatim. */
export function formatJson(text: string): string {
  let result = '';
  let copiedLength = 0;
  for (const edit of format(text, undefined, { insertSpaces: true, tabSize: 2, eol: '\n' })) {
    result += text.slice(copiedLength, edit.offset) + edit.content;
    copiedLength = edit.offset + edit.length;
  }
  return result + text.slice(copiedLength);
}
