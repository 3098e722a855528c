/**
 * A set of characters in JavaScript's regex syntax: the `members` of a character class or, if a set
 * operation cannot be expressed that way, a `pattern` that matches one character.
 */
export type CharacterSet = { members: string } | { pattern: string };

export function toPattern(set: CharacterSet): string {
  return 'members' in set ? `[${set.members}]` : set.pattern;
}

export function complementSet(set: CharacterSet): CharacterSet {
  return { pattern: 'members' in set ? `[^${set.members}]` : `(?:(?!${set.pattern})[^])` };
}

export function intersectSets(left: CharacterSet, right: CharacterSet): CharacterSet {
  return { pattern: `(?:(?=${toPattern(left)})${toPattern(right)})` };
}

export function uniteSets(sets: readonly CharacterSet[]): CharacterSet {
  const members = sets.map((set) => ('members' in set ? set.members : '')).join('');
  const patterns = sets.flatMap((set) => ('pattern' in set ? [set.pattern] : []));
  if (patterns.length === 0) return { members };
  if (members !== '') patterns.push(`[${members}]`);
  // The lookahead prevents backtracking between overlapping sets that match the same character.
  return { pattern: patterns.length > 1 ? `(?:(?=${patterns.join('|')})[^])` : patterns.join('') };
}

export function escapeCodePoint(code: number): string {
  const character = String.fromCodePoint(code);
  return /[a-zA-Z]/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

/** The highest code point that has both an upper and a lower case. */
const MAX_CASED_CODE_POINT = 0x1e943;

/**
 * With Java's `i` flag, adds the other case of ASCII letters; with `u` or `U` too, of all letters.
 */
export function createRangeSet(first: number, last: number, flags: string): CharacterSet {
  let members =
    first === last ? escapeCodePoint(first) : `${escapeCodePoint(first)}-${escapeCodePoint(last)}`;
  if (!flags.includes('i')) return { members };
  const end = Math.min(last, /u/i.test(flags) ? MAX_CASED_CODE_POINT : 0x7f);
  for (let code = first; code <= end; code++) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()]) {
      const otherCode = other.codePointAt(0) as number;
      const isNew = otherCode < first || otherCode > last;
      if (isNew && other.length === character.length) members += escapeCodePoint(otherCode);
    }
  }
  return { members };
}

const WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}';
const GRAPH = '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}';

/** The members of each class: in ASCII, and in Unicode for Java's `U` flag. */
const POSIX_CLASSES: Record<string, [string, string]> = {
  Lower: ['a-z', '\\p{Lowercase}'],
  Upper: ['A-Z', '\\p{Uppercase}'],
  ASCII: ['\\x00-\\x7f', '\\x00-\\x7f'],
  Alpha: ['a-zA-Z', '\\p{Alphabetic}'],
  Digit: ['\\d', '\\p{Nd}'],
  Alnum: ['a-zA-Z\\d', '\\p{Alphabetic}\\p{Nd}'],
  Punct: ['\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e', '\\p{P}'],
  Graph: ['\\x21-\\x7e', GRAPH],
  Print: ['\\x20-\\x7e', `${GRAPH}\\p{Zs}`],
  Blank: [' \\t', '\\p{Zs}\\t'],
  Cntrl: ['\\x00-\\x1f\\x7f', '\\p{Cc}'],
  XDigit: ['\\da-fA-F', '\\p{Nd}\\p{Hex_Digit}'],
  Space: [' \\t-\\r', '\\p{White_Space}'],
  Word: ['\\w', WORD],
};

/** Names after `Is` or `java`, in lower case and without underscores. */
const NAMED_PROPERTIES: Record<string, string> = {
  letter: '\\p{L}',
  letterordigit: '\\p{L}\\p{Nd}',
  alphabetic: '\\p{Alphabetic}',
  ideographic: '\\p{Ideographic}',
  lowercase: '\\p{Lowercase}',
  uppercase: '\\p{Uppercase}',
  titlecase: '\\p{Lt}',
  whitespace: '\\p{White_Space}',
  spacechar: '\\p{Z}',
  control: '\\p{Cc}',
  isocontrol: '\\p{Cc}',
  punctuation: '\\p{P}',
  hexdigit: '\\p{Nd}\\p{Hex_Digit}',
  assigned: '\\p{Assigned}',
  defined: '\\p{Assigned}',
  ...Object.fromEntries(
    Object.entries(POSIX_CLASSES).map(([name, [, unicodeMembers]]) => [
      name.toLowerCase(),
      unicodeMembers,
    ]),
  ),
};

