import {
  DAY_MILLISECONDS,
  fromWallClock,
  getDaysInMonth,
  getStartOfDay,
  getZoneOffset,
  HOUR_MILLISECONDS,
  MINUTE_MILLISECONDS,
} from './date-time.js';
import type { DateTime, TimeZone } from './date-time.js';

/** The fields parsed from the text of a date. `month` is 1-based, and `weekday` is 0 for Sunday. */
export interface DateFields {
  year?: number;
  month?: number;
  day?: number;
  dayOfYear?: number;
  weekday?: number;
  hour?: number;
  hourOfHalfDay?: number;
  isAfternoon?: boolean;
  minute?: number;
  second?: number;
  nanoseconds?: number;
  offset?: number;
  zoneName?: string;
}

/** Java interprets an abbreviation as a region, so `EST` in July observes daylight saving time. */
const ABBREVIATIONS: [RegExp, TimeZone][] = [
  [/^(?:Z|UTC?|GMT)$/, 0],
  [/^E[SD]T$/, 'America/New_York'],
  [/^C[SD]T$/, 'America/Chicago'],
  [/^M[SD]T$/, 'America/Denver'],
  [/^P[SD]T$/, 'America/Los_Angeles'],
  [/^CES?T$/, 'Europe/Paris'],
  [/^EES?T$/, 'Europe/Bucharest'],
  [/^BST$/, 'Europe/London'],
  [/^AE[SD]T$/, 'Australia/Sydney'],
];

/**
 * Parses `Z`, `+01`, `-0530` or `GMT+1:00` to minutes. Returns `NaN` above Java's limit of 18
 * hours.
 */
export function parseZoneOffset(text: string): number {
  const [, sign, hours, minutes = 0] = /([+-])(\d\d?):?(\d\d)?/.exec(text) ?? [];
  if (sign === undefined) return 0;
  const totalMinutes = Number(hours) * 60 + Number(minutes);
  if (totalMinutes > 18 * 60 || Number(minutes) > 59) return NaN;
  return sign === '-' ? 0 - totalMinutes : totalMinutes;
}

export function parseZone(name: string): TimeZone {
  if (/^(?:UTC?|GMT)?[+-]\d/i.test(name)) return parseZoneOffset(name);
  return ABBREVIATIONS.find(([pattern]) => pattern.test(name))?.[1] ?? name;
}

/**
 * Returns midnight of the date, or `NaN` if it is invalid. With `isLenient`, a `day` up to 31 is
 * clamped to the last day of the month, as in Java's patterns.
 */
function resolveDay(fields: DateFields, isLenient: boolean): number {
  const { year = NaN, month = 1, day = 1, dayOfYear, weekday } = fields;
  if (dayOfYear !== undefined) {
    const dayStart = getStartOfDay(year, 0, dayOfYear);
    return new Date(dayStart).getUTCFullYear() === year ? dayStart : NaN;
  }
  const lastDay = getDaysInMonth(year, month - 1);
  if (month < 1 || month > 12 || day < 1 || day > (isLenient ? 31 : lastDay)) return NaN;
  const dayStart = getStartOfDay(year, month - 1, Math.min(day, lastDay));
  const mustMatchWeekday = fields.day !== undefined && (weekday ?? -1) >= 0;
  return mustMatchWeekday && new Date(dayStart).getUTCDay() !== weekday ? NaN : dayStart;
}

function resolveHour({ hour, hourOfHalfDay, isAfternoon }: DateFields): number | undefined {
  if (hour !== undefined || hourOfHalfDay === undefined || isAfternoon === undefined) return hour;
  return hourOfHalfDay > 12 ? NaN : (hourOfHalfDay % 12) + (isAfternoon ? 12 : 0);
}

/**
 * Returns `undefined` if `fields` is not a valid date. `isLenient` clamps the day and allows 24:00.
 */
export function resolveFields(fields: DateFields, isLenient: boolean): DateTime | undefined {
  const { minute = 0, second = 0, nanoseconds = 0, offset, zoneName } = fields;
  const dayStart = resolveDay(fields, isLenient);
  const hour = resolveHour(fields);
  // Without an hour, Java resolves only the date and ignores the zone and the minutes.
  if (hour === undefined) return Number.isNaN(dayStart) ? undefined : { instant: dayStart };
  const time =
    hour * HOUR_MILLISECONDS +
    minute * MINUTE_MILLISECONDS +
    second * 1000 +
    Math.floor(nanoseconds / 1e6);
  if (minute > 59 || second > 59 || time > (isLenient ? DAY_MILLISECONDS : DAY_MILLISECONDS - 1))
    return undefined;
  const zone = zoneName === undefined ? offset : parseZone(zoneName);
  if (Number.isNaN(dayStart + time)) return undefined;
  const { instant } = fromWallClock(dayStart + time, offset ?? zone);
  if (Number.isNaN(instant) || Number.isNaN(getZoneOffset(zone, instant))) return undefined;
  return { instant, nanoseconds: nanoseconds % 1e6, zone };
}
