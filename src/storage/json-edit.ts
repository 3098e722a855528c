import { createScanner, parseTree } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { stringifyExact } from '../formats/json/exact-json.js';
import { toSameLengthJson } from '../formats/json/lenient-json.js';

// These edits modify only the tokens that change. jsonc-parser's `modify` removes the comments next
// to a value that it deletes, and cannot parse single quotes.

export interface JsonLayout {
  lineBreak: string;
  /** One level of indentation. */
  indentUnit: string;
}

export type TextRange = Pick<Node, 'offset' | 'length'>;

export function detectLayout(text: string): JsonLayout {
  return {
    lineBreak: text.includes('\r\n') ? '\r\n' : '\n',
    indentUnit: /^(\t| {1,8})["'{]/m.exec(text)?.[1] ?? '  ',
  };
}

/** `text` must be free of syntax errors. */
export function parseJsonTree(text: string): Node {
  return parseTree(toSameLengthJson(text)) as Node;
}

/** Returns the last property called `name`, which is the one that `JSON.parse` uses. */
export function findProperty(object: Node, name: string): Node | undefined {
  return object.children?.findLast(({ children }) => children?.[0]?.value === name);
}

export function getPropertyValue(property: Node | undefined): Node {
  return property?.children?.[1] as Node;
}

export function getEndOffset({ offset, length }: TextRange): number {
  return offset + length;
}

/** Returns the indentation of the line that contains `offset`. */
export function getLineIndentation(text: string, offset: number): string {
  const indentation = /[ \t]*/y;
  indentation.lastIndex = text.lastIndexOf('\n', offset - 1) + 1;
  return indentation.exec(text)?.[0] ?? '';
}

/** Sets the property at `path`, or removes it if `value` is `undefined`. */
export function setProperty(
  text: string,
  path: readonly string[],
  value: unknown,
  layout: JsonLayout,
): string {
  const name = path.at(-1) as string;
  const object = path
    .slice(0, -1)
    .reduce((node, key) => getPropertyValue(findProperty(node, key)), parseJsonTree(text));
  const property = findProperty(object, name);
  if (!property)
    return value === undefined ? text : insertProperty(text, object, name, value, layout);
  // Recurses, because `object` may have a duplicate property with the same name.
  if (value === undefined) return setProperty(removeChild(text, property), path, value, layout);
  const oldValue = getPropertyValue(property);
  const valueText = formatValue(value, getPropertyIndentation(text, object, layout), layout);
  return replaceRange(text, oldValue.offset, getEndOffset(oldValue), valueText);
}

/**
 * Removes the property or array item `child` with one comma, and its line if that is left blank.
 */
export function removeChild(text: string, child: Node): string {
  const siblings = child.parent?.children ?? [];
  const index = siblings.indexOf(child);
  return removeItem(text, child, siblings[index - 1], index === siblings.length - 1);
}

/**
 * As `removeChild`, for the items at `indexes` of the array whose items are at `ranges`. Each edit
 * gets only the text from the previous item to the next one, so that the time is linear.
 */
export function removeItems(
  text: string,
  ranges: readonly TextRange[],
  indexes: ReadonlySet<number>,
): string {
  const finishedParts: string[] = [];
  // `section` is the edited text from `sectionOffset` to the next item that remains.
  let section = '';
  let sectionOffset = text.length;
  let isLast = true;
  for (let index = ranges.length - 1; index >= 0; index--) {
    const { offset, length } = ranges[index] as TextRange;
    const isRemoved = indexes.has(index);
    const previous = ranges[index - 1];
    const start = isRemoved ? (previous?.offset ?? 0) : offset;
    section = text.slice(start, sectionOffset) + section;
    sectionOffset = start;
    if (isRemoved) {
      const item = { offset: offset - start, length };
      section = removeItem(section, item, previous && { ...previous, offset: 0 }, isLast);
    } else {
      finishedParts.push(section);
      section = '';
      isLast = false;
    }
  }
  return text.slice(0, sectionOffset) + section + finishedParts.reverse().join('');
}

function removeItem(
  text: string,
  child: TextRange,
  previous: TextRange | undefined,
  isLast: boolean,
): string {
  const beforeComma = isLast ? previous : child;
  if (!beforeComma) return removeRange(text, child.offset, getEndOffset(child));
  const scanner = createScanner(text, true);
  scanner.setPosition(getEndOffset(beforeComma));
  scanner.scan();
  const commaOffset = scanner.getTokenOffset();
  return isLast
    ? replaceRange(
        removeRange(text, child.offset, getEndOffset(child)),
        commaOffset,
        commaOffset + 1,
        '',
      )
    : removeRange(
        replaceRange(text, commaOffset, commaOffset + 1, ''),
        child.offset,
        getEndOffset(child),
      );
}

/**
 * Inserts `id` as the first property of `object`, for readability, and any other `name` as the
 * last.
 */
function insertProperty(
  text: string,
  object: Node,
  name: string,
  value: unknown,
  layout: JsonLayout,
): string {
  const indentation = getPropertyIndentation(text, object, layout);
  const separator = indentation === undefined ? ' ' : layout.lineBreak + indentation;
  const entry = `${separator}${JSON.stringify(name)}: ${formatValue(value, indentation, layout)}`;
  const lastProperty = object.children?.at(-1);
  if (lastProperty && name === 'id')
    return replaceRange(text, object.offset + 1, object.offset + 1, `${entry},`);
  const end = text.slice(0, getEndOffset(object) - 1).trimEnd().length;
  const updatedText = replaceRange(text, end, end, entry);
  return lastProperty
    ? replaceRange(updatedText, getEndOffset(lastProperty), getEndOffset(lastProperty), ',')
    : updatedText;
}

/** Returns the indentation of the properties of `object`, or `undefined` if it is on one line. */
function getPropertyIndentation(
  text: string,
  object: Node,
  { indentUnit }: JsonLayout,
): string | undefined {
  const isOneLine = !text.slice(object.offset, getEndOffset(object)).includes('\n');
  if (isOneLine) return undefined;
  const lastProperty = object.children?.at(-1);
  return lastProperty
    ? getLineIndentation(text, lastProperty.offset)
    : getLineIndentation(text, object.offset) + indentUnit;
}

function formatValue(
  value: unknown,
  indentation: string | undefined,
  { lineBreak, indentUnit }: JsonLayout,
): string {
  if (indentation === undefined) return stringifyExact(value);
  return stringifyExact(value, 1).replace(
    /\n( *)/g,
    (_line, depth: string) => lineBreak + indentation + indentUnit.repeat(depth.length),
  );
}

function removeRange(text: string, startOffset: number, endOffset: number): string {
  const lineStart = text.lastIndexOf('\n', startOffset - 1) + 1;
  const [rest = '', lineBreak] = /^[ \t]*(\r?\n)?/.exec(text.slice(endOffset)) ?? [];
  const isOnlyContent = lineBreak !== undefined && text.slice(lineStart, startOffset).trim() === '';
  if (isOnlyContent) return replaceRange(text, lineStart, endOffset + rest.length, '');
  return replaceRange(text, startOffset, lineBreak ? endOffset : endOffset + rest.length, '');
}

function replaceRange(
  text: string,
  startOffset: number,
  endOffset: number,
  replacement: string,
): string {
  return text.slice(0, startOffset) + replacement + text.slice(endOffset);
}
