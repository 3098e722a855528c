import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { getXmlDocument } from '../../../formats/xml/parse.js';
import { formatXPathItem, XPath } from '../../../formats/xml/xpath.js';
import type { XPathItem } from '../../../formats/xml/xpath.js';
import { getErrorMessage } from '../../../support/errors.js';
import type { FieldPath } from '../../../support/validation.js';
import { createDifference, formatContent } from '../difference.js';
import { compileOrNeverMatch } from '../pattern-diagnostics.js';
import type { ValueMatcher } from '../request-matcher.js';
import { createSelectionMatcher, explainParseError } from './selection.js';
import type { SelectionResult } from './selection.js';
import { createXPathKeys } from './xpath-keys.js';

type NamespacesByPrefix = Record<string, string>;

function selectItems(
  path: XPath,
  content: LazyParsedValue,
): XPathItem[] | { errorMessage: string } {
  const xml = getXmlDocument(content, path.usesNamespaces);
  if ('errorMessage' in xml) return xml;
  try {
    return path.select(xml.document);
  } catch (error) {
    // An unknown function throws only when it is evaluated, and WireMock treats that as a mismatch.
    return { errorMessage: getErrorMessage(error) };
  }
}

/** An expression that computes a value always matches, even when the value is `false`. */
function createPresenceMatcher(expression: string, path: XPath): ValueMatcher {
  const expected = `XML with a match for ${expression}`;
  return {
    expected,
    test(value) {
      const items = value ? selectItems(path, value) : [];
      return Array.isArray(items) && items.length > 0;
    },
    explainMismatch(value, field) {
      const items = selectItems(path, value);
      if ('errorMessage' in items)
        return explainParseError(field, expected, items.errorMessage, value);
      const hasPrefix = /(?<!:)\b[\w.-]+:[A-Za-z_*]/.test(
        expression.replace(/'[^']*'|"[^"]*"/g, ''),
      );
      const hint = hasPrefix && !path.usesNamespaces ? ' (its prefix needs "xPathNamespaces")' : '';
      return [createDifference(field, expected + hint, `none in ${formatContent(value)}`)];
    },
    getBodyIndexKeys: () => createXPathKeys(expression),
  };
}

export function createXPathMatcher(
  expression: string,
  namespaces: NamespacesByPrefix,
  nestedMatcher: ValueMatcher | undefined,
  fieldPath: FieldPath,
): ValueMatcher {
  return compileOrNeverMatch(fieldPath, () => {
    const path = new XPath(expression, namespaces);
    if (!nestedMatcher) return createPresenceMatcher(expression, path);
    const selectTexts = (content: LazyParsedValue): SelectionResult => {
      const items = selectItems(path, content);
      return 'errorMessage' in items
        ? items
        : items.map((item) => new LazyParsedValue(formatXPathItem(item)));
    };
    const id = `XPath ${JSON.stringify([expression, namespaces])}`;
    return createSelectionMatcher(
      { id, expression, selectValues: selectTexts },
      nestedMatcher,
      false,
    );
  });
}
