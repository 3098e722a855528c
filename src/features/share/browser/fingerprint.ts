// A selector such as `tr:nth-child(2)` identifies a position, and frameworks reuse a DOM node for
// other data. So an element is identified by the text of its scope: the row or card around it.
import { idName as isStableId } from '@medv/finder';
import { MAX_FINGERPRINT_HASHES } from '../overlay/protocol.js';
import type { ElementFingerprint } from '../overlay/protocol.js';

const ITEM_SELECTOR = 'tr, li, [role=row], [role=listitem], [role=option]';
const TEXT_ATTRIBUTES = ['aria-label', 'alt', 'placeholder', 'name'];
const MAX_SELECTOR_LEVELS = 4;
const MAX_TEXTS_PER_SCOPE = 50;

/** Both are valid until the document changes. */
let textsByScope = new WeakMap<Element, Map<number, string>>();
let elementsByFingerprint = new WeakMap<ElementFingerprint, Element | undefined>();
const previousMatches = new WeakMap<ElementFingerprint, Element | undefined>();
const documentObserver = new MutationObserver(clearCaches);

function clearCaches(): void {
  textsByScope = new WeakMap();
  elementsByFingerprint = new WeakMap();
  documentObserver.disconnect();
}

/** The observer runs only while a cache has entries, so a page without pins pays nothing. */
function validateCaches(): void {
  if (documentObserver.takeRecords().length > 0) clearCaches();
  documentObserver.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: [...TEXT_ATTRIBUTES, 'id'],
  });
}

export function createFingerprint(element: Element): ElementFingerprint {
  validateCaches();
  const selector = createStructuralSelector(element);
  const peers = [...document.querySelectorAll(selector)].filter((peer) => peer !== element);
  const item = element.closest(ITEM_SELECTOR);
  // An `id` identifies an element whatever its text, except where the app swaps the content.
  if (isStableId(element.id) && peers.length === 0 && !item && !element.closest('[role=tabpanel]'))
    return { selector, depth: 0, index: 0, count: 1, hashes: [] };
  let [scope, depth] = [element, 0];
  const isScopeTooSmall = (parent: Element): boolean =>
    (item !== null && item.contains(parent)) ||
    (peers.length > 0 &&
      (!peers.some((peer) => parent.contains(peer)) ||
        listDistinctHashes(scope, depth, peers).length === 0));
  while (scope.parentElement && isScopeTooSmall(scope.parentElement))
    [scope, depth] = [scope.parentElement, depth + 1];
  const members = [...document.querySelectorAll(selector)].filter(
    (member) => getAncestor(member, depth) === scope,
  );
  const hashes = listDistinctHashes(scope, depth, peers);
  // Outside a row, the scope may be a whole section, whose first texts survive a tab switch.
  const [textHash] = item ? [] : getTexts(element).keys();
  return {
    selector,
    depth,
    index: members.indexOf(element),
    count: members.length,
    hashes,
    textHash,
  };
}

/** Returns `undefined` unless exactly one scope is the best match and has most of the `hashes`. */
export function findByFingerprint(fingerprint: ElementFingerprint): Element | undefined {
  validateCaches();
  if (!elementsByFingerprint.has(fingerprint)) {
    const element =
      searchPreviousScope(fingerprint) ??
      findBestMatch(fingerprint, document.querySelectorAll(fingerprint.selector));
    for (const cache of [elementsByFingerprint, previousMatches]) cache.set(fingerprint, element);
  }
  return elementsByFingerprint.get(fingerprint);
}

/** Avoids reading every row of a large table after each change to the document. */
function searchPreviousScope(fingerprint: ElementFingerprint): Element | undefined {
  const { selector, depth, hashes } = fingerprint;
  const previous = previousMatches.get(fingerprint);
  if (!previous?.isConnected) return undefined;
  const scope = getAncestor(previous, depth);
  if (!hashes.every((hash) => getTexts(scope).has(hash))) return undefined;
  return findBestMatch(fingerprint, depth === 0 ? [previous] : scope.querySelectorAll(selector));
}

function findBestMatch(
  fingerprint: ElementFingerprint,
  candidates: Iterable<Element>,
): Element | undefined {
  const { depth, index, count, hashes, textHash } = fingerprint;
  const membersByScope = Map.groupBy(candidates, (member) => getAncestor(member, depth));
  const [best, second] = [...membersByScope]
    .map(([scope, members]) => ({
      members,
      score: hashes.filter((hash) => getTexts(scope).has(hash)).length,
    }))
    .filter(({ score }) => hashes.length === 0 || score > hashes.length / 2)
    .sort((left, right) => right.score - left.score);
  const isMatch = best && best.score !== second?.score && best.members.length === count;
  const element = isMatch ? best.members[index] : undefined;
  return element && (textHash === undefined || getTexts(element).has(textHash))
    ? element
    : undefined;
}

/** Has no index and no class, because both change with the state of the page. */
function createStructuralSelector(element: Element, levelCount = MAX_SELECTOR_LEVELS): string {
  if (isStableId(element.id)) return `#${CSS.escape(element.id)}`;
  const tag = CSS.escape(element.localName);
  return element.parentElement && levelCount > 1
    ? `${createStructuralSelector(element.parentElement, levelCount - 1)} > ${tag}`
    : tag;
}

function getAncestor(element: Element, depth: number): Element {
  return depth > 0 && element.parentElement
    ? getAncestor(element.parentElement, depth - 1)
    : element;
}

/**
 * Hashes the texts of `scope` that the scope of no peer has. Prefers words, because a row's number
 * and amounts change.
 */
function listDistinctHashes(scope: Element, depth: number, peers: Element[]): number[] {
  const otherScopes = [...new Set(peers.map((peer) => getAncestor(peer, depth)))].filter(
    (other) => other !== scope,
  );
  const texts = [...getTexts(scope)].filter(
    ([hash]) => !otherScopes.some((other) => getTexts(other).has(hash)),
  );
  const words = texts.filter(([, text]) => /\p{L}/u.test(text));
  return (words.length > 0 ? words : texts).slice(0, MAX_FINGERPRINT_HASHES).map(([hash]) => hash);
}

/** Returns the first texts in `scope` by hash. It never reads the value of a form field. */
function getTexts(scope: Element): Map<number, string> {
  const cachedTexts = textsByScope.get(scope);
  if (cachedTexts) return cachedTexts;
  const texts = new Map<number, string>();
  const addText = (rawText: string | null): void => {
    const text = rawText?.replace(/\s+/g, ' ').trim();
    if (text) texts.set(computeHash(text), text);
  };
  const visitElement = (element: Element): void => {
    for (const name of TEXT_ATTRIBUTES) addText(element.getAttribute(name));
    if (element.matches('script, style, textarea')) return;
    // Joined, because React renders `Order {id}` as two text nodes.
    const textNodes = [...element.childNodes].filter((node) => node instanceof Text);
    addText(textNodes.map(({ data }) => data).join(''));
    for (const child of element.children) if (texts.size < MAX_TEXTS_PER_SCOPE) visitElement(child);
  };
  visitElement(scope);
  textsByScope.set(scope, texts);
  return texts;
}

function computeHash(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++)
    hash = (Math.imul(hash, 65_599) + text.charCodeAt(index)) >>> 0;
  return hash;
}
