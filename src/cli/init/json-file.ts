import { applyEdits, modify, parse, printParseErrorCode } from 'jsonc-parser';
import type { ParseError } from 'jsonc-parser';
import { detectLayout } from '../../storage/json-edit.js';
import { MockwrightError } from '../../support/errors.js';
import { getLineNumber } from '../../support/json.js';
import { isRecord } from '../../support/objects.js';

/** Parses an editor's JSON file, which may have comments and trailing commas, or be empty. */
export function parseJsonObject(text: string, file: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown =
    parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [error] = errors;
  if (!error && isRecord(value)) return value;
  const line = getLineNumber(text, error?.offset ?? 0);
  const errorDetail = error
    ? `is not JSON (${printParseErrorCode(error.error)})`
    : 'is not an object';
  throw new MockwrightError(
    `${file}:${line}: this ${errorDetail}. Fix it, and run init again. Nothing was changed.`,
  );
}

/** Returns `text` with `value` at `path`, and preserves the other formatting and comments. */
export function setJsonValue(text: string, path: readonly string[], value: unknown): string {
  const { lineBreak, indentUnit } = detectLayout(text);
  const formattingOptions = {
    eol: lineBreak,
    insertSpaces: indentUnit !== '\t',
    tabSize: indentUnit.length,
  };
  // Inserts first if there are comments: an appended property would take the previous one's
  // trailing comment.
  const hasComments = /\s\/[/*]/.test(text);
  const getInsertionIndex = (names: string[]): number => (hasComments ? 0 : names.length);
  const documentText = text.includes('{')
    ? text
    : `${text.trim() && text + lineBreak}{}${lineBreak}`;
  return applyEdits(
    documentText,
    modify(documentText, [...path], value, { formattingOptions, getInsertionIndex }),
  );
}
