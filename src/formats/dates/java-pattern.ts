import { MockwrightError } from '../../support/errors.js';
import type { ErrorCode } from '../../support/errors.js';
import { truncate } from '../../support/text.js';
import { parseZoneOffset } from './fields.js';
import type { DateFields } from './fields.js';

const MONTHS =
  'January February March April May June July August September October November December';
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday';
const TOKEN = /([a-zA-Z])\1*|'(?:[^']|'')*'|./gs;
const ZONE = '[+-]\\d\\d:\\d\\d|[A-Za-z][\\w/+:-]*';

/**
 * The regex source for a run of one pattern letter, and the parser for the text that it matches.
 */
type FieldParser = [pattern: string, read: (text: string) => DateFields];

function createNumberParser(field: keyof DateFields, width: number): FieldParser {
  return [width === 1 ? '\\d{1,2}' : `\\d{${width}}`, (text) => ({ [field]: Number(text) })];
}

function createNameParser(
  field: keyof DateFields,
  fullNames: string,
  width: number,
  firstValue: number,
): FieldParser {
  const names = fullNames
    .split(' ')
    .map((fullName) => (width === 4 ? fullName : fullName.slice(0, 3)));
  const parseField = (text: string): DateFields => ({
    [field]:
      firstValue + names.findIndex((candidate) => candidate.toLowerCase() === text.toLowerCase()),
  });
  return [names.join('|'), parseField];
}

function createYearParser(width: number): FieldParser {
  if (width === 2) return ['\\d\\d', (text) => ({ year: 2000 + Number(text) })];
  return [width < 4 ? `\\d{${width},6}` : `\\d{${width}}`, (text) => ({ year: Number(text) })];
}

function createMonthParser(width: number): FieldParser {
  return width < 3
    ? createNumberParser('month', width)
    : createNameParser('month', MONTHS, width, 1);
}

function createOffsetParser(pattern: string): FieldParser {
  return [pattern, (text) => ({ offset: parseZoneOffset(text) })];
}

function getOffsetPattern(width: number): string {
  if (width === 1) return '[+-]\\d\\d(?:\\d\\d)?';
  return width % 2 === 0 ? '[+-]\\d{4}' : '[+-]\\d\\d:\\d\\d';
}

const GMT_OFFSET = 'GMT(?:[+-]\\d\\d?(?::\\d\\d)?)?';
const createZoneParser = (): FieldParser => [ZONE, (zoneName) => ({ zoneName })];

const PARSERS_BY_LETTER: Record<string, (width: number) => FieldParser> = {
  G: () => ['AD|Anno Domini', () => ({})],
  y: createYearParser,
  u: createYearParser,
  M: createMonthParser,
  L: createMonthParser,
  d: (width) => createNumberParser('day', width),
  D: (width) => [`\\d{${width},3}`, (text) => ({ dayOfYear: Number(text) })],
  E: (width) => createNameParser('weekday', WEEKDAYS, width, 0),
  a: () => ['AM|PM', (text) => ({ isAfternoon: text === 'PM' })],
  H: (width) => createNumberParser('hour', width),
  k: (width) => [
    createNumberParser('hour', width)[0],
    (text) => ({ hour: text === '24' ? 0 : Number(text) }),
  ],
  h: (width) => createNumberParser('hourOfHalfDay', width),
  K: (width) => createNumberParser('hourOfHalfDay', width),
  m: (width) => createNumberParser('minute', width),
  s: (width) => createNumberParser('second', width),
  S: (width) => [`\\d{${width}}`, (text) => ({ nanoseconds: Number(text.padEnd(9, '0')) })],
  n: (width) => [`\\d{${Math.min(width, 9)},9}`, (text) => ({ nanoseconds: Number(text) })],
  X: (width) => createOffsetParser(`Z|${getOffsetPattern(width)}`),
  x: (width) => createOffsetParser(getOffsetPattern(width)),
  Z: (width) =>
    createOffsetParser([GMT_OFFSET, `Z|${getOffsetPattern(3)}`][width - 4] ?? getOffsetPattern(2)),
  O: () => createOffsetParser(GMT_OFFSET),
  V: createZoneParser,
  z: createZoneParser,
};
const UNSUPPORTED_JAVA_LETTERS = 'ABFNQWYcegpqvw';
const MAX_FIELD_WIDTH = 9;
const MAX_PATTERN_LENGTH = 500;
const MAX_FIELD_COUNT = 40;

/**
 * Compiles a pattern of Java's `DateTimeFormatter`. The resulting parser returns `undefined` for
 * text that does not match.
 */
export function compileDatePattern(
  pattern: string,
  regexFlags: string = '',
): (text: string) => DateFields | undefined {
  const rejectPattern = (reason: string, code: ErrorCode = 'invalid'): never => {
    throw new MockwrightError(
      `"${truncate(pattern, 100)}" is not a date pattern that can be read: ${reason}.`,
      code,
    );
  };
  if (pattern.length > MAX_PATTERN_LENGTH)
    rejectPattern(`it has over ${MAX_PATTERN_LENGTH} characters`);
  const parsers: FieldParser[1][] = [];
  let source = '';
  let depth = 0;
  for (const [token, letter] of pattern.matchAll(TOKEN)) {
    if (letter !== undefined) {
      const fieldParser =
        token.length <= MAX_FIELD_WIDTH ? PARSERS_BY_LETTER[letter]?.(token.length) : undefined;
      const [text, parseField] =
        fieldParser ??
        rejectPattern(
          describeUnknownLetter(token),
          UNSUPPORTED_JAVA_LETTERS.includes(letter) ? 'unsupported' : 'invalid',
        );
      if (parsers.push(parseField) > MAX_FIELD_COUNT)
        rejectPattern(`it has more than ${MAX_FIELD_COUNT} fields`);
      source += `(${text})`;
    } else if (token === '[' || token === ']') {
      depth += token === '[' ? 1 : -1;
      if (depth < 0) rejectPattern('a ] has no matching [');
      source += token === '[' ? '(?:' : ')?';
    } else {
      source += RegExp.escape(
        token === "'" ? rejectPattern('a quote is not closed') : unquoteLiteral(token),
      );
    }
  }
  const regex = new RegExp(`^${source}${')?'.repeat(depth)}$`, regexFlags);
  return (text) => {
    const values = regex.exec(text)?.slice(1);
    const parsedFields = values?.map((value, index) =>
      value ? parsers[index]?.(value) : undefined,
    );
    return parsedFields && (Object.assign({}, ...parsedFields) as DateFields);
  };
}

function describeUnknownLetter(token: string): string {
  if (token.startsWith('Y')) return 'Y is the week-based year; use y';
  return `${token} is not supported. Put plain letters in single quotes, as in 'T'`;
}

function unquoteLiteral(token: string): string {
  if (token === "''") return "'";
  return token.startsWith("'") ? token.slice(1, -1).replaceAll("''", "'") : token;
}
