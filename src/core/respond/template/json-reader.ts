import { parseTree } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { mayChangeWhenParsed } from '../../../formats/json/exact-json.js';
import { ExactNumber } from '../../../formats/json/exact-number.js';
import { parseWithNumbers } from '../../../formats/json/json-numbers.js';
import { getJsonDocument, parseJsonNumber } from '../../../formats/jsonpath/index.js';
import type { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { createOrderedObject } from './json-values.js';

const NUMERIC_KEY_PATTERN = /"\d+"\s*:/;

/** `source` must be valid JSON. */
function parseWithKeyOrder(source: string, toNumber: (text: string) => unknown): unknown {
  const readNode = ({ type, value, offset, length, children = [] }: Node): unknown => {
    if (type === 'number') return toNumber(source.slice(offset, offset + length));
    if (type === 'array' || type === 'property') return children.map(readNode);
    return type === 'object'
      ? createOrderedObject(children.map(readNode) as [string, unknown][])
      : value;
  };
  return readNode(parseTree(source) as Node);
}

/**
 * Parses JSON, preserving the source text of numbers and the order of keys. Returns `undefined` if
 * it is invalid.
 */
export function parseLosslessJson({ json }: LazyParsedValue): unknown {
  if ('errorMessage' in json) return undefined;
  if (typeof json.value !== 'number' && !mayChangeWhenParsed(json.source)) return json.value;
  const parse = NUMERIC_KEY_PATTERN.test(json.source) ? parseWithKeyOrder : parseWithNumbers;
  return parse(json.source, (text) => new ExactNumber(text));
}

/**
 * Jayway JsonPath treats invalid JSON as a string, unless it starts with a bracket, a brace or a
 * quote.
 */
export function parseJsonLikeJayway(content: LazyParsedValue): unknown {
  const json = getJsonDocument(content);
  if ('errorMessage' in json)
    return /^\s*[{["']/.test(content.text) ? undefined : content.text.trim();
  return NUMERIC_KEY_PATTERN.test(json.source)
    ? parseWithKeyOrder(json.source, parseJsonNumber)
    : json.value;
}
