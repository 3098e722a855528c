import {
  createMultiValue,
  printItem,
  TemplateObject,
} from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import {
  formatXPathItem,
  getXmlDocument,
  NODE_TYPE,
  parseXml,
  printXml,
  XmlNode,
  XPath,
} from '../../../../formats/xml/index.js';
import type { XPathItem } from '../../../../formats/xml/index.js';
import { throwInlineError } from '../helper-call.js';
import type { TemplateHelper, TemplateHelpers } from '../helper-call.js';
import { memoizeIgnoringErrors } from '../memoize.js';
import { createFormatterHelper } from './formatter-helper.js';

const tryCompileXPath = memoizeIgnoringErrors((expression) => new XPath(expression));

class XPathItemModel extends TemplateObject {
  readonly #item: XPathItem;

  constructor(item: XPathItem) {
    super();
    this.#item = item;
  }

  override getProperty(name: string): TemplateValue {
    const node = this.#item;
    if (typeof node !== 'object') return undefined;
    if (name === 'name') return node.nodeName;
    if (name === 'text') return node.textContent;
    if (name !== 'attributes') return undefined;
    const attributes = Array.from(
      node.attributes,
      (attribute) => [attribute.nodeName, attribute.nodeValue] as const,
    );
    const allAttributes = [...Object.entries(node.declarations ?? {}), ...attributes];
    return new Map(allAttributes.sort(([left], [right]) => (left < right ? -1 : 1)));
  }

  override toString(): string {
    return formatXPathItem(this.#item);
  }
}

function createXPathHelper(prefix: string): TemplateHelper {
  return (subject, call) => {
    if (call.restParams[0] === undefined)
      return throwInlineError('The XPath expression cannot be empty');
    const text = printItem(subject);
    const parsed = getXmlDocument(call.scope.renderState.getParsedValue(text));
    if ('errorMessage' in parsed)
      return throwInlineError(`${text} is not valid XML`, 'the input is not valid XML');
    const items = tryCompileXPath(prefix + call.getStringParam(0))?.select(parsed.document);
    if (!items)
      return throwInlineError(`${call.getStringParam(0)} is not a valid XPath expression`);
    return items.length === 0
      ? ''
      : createMultiValue(items.map((item) => new XPathItemModel(item)));
  };
}

function removeBlankTextNodes(node: XmlNode, transformValue: (value: string) => string): XmlNode {
  const copy = new XmlNode(0, node.nodeType, node.nodeName, transformValue(node.nodeValue));
  copy.attributes = node.attributes;
  copy.declarations = node.declarations;
  for (const child of node.childNodes) {
    const isBlank = child.nodeType === NODE_TYPE.text && child.nodeValue.trim() === '';
    if (!isBlank) copy.append(removeBlankTextNodes(child, transformValue));
  }
  return copy;
}

/**
 * XML cannot contain U+0000 or U+0001, so they substitute for whitespace in text while indentation
 * is removed.
 */
function formatCompactXml(document: XmlNode): string {
  const escapedDocument = removeBlankTextNodes(document, (text) =>
    text.replaceAll('\n', '\u0000').replaceAll(' ', '\u0001'),
  );
  return printXml(escapedDocument)
    .replace(/\n */g, '')
    .replaceAll('\u0000', '\n')
    .replaceAll('\u0001', ' ');
}

export const XML_HELPERS: TemplateHelpers = {
  xPath: createXPathHelper(''),
  soapXPath: createXPathHelper('/Envelope/Body/'),
  formatXml: createFormatterHelper('formatXml', 'XML', (text, isPretty) => {
    const parsed = parseXml(text);
    if ('errorMessage' in parsed) return throwInlineError('Input is not valid XML');
    const { document } = parsed;
    return isPretty ? printXml(removeBlankTextNodes(document, String)) : formatCompactXml(document);
  }),
};
