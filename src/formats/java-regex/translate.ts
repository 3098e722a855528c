import { getErrorMessage } from '../../support/errors.js';
import { Scanner } from '../scanner.js';
import {
  complementSet,
  createRangeSet,
  createShorthandSet,
  escapeCodePoint,
  findPropertySet,
  intersectSets,
  toPattern,
  uniteSets,
} from './character-sets.js';
import type { CharacterSet } from './character-sets.js';

export interface RegexTranslation {
  source: string;
  flags: string;
  /** JavaScript's group number for each of Java's. Omitted if they are the same. */
  groupNumbers?: number[];
}

const LINE_END = '\\n\\r\\x85\\u2028\\u2029';
const CONTROL_CODES: Record<string, number> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };

/** Rewrites a regular expression from Java's dialect into JavaScript's. */
export function translateRegex(source: string, flags: string): RegexTranslation {
  return new RegexTranslator(source, flags).translate();
}

/** Java expands `\Q…\E` to escaped characters before it parses the pattern. */
function expandQuotes(source: string): string {
  return source.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (token, quoted?: string) =>
    quoted === undefined
      ? token
      : quoted.replace(
          /[^a-zA-Z]/gu,
          (character) => `\\x{${character.codePointAt(0)?.toString(16)}}`,
        ),
  );
}

/**
 * Applies each Java flag to the atoms in its scope. JavaScript's modifiers are not equivalent:
 * `(?i:k)` also matches U+212A, whereas Java's `i` is ASCII-only, and Java's `iu` matches `i` with
 * U+0130 and U+0131. Java's `m` and `s` also count U+0085 as a line terminator.
 */
class RegexTranslator {
  readonly #scanner: Scanner;
  #flags: string;
  /** Every group gets a name, because atomic groups add groups that shift the numbers. */
  #groupCount = 0;
  #atomicCount = 0;
  readonly #groupNames = new Map<string, number>();

  constructor(source: string, flags: string) {
    this.#scanner = new Scanner(expandQuotes(source), 'regular expression');
    this.#flags = flags;
  }

  translate(): RegexTranslation {
    const source = this.#readAlternatives();
    if (!this.#scanner.isAtEnd) this.#scanner.fail('a ) closes no group');
    const flags = 'u';
    try {
      // `test` forces compilation, which is when V8 rejects a pattern that is too large.
      new RegExp(`(?!)(?:${source})`, flags).test('');
    } catch (error) {
      this.#scanner.fail(`${getErrorMessage(error).split(': ').at(-1)?.toLowerCase()}, found`);
    }
    const kinds = [...source.matchAll(/\(\?<([ga])\d/g)].map(([, kind]) => kind);
    const groupNumbers = [0, ...kinds.flatMap((kind, index) => (kind === 'g' ? [index + 1] : []))];
    return { source, flags, groupNumbers };
  }

  #hasFlag(flag: string): boolean {
    return this.#flags.includes(flag);
  }

  #skipComments(): void {
    if (this.#hasFlag('x')) this.#scanner.consumeToken(/(?:[ \t-\r]|#[^\n\r]*)*/y);
  }

  #readAlternatives(): string {
    const scanner = this.#scanner;
    let result = '';
    for (this.#skipComments(); !scanner.isAtEnd && !scanner.peekText(')'); this.#skipComments()) {
      const [, enabledFlags, disabledFlags] =
        scanner.consumeToken(/\(\?([idmsuxU]*)(?:-([idmsuxU]*))?\)/y) ?? [];
      if (enabledFlags === undefined)
        result += scanner.consumeToken(/\|/y) ? '|' : this.#readQuantifier(this.#readAtom());
      else this.#setFlags(enabledFlags, disabledFlags);
    }
    return result;
  }

