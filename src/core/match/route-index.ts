import { appendToGroup } from '../../support/objects.js';
import type { MockRequest } from './mock-request.js';
import type { FieldExtractor, IndexKey, RequestMatcher } from './request-matcher.js';
import { SubstringFinder } from './substring-finder.js';

export interface RankedItem {
  readonly matchers: readonly RequestMatcher[];
  /** A lower value takes precedence. */
  readonly priority: number;
  /** The insertion order. Among equal priorities, a higher (newer) value takes precedence. */
  readonly order: number;
}

/** A comparator that sorts the item with the highest precedence first. */
export function compareByPrecedence(left: RankedItem, right: RankedItem): number {
  return left.priority - right.priority || right.order - left.order;
}

/** Up to this many items, testing each one is faster than another lookup. */
const MAX_LEAF_ITEMS = 4;
/** A split must prune more than this fraction of a node's items, which bounds the tree's depth. */
const MIN_PRUNED_FRACTION = 0.02;
/** Discounts the items that a substring search prunes, because it is slower than a map lookup. */
const SUBSTRING_SEARCH_WEIGHT = 0.6;

/** Building the tree takes about as long as this many linear scans. */
const SCANS_BEFORE_SPLITTING = 16;

/**
 * The index keys of an item. A slot is the extractor's `id`, with one more `+` prefix for each
 * further key with the same `id`.
 */
type KeysBySlot = Map<string, IndexKey>;

interface NodeSplit<Item extends RankedItem> {
  slot: string;
  extractor: FieldExtractor;
  childrenByValue: Map<string, IndexNode<Item>>;
  /** Created on demand if `extractor.usesSubstringSearch`. It may contain removed values. */
  substringFinder?: SubstringFinder | undefined;
  /** Contains the items that have no key in `slot`. */
  unkeyedChild: IndexNode<Item>;
}

interface IndexSearch<Item> {
  request: MockRequest;
  accepts: (item: Item, request: MockRequest) => boolean;
  canSplit: boolean;
  bestItem: Item | undefined;
  /** Set if `accepts` threw for `bestItem`. */
  failure: { error: unknown } | undefined;
}

/**
 * A decision tree over the index keys of matchers: path segments, the method, query values, JSON
 * fields. It prunes only items that cannot match, so its result equals that of a linear scan. A
 * node splits only when a request reaches it, and the first `scansBeforeSplitting` requests split
 * nothing, so that neither loading nor a short test file spends time on building the tree.
 */
export class RouteIndex<Item extends RankedItem> {
  readonly #root = new IndexNode<Item>(new WeakMap());
  #remainingScans: number;

  constructor(scansBeforeSplitting: number = SCANS_BEFORE_SPLITTING) {
    this.#remainingScans = scansBeforeSplitting;
  }

  add(item: Item): void {
    this.#root.add(item);
  }

  remove(item: Item): void {
    this.#root.remove(item);
  }

  /**
   * Returns the item of highest precedence that `accepts` returns true for, or `bestItem` if none
   * takes precedence over it. Rethrows an error from `accepts` only if a linear scan in order of
   * precedence would have reached that item.
   */
  find(
    request: MockRequest,
    accepts: IndexSearch<Item>['accepts'],
    bestItem?: Item,
  ): Item | undefined {
    const canSplit = this.#remainingScans === 0;
    if (!canSplit) this.#remainingScans--;
    const search: IndexSearch<Item> = {
      request,
      accepts,
      canSplit,
      bestItem,
      failure: undefined,
    };
    this.#root.findBestItem(search);
    if (search.failure) throw search.failure.error;
    return search.bestItem;
  }
}

class IndexNode<Item extends RankedItem> {
  /**
   * In ascending order of precedence if `#isSorted`, so appending a newer item rarely needs a sort.
   */
  #items: Item[] = [];
  /** Removed, but still in `#items`, because splicing each of many items takes quadratic time. */
  #removedItems: Set<Item> | undefined;
  /** Set for a leaf with one item, the common case. It saves an array access per request. */
  #singleItem: Item | undefined;
  #split: NodeSplit<Item> | undefined;
  #isSorted = true;
  #splitThreshold = MAX_LEAF_ITEMS + 1;
  readonly #keysByItem: WeakMap<Item, KeysBySlot>;

  constructor(keysByItem: WeakMap<Item, KeysBySlot>) {
    this.#keysByItem = keysByItem;
  }