/** JavaScript does not support Unicode blocks, so the commonly used ones are listed here. */
const UNICODE_BLOCKS: Record<string, [number, number]> = {
  basiclatin: [0, 0x7f],
  latin1supplement: [0x80, 0xff],
  latinextendeda: [0x100, 0x17f],
  latinextendedb: [0x180, 0x24f],
  combiningdiacriticalmarks: [0x300, 0x36f],
  greek: [0x370, 0x3ff],
  cyrillic: [0x400, 0x4ff],
  hebrew: [0x590, 0x5ff],
  arabic: [0x600, 0x6ff],
  devanagari: [0x900, 0x97f],
  thai: [0xe00, 0xe7f],
  hiragana: [0x3040, 0x309f],
  katakana: [0x30a0, 0x30ff],
  cjkunifiedideographs: [0x4e00, 0x9fff],
  hangulsyllables: [0xac00, 0xd7af],
};

function getTableEntry<Value>(table: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

function findNativeProperty(property: string): string | undefined {
  try {
    return new RegExp(`\\p{${property}}`, 'u').source;
  } catch {
    return undefined;
  }
}

function findScriptProperty(name: string): string | undefined {
  const titleCaseName = name
    .toLowerCase()
    .replace(/(?<![a-z])[a-z]/g, (first) => first.toUpperCase());
  return findNativeProperty(`Script=${titleCaseName}`);
}

function findPropertyMembers(name: string, flags: string): string | undefined {
  const posix = name === 'Word' ? undefined : getTableEntry(POSIX_CLASSES, name);
  if (posix) return posix[flags.includes('U') ? 1 : 0];
  const [, prefix, rest = ''] = /^(Is|In|java|\w+=)?([\w -]+)$/.exec(name) ?? [];
  const normalizedName = rest.toLowerCase().replace(/[_ -]/g, '');
  if (/^(?:In|blk=|block=)$/.test(prefix ?? '')) {
    return getTableEntry(UNICODE_BLOCKS, normalizedName)?.map(escapeCodePoint).join('-');
  }
  if (prefix === 'sc=' || prefix === 'script=') return findScriptProperty(rest);
  const category = /^[A-Z][a-zC]?$/.test(rest) ? findNativeProperty(rest) : undefined;
  if (prefix !== 'Is' && prefix !== 'java') return category;
  return category ?? getTableEntry(NAMED_PROPERTIES, normalizedName) ?? findScriptProperty(rest);
}

/** Returns the set for `\p{name}`, or `undefined` if `name` is unknown. */
export function findPropertySet(name: string, flags: string): CharacterSet | undefined {
  const members = findPropertyMembers(name, flags);
  if (members === undefined) return undefined;
  if (!flags.includes('i')) return { members };
  if (members === 'a-z' || members === 'A-Z') return { members: 'a-zA-Z' };
  return { members: /^\\p\{(?:L[ult]|Lowercase|Uppercase)\}$/.test(members) ? '\\p{LC}' : members };
}

const SHORTHANDS: Record<string, [string, string] | undefined> = {
  d: POSIX_CLASSES['Digit'],
  s: POSIX_CLASSES['Space'],
  w: POSIX_CLASSES['Word'],
  h: ['\\t\\p{Zs}\\u180e', '\\t\\p{Zs}\\u180e'],
  v: ['\\n-\\r\\x85\\u2028\\u2029', '\\n-\\r\\x85\\u2028\\u2029'],
};

/**
 * Returns the set for `\d`, `\s`, `\w`, `\h` or `\v`, or its complement if `letter` is upper case.
 */
export function createShorthandSet(letter: string, flags: string): CharacterSet {
  const lower = letter.toLowerCase();
  const set = { members: SHORTHANDS[lower]?.[flags.includes('U') ? 1 : 0] ?? '' };
  return letter === lower ? set : complementSet(set);
}
