import {
  DAY_MILLISECONDS,
  getStartOfDay,
  MINUTE_MILLISECONDS,
} from '../../../../formats/dates/date-time.js';
import { getZoneOffset } from '../../../../formats/dates/index.js';
import type { DateTime } from '../../../../formats/dates/index.js';
import { throwHelperError } from '../helper-call.js';
import { memoize } from '../memoize.js';
import { getCalendarNames, getZoneName } from './date-names.js';

/** The input to each field formatter. */
interface FormatInput {
  dateTime: DateTime;
  /** A `Date` whose UTC fields are the wall-clock time. */
  wallTime: Date;
  /** Minutes east of UTC. */
  offset: number;
  locale: string;
}

type FieldFormatter = (input: FormatInput, width: number) => string;
type FieldFormatters = Readonly<Record<string, FieldFormatter>>;

const TOKEN = /([a-zA-Z])\1*|'(?:[^']|'')*'|'|[^a-zA-Z']+/g;

function padNumber(value: number, width: number): string {
  return String(value).padStart(width, '0');
}

function createNumberFormatter(getValue: (wallTime: Date) => number): FieldFormatter {
  return ({ wallTime }, width) => padNumber(getValue(wallTime), width);
}

function createYearFormatter(getValue: (wallTime: Date) => number): FieldFormatter {
  return ({ wallTime }, width) =>
    padNumber(width === 2 ? getValue(wallTime) % 100 : getValue(wallTime), width);
}

function getDayOfYear(wallTime: Date): number {
  return Math.floor(
    (wallTime.getTime() - getStartOfDay(wallTime.getUTCFullYear(), 0, 0)) / DAY_MILLISECONDS,
  );
}

/** In Java's default calendar, a week starts on Sunday and belongs to the year of its Saturday. */
function getEndOfWeek(wallTime: Date): Date {
  return new Date(wallTime.getTime() + (6 - wallTime.getUTCDay()) * DAY_MILLISECONDS);
}

function formatOffset(
  { offset }: FormatInput,
  separator: string,
  hasMinutes: boolean = true,
): string {
  const totalMinutes = Math.floor(Math.abs(offset));
  const minutes = hasMinutes ? separator + padNumber(totalMinutes % 60, 2) : '';
  return `${offset < 0 ? '-' : '+'}${padNumber(Math.floor(totalMinutes / 60), 2)}${minutes}`;
}

const formatMonth: FieldFormatter = ({ wallTime, locale }, width) =>
  width < 3
    ? padNumber(wallTime.getUTCMonth() + 1, width)
    : (getCalendarNames(locale, width).months[wallTime.getUTCMonth()] as string);

const formatIsoOffset: FieldFormatter = (input, width) =>
  formatOffset(input, width === 3 || width === 5 ? ':' : '', width > 1);

const formatZone: FieldFormatter = (input, width) =>
  getZoneName(input.dateTime, width > 3) ?? `GMT${formatOffset(input, ':')}`;

/** The pattern letters of Java's `SimpleDateFormat`, which the `now` and `date` helpers use. */
const SIMPLE_DATE_FORMAT_LETTERS: FieldFormatters = {
  G: () => 'AD',
  y: createYearFormatter((wallTime) => wallTime.getUTCFullYear()),
  Y: createYearFormatter((wallTime) => getEndOfWeek(wallTime).getUTCFullYear()),
  M: formatMonth,
  L: formatMonth,
  w: createNumberFormatter((wallTime) => Math.ceil(getDayOfYear(getEndOfWeek(wallTime)) / 7)),
  W: createNumberFormatter((wallTime) =>
    Math.ceil((wallTime.getUTCDate() + 6 - wallTime.getUTCDay()) / 7),
  ),
  D: createNumberFormatter(getDayOfYear),
  d: createNumberFormatter((wallTime) => wallTime.getUTCDate()),
  F: createNumberFormatter((wallTime) => Math.ceil(wallTime.getUTCDate() / 7)),
  E: ({ wallTime, locale }, width) =>
    getCalendarNames(locale, width).days[wallTime.getUTCDay()] as string,
  u: createNumberFormatter((wallTime) => wallTime.getUTCDay() || 7),
  a: ({ wallTime }) => (wallTime.getUTCHours() < 12 ? 'AM' : 'PM'),
  H: createNumberFormatter((wallTime) => wallTime.getUTCHours()),
  k: createNumberFormatter((wallTime) => wallTime.getUTCHours() || 24),
  K: createNumberFormatter((wallTime) => wallTime.getUTCHours() % 12),
  h: createNumberFormatter((wallTime) => wallTime.getUTCHours() % 12 || 12),
  m: createNumberFormatter((wallTime) => wallTime.getUTCMinutes()),
  s: createNumberFormatter((wallTime) => wallTime.getUTCSeconds()),
  S: createNumberFormatter((wallTime) => wallTime.getUTCMilliseconds()),
  z: formatZone,
  Z: (input) => formatOffset(input, ''),
  X(input, width) {
    if (width > 3) throwHelperError('a date pattern takes at most three X.');
    return input.offset === 0 ? 'Z' : formatIsoOffset(input, width);
  },
};

/** The pattern letters of Java's `DateTimeFormatter`, which the `dateFormat` helper uses. */
const DATE_TIME_FORMATTER_LETTERS: FieldFormatters = {
  ...SIMPLE_DATE_FORMAT_LETTERS,
  u: createYearFormatter((wallTime) => wallTime.getUTCFullYear()),
  Q: createNumberFormatter((wallTime) => Math.floor(wallTime.getUTCMonth() / 3) + 1),
  S: ({ wallTime }, width) =>
    padNumber(wallTime.getUTCMilliseconds(), 3).padEnd(width, '0').slice(0, width),
  V: (input) =>
    typeof input.dateTime.zone === 'string' ? input.dateTime.zone : formatZone(input, 1),
  X: (input, width) => (input.offset === 0 ? 'Z' : formatIsoOffset(input, width)),
  x: formatIsoOffset,
};

type TokenFormatter = (input: FormatInput) => string;

function compileToken(token: string, formatters: FieldFormatters): TokenFormatter {
  if (token === "'") throwHelperError('a quote in the date pattern is never closed.');
  if (!/^[a-z]/i.test(token)) {
    const text = token.replace(/^'(.+)'$/s, '$1').replaceAll("''", "'");
    return () => text;
  }
  const first = token[0] as string;
  const formatter =
    formatters[first] ??
    throwHelperError(`${first} is not a letter of a date pattern. Quote it, as '${first}'.`);
  return (input) => formatter(input, token.length);
}

type DateFormatter = (dateTime: DateTime, pattern: string, locale?: string) => string;

function createDateFormatter(formatters: FieldFormatters): DateFormatter {
  const compilePattern = memoize((pattern) =>
    (pattern.match(TOKEN) ?? []).map((token) => compileToken(token, formatters)),
  );
  return (dateTime, pattern, locale = 'en') => {
    const offset = getZoneOffset(dateTime.zone, dateTime.instant);
    const input: FormatInput = {
      dateTime,
      offset,
      locale,
      wallTime: new Date(dateTime.instant + offset * MINUTE_MILLISECONDS),
    };
    let text = '';
    for (const formatToken of compilePattern(pattern)) text += formatToken(input);
    return text;
  };
}

export const formatSimpleDate: DateFormatter = createDateFormatter(SIMPLE_DATE_FORMAT_LETTERS);
export const formatDateTime: DateFormatter = createDateFormatter(DATE_TIME_FORMATTER_LETTERS);
