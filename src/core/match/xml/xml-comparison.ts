import { NODE_TYPE } from '../../../formats/xml/tree.js';
import { formatCount, truncate } from '../../../support/text.js';
import { ABSENT_LABEL, createDifference, MAX_RETAINED_CHARACTERS } from '../difference.js';
import type { Difference } from '../request-matcher.js';
import { isTextNode, XSI_NAME_PREFIX } from './comparable-node.js';
import type { ComparableXmlNode } from './comparable-node.js';
import type { XmlPlaceholder } from './placeholders.js';

export interface XmlComparisonOptions {
  /** The XMLUnit `ComparisonType` names whose differences are ignored. */
  exemptedComparisons: ReadonlySet<string>;
  /** Keyed by the text of the placeholder in the expected document. */
  placeholders: ReadonlyMap<string, XmlPlaceholder>;
  ignoresSiblingOrder: boolean;
}

/**
 * The comparison type by attribute name. These are compared only if the expected element has them.
 */
const SCHEMA_LOCATION_COMPARISONS = new Map([
  [`${XSI_NAME_PREFIX}schemaLocation`, 'SCHEMA_LOCATION'],
  [`${XSI_NAME_PREFIX}noNamespaceSchemaLocation`, 'NO_NAMESPACE_SCHEMA_LOCATION'],
]);
const MAX_DIFFERENCES = 10;

function isCountedAttribute(attribute: string): boolean {
  return !SCHEMA_LOCATION_COMPARISONS.has(attribute) && attribute !== `${XSI_NAME_PREFIX}type`;
}

function countAttributes(attributes: ComparableXmlNode['attributes']): number {
  return attributes.size === 0 ? 0 : [...attributes.keys()].filter(isCountedAttribute).length;
}

function formatText(text: string | undefined): string {
  return text === undefined
    ? ABSENT_LABEL
    : JSON.stringify(truncate(text, MAX_RETAINED_CHARACTERS));
}

function formatNode(node: ComparableXmlNode | undefined): string {
  if (node?.type === NODE_TYPE.cdata) return `CDATA ${formatText(node.text)}`;
  return node && !isTextNode(node) ? `<${node.name}>` : formatText(node?.text);
}

function getTextContent({ text, children }: ComparableXmlNode): string {
  return text + children.map(getTextContent).join('');
}

function sortByText(nodes: readonly ComparableXmlNode[]): ComparableXmlNode[] {
  return nodes
    .map((node) => ({ node, key: `${node.name}\0${getTextContent(node)}` }))
    .sort((left, right) => (left.key < right.key ? -1 : Number(left.key > right.key)))
    .map(({ node }) => node);
}

function getNodeKind(node: ComparableXmlNode): number {
  return isTextNode(node) ? NODE_TYPE.text : node.type;
}

const siblingGroupCache = new WeakMap<
  readonly ComparableXmlNode[],
  Map<string, ComparableXmlNode[]>
>();

/** Cached, because a near-miss search compares one body with many mappings. */
function groupSiblingsByName(
  nodes: readonly ComparableXmlNode[],
): Map<string, ComparableXmlNode[]> {
  return siblingGroupCache.getOrInsertComputed(nodes, () => Map.groupBy(nodes, ({ name }) => name));
}

/**
 * A single-use comparison of two documents. It stops at the first difference, unless `field` is
 * set: then it collects up to `MAX_DIFFERENCES` in `differences`.
 */
export class XmlComparison {
  readonly differences: Difference[] = [];
  readonly #options: XmlComparisonOptions;
  /** The prefix of each difference's field name, as in `body`. */
  readonly #field: string | undefined;
  readonly #path: string[] = [];
  #differenceCount = 0;

  constructor(options: XmlComparisonOptions, field?: string) {
    this.#options = options;
    this.#field = field;
  }

  compareDocuments(expected: ComparableXmlNode, actual: ComparableXmlNode): boolean {
    this.#compareChildren(expected, actual);
    return this.#differenceCount === 0;
  }

