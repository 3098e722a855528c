import type { DateTime } from './date-time.js';
import { parseZoneOffset, resolveFields } from './fields.js';
import type { DateFields } from './fields.js';
import { compileDatePattern } from './java-pattern.js';

/** Returns `undefined` if `text` is not a valid date in the parser's format. */
export type DateParser = (text: string) => DateTime | undefined;

const ISO_DATE_TIME =
  /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{0,9}))?)?(?:(Z|[+-]\d\d(?::\d\d)?)(?:\[([^\]]+)\])?)?)?)?)?$/i;
const MAX_INSTANT_MILLISECONDS = 8.6e15;

function parseIso(text: string): DateTime | undefined {
  const match = ISO_DATE_TIME.exec(text);
  if (!match) return undefined;
  const [year, month, day, hour, minute, second] = match
    .slice(1, 7)
    .map((digits) => (digits ? Number(digits) : undefined));
  const [fraction = '', offsetText, zoneName] = match.slice(7);
  const nanoseconds = Number(fraction.padEnd(9, '0'));
  const offset = offsetText === undefined ? undefined : parseZoneOffset(offsetText);
  const fields = { year, month, day, hour, minute, second, nanoseconds, offset, zoneName };
  return resolveFields(fields, false);
}

let httpDateParsers: ((text: string) => DateFields | undefined)[] | undefined;

/** Parses the three HTTP date formats: RFC 1123, RFC 1036 and C's `asctime`. */
function parseHttpDate(text: string): DateTime | undefined {
  httpDateParsers ??= [
    compileDatePattern("[EEE, ]d MMM yyyy HH:mm[:ss] 'GMT'", 'i'),
    compileDatePattern('[EEE, ]d MMM yyyy HH:mm[:ss] xx', 'i'),
    compileDatePattern('EEEE, dd-MMM-yy HH:mm:ss zzz'),
    compileDatePattern('EEE MMM dd HH:mm:ss yyyy'),
    compileDatePattern('EEE MMM  d HH:mm:ss yyyy'),
  ];
  for (const parseFields of httpDateParsers) {
    const fields = parseFields(text);
    if (fields) return resolveFields(fields.zoneName ? fields : { offset: 0, ...fields }, true);
  }
  return undefined;
}

/** Parses ISO 8601, with or without a time and a zone, and the HTTP date formats. */
export function parseDateTime(text: string): DateTime | undefined {
  return parseIso(text) ?? parseHttpDate(text);
}

function createEpochParser(unitMilliseconds: number): DateParser {
  return (text) => {
    const instant = /^[+-]?\d+$/.test(text) ? Number(text) * unitMilliseconds : NaN;
    return Math.abs(instant) < MAX_INSTANT_MILLISECONDS ? { instant, zone: 0 } : undefined;
  };
}

/** `format` is `unix`, `epoch` or a Java pattern. Throws a `MockwrightError` if it is invalid. */
export function createDateParser(format: string | undefined): DateParser {
  if (format === undefined) return parseDateTime;
  if (format.toLowerCase() === 'unix') return createEpochParser(1000);
  if (format.toLowerCase() === 'epoch') return createEpochParser(1);
  const parseFields = compileDatePattern(format);
  return (text) => {
    const fields = parseFields(text);
    return fields && resolveFields(fields, true);
  };
}
