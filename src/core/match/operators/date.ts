import {
  createDateParser,
  createOffsetAdjustment,
  fromWallClock,
  parseDateTime,
  parseOffset,
  parseTruncation,
  toWallClock,
} from '../../../formats/dates/index.js';
import type { DateAdjustment, DateTime } from '../../../formats/dates/index.js';
import type { ValuePattern } from '../../../formats/wiremock/types.js';
import { getRealTimestamp } from '../../../support/clock.js';
import { MockwrightError } from '../../../support/errors.js';
import type { FieldPath } from '../../../support/validation.js';
import { createDifference, formatContent } from '../difference.js';
import { compileOrNeverMatch } from '../pattern-diagnostics.js';
import type { ValueMatcher } from '../request-matcher.js';
import { withFieldPath } from '../with-field-path.js';

const RELATIONS = {
  before: { description: 'a time before', sign: -1 },
  after: { description: 'a time after', sign: 1 },
  equalToDateTime: { description: 'the time', sign: 0 },
};
const RELATIVE_TIME = /^(?:now|(?:now )?[+-]?\d+ [a-z]+)$/i;

let systemZone: string | undefined;

function getSystemZone(): string {
  return (systemZone ??= Temporal.Now.timeZoneId());
}

/**
 * Returns -1, 0 or 1. If `expected` has no zone, it is compared with the wall-clock time of
 * `actual`. If only `actual` has none, it is interpreted in the system time zone.
 */
function compareDateTimes(actual: DateTime, expected: DateTime): number {
  let { instant } = actual;
  if (expected.zone === undefined) instant = toWallClock(actual).getTime();
  else if (actual.zone === undefined) instant = fromWallClock(instant, getSystemZone()).instant;
  return Math.sign(
    instant - expected.instant || (actual.nanoseconds ?? 0) - (expected.nanoseconds ?? 0),
  );
}

function compileTruncation(name: string | null | undefined, path: FieldPath): DateAdjustment {
  return name ? withFieldPath(path, () => parseTruncation(name)) : (time) => time;
}

function compileRelativeTime(text: string, pattern: ValuePattern, path: FieldPath): () => DateTime {
  const { expectedOffset, expectedOffsetUnit, truncateExpected, applyTruncationLast } = pattern;
  const truncate = compileTruncation(truncateExpected, [...path.slice(0, -1), 'truncateExpected']);
  const applyOffset = withFieldPath(path, () =>
    typeof expectedOffset === 'number' && expectedOffsetUnit
      ? createOffsetAdjustment(expectedOffset, expectedOffsetUnit)
      : parseOffset(text),
  );
  return () => {
    const now = { instant: getRealTimestamp(), zone: getSystemZone() };
    return applyTruncationLast ? truncate(applyOffset(now)) : applyOffset(truncate(now));
  };
}

function compileFixedTime(text: string): () => DateTime {
  const time = parseDateTime(text);
  if (time) return () => time;
  throw new MockwrightError(
    `"${text}" is not a time. Write it like 2030-01-31T09:00:00Z, or like "now +3 days".`,
  );
}

export function createDateMatcher(
  name: keyof typeof RELATIONS,
  pattern: ValuePattern,
  path: FieldPath,
): ValueMatcher {
  const { description, sign } = RELATIONS[name];
  const text = pattern[name] ?? '';
  const format = pattern.actualFormat ?? undefined;
  const truncate = compileTruncation(pattern.truncateActual, [
    ...path.slice(0, -1),
    'truncateActual',
  ]);
  const isRelative = RELATIVE_TIME.test(text);
  return compileOrNeverMatch(path, () => {
    const parse = withFieldPath([...path.slice(0, -1), 'actualFormat'], () =>
      createDateParser(format),
    );
    const expected = isRelative ? compileRelativeTime(text, pattern, path) : compileFixedTime(text);
    return {
      expected: `${description} ${text}`,
      test(value) {
        const actual = value && parse(value.text);
        // WireMock truncates only a time that has a zone.
        return (
          !!actual &&
          compareDateTimes(actual.zone === undefined ? actual : truncate(actual), expected()) ===
            sign
        );
      },
      explainMismatch(value, field) {
        const resolved = isRelative ? ` (${new Date(expected().instant).toJSON()})` : '';
        const errorPrefix = parse(value.text)
          ? ''
          : `not a time in ${format ?? 'ISO 8601 or HTTP form'}: `;
        return [
          createDifference(field, this.expected + resolved, errorPrefix + formatContent(value)),
        ];
      },
    };
  });
}
