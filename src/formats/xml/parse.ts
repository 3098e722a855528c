import { SaxesParser } from 'saxes';
import type { SaxesTag } from 'saxes';
import { getErrorMessage } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import type { LazyParsedValue } from '../lazy-parsed-value.js';
import { AttributeList, NODE_TYPE, XmlNode } from './tree.js';

export type ParsedXml = { document: XmlNode } | { errorMessage: string };

class TreeBuilder {
  readonly document: XmlNode = new XmlNode(0, NODE_TYPE.document, '#document');
  #parent = this.document;
  #depth = 0;
  #nodeCount = 0;

  addNode(nodeType: number, name: string, value?: string): XmlNode {
    const node = new XmlNode(++this.#nodeCount, nodeType, name, value);
    this.#parent.append(node);
    return node;
  }

  addText(text: string): void {
    if (this.#depth > 0) this.addNode(NODE_TYPE.text, '#text', text);
  }

  openElement({ name, uri, attributes }: SaxesTag): void {
    if (++this.#depth > LIMITS.nestingDepth)
      throw new Error(`it nests past the limit of ${LIMITS.nestingDepth} levels`);
    const element = this.addNode(NODE_TYPE.element, name);
    element.namespaceURI = uri ?? '';
    for (const key in attributes) {
      const parsed = attributes[key] ?? '';
      const { value, uri: namespace } =
        typeof parsed === 'string' ? { value: parsed, uri: '' } : parsed;
      if (key === 'xmlns' || key.startsWith('xmlns:')) (element.declarations ??= {})[key] = value;
      else this.#addAttribute(element, key, value, namespace);
    }
    this.#parent = element;
  }

  closeElement(): void {
    this.#depth--;
    this.#parent = this.#parent.parentNode ?? this.document;
  }

  #addAttribute(element: XmlNode, name: string, value: string, namespace: string): void {
    const attribute = new XmlNode(++this.#nodeCount, NODE_TYPE.attribute, name, value);
    attribute.namespaceURI = namespace;
    attribute.ownerElement = element;
    attribute.ownerDocument = this.document;
    if (element.attributes.length === 0) element.attributes = new AttributeList();
    element.attributes.push(attribute);
  }
}

/**
 * Returns an error message unless `text` is well-formed. A DTD is skipped, so no entity that it
 * declares is resolved.
 */
export function parseXml(text: string, resolvesNamespaces: boolean = false): ParsedXml {
  const builder = new TreeBuilder();
  const parser = new SaxesParser({ xmlns: resolvesNamespaces });
  parser.on('opentag', (tag) => builder.openElement(tag));
  parser.on('closetag', () => builder.closeElement());
  parser.on('text', (value) => builder.addText(value));
  parser.on('cdata', (value) => builder.addNode(NODE_TYPE.cdata, '#cdata-section', value));
  parser.on('comment', (value) => builder.addNode(NODE_TYPE.comment, '#comment', value));
  parser.on('processinginstruction', ({ target, body }) =>
    builder.addNode(NODE_TYPE.instruction, target, body),
  );
  if (!/^\s*</.test(text)) return { errorMessage: 'not XML' };
  try {
    parser.write(text).close();
    return { document: builder.document };
  } catch (error) {
    return { errorMessage: `not XML (${getErrorMessage(error).replace(/\.$/, '')})` };
  }
}

const parseWithNamespaces = ({ text }: LazyParsedValue): ParsedXml => parseXml(text, true);
const parseWithoutNamespaces = ({ text }: LazyParsedValue): ParsedXml => parseXml(text, false);

/** As `parseXml`, with the result cached on `content`. */
export function getXmlDocument(
  content: LazyParsedValue,
  resolvesNamespaces: boolean = false,
): ParsedXml {
  return content.getView(resolvesNamespaces ? parseWithNamespaces : parseWithoutNamespaces);
}
