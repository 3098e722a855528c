export const MINUTE_MILLISECONDS = 60_000;
export const HOUR_MILLISECONDS: number = 60 * MINUTE_MILLISECONDS;
export const DAY_MILLISECONDS: number = 24 * HOUR_MILLISECONDS;
/** `Date` and `Temporal` support this many milliseconds before and after the epoch. */
const MAX_EPOCH_MILLISECONDS = 8.64e15;

/** Minutes east of UTC, or a name such as `Europe/Oslo`. */
export type TimeZone = number | string;

export interface DateTime {
  /** Milliseconds since the epoch. Without `zone`, it is the wall-clock time interpreted as UTC. */
  instant: number;
  /** The fraction of a millisecond, from 0 to 999,999. */
  nanoseconds?: number;
  zone?: TimeZone | undefined;
}

/** Contains only valid names, in lower case, so that requests cannot grow it without limit. */
const zoneIdsByName = new Map<string, string>();

function toZonedDateTime(instant: number, zoneId: string): Temporal.ZonedDateTime {
  return new Temporal.ZonedDateTime(BigInt(Math.trunc(instant)) * 1_000_000n, zoneId);
}

function resolveZoneId(name: string): string {
  try {
    return toZonedDateTime(0, name).timeZoneId;
  } catch {
    // Only `Intl`, which is slow to initialize, supports Java's short IDs such as `JST` and `IST`.
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    return toZonedDateTime(0, timeZone).timeZoneId;
  }
}

/** Returns Temporal's ID for the zone `name`, or `undefined` if `name` is unknown. */
function findZoneId(name: string): string | undefined {
  try {
    return zoneIdsByName.getOrInsertComputed(name.toLowerCase(), () => resolveZoneId(name));
  } catch {
    return undefined;
  }
}

/** Returns the minutes east of UTC, or `NaN` if `zone` is unknown or `instant` is out of range. */
export function getZoneOffset(zone: TimeZone | undefined, instant: number): number {
  if (typeof zone !== 'string') return zone ?? 0;
  const zoneId = findZoneId(zone);
  return zoneId !== undefined && Math.abs(instant) <= MAX_EPOCH_MILLISECONDS
    ? toZonedDateTime(instant, zoneId).offsetNanoseconds / (MINUTE_MILLISECONDS * 1e6)
    : NaN;
}

/** Returns a `Date` whose UTC fields are the wall-clock time in `zone`. */
export function toWallClock({ instant, zone }: DateTime): Date {
  return new Date(instant + getZoneOffset(zone, instant) * MINUTE_MILLISECONDS);
}

/**
 * The inverse of `toWallClock`. As in Java, an ambiguous time resolves to its first occurrence, and
 * a time in a daylight saving gap moves forward. The `instant` is `NaN` if `zone` is unknown or
 * `wallClockTime` is out of range.
 */
export function fromWallClock(wallClockTime: number, zone: TimeZone | undefined): DateTime {
  if (typeof zone !== 'string')
    return { instant: wallClockTime - (zone ?? 0) * MINUTE_MILLISECONDS, zone };
  const zoneId = findZoneId(zone);
  const isInRange = Math.abs(wallClockTime) <= MAX_EPOCH_MILLISECONDS - DAY_MILLISECONDS;
  if (zoneId === undefined || !isInRange) return { instant: NaN, zone };
  const plainTime = toZonedDateTime(wallClockTime, 'UTC').toPlainDateTime();
  return { instant: plainTime.toZonedDateTime(zoneId).epochMilliseconds, zone };
}

/** Returns midnight as a wall-clock time. `month` is 0-based; `month` and `day` may overflow. */
export function getStartOfDay(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month, day);
}

export function getDaysInMonth(year: number, month: number): number {
  return new Date(getStartOfDay(year, month + 1, 0)).getUTCDate();
}
