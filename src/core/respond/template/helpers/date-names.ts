import type { DateTime } from '../../../../formats/dates/index.js';
import { memoize } from '../memoize.js';

interface CalendarNames {
  months: string[];
  /** Starts with Sunday. */
  days: string[];
}

const loadCalendarNames = memoize((key): CalendarNames => {
  const [locale, style] = key.split(' ') as [string, 'long' | 'short'];
  const listNames = (
    count: number,
    field: 'month' | 'weekday',
    getTimestamp: (index: number) => number,
  ): string[] => {
    const format = new Intl.DateTimeFormat(locale, { [field]: style, timeZone: 'UTC' });
    return Array.from({ length: count }, (_item, index) => format.format(getTimestamp(index)));
  };
  return {
    months: listNames(12, 'month', (month) => Date.UTC(2023, month)),
    days: listNames(7, 'weekday', (day) => Date.UTC(2023, 0, 1 + day)),
  };
});

export function getCalendarNames(locale: string, width: number): CalendarNames {
  return loadCalendarNames(`${locale} ${width > 3 ? 'long' : 'short'}`);
}

const getZoneFormat = memoize((key) => {
  const [locale, timeZone, timeZoneName] = key.split(' ') as [string, string, 'long' | 'short'];
  return new Intl.DateTimeFormat(locale, { timeZone, timeZoneName });
});

/** `Intl` abbreviates a zone only in the regions that use it. */
const ABBREVIATION_LOCALES = ['en-US', 'en-GB', 'en-AU', 'en-IN', 'en-SG', 'en-ZA'];

/** Returns `undefined` for a zone that has an offset but no name. */
export function getZoneName({ instant, zone = 0 }: DateTime, isLong: boolean): string | undefined {
  if (zone === 0) return isLong ? 'Coordinated Universal Time' : 'UTC';
  if (typeof zone === 'number') return undefined;
  const findName = (locale: string, style: string): string | undefined => {
    const parts = getZoneFormat(`${locale} ${zone} ${style}`).formatToParts(instant);
    const name = parts.find(({ type }) => type === 'timeZoneName')?.value;
    return name && !/\d/.test(name) ? name : undefined;
  };
  if (isLong) return findName('en-US', 'long');
  for (const locale of ABBREVIATION_LOCALES) {
    const name = findName(locale, 'short');
    if (name) return name;
  }
  return findName('en-US', 'long')?.replace(/[^A-Z]/g, '');
}
