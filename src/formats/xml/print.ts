import { NODE_TYPE } from './tree.js';
import type { XmlNode } from './tree.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const ESCAPED_IN_TEXT = /[&<>\r\u{10000}-\u{10ffff}]/gu;
const ESCAPED_IN_ATTRIBUTE = /[&<>"\t\n\r\u{10000}-\u{10ffff}]/gu;

/** The namespace URIs that the printed ancestors declare, by `xmlns` attribute name. */
type NamespaceDeclarations = Readonly<Record<string, string>>;

function escapeXml(text: string, pattern: RegExp): string {
  return text.replace(pattern, (item) => ENTITIES[item] ?? `&#${item.codePointAt(0)};`);
}

/**
 * Includes inherited namespaces that `element` uses and `declared` lacks, because it may be printed
 * without its ancestors.
 */
function collectDeclarations(
  element: XmlNode,
  declared: NamespaceDeclarations,
): Record<string, string> {
  const declarations = { ...element.declarations };
  for (const { prefix, namespaceURI } of [element, ...element.attributes]) {
    const name = prefix ? `xmlns:${prefix}` : 'xmlns';
    if (namespaceURI && prefix !== 'xml' && declared[name] !== namespaceURI)
      declarations[name] = namespaceURI;
  }
  return declarations;
}

function printAttributes(attributes: [string, string][]): string {
  return attributes
    .toSorted(([left], [right]) => (left < right ? -1 : 1))
    .map(([name, value]) => ` ${name}="${escapeXml(value, ESCAPED_IN_ATTRIBUTE)}"`)
    .join('');
}

function printElement(
  element: XmlNode,
  indentation: string,
  inherited: NamespaceDeclarations,
): string {
  const { nodeName, attributes, childNodes } = element;
  const declarations = collectDeclarations(element, inherited);
  const attributeEntries = Array.from(attributes, (item): [string, string] => [
    item.nodeName,
    item.nodeValue,
  ]);
  const startTag = `<${nodeName}${printAttributes(Object.entries(declarations))}${printAttributes(attributeEntries)}`;
  if (childNodes.length === 0) return `${startTag}/>`;
  const childIndentation = `${indentation}  `;
  const declared = { ...inherited, ...declarations };
  const children = childNodes.map((child) => printNode(child, childIndentation, declared));
  if (childNodes.every(({ isText }) => isText))
    return `${startTag}>${children.join('')}</${nodeName}>`;
  const lines = children.map((child) => `\n${childIndentation}${child.replace(/^\n+/, '')}`);
  return `${startTag}>${lines.join('')}\n${indentation}</${nodeName}>`;
}

function printNode(node: XmlNode, indentation: string, declared: NamespaceDeclarations): string {
  const { nodeType, nodeName, nodeValue } = node;
  if (nodeType === NODE_TYPE.element) return printElement(node, indentation, declared);
  if (nodeType === NODE_TYPE.cdata) return `<![CDATA[${nodeValue}]]>`;
  if (nodeType === NODE_TYPE.comment) return `<!--${nodeValue}-->`;
  if (nodeType === NODE_TYPE.instruction) return `<?${nodeName}${nodeValue && ` ${nodeValue}`}?>`;
  if (nodeType !== NODE_TYPE.document) return escapeXml(nodeValue, ESCAPED_IN_TEXT);
  return node.childNodes.map((child) => printNode(child, indentation, declared)).join('');
}

/** Serializes `node` in the layout of Java's indenting writer, with a trailing newline. */
export function printXml(node: XmlNode): string {
  return `${printNode(node, '', {})}\n`;
}
