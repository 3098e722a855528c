import RandExp from 'randexp';

/**
 * Bounds the length of a sample, so that a pattern such as `(x{999}){999}` is not expanded. No real
 * URL or body needs more.
 */
const MAX_GENERATION_COST = 20_000;
const MAX_RANDOM_RANGE = 200;

/**
 * The characters tested against a character class, in order: ASCII, then letters of some other
 * scripts.
 */
const ALPHABETS = [
  Array.from({ length: 95 }, (_unused, index) => String.fromCodePoint(32 + index)),
  'éÉαΩяЯאع中あア한€'.split(''),
];

/** Deterministically generates strings that a JavaScript regular expression is likely to match. */
export class PatternSampler {
  readonly #pattern: string;
  #generator: RandExp | undefined;
  #seed: number;
  #cost = 0;

  constructor(pattern: string, seed: number = 1) {
    this.#pattern = pattern;
    this.#seed = seed;
  }

  /**
   * `maxRepetitions` limits `*` and `+`. Returns `undefined` if the sample is too long, or for
   * syntax that randexp does not support.
   */
  generateSample(maxRepetitions: number): string | undefined {
    try {
      this.#generator ??= new RandExp(toRandexpSyntax(this.#pattern));
      this.#generator.max = maxRepetitions;
      this.#generator.randInt = (min, max) => this.#nextRandomInteger(min, max);
      this.#cost = 0;
      return this.#generator.gen();
    } catch {
      return undefined;
    }
  }

  #nextRandomInteger(min: number, max: number): number {
    this.#cost += min + 1;
    if (this.#cost > MAX_GENERATION_COST)
      throw new RangeError('The sample exceeds MAX_GENERATION_COST.');
    this.#seed = (this.#seed * 48_271) % 0x7f_ff_ff_ff;
    return min + (this.#seed % (Math.min(max - min, MAX_RANDOM_RANGE) + 1));
  }
}

/**
 * Rewrites `\u{…}`, `\p{…}` and lookbehind, which randexp does not support. It ignores a lookahead.
 */
function toRandexpSyntax(pattern: string): string {
  return pattern
    .replace(/\(\?<(?=[=!])/g, '(?')
    .replace(/\[(?:\\.|[^\]\\])*\]|\\p\{[^}]*\}|\\./gi, (part) =>
      /\\p\{|\\u\{\w{5}/i.test(part) ? expandCharacterClass(part) : part,
    )
    .replace(/\\u\{(\w{1,4})\}/g, (_all, hex: string) => toUnicodeEscape(Number.parseInt(hex, 16)));
}

function expandCharacterClass(characterClass: string): string {
  const regex = new RegExp(characterClass, 'u');
  const members = ALPHABETS.map((alphabet) =>
    alphabet.filter((character) => regex.test(character)),
  );
  const found = members.find(({ length }) => length > 0) ?? [];
  return `(?:${found.map((character) => toUnicodeEscape(character.charCodeAt(0))).join('|')})`;
}

function toUnicodeEscape(code: number): string {
  return `\\u${code.toString(16).padStart(4, '0')}`;
}
