import { findNodeAtLocation } from 'jsonc-parser';
import { stringifyExact } from '../formats/json/exact-json.js';
import type { StubMapping } from '../formats/wiremock/types.js';
import {
  detectLayout,
  findProperty,
  getEndOffset,
  getLineIndentation,
  getPropertyValue,
  parseJsonTree,
  removeItems,
  setProperty,
} from './json-edit.js';
import type { TextRange } from './json-edit.js';
import { MappingFile } from './mapping-file.js';

type FieldChange = [path: string[], value: unknown];

/** The range of each mapping in the text of a file. An edit derives those of the new file. */
const rangesByFile = new WeakMap<MappingFile, TextRange[]>();

/**
 * Replaces the mappings at the indexes in `replacements`, rewriting only the fields that differ.
 * The new file shares the values of the other mappings.
 */
export function replaceMappings(
  file: MappingFile,
  replacements: ReadonlyMap<number, StubMapping | undefined>,
): MappingFile {
  const { name, label, text, listKey } = file;
  const layout = detectLayout(text);
  const values = [...file.values];
  let result = '';
  let copiedOffset = 0;
  const ranges = getMappingRanges(file).map((range, index) => {
    const offset = range.offset + result.length - copiedOffset;
    const mapping = replacements.get(index);
    if (!mapping) return { offset, length: range.length };
    const indentation = getLineIndentation(text, range.offset);
    const source = text.slice(range.offset, getEndOffset(range));
    const edited = listFieldChanges(
      getComparisonBase(values[index] as StubMapping, source),
      mapping,
    )
      .reduce(
        (current, [path, value]) => setProperty(current, path, value, layout),
        indentation + source,
      )
      .slice(indentation.length);
    // The list is included, because it counts towards the nesting limit.
    [values[index]] = new MappingFile(name, label, `{"mappings":[${edited}]}`).values;
    result += text.slice(copiedOffset, range.offset) + edited;
    copiedOffset = getEndOffset(range);
    return { offset, length: edited.length };
  });
  result += text.slice(copiedOffset);
  const editedFile = new MappingFile(
    name,
    label,
    result,
    listKey,
    file.isList ? values : undefined,
  );
  rangesByFile.set(editedFile, ranges);
  return editedFile;
}

/**
 * Returns `undefined`, meaning delete the file, if `file` is a single mapping. A `mappings` list is
 * preserved even when empty, because it may contain comments.
 */
export function removeMappings(
  file: MappingFile,
  indexes: readonly number[],
): MappingFile | undefined {
  if (!file.isList) return undefined;
  const removedIndexes = new Set(indexes);
  const text = removeItems(file.text, getMappingRanges(file), removedIndexes);
  const values = file.values.filter((_value, index) => !removedIndexes.has(index));
  return new MappingFile(file.name, file.label, text, file.listKey, values);
}

/**
 * Validation replaces an entity body with another body field, which its `source` text lacks. The
 * placeholders differ from every value, so that the edit rewrites all body fields.
 */
function getComparisonBase(mapping: StubMapping, source: string): object {
  const body = findNodeAtLocation(parseJsonTree(source), ['response', 'body']);
  if (body?.type !== 'object') return mapping;
  const placeholders = { body: null, jsonBody: null, base64Body: null, bodyFileName: null };
  return { ...mapping, response: { ...mapping.response, ...placeholders } };
}

function getMappingRanges(file: MappingFile): TextRange[] {
  return rangesByFile.getOrInsertComputed(file, ({ text, isList, listKey }) => {
    const root = parseJsonTree(text);
    const nodes = isList ? (getPropertyValue(findProperty(root, listKey)).children ?? []) : [root];
    return nodes.map(({ offset, length }) => ({ offset, length }));
  });
}

/**
 * Compares top-level fields and the direct fields of `request` and `response`. A deeper change
 * replaces the entire field, because the key order of a body is significant.
 */
function listFieldChanges(before: object, after: object, parentPath: string[] = []): FieldChange[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name) => {
    const [oldValue, value] = [Reflect.get(before, name), Reflect.get(after, name)] as unknown[];
    if (parentPath.length === 0 && (name === 'request' || name === 'response'))
      return listFieldChanges(oldValue as object, value as object, [name]);
    const isSame = stringifyExact(oldValue) === stringifyExact(value);
    return isSame ? [] : [[[...parentPath, name], value] satisfies FieldChange];
  });
}
