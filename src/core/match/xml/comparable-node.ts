import { NODE_TYPE } from '../../../formats/xml/tree.js';
import type { XmlNode } from '../../../formats/xml/tree.js';

/**
 * A node as `equalToXml` compares it: without comments, surrounding whitespace, namespace prefixes,
 * or the order of siblings with different names.
 */
export interface ComparableXmlNode {
  type: number;
  /** The name of an element, `?target` for a processing instruction, or `text()`. */
  name: string;
  namespace: string;
  /** Trimmed. Empty for an element. */
  text: string;
  /** Keyed by `{namespace}name`, or by `name` for an attribute without a namespace. */
  attributes: ReadonlyMap<string, string>;
  /** Sorted by name. Children with the same name are in document order. */
  children: ComparableXmlNode[];
}

/**
 * `LEGACY` resolves only default namespaces. `NONE` compares prefixes and `xmlns` attributes as
 * text.
 */
export type NamespaceAwareness = 'STRICT' | 'LEGACY' | 'NONE';

const NO_ATTRIBUTES: ReadonlyMap<string, string> = new Map();
export const XSI_NAME_PREFIX = '{http://www.w3.org/2001/XMLSchema-instance}';

export function isTextNode({ type }: ComparableXmlNode): boolean {
  return type === NODE_TYPE.text || type === NODE_TYPE.cdata;
}

function createLeafNode(type: number, name: string, text: string): ComparableXmlNode {
  return { type, name, namespace: '', text, attributes: NO_ATTRIBUTES, children: [] };
}

function findNamespaceDeclaration(element: XmlNode, declaration: string): string | undefined {
  for (let node: XmlNode | null = element; node; node = node.parentNode) {
    const namespace = node.declarations?.[declaration];
    if (namespace !== undefined) return namespace;
  }
  return undefined;
}

/** Expands `prefix:name`, as in the value of `xsi:type`, to `{namespace}name`. */
function resolveQualifiedName(element: XmlNode, name: string): string {
  const colonIndex = name.indexOf(':');
  const namespace = findNamespaceDeclaration(
    element,
    colonIndex < 0 ? 'xmlns' : `xmlns:${name.slice(0, colonIndex)}`,
  );
  return namespace ? `{${namespace}}${name.slice(colonIndex + 1)}` : name;
}

function normalizeAttributes(
  element: XmlNode,
  awareness: NamespaceAwareness,
): ReadonlyMap<string, string> {
  const declarations = awareness === 'NONE' ? element.declarations : undefined;
  if (element.attributes.length === 0 && !declarations) return NO_ATTRIBUTES;
  const attributes = new Map(Object.entries(declarations ?? {}));
  for (const { namespaceURI, localName, nodeName, nodeValue } of element.attributes) {
    const name = namespaceURI ? `{${namespaceURI}}${localName}` : nodeName;
    const value = nodeValue.trim();
    attributes.set(
      name,
      name === `${XSI_NAME_PREFIX}type` ? resolveQualifiedName(element, value) : value,
    );
  }
  return attributes;
}

function normalizeChildren(parent: XmlNode, awareness: NamespaceAwareness): ComparableXmlNode[] {
  const children: ComparableXmlNode[] = [];
  for (const node of parent.childNodes) {
    const { nodeType, nodeName, nodeValue } = node;
    const previousChild = children.at(-1);
    if (nodeType === NODE_TYPE.element) children.push(toComparableNode(node, awareness));
    else if (nodeType === NODE_TYPE.instruction)
      children.push(createLeafNode(nodeType, `?${nodeName}`, nodeValue));
    else if (nodeType === NODE_TYPE.text && previousChild?.type === NODE_TYPE.text)
      previousChild.text += nodeValue;
    else if (node.isText) children.push(createLeafNode(nodeType, 'text()', nodeValue));
  }
  for (const child of children) child.text = child.text.trim();
  return children
    .filter((child) => child.text !== '' || !isTextNode(child))
    .sort((left, right) => (left.name < right.name ? -1 : Number(left.name > right.name)));
}

export function toComparableNode(node: XmlNode, awareness: NamespaceAwareness): ComparableXmlNode {
  const usesDefaultNamespace = awareness === 'LEGACY' && node.prefix === '';
  return {
    type: node.nodeType,
    name: awareness === 'NONE' ? node.nodeName : node.localName,
    namespace: usesDefaultNamespace
      ? (findNamespaceDeclaration(node, 'xmlns') ?? '')
      : node.namespaceURI,
    text: '',
    attributes: normalizeAttributes(node, awareness),
    children: normalizeChildren(node, awareness),
  };
}
