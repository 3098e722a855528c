export const NODE_TYPE = {
  element: 1,
  attribute: 2,
  text: 3,
  cdata: 4,
  instruction: 7,
  comment: 8,
  document: 9,
} as const;

const PRECEDES = 2;
const FOLLOWS = 4;

/** The XPath library reads attributes through `item`, as in the DOM. */
export class AttributeList extends Array<XmlNode> {
  item(index: number): XmlNode | undefined {
    return this[index];
  }
}

const NO_ATTRIBUTES = new AttributeList();

/**
 * The subset of the DOM that the XPath library uses. A full DOM is several times slower to build,
 * and orders two nodes by traversing the tree, which makes a predicate on a long list quadratic.
 */
export class XmlNode {
  readonly nodeType: number;
  /** Includes the namespace prefix. */
  readonly nodeName: string;
  readonly localName: string;
  /** Empty if the node has no namespace, or if it was parsed without `resolvesNamespaces`. */
  namespaceURI: string = '';
  nodeValue: string;
  /** Excludes namespace declarations, which XPath does not treat as attributes. */
  attributes: AttributeList = NO_ATTRIBUTES;
  /** The `xmlns` attributes as they appear in the source. */
  declarations: Record<string, string> | undefined;
  /** XPath treats adjacent text and CDATA as one node. These are the nodes merged into this one. */
  mergedNodes: XmlNode[] | undefined;
  ownerDocument: XmlNode | null = null;
  ownerElement: XmlNode | null = null;
  parentNode: XmlNode | null = null;
  firstChild: XmlNode | null = null;
  lastChild: XmlNode | null = null;
  previousSibling: XmlNode | null = null;
  nextSibling: XmlNode | null = null;
  readonly #position: number;

  constructor(position: number, nodeType: number, nodeName: string, nodeValue: string = '') {
    this.#position = position;
    this.nodeType = nodeType;
    this.nodeName = nodeName;
    this.localName = nodeName.slice(nodeName.indexOf(':') + 1);
    this.nodeValue = nodeValue;
  }

  get name(): string {
    return this.nodeName;
  }

  get target(): string {
    return this.nodeName;
  }

  get prefix(): string {
    return this.nodeName.slice(0, Math.max(this.nodeName.indexOf(':'), 0));
  }

  /** The children as they appear in the source, with `mergedNodes` expanded. */
  get childNodes(): XmlNode[] {
    const children: XmlNode[] = [];
    for (let child = this.firstChild; child; child = child.nextSibling) {
      for (const node of child.mergedNodes ?? [child]) children.push(node);
    }
    return children;
  }

  get isText(): boolean {
    return this.nodeType === NODE_TYPE.text || this.nodeType === NODE_TYPE.cdata;
  }

  /** All the text inside an element, or the value of any other node. */
  get textContent(): string {
    let text = this.nodeValue;
    for (let child = this.firstChild; child; child = child.nextSibling) {
      if (child.isText || child.nodeType === NODE_TYPE.element) text += child.textContent;
    }
    return text;
  }

  append(child: XmlNode): void {
    const last = this.lastChild;
    if (last?.isText && child.isText) {
      last.mergedNodes ??= [
        new XmlNode(last.#position, last.nodeType, last.nodeName, last.nodeValue),
      ];
      last.mergedNodes.push(child);
      last.nodeValue += child.nodeValue;
      return;
    }
    child.parentNode = this;
    child.ownerDocument = this.ownerDocument ?? this;
    child.previousSibling = this.lastChild;
    if (this.lastChild) this.lastChild.nextSibling = child;
    else this.firstChild = child;
    this.lastChild = child;
  }

  compareDocumentPosition(other: XmlNode): number {
    return #position in other && other.#position > this.#position ? FOLLOWS : PRECEDES;
  }

  /** Used by XPath's `lang()` and `id()`. */
  getAttributeNS(_namespace: string | null, localName: string): string | null {
    return (
      this.attributes.find((attribute) => attribute.localName === localName)?.nodeValue ?? null
    );
  }

  /** Always `null`: only a DTD can declare an ID attribute, and DTDs are skipped. */
  getElementById(): null {
    return null;
  }
}
