import { percentDecode } from '../../formats/url-encoding.js';

const HASH_PREFIX_LENGTH = 6;

/** Hashes the last `HASH_PREFIX_LENGTH` characters: each call shifts 5 of the 30 bits out. */
function updateRollingHash(hash: number, charCode: number): number {
  return ((hash << 5) ^ (charCode & 31)) & 0x3fffffff;
}

/** Returns false for a word or a short number, which also occurs in data that must stay intact. */
function isDistinctive(value: string): boolean {
  return (
    value.length >= HASH_PREFIX_LENGTH && !/^(?:[A-Z]?[a-z]{1,14}|\d{1,11}|(.)\1*)$/.test(value)
  );
}

function listEncodedVariants(value: string): string[] {
  return [value, percentDecode(value)].flatMap((plainText) => {
    const urlEncoded = encodeURIComponent(Buffer.from(plainText).toString());
    const formEncoded = new URLSearchParams({ v: plainText }).toString().slice(2);
    const htmlEscaped = plainText
      .replaceAll('&', '&amp;')
      .replaceAll('<', '&lt;')
      .replaceAll('>', '&gt;');
    const latin1Text = Buffer.from(plainText).toString('latin1');
    const jsonEscaped = JSON.stringify(plainText).slice(1, -1);
    const base64 = Buffer.from(plainText).toString('base64');
    return [
      plainText,
      urlEncoded,
      urlEncoded.replace(/%../g, (escape) => escape.toLowerCase()),
      formEncoded,
      htmlEscaped,
      latin1Text,
      jsonEscaped,
      jsonEscaped.replaceAll('/', '\\/'),
      base64,
      Buffer.from(plainText).toString('base64url'),
    ];
  });
}

/**
 * Detected secret values, for finding their other occurrences, also URL-, JSON- or base64-encoded.
 */
export class KnownSecrets {
  readonly #values = new Set<string>();
  /** Secret lengths in descending order, by prefix hash, so that one scan finds every secret. */
  readonly #lengthsByPrefixHash = new Map<number, number[]>();

  add(value: string): void {
    if (this.#values.has(value) || !isDistinctive(value)) return;
    for (const variant of new Set(listEncodedVariants(value))) {
      if (!isDistinctive(variant)) continue;
      let hash = 0;
      for (let index = 0; index < HASH_PREFIX_LENGTH; index++)
        hash = updateRollingHash(hash, variant.charCodeAt(index));
      const lengths = new Set(this.#lengthsByPrefixHash.get(hash)).add(variant.length);
      this.#lengthsByPrefixHash.set(
        hash,
        [...lengths].sort((left, right) => right - left),
      );
      this.#values.add(variant);
    }
  }

  replaceOccurrences(text: string, replace: (secret: string) => string): string {
    if (this.#values.size === 0) return text;
    let result = '';
    let copiedLength = 0;
    let hash = 0;
    for (let index = 0; index < text.length; index++) {
      hash = updateRollingHash(hash, text.charCodeAt(index));
      const start = index + 1 - HASH_PREFIX_LENGTH;
      const lengths = start >= copiedLength ? this.#lengthsByPrefixHash.get(hash) : undefined;
      if (!lengths) continue;
      const length = lengths.find((candidateLength) =>
        this.#values.has(text.slice(start, start + candidateLength)),
      );
      if (length === undefined) continue;
      result += text.slice(copiedLength, start) + replace(text.slice(start, start + length));
      copiedLength = start + length;
    }
    return result + text.slice(copiedLength);
  }
}
