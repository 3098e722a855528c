import { translateRegex } from '../../../formats/java-regex/translate.js';
import { catchMockwrightError } from '../../../support/errors.js';

const POSIX_CLASS =
  /\[:(\^?)(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]/g;
const JAVA_CLASS_NAMES: Record<string, string> = { ascii: 'ASCII', xdigit: 'XDigit' };

/**
 * Returns `source` in the syntax of JavaScript's `u` flag, which the validator uses, or `undefined`
 * if it is valid in no known dialect. Documents copy patterns from the server's language.
 */
export function toUnicodePattern(source: string): string | undefined {
  const withoutIdentityEscapes = relaxEscapes(source);
  return (
    [source, withoutIdentityEscapes].find(isUnicodePattern) ??
    catchMockwrightError(() => translateRegex(toJavaSyntax(source), '').source) ??
    [escapeLiteralBrackets(withoutIdentityEscapes)].find(isUnicodePattern)
  );
}

function isUnicodePattern(source: string): boolean {
  try {
    return new RegExp(source, 'u').unicode;
  } catch {
    return false;
  }
}

/** The `u` flag rejects an unnecessary escape, and a hyphen after `\w` in a class. */
function relaxEscapes(source: string): string {
  return source
    .replace(/\\([^])/g, (escape, character: string) =>
      /[a-z\d\\^$.*+?()[\]{}|/]/i.test(character)
        ? escape
        : `\\u{${character.charCodeAt(0).toString(16)}}`,
    )
    .replace(/(\\[wds])-(?=[^[\]]+\])/gi, '$1\\x2d');
}

/** Without the `u` flag, a brace or bracket that closes or quantifies nothing is a literal. */
function escapeLiteralBrackets(source: string): string {
  return source.replace(
    /\\[pu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|([{}\]])/gis,
    (token, literal?: string) => (literal === undefined ? token : `\\${literal}`),
  );
}

/** Rewrites the syntax of Ruby, Python and PCRE that Java lacks. */
function toJavaSyntax(source: string): string {
  return source
    .replace(POSIX_CLASS, (_class, negation: string, name: string) => {
      if (name === 'word') return negation ? '\\W' : '\\w';
      const javaName = JAVA_CLASS_NAMES[name] ?? name.replace(/^./, (first) => first.toUpperCase());
      return `\\${negation ? 'P' : 'p'}{${javaName}}`;
    })
    .replace(
      /\\[pP]\{(\w+)\}|\\.|\(\?P([<=])(\w+)[>)]/gs,
      (token, property?: string, groupKind?: string, groupName?: string) => {
        // `\h` is a hexadecimal digit in Ruby and horizontal whitespace in Java, so accept both.
        if (token === '\\h') return '[\\h\\p{XDigit}]';
        if (property !== undefined) return toJavaProperty(token, property);
        // Java allows no underscore in the name of a group.
        const javaName = groupName?.replaceAll('_', 'U');
        if (javaName === undefined) return token;
        return groupKind === '<' ? `(?<${javaName}>` : `\\k<${javaName}>`;
      },
    );
}

/** `token` is `\p{name}` or `\P{name}`. Ruby names a script without Java's prefix `Is`. */
function toJavaProperty(token: string, name: string): string {
  if (token === '\\p{LD}') return '[\\p{L}\\p{Nd}]';
  if (token === '\\p{all}') return '[\\s\\S]';
  return isUnicodePattern(`\\p{Script=${name}}`) ? token.replace('{', '{Is') : token;
}
