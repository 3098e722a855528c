import { getMaxSafeLength, runWithTimeout } from './timeout.js';
import { translateRegex } from './translate.js';
import type { RegexTranslation } from './translate.js';

/**
 * The syntax that is equivalent in Java and in JavaScript's Unicode mode. Most patterns use no
 * other.
 */
const COMMON_SYNTAX =
  /^(?:[^\\[\]($]|\\[dDwW$()*+./?[\\\]^{|}]|\((?!\?)|\(\?:|\[\^?(?:[^\\[\]&^]|\\[dw./-])+\]|\$$)*$/;
const MAX_COMMON_SYNTAX_LENGTH = 2000;

/** Generated mappings repeat a few long patterns, whose translation would dominate the load time. */
const translatedRegexes = new Map<string, JavaRegex>();
const MAX_CACHED_REGEXES = 1000;

export interface RegexMatch {
  index: number;
  /** The full match, then each group by its number in Java. */
  groups: (string | undefined)[];
}

/**
 * A regular expression in Java's dialect. It runs with a timeout if it could backtrack excessively.
 */
export class JavaRegex {
  readonly source: string;
  readonly #translation: RegexTranslation;
  readonly #anchoredRegex: RegExp;
  #safeLength: number | undefined;
  #search: { regex: RegExp; safeLength: number } | undefined;

  constructor(source: string, translation: RegexTranslation) {
    this.source = source;
    this.#translation = translation;
    this.#anchoredRegex = new RegExp(`^(?:${translation.source})$`, translation.flags);
  }

  /** Whether all of `text` matches. */
  test(text: string): boolean {
    this.#safeLength ??= getMaxSafeLength(this.#translation.source, 0);
    return text.length <= this.#safeLength
      ? this.#anchoredRegex.test(text)
      : runWithTimeout(this.source, () => this.#anchoredRegex.test(text));
  }

  /** Returns up to `maxCount` matches in `text`, as repeated calls of Java's `find` do. */
  findAll(text: string, maxCount: number = Infinity): RegexMatch[] {
    const { source, flags, groupNumbers } = this.#translation;
    const { regex, safeLength } = (this.#search ??= {
      regex: new RegExp(source, `${flags}g`),
      safeLength: getMaxSafeLength(source, 1),
    });
    const search = (): RegexMatch[] => {
      const matches: RegexMatch[] = [];
      for (const match of text.matchAll(regex)) {
        const groups = groupNumbers?.map((number) => match[number]) ?? [...match];
        if (matches.push({ index: match.index, groups }) >= maxCount) break;
      }
      return matches;
    };
    return text.length <= safeLength ? search() : runWithTimeout(this.source, search);
  }
}

/** `flags` are Java's inline flags, such as `si`. Throws a `MockwrightError` for invalid syntax. */
export function compileJavaRegex(source: string, flags: string = ''): JavaRegex {
  if (flags === 's' && source.length < MAX_COMMON_SYNTAX_LENGTH && COMMON_SYNTAX.test(source)) {
    try {
      // Compiled alone first, since "a)(b" would be valid inside a group.
      const nativeRegex = new RegExp(source, 'su');
      return new JavaRegex(source, { source: nativeRegex.source, flags: 'su' });
    } catch {
      // Java accepts more syntax, such as possessive quantifiers. The translator reports any error.
    }
  }
  if (translatedRegexes.size >= MAX_CACHED_REGEXES) translatedRegexes.clear();
  return translatedRegexes.getOrInsertComputed(
    `${flags}/${source}`,
    () => new JavaRegex(source, translateRegex(source, flags)),
  );
}