  #setFlags(enabledFlags: string, disabledFlags: string = ''): void {
    this.#flags = [...new Set(this.#flags + enabledFlags)]
      .filter((flag) => !disabledFlags.includes(flag))
      .join('');
  }

  #readQuantifier(atom: string): string {
    this.#skipComments();
    const [, quantifier, mode] =
      this.#scanner.consumeToken(/([*+?]|\{\d+(?:,\d*)?\})([?+]?)/y) ?? [];
    if (quantifier === undefined) return atom;
    // JavaScript repeats an assertion only inside a group.
    const repeated = /^(?:\(\?<?[=!]|[$^])/.test(atom) ? `(?:${atom})` : atom;
    return mode === '+'
      ? this.#createAtomicGroup(repeated + quantifier)
      : repeated + quantifier + mode;
  }

  /**
   * Emulates an atomic group: a lookahead never backtracks, and the backreference consumes its
   * capture.
   */
  #createAtomicGroup(pattern: string): string {
    const name = `a${++this.#atomicCount}`;
    return `(?:(?=(?<${name}>${pattern}))\\k<${name}>)`;
  }

  #readAtom(): string {
    const scanner = this.#scanner;
    const lineEnd = this.#hasFlag('d') ? '\\n' : LINE_END;
    if (scanner.consumeToken(/\(/y)) return scanner.withNesting(() => this.#readGroup());
    if (scanner.consumeToken(/\./y)) return this.#hasFlag('s') ? '[^]' : `[^${lineEnd}]`;
    if (scanner.consumeToken(/\^/y))
      return this.#hasFlag('m') ? `(?<![^${lineEnd}])(?!(?<=\\r)\\n)(?=[^])` : '^';
    if (this.#hasFlag('m') && scanner.consumeToken(/\$/y))
      return `(?![^${lineEnd}])(?!(?<=\\r)\\n)`;
    if (scanner.consumeToken(/\$|\\Z/y)) return `(?=$|\\r\\n$|(?!(?<=\\r)\\n)[${lineEnd}]$)`;
    // Java accepts a `{n}` quantifier without an atom, and it matches the empty string.
    if (scanner.consumeToken(/(?=\{\d+(?:,\d*)?\})/y)) return '(?:)';
    if (scanner.peekText('{'))
      scanner.fail('a { that does not start a quantifier must be written \\{');
    if (/[*+?]/.test(scanner.source[scanner.position] ?? ''))
      scanner.fail('there is nothing to repeat (write .* for any text)');
    const special = this.#readAnchor() ?? this.#readBackreference();
    if (special !== undefined) return special;
    const set = this.#readCharacterSet();
    if (set) return toPattern(set);
    const code = this.#readCodePoint();
    return this.#hasFlag('i')
      ? toPattern(createRangeSet(code, code, this.#flags))
      : escapeCodePoint(code);
  }

  #readAnchor(): string | undefined {
    const letter = this.#scanner.consumeToken(/\\([AGzbBRX])/y)?.[1];
    if (letter === 'A' || letter === 'G') return '^';
    if (letter === 'z') return '$';
    if (letter === 'R') return `(?:\\r\\n|[\\v\\f${LINE_END}])`;
    if (letter === 'X') return this.#createAtomicGroup('\\r\\n|[^]\\p{M}*');
    if (letter === undefined) return undefined;
    // Up to Java 18, `\b` treats any Unicode letter as a word character, although `\w` is
    // ASCII-only.
    const word = this.#hasFlag('U') ? toPattern(createShorthandSet('w', 'U')) : '[\\p{L}\\p{Nd}_]';
    const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    return `(?${letter === 'b' ? '=' : '!'}${boundary})`;
  }

  #readBackreference(): string | undefined {
    const scanner = this.#scanner;
    const [, name, digit] = scanner.consumeToken(/\\(?:k<(\w+)>|([1-9]))/y) ?? [];
    if (name === undefined && digit === undefined) return undefined;
    let number = name === undefined ? Number(digit) : this.#groupNames.get(name);
    if (number === undefined) return scanner.fail(`no previous group is named ${name}`);
    // A further digit belongs to the reference only if there is a group of that number.
    while (
      digit &&
      number * 10 + parseInt(scanner.source[scanner.position] ?? '') <= this.#groupCount
    )
      number = number * 10 + Number(scanner.source[scanner.position++]);
    if (number > this.#groupCount) return '[]';
    // The captured text is unknown here, so only a modifier can ignore its case.
    return this.#hasFlag('i') ? `(?i:\\k<g${number}>)` : `\\k<g${number}>`;
  }

  #readGroup(): string {
    const scanner = this.#scanner;
    const outerFlags = this.#flags;
    const opening = this.#readGroupOpening();
    const inner = this.#readAlternatives();
    scanner.expectToken(/\)/y, 'a closing )');
    this.#flags = outerFlags;
    return opening === '?>' ? this.#createAtomicGroup(inner) : `(${opening}${inner})`;
  }

  #readGroupOpening(): string {
    const scanner = this.#scanner;
    const assertion = scanner.consumeToken(/\?(?:<?[=!]|>)/y);
    if (assertion) return assertion[0];
    const [, enabledFlags, disabledFlags] =
      scanner.consumeToken(/\?([idmsuxU]*)(?:-([idmsuxU]*))?:/y) ?? [];
    if (enabledFlags !== undefined) {
      this.#setFlags(enabledFlags, disabledFlags);
      return '?:';
    }
    if (scanner.peekText('?')) {
      const name = scanner.expectToken(
        /\?<([a-zA-Z][a-zA-Z\d]*)>/y,
        'a known kind of group',
      )[1] as string;
      if (this.#groupNames.has(name)) scanner.fail(`two groups are named ${name}`);
      this.#groupNames.set(name, this.#groupCount + 1);
    }
    return `?<g${++this.#groupCount}>`;
  }

  /** Parses a character class, a shorthand such as `\d`, or a property. */
  #readCharacterSet(): CharacterSet | undefined {
    const scanner = this.#scanner;
    if (scanner.consumeToken(/\[/y)) return scanner.withNesting(() => this.#readCharacterClass());
    const letter = scanner.consumeToken(/\\([dDsSwWhHvV])/y)?.[1];
    if (letter) return createShorthandSet(letter, this.#flags);
    const [token, kind, longName, shortName] =
      scanner.consumeToken(/\\([pP])(?:\{([^}]*)\}|(\w))/y) ?? [];
    if (token === undefined) return undefined;
    const set =
      findPropertySet(longName ?? shortName ?? '', this.#flags) ??
      scanner.fail(`${token} is not a known property`);
    return kind === 'p' ? set : complementSet(set);
  }

  #readCharacterClass(): CharacterSet {
    const scanner = this.#scanner;
    const isNegated = scanner.consumeToken(/\^/y) !== undefined;
    // A `]` at the start of a class is a literal member.
    const operands: CharacterSet[][] = [scanner.peekText(']') ? [this.#readRange()] : []];
    for (this.#skipComments(); !scanner.consumeToken(/\]/y); this.#skipComments()) {
      if (scanner.isAtEnd) scanner.fail('a closing ] is expected');
      if (scanner.consumeToken(/&&/y)) operands.push([]);
      else operands.at(-1)?.push(this.#readCharacterSet() ?? this.#readRange());
    }
    const [first, ...rest] = operands.filter((sets) => sets.length > 0).map(uniteSets);
    const set = rest.reduce(intersectSets, first ?? scanner.fail('a class is empty'));
    return isNegated ? complementSet(set) : set;
  }

  #readRange(): CharacterSet {
    const first = this.#readCodePoint();
    const last = this.#scanner.consumeToken(/-(?![\][])/y) ? this.#readCodePoint() : first;
    if (last < first) this.#scanner.fail('a character range is out of order');
    return createRangeSet(first, last, this.#flags);
  }

  #readCodePoint(): number {
    const scanner = this.#scanner;
    const pair = scanner.consumeToken(/\\u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})/iy);
    if (pair) {
      const units = pair.slice(1).map((unit) => parseInt(unit, 16));
      return String.fromCharCode(...units).codePointAt(0) as number;
    }
    const hex = scanner.consumeToken(
      /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|x\{0*(?:10|[\da-fA-F])?[\da-fA-F]{1,4}\})/y,
    );
    if (hex) return parseInt(hex[0].slice(2).replace('{', ''), 16);
    const octal = scanner.consumeToken(/\\0([0-3][0-7]{2}|[0-7]{1,2})/y)?.[1];
    if (octal) return parseInt(octal, 8);
    const [, control, escapeLetter] = scanner.consumeToken(/\\(?:c(.)|([tnfrae]))/sy) ?? [];
    if (control) return control.charCodeAt(0) ^ 64;
    if (escapeLetter) return CONTROL_CODES[escapeLetter] as number;
    const [literal] = scanner.expectToken(
      /(?:\\(?![a-zA-Z\d])|(?!\\))./suy,
      'a valid Java escape sequence',
    );
    return literal.codePointAt(literal.startsWith('\\') ? 1 : 0) as number;
  }
}