  add(item: Item): void {
    if (this.#split) return this.#getOrCreateChild(this.#split, item).add(item);
    if (this.#removedItems?.delete(item)) return;
    const lastItem = this.#items.at(-1);
    this.#items.push(item);
    this.#singleItem = lastItem ? undefined : item;
    if (lastItem && compareByPrecedence(lastItem, item) < 0) this.#isSorted = false;
  }

  remove(item: Item): void {
    const split = this.#split;
    if (!split) {
      this.#singleItem = undefined;
      if (this.#items.at(-1) === item) this.#items.pop();
      else (this.#removedItems ??= new Set()).add(item);
      if (2 * (this.#removedItems?.size ?? 0) > this.#items.length) this.#dropRemovedItems();
      return;
    }
    const child = this.#getOrCreateChild(split, item);
    child.remove(item);
    const key = this.#getKeys(item).get(split.slot);
    if (key && !child.#split && child.#items.length === 0) split.childrenByValue.delete(key.value);
    if (split.substringFinder && split.substringFinder.size > 2 * split.childrenByValue.size)
      split.substringFinder = undefined;
  }

  findBestItem(search: IndexSearch<Item>): void {
    if (this.#singleItem) return void evaluateCandidate(this.#singleItem, search);
    if (this.#removedItems) this.#dropRemovedItems();
    if (this.#items.length >= this.#splitThreshold && search.canSplit) this.#splitIfSelective();
    const split = this.#split;
    if (!split) return this.#scanItems(search);
    for (const value of extractSplitValues(split, search.request))
      split.childrenByValue.get(value)?.findBestItem(search);
    split.unkeyedChild.findBestItem(search);
  }

  #dropRemovedItems(): void {
    this.#items = this.#items.filter((item) => !this.#removedItems?.has(item));
    this.#removedItems = undefined;
  }

  #scanItems(search: IndexSearch<Item>): void {
    const items = this.#items;
    if (!this.#isSorted) items.sort((left, right) => compareByPrecedence(right, left));
    this.#isSorted = true;
    for (let index = items.length - 1; index >= 0; index--)
      if (!evaluateCandidate(items[index] as Item, search)) return;
  }

  #getKeys(item: Item): KeysBySlot {
    return this.#keysByItem.getOrInsertComputed(item, collectKeysBySlot);
  }

  #getOrCreateChild(
    { slot, childrenByValue, substringFinder, unkeyedChild }: NodeSplit<Item>,
    item: Item,
  ): IndexNode<Item> {
    const key = this.#getKeys(item).get(slot);
    if (!key) return unkeyedChild;
    let child = childrenByValue.get(key.value);
    if (!child) {
      childrenByValue.set(key.value, (child = new IndexNode(this.#keysByItem)));
      substringFinder?.add(key.value);
    }
    return child;
  }

  #splitIfSelective(): void {
    const items = this.#items;
    const selectedSlot = selectSplitSlot(items.map((item) => this.#getKeys(item)));
    if (!selectedSlot) {
      this.#splitThreshold = items.length * 2;
      return;
    }
    this.#items = [];
    this.#split = {
      slot: selectedSlot.slot,
      extractor: selectedSlot.extractor,
      childrenByValue: new Map(),
      substringFinder: undefined,
      unkeyedChild: new IndexNode(this.#keysByItem),
    };
    for (const item of items) this.add(item);
  }
}

/**
 * Tests `item` and updates `search`. Returns false, without testing, if `item` does not take
 * precedence over `search.bestItem`.
 */
function evaluateCandidate<Item extends RankedItem>(
  item: Item,
  search: IndexSearch<Item>,
): boolean {
  if (search.bestItem && compareByPrecedence(search.bestItem, item) <= 0) return false;
  try {
    if (!search.accepts(item, search.request)) return true;
    search.failure = undefined;
  } catch (error) {
    search.failure = { error };
  }
  search.bestItem = item;
  return true;
}

/**
 * Returns distinct values, so that a repeated value in `request` does not repeat a subtree search.
 */
function extractSplitValues<Item extends RankedItem>(
  split: NodeSplit<Item>,
  request: MockRequest,
): Iterable<string> {
  const values = split.extractor.read(request);
  if (!split.extractor.usesSubstringSearch) return values.length > 1 ? new Set(values) : values;
  return (split.substringFinder ??= new SubstringFinder(
    split.childrenByValue.keys(),
  )).findSubstrings(values);
}

function collectKeysBySlot({ matchers }: RankedItem): KeysBySlot {
  const keys: KeysBySlot = new Map();
  for (const matcher of matchers) {
    for (const key of matcher.getIndexKeys?.() ?? []) {
      let slot = key.extractor.id;
      while (keys.has(slot)) slot = `+${slot}`;
      keys.set(slot, key);
    }
  }
  return keys;
}

/** Returns the slot that prunes the most items for a typical request, if any prunes enough. */
function selectSplitSlot(
  itemKeys: readonly KeysBySlot[],
): { slot: string; extractor: FieldExtractor } | undefined {
  const keysBySlot = new Map<string, IndexKey[]>();
  for (const keys of itemKeys) for (const [slot, key] of keys) appendToGroup(keysBySlot, slot, key);
  let selectedSlot: { slot: string; extractor: FieldExtractor } | undefined;
  let maxPrunedCount = Math.max(1, itemKeys.length * MIN_PRUNED_FRACTION);
  for (const [slot, keys] of keysBySlot) {
    const { extractor } = keys[0] as IndexKey;
    const prunedCount =
      (keys.length - getWeightedMeanGroupSize(keys)) *
      (extractor.usesSubstringSearch ? SUBSTRING_SEARCH_WEIGHT : 1);
    if (prunedCount > maxPrunedCount)
      [selectedSlot, maxPrunedCount] = [{ slot, extractor }, prunedCount];
  }
  return selectedSlot;
}

/** Returns the mean, over `keys`, of the number of keys that have the same `value`. */
function getWeightedMeanGroupSize(keys: readonly IndexKey[]): number {
  const countsByValue = new Map<string, number>();
  for (const { value } of keys) countsByValue.set(value, (countsByValue.get(value) ?? 0) + 1);
  let sumOfSquares = 0;
  for (const groupSize of countsByValue.values()) sumOfSquares += groupSize * groupSize;
  return sumOfSquares / keys.length;
}
