import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import type { ValuePattern } from '../../../formats/wiremock/types.js';
import { getXmlDocument } from '../../../formats/xml/parse.js';
import { truncate } from '../../../support/text.js';
import { FieldError } from '../../../support/validation.js';
import type { FieldPath } from '../../../support/validation.js';
import { MAX_RETAINED_CHARACTERS } from '../difference.js';
import { compileOrNeverMatch } from '../pattern-diagnostics.js';
import type { IndexKey, ValueMatcher } from '../request-matcher.js';
import { isTextNode, toComparableNode, XSI_NAME_PREFIX } from '../xml/comparable-node.js';
import type { ComparableXmlNode, NamespaceAwareness } from '../xml/comparable-node.js';
import { createPlaceholderParser } from '../xml/placeholders.js';
import type { XmlPlaceholder } from '../xml/placeholders.js';
import { XmlComparison } from '../xml/xml-comparison.js';
import type { XmlComparisonOptions } from '../xml/xml-comparison.js';
import { createBodyExtractor, explainParseError } from './selection.js';

const MAX_INDEX_KEYS = 64;

function parseComparableXml(
  content: LazyParsedValue,
  awareness: NamespaceAwareness,
): ComparableXmlNode | { errorMessage: string } {
  return content.getKeyedView(`comparable XML ${awareness}`, () => {
    const xml = getXmlDocument(content, awareness === 'STRICT');
    return 'errorMessage' in xml ? xml : toComparableNode(xml.document, awareness);
  });
}

/** Calls `visit` with each text and attribute value under `node`, and its path of node names. */
function visitValues(
  node: ComparableXmlNode,
  path: string[],
  visit: (value: string, path: string[]) => void,
): void {
  if (isTextNode(node)) visit(node.text, path);
  for (const [name, value] of node.attributes) visit(value, [...path, `@${name}`]);
  for (const child of node.children) visitValues(child, [...path, child.name], visit);
}

function getValuesAtPath(
  node: ComparableXmlNode,
  path: readonly string[],
  depth: number = 0,
): string[] {
  const name = path[depth];
  if (name === undefined) return [node.text];
  if (name.startsWith('@')) return [node.attributes.get(name.slice(1)) ?? ''];
  return node.children.flatMap((child) =>
    child.name === name ? getValuesAtPath(child, path, depth + 1) : [],
  );
}

function createXmlKeys(
  expected: ComparableXmlNode,
  options: XmlComparisonOptions,
  awareness: NamespaceAwareness,
): IndexKey[] {
  const keys: IndexKey[] = [];
  if (options.exemptedComparisons.size > 0) return keys;
  visitValues(expected, [], (value, path) => {
    if (
      keys.length >= MAX_INDEX_KEYS ||
      options.placeholders.has(value) ||
      path.at(-1)?.includes(XSI_NAME_PREFIX)
    )
      return;
    const extractor = createBodyExtractor(`XML ${JSON.stringify([awareness, path])}`, (body) => {
      const actual = parseComparableXml(body, awareness);
      return 'errorMessage' in actual ? [] : getValuesAtPath(actual, path);
    });
    keys.push({ extractor, value });
  });
  return keys;
}

function collectPlaceholders(
  expected: ComparableXmlNode,
  pattern: ValuePattern,
): Map<string, XmlPlaceholder> {
  const placeholders = new Map<string, XmlPlaceholder>();
  if (!pattern.enablePlaceholders) return placeholders;
  const parsePlaceholder = createPlaceholderParser(
    pattern.placeholderOpeningDelimiterRegex?.trim() || '\\$\\{',
    pattern.placeholderClosingDelimiterRegex?.trim() || '\\}',
  );
  visitValues(expected, [], (value) => {
    const placeholder = value.includes('xmlunit.') ? parsePlaceholder(value) : undefined;
    if (placeholder) placeholders.set(value, placeholder);
  });
  return placeholders;
}

export function createEqualToXmlMatcher(pattern: ValuePattern, fieldPath: FieldPath): ValueMatcher {
  const source = pattern.equalToXml ?? '';
  const awareness = (pattern.namespaceAwareness ?? 'STRICT') as NamespaceAwareness;
  const expected = parseComparableXml(new LazyParsedValue(source), awareness);
  if ('errorMessage' in expected)
    throw new FieldError(fieldPath, `must contain XML, but is ${expected.errorMessage}.`);
  const description = `XML ${truncate(source, MAX_RETAINED_CHARACTERS)}`;
  return compileOrNeverMatch(fieldPath, () => {
    const options: XmlComparisonOptions = {
      exemptedComparisons: new Set(pattern.exemptedComparisons),
      placeholders: collectPlaceholders(expected, pattern),
      ignoresSiblingOrder: pattern.ignoreOrderOfSameNode === true,
    };
    return {
      expected: description,
      test(value) {
        const actual = value && parseComparableXml(value, awareness);
        return (
          !!actual &&
          !('errorMessage' in actual) &&
          new XmlComparison(options).compareDocuments(expected, actual)
        );
      },
      explainMismatch(value, field) {
        const actual = parseComparableXml(value, awareness);
        if ('errorMessage' in actual)
          return explainParseError(field, description, actual.errorMessage, value);
        const comparison = new XmlComparison(options, field);
        comparison.compareDocuments(expected, actual);
        return comparison.differences;
      },
      getBodyIndexKeys: () => createXmlKeys(expected, options, awareness),
    };
  });
}