  get #isAtDifferenceLimit(): boolean {
    return this.#differenceCount >= (this.#field === undefined ? 1 : MAX_DIFFERENCES);
  }

  #addDifference(
    comparison: string,
    expected: string,
    received: string,
    lastSegment?: string,
  ): void {
    if (this.#options.exemptedComparisons.has(comparison) || this.#isAtDifferenceLimit) return;
    this.#differenceCount++;
    if (this.#field === undefined) return;
    const path = lastSegment === undefined ? this.#path : [...this.#path, lastSegment];
    this.differences.push(
      createDifference(`${this.#field} /${path.join('/')}`, expected, received),
    );
  }

  #matchesText(expected: string, actual: string | undefined): boolean {
    return expected === actual || this.#options.placeholders.get(expected)?.(actual) === true;
  }

  #compareNodes(expected: ComparableXmlNode, actual: ComparableXmlNode): void {
    if (expected.type === NODE_TYPE.element) return this.#compareElements(expected, actual);
    const isInstruction = expected.type === NODE_TYPE.instruction;
    if (expected.name !== actual.name)
      this.#addDifference(
        'PROCESSING_INSTRUCTION_TARGET',
        formatNode(expected),
        formatNode(actual),
      );
    if (!this.#matchesText(expected.text, actual.text)) {
      const comparison = isInstruction ? 'PROCESSING_INSTRUCTION_DATA' : 'TEXT_VALUE';
      this.#addDifference(comparison, formatText(expected.text), formatText(actual.text));
    } else if (expected.type !== actual.type && !this.#options.placeholders.has(expected.text)) {
      this.#addDifference('NODE_TYPE', formatNode(expected), formatNode(actual));
    }
  }

  #compareElements(expected: ComparableXmlNode, actual: ComparableXmlNode): void {
    const previousCount = this.#differenceCount;
    if (expected.name !== actual.name)
      this.#addDifference('ELEMENT_TAG_NAME', formatNode(expected), formatNode(actual));
    if (this.#differenceCount > previousCount) return;
    // An expected element without a namespace matches an element in any namespace.
    if (expected.namespace !== '' && expected.namespace !== actual.namespace) {
      const received = actual.namespace === '' ? 'no namespace' : formatText(actual.namespace);
      this.#addDifference(
        'NAMESPACE_URI',
        `the namespace ${formatText(expected.namespace)}`,
        received,
      );
    }
    this.#compareAttributes(expected.attributes, actual.attributes);
    this.#compareChildren(expected, actual);
  }

  #compareAttributes(
    expected: ComparableXmlNode['attributes'],
    actual: ComparableXmlNode['attributes'],
  ): void {
    const extraAttributeCount = countAttributes(actual) - countAttributes(expected);
    const reportsMissingAsCount =
      extraAttributeCount < 0 && this.#options.exemptedComparisons.has('ATTR_NAME_LOOKUP');
    const missingAttributeComparison = reportsMissingAsCount
      ? 'ELEMENT_NUM_ATTRIBUTES'
      : 'ATTR_NAME_LOOKUP';
    for (const [name, value] of expected) {
      const received = actual.get(name);
      if (this.#matchesText(value, received)) continue;
      const comparison = received === undefined ? missingAttributeComparison : 'ATTR_VALUE';
      this.#addDifference(
        SCHEMA_LOCATION_COMPARISONS.get(name) ?? comparison,
        formatText(value),
        formatText(received),
        `@${name}`,
      );
    }
    if (extraAttributeCount <= 0) return;
    for (const [name, value] of actual) {
      if (!expected.has(name) && isCountedAttribute(name))
        this.#addDifference('ELEMENT_NUM_ATTRIBUTES', ABSENT_LABEL, formatText(value), `@${name}`);
    }
  }

  #compareChildren(
    { children: expected }: ComparableXmlNode,
    { children: actual }: ComparableXmlNode,
  ): void {
    const [firstChild] = expected;
    // A placeholder can accept missing text. XMLUnit then also accepts a single child element.
    const isTextMissing = actual.length <= 1 && !actual.some(isTextNode);
    if (
      firstChild &&
      expected.length === 1 &&
      isTextMissing &&
      isTextNode(firstChild) &&
      this.#matchesText(firstChild.text, undefined)
    )
      return;
    if (
      expected.length !== actual.length &&
      !this.#options.exemptedComparisons.has('CHILD_NODELIST_LENGTH')
    )
      return this.#addChildCountDifferences(expected, actual);
    const orderSiblings = (nodes: ComparableXmlNode[]): ComparableXmlNode[] =>
      this.#options.ignoresSiblingOrder && nodes.length > 1 ? sortByText(nodes) : nodes;
    this.#compareSiblingPairs(orderSiblings(expected), orderSiblings(actual));
  }

  /**
   * As in XMLUnit, pairs each expected node with the next actual node of its kind, regardless of
   * name.
   */
  #compareSiblingPairs(
    expected: readonly ComparableXmlNode[],
    actual: readonly ComparableXmlNode[],
  ): void {
    const nextIndexByKind: number[] = [];
    let position = 0;
    for (const [index, node] of expected.entries()) {
      if (this.#isAtDifferenceLimit) return;
      const kind = getNodeKind(node);
      let actualIndex = nextIndexByKind[kind] ?? 0;
      while (
        actualIndex < actual.length &&
        getNodeKind(actual[actualIndex] as ComparableXmlNode) !== kind
      )
        actualIndex++;
      nextIndexByKind[kind] = actualIndex + 1;
      position = expected[index - 1]?.name === node.name ? position + 1 : 1;
      const hasSameNameSibling = position > 1 || expected[index + 1]?.name === node.name;
      this.#path.push(hasSameNameSibling ? `${node.name}[${position}]` : node.name);
      const actualNode = actual[actualIndex];
      if (actualNode) this.#compareNodes(node, actualNode);
      else this.#addDifference('CHILD_LOOKUP', formatNode(node), ABSENT_LABEL);
      this.#path.pop();
    }
  }

  #addChildCountDifferences(
    expected: readonly ComparableXmlNode[],
    actual: readonly ComparableXmlNode[],
  ): void {
    if (this.#field === undefined) return this.#addDifference('CHILD_NODELIST_LENGTH', '', '');
    const [expectedGroups, actualGroups] = [
      groupSiblingsByName(expected),
      groupSiblingsByName(actual),
    ];
    for (const name of new Set([...expectedGroups.keys(), ...actualGroups.keys()])) {
      if (this.#isAtDifferenceLimit) return;
      const expectedNodes = expectedGroups.get(name) ?? [];
      const actualNodes = actualGroups.get(name) ?? [];
      const describeNodes = (nodes: ComparableXmlNode[]): string =>
        Math.max(expectedNodes.length, actualNodes.length) > 1
          ? formatCount(nodes.length, 'node')
          : formatNode(nodes[0]);
      if (expectedNodes.length !== actualNodes.length)
        this.#addDifference(
          'CHILD_NODELIST_LENGTH',
          describeNodes(expectedNodes),
          describeNodes(actualNodes),
          name,
        );
    }
  }
}
