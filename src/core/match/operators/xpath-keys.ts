import { getXmlDocument } from '../../../formats/xml/parse.js';
import { NODE_TYPE } from '../../../formats/xml/tree.js';
import type { XmlNode } from '../../../formats/xml/tree.js';
import type { IndexKey } from '../request-matcher.js';
import { createBodyExtractor } from './selection.js';

const MAX_KEY_CHARACTERS = 200;
const STRING_LITERAL = /'[^']*'|"[^"]*"/g;
const PREDICATE = /\[([^[\]]*)\]/g;
const SIMPLE_PATH = /^(?:[\w.:@/]|(?<=\w)-|(?<![\w.*])\*(?![\w.@*])|(?<=text)\(\))+$/;
const EQUALITY = /^\s*([^\s=]+)\s*=\s*(?:'(\d+)'|(\d+))\s*$/;

/**
 * XPath compares a node with a number numerically, so `07`, ` 7` and `7` must have the same key.
 */
function toKeyValue(text: string): string {
  return /^\s*-?[\d.]+\s*$/.test(text) ? String(Number(text)) : text;
}

/** Adds the string value of `node` and of each descendant to `values`. Returns that of `node`. */
function collectNodeValues(node: XmlNode, values: Set<string>): string {
  let text = node.nodeValue;
  for (const attribute of node.attributes) collectNodeValues(attribute, values);
  for (let child = node.firstChild; child; child = child.nextSibling) {
    const childText = collectNodeValues(child, values);
    if (child.isText || child.nodeType === NODE_TYPE.element) text += childText;
  }
  // The length limit does not apply to a number, which may have any amount of whitespace around it.
  if (text.length <= MAX_KEY_CHARACTERS || /^\s*-?[\d.]+\s*$/.test(text))
    values.add(toKeyValue(text));
  return text;
}

const NODE_VALUES_EXTRACTOR = createBodyExtractor('values in XML', (body) => {
  const xml = getXmlDocument(body);
  const values = new Set<string>();
  if ('document' in xml) collectNodeValues(xml.document, values);
  return [...values];
});

function hasBalancedParentheses(term: string): boolean {
  return term.split('(').length === term.split(')').length;
}

/** Returns the `and` operands of `predicate`, or none if it has an `or` or a nested `and`. */
function listRequiredTerms(predicate: string): string[] {
  const terms = predicate.split(/\sand\s/);
  return /(?<![a-z_])or(?![a-z_])/i.test(predicate) || !terms.every(hasBalancedParentheses)
    ? []
    : terms;
}

/**
 * Returns a key for each required equality in the predicates of `expression`. For `//order[@id =
 * '7' and total > 5]/item`, some node of the body must have the value `7`.
 */
export function createXPathKeys(expression: string): IndexKey[] {
  const literals: string[] = [];
  const maskedExpression = expression.replace(
    STRING_LITERAL,
    (text) => `'${literals.push(text.slice(1, -1)) - 1}'`,
  );
  if (!SIMPLE_PATH.test(maskedExpression.replace(PREDICATE, ''))) return [];
  const terms = [...maskedExpression.matchAll(PREDICATE)].flatMap(([, predicate]) =>
    listRequiredTerms(predicate ?? ''),
  );
  return terms.flatMap((term) => {
    const [, path = '', index, digits = ''] = EQUALITY.exec(term) ?? [];
    const value = index === undefined ? digits : (literals[Number(index)] as string);
    const selectsNodes = SIMPLE_PATH.test(path) && !/^\.?\d|namespace::/.test(path);
    return selectsNodes && value.length <= MAX_KEY_CHARACTERS
      ? [{ extractor: NODE_VALUES_EXTRACTOR, value: toKeyValue(value) }]
      : [];
  });
}
