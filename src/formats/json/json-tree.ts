import { createScanner, findNodeAtLocation, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Node, ParseError } from 'jsonc-parser';
import { FileContentError } from '../../support/errors.js';
import { getLineNumber } from '../../support/json.js';
import { countValuesBelow } from '../../support/objects.js';
import type { FieldPath } from '../../support/validation.js';
import { attachSource } from './exact-json.js';
import { toStandardJson } from './lenient-json.js';

const EXACT_FIELDS = new Set(['jsonBody', 'equalToJson']);
/** WireMock ignores the text after the first value, so existing mapping files have extra braces. */
const IGNORED_TRAILER = /^[\s}\],;]*$/;

const SYNTAX_HINTS: Record<string, string> = {
  PropertyNameExpected: 'a quoted name is expected; look for an extra comma before it',
  ValueExpected: 'a value is expected; look for an extra comma before it',
  CommaExpected: 'a comma is missing before this',
  ColonExpected: 'a colon is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected:
    'more content follows the first value; put several mappings in {"mappings": [...]}',
  UnexpectedEndOfString: 'a string is not closed',
  InvalidSymbol: 'this is not JSON; names and text need straight quotes',
  InvalidEscapeCharacter: 'a backslash in a string must be doubled',
  InvalidCharacter: 'a tab or a control character in a string must be escaped',
};

/**
 * Parses JSON as leniently as WireMock does. A syntax error names `label`, the line and the column.
 */
export function parseLenientJson(source: string, label: string): unknown {
  const text = toStandardJson(source, 'keep');
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors);
  const end = tree ? tree.offset + tree.length : 0;
  const canIgnoreTrailer = tree && IGNORED_TRAILER.test(toStandardJson(text.slice(end), 'drop'));
  const error = errors.find(
    ({ error: code, offset }) =>
      offset < end || !canIgnoreTrailer || printParseErrorCode(code) !== 'EndOfFileExpected',
  );
  if (tree && !error) return toValue(tree, text);
  throw createSyntaxError(text, label, error);
}

function createSyntaxError(
  text: string,
  label: string,
  error: ParseError | undefined,
): FileContentError {
  if (text.trim() === '' || !error)
    return new FileContentError(
      { file: label, line: 1 },
      `it is empty. Write a mapping in it, or delete it.`,
    );
  if (text.includes('\0'))
    return new FileContentError(
      { file: label, line: 1 },
      `it is not UTF-8 (it looks like UTF-16). Save it as UTF-8.`,
    );
  const code = printParseErrorCode(error.error);
  const column = error.offset - text.lastIndexOf('\n', error.offset - 1);
  return new FileContentError(
    { file: label, line: getLineNumber(text, error.offset), column },
    `invalid JSON: ${SYNTAX_HINTS[code] ?? code}.`,
  );
}

function toValue(node: Node, text: string): unknown {
  if (node.type === 'array') return node.children?.map((child) => toValue(child, text));
  if (node.type !== 'object') return node.value;
  const entries = (node.children ?? []).map((property) => {
    const [name, child] = property.children as [Node, Node];
    const value = toValue(child, text);
    if (isExactField(name.value as string, node) && typeof value === 'object' && value !== null) {
      attachSource(value, compactJson(text.slice(child.offset, child.offset + child.length)));
    }
    return [name.value as string, value] as const;
  });
  return Object.fromEntries(entries);
}

function isExactField(field: string, parent: Node): boolean {
  const isEvent = parent.parent?.parent?.children?.[0]?.value === 'events';
  const isEntityBody = parent.parent?.children?.[0]?.value === 'body';
  const isMessageBody = parent.parent?.parent?.parent?.children?.[0]?.value === 'message';
  return (
    EXACT_FIELDS.has(field) || ((isEvent || isEntityBody || isMessageBody) && field === 'data')
  );
}

function compactJson(text: string): string {
  const scanner = createScanner(text, true);
  let result = '';
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    // Only numbers and key order are preserved. String escapes are normalized, as in any other
    // body.
    result += token.startsWith('"') ? JSON.stringify(scanner.getTokenValue()) : token;
  }
  return result;
}

/**
 * Parses `source` once, and returns a function that finds the 1-based line of a field. For a
 * missing field, it returns the line of the closest ancestor.
 */
export function createLineFinder(source: string): (path: FieldPath) => number {
  const text = toStandardJson(source, 'keep');
  const tree = parseTree(text);
  const newlineOffsets = [...text.matchAll(/\n/g)].map(({ index }) => index);
  return (path) => {
    for (let length = path.length; tree && length >= 0; length--) {
      const node = findNodeAtLocation(tree, path.slice(0, length));
      if (node) return countValuesBelow(newlineOffsets, node.offset) + 1;
    }
    return 1;
  };
}
