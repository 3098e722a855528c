interface TrieNode {
  children: Map<number, TrieNode>;
  /** The added text that ends at this node, if any. */
  text?: string;
}

function createTrieNode(): TrieNode {
  return { children: new Map() };
}

/** A trie that finds which of the added texts are substrings of an input, in one pass over it. */
export class SubstringFinder {
  size: number = 0;
  readonly #root: TrieNode = createTrieNode();
  /** The common prefix of all added texts. `indexOf` finds it much faster than a trie traversal. */
  #commonPrefix: string | undefined;

  constructor(texts: Iterable<string>) {
    for (const text of texts) this.add(text);
  }

  /** `text` must not be empty. */
  add(text: string): void {
    let node = this.#root;
    for (let index = 0; index < text.length; index++) {
      const charCode = text.charCodeAt(index);
      node = node.children.getOrInsertComputed(charCode, createTrieNode);
    }
    if (node.text === undefined) this.size++;
    node.text = text;
    this.#commonPrefix ??= text;
    while (!text.startsWith(this.#commonPrefix))
      this.#commonPrefix = this.#commonPrefix.slice(0, -1);
  }

  findSubstrings(haystacks: readonly string[]): Set<string> {
    const foundTexts = new Set<string>();
    const commonPrefix = this.#commonPrefix;
    for (const haystack of haystacks) {
      for (let start = 0; start < haystack.length; start++) {
        if (commonPrefix && (start = haystack.indexOf(commonPrefix, start)) < 0) break;
        let node = this.#root.children.get(haystack.charCodeAt(start));
        for (let index = start + 1; node; index++) {
          if (node.text !== undefined) foundTexts.add(node.text);
          node =
            index < haystack.length ? node.children.get(haystack.charCodeAt(index)) : undefined;
        }
      }
    }
    return foundTexts;
  }
}
