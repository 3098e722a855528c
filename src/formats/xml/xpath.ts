import xpathLibrary from 'xpath';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import { truncate } from '../../support/text.js';
import { printXml } from './print.js';
import { NODE_TYPE } from './tree.js';
import type { XmlNode } from './tree.js';

/** A node, or the value of an expression such as `count(//a)`. */
export type XPathItem = XmlNode | string | number | boolean;

interface NodeSet {
  nodes: XmlNode[];
  size: number;
  tree: unknown;
  members?: Set<XmlNode>;
  add(this: NodeSet, node: XmlNode): void;
}

interface Evaluator {
  evaluate(options: {
    node: XmlNode;
    namespaces: (prefix: string) => string;
  }): Partial<NodeSet> & { str?: string; num?: number; b?: boolean };
}

/**
 * Declared here, because the library's type declarations would add the DOM globals to the entire
 * project.
 */
interface XPathLibrary {
  parse(expression: string): Evaluator;
  XNodeSet: { prototype: NodeSet };
}

const library = xpathLibrary as unknown as XPathLibrary;

// The library's `add` detects duplicates with a linear scan, which is quadratic on a long list.
library.XNodeSet.prototype.add = function add(node) {
  if (this.nodes.length >= 16) {
    if ((this.members ??= new Set(this.nodes)).has(node)) return;
    this.members.add(node);
  } else if (this.nodes.includes(node)) return;
  this.tree = null;
  this.size = this.nodes.push(node);
};

const XML_NAMESPACE = 'http://www.w3.org/XML/1998/namespace';
/** An undeclared prefix resolves to this, and so matches nothing, as in WireMock. */
const NO_SUCH_NAMESPACE = '\0';
const FOLLOWS = 4;

/** An expression in XPath 1.0. */
export class XPath {
  /** Whether `select` needs a document parsed with `resolvesNamespaces`. */
  readonly usesNamespaces: boolean;
  readonly #expression: string;
  readonly #evaluator: Evaluator;
  readonly #namespaces: ReadonlyMap<string, string>;

  /**
   * If `namespaces` is empty, a name without a prefix matches any prefix. Throws a
   * `MockwrightError` for invalid syntax.
   */
  constructor(expression: string, namespaces: Readonly<Record<string, string>> = {}) {
    this.usesNamespaces = Object.keys(namespaces).length > 0;
    this.#expression = expression;
    this.#namespaces = new Map([...Object.entries(namespaces), ['xml', XML_NAMESPACE]]);
    this.#evaluator = this.#withErrorContext(() => library.parse(expression));
  }

  /**
   * Returns the selected nodes in document order, or the single value that the expression computes.
   */
  select(document: XmlNode): XPathItem[] {
    const namespaces = (prefix: string): string =>
      this.#namespaces.get(prefix) ?? NO_SUCH_NAMESPACE;
    const { nodes, str, num, b } = this.#withErrorContext(() =>
      this.#evaluator.evaluate({ node: document, namespaces }),
    );
    if (!nodes) return [str ?? num ?? b ?? ''];
    return nodes.toSorted((left, right) =>
      left.compareDocumentPosition?.(right) === FOLLOWS ? -1 : 1,
    );
  }

  #withErrorContext<Result>(run: () => Result): Result {
    try {
      return run();
    } catch (error) {
      throw new MockwrightError(
        `${truncate(this.#expression, 200)} is not valid in XPath 1.0 (${getErrorMessage(error)}).`,
      );
    }
  }
}

/** Formats `item` as WireMock does: markup for an element, and `1,234.5` for a number. */
export function formatXPathItem(item: XPathItem): string {
  if (typeof item === 'number') return item.toLocaleString('en-US');
  if (typeof item !== 'object') return String(item);
  const isMarkup = item.nodeType === NODE_TYPE.element || item.nodeType === NODE_TYPE.document;
  return isMarkup ? printXml(item) : item.nodeValue;
}
