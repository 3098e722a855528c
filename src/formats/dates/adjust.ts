import { MockwrightError } from '../../support/errors.js';
import {
  DAY_MILLISECONDS,
  fromWallClock,
  getDaysInMonth,
  getStartOfDay,
  HOUR_MILLISECONDS,
  MINUTE_MILLISECONDS,
  toWallClock,
} from './date-time.js';
import type { DateTime } from './date-time.js';

export type DateAdjustment = (time: DateTime) => DateTime;

function addTime(milliseconds: number): DateAdjustment {
  return (time) => ({ ...time, instant: time.instant + milliseconds });
}

/** Uses `Date`, because `Temporal` arithmetic is several times slower for UTC and fixed offsets. */
function adjustWallClock(adjust: (wallTime: Date) => number): DateAdjustment {
  return (time) => fromWallClock(adjust(toWallClock(time)), time.zone);
}

/** Clamps the day to the last day of the resulting month. */
function addMonths(months: number): DateAdjustment {
  return adjustWallClock((wallTime) => {
    const month = wallTime.getUTCMonth() + months;
    const day = Math.min(wallTime.getUTCDate(), getDaysInMonth(wallTime.getUTCFullYear(), month));
    return wallTime.setUTCMonth(month, day);
  });
}

const UNITS: Record<string, (amount: number) => DateAdjustment> = {
  seconds: (amount) => addTime(amount * 1000),
  minutes: (amount) => addTime(amount * MINUTE_MILLISECONDS),
  hours: (amount) => addTime(amount * HOUR_MILLISECONDS),
  days: (amount) => adjustWallClock((wallTime) => wallTime.getTime() + amount * DAY_MILLISECONDS),
  months: addMonths,
  years: (amount) => addMonths(amount * 12),
};

function getNamedEntry<Entry>(
  table: Record<string, Entry>,
  name: string,
  description: string,
): Entry {
  const key = name.toLowerCase().replaceAll('_', ' ');
  if (Object.hasOwn(table, key)) return table[key] as Entry;
  throw new MockwrightError(
    `"${name}" is not ${description}. Use one of: ${Object.keys(table).join(', ')}.`,
  );
}

export function createOffsetAdjustment(amount: number, unit: string): DateAdjustment {
  return getNamedEntry(UNITS, unit, 'a unit of time')(amount);
}

/** Parses an offset such as `3 days`, `now -2 hours` or `now`. */
export function parseOffset(text: string): DateAdjustment {
  if (text.toLowerCase() === 'now') return (time) => time;
  const [, amount, unit] = /^(?:now )?([+-]?\d{1,10}) ([a-z]+)$/i.exec(text) ?? [];
  if (unit !== undefined) return createOffsetAdjustment(Number(amount), unit);
  throw new MockwrightError(`"${text}" is not an offset. Write it like "3 days" or "-2 hours".`);
}

function truncateToUnit(unit: number): DateAdjustment {
  return adjustWallClock((wallTime) => Math.floor(wallTime.getTime() / unit) * unit);
}

function truncateToDay(
  selectDay: (year: number, month: number) => [number, number, number],
): DateAdjustment {
  return adjustWallClock((wallTime) =>
    getStartOfDay(...selectDay(wallTime.getUTCFullYear(), wallTime.getUTCMonth())),
  );
}

const TRUNCATIONS: Record<string, DateAdjustment> = {
  'first second of minute': truncateToUnit(MINUTE_MILLISECONDS),
  'first minute of hour': truncateToUnit(HOUR_MILLISECONDS),
  'first hour of day': truncateToUnit(DAY_MILLISECONDS),
  'first day of month': truncateToDay((year, month) => [year, month, 1]),
  'first day of next month': truncateToDay((year, month) => [year, month + 1, 1]),
  'last day of month': truncateToDay((year, month) => [year, month + 1, 0]),
  'first day of year': truncateToDay((year) => [year, 0, 1]),
  'first day of next year': truncateToDay((year) => [year + 1, 0, 1]),
  'last day of year': truncateToDay((year) => [year, 11, 31]),
};

/**
 * Parses a name such as `first day of month`. The truncation applies to the wall-clock time in the
 * zone of its input.
 */
export function parseTruncation(name: string): DateAdjustment {
  return getNamedEntry(TRUNCATIONS, name, 'a truncation');
}
