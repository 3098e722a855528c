import {
  createDateParser,
  getZoneOffset,
  parseDateTime,
  parseOffset,
  parseTruncation,
  parseZone,
  toWallClock,
} from '../../../../formats/dates/index.js';
import type { DateTime, TimeZone } from '../../../../formats/dates/index.js';
import { isFalsy, printValue } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { getRealTimestamp } from '../../../../support/clock.js';
import { throwInlineError, formatRequiredArgument, throwInvalidValue } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { memoize } from '../memoize.js';
import { formatDateTime, formatSimpleDate } from './date-format.js';
import { toLanguageTag } from './locale.js';
import { InstantModel } from './logic.js';

const ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ssXXX";
const DATE_STYLE = /^(full|long|medium|short)$/;

const getOffsetAdjustment = memoize(parseOffset);
const getDateParser = memoize(createDateParser);
const resolveZone = memoize((name): TimeZone => {
  // Africa/Abidjan has offset 0 and is formatted as "GMT", whereas the zone 0 is formatted as
  // "UTC".
  const zone = name === 'GMT' ? 'Africa/Abidjan' : parseZone(name);
  if (Number.isNaN(getZoneOffset(zone, 0)))
    throwInvalidValue('the time zone', 'a name such as Europe/Oslo', name);
  return zone;
});

class DateValue extends InstantModel {
  readonly dateTime: DateTime;
  readonly #format: string;

  constructor(dateTime: DateTime, format: string = ISO_PATTERN) {
    super();
    this.dateTime = dateTime;
    this.#format = format;
  }

  get time(): number {
    return this.dateTime.instant;
  }

  override getProperty(name: string): TemplateValue {
    return name === 'time' ? this.time : undefined;
  }

  override toString(): string {
    if (this.#format === 'epoch') return String(this.time);
    if (this.#format === 'unix') return String(Math.trunc(this.time / 1000));
    return formatSimpleDate(this.dateTime, this.#format);
  }
}

function getZoneOption(call: HelperCall, name: string): TimeZone | undefined {
  const text = call.getStringOption(name);
  return text === undefined ? undefined : resolveZone(text);
}

function createDateValue(subject: TemplateValue, call: HelperCall): TemplateValue {
  const offset = call.getStringOption('offset');
  return createOffsetDate(subject, offset === undefined ? [] : [offset], call);
}

/** Uses the current time unless `subject` is a date. As in WireMock, `offsets` are applied in UTC. */
export function createOffsetDate(
  subject: TemplateValue,
  offsets: readonly string[],
  call: HelperCall,
): TemplateValue {
  const start: DateTime =
    subject instanceof DateValue ? subject.dateTime : { instant: getRealTimestamp() };
  let { instant } = start;
  for (const offset of offsets) {
    ({ instant } = getOffsetAdjustment(offset)({ instant }));
    if (Number.isNaN(new Date(instant).getTime())) throwInvalidValue('offset', 'smaller', offset);
  }
  const zone = getZoneOption(call, 'timezone') ?? start.zone;
  return new DateValue({ instant, zone }, call.getStringOption('format'));
}

/** Without the `format` option, returns `undefined` unless the text includes a zone. */
function parseDate(subject: TemplateValue, call: HelperCall): TemplateValue {
  const text = formatRequiredArgument(subject);
  const format = call.getStringOption('format');
  const dateTime = format === undefined ? parseDateTime(text) : getDateParser(format)(text);
  if (!dateTime && /^(unix|epoch)$/i.test(format ?? ''))
    throwInvalidValue('the time', 'an integer', text);
  return dateTime && (format ?? dateTime.zone) !== undefined ? new DateValue(dateTime) : undefined;
}

function truncateDate(subject: TemplateValue, { restParams }: HelperCall): TemplateValue {
  if (restParams.length === 0) {
    return throwInlineError(
      'Truncation type must be specified as the first parameter to truncateDate',
    );
  }
  return subject instanceof DateValue
    ? new DateValue(parseTruncation(formatRequiredArgument(restParams[0]))(subject.dateTime))
    : throwInlineError('A date object must be passed to the truncateDate helper');
}

function formatDateValue(subject: TemplateValue, call: HelperCall): TemplateValue {
  if (isFalsy(subject)) return printValue(call.restParams[0]);
  if (!(subject instanceof DateValue))
    return throwInvalidValue('the first argument', 'a date', subject);
  const pattern = call.getStringParam(0, call.getStringOption('format') ?? 'medium');
  const locale = toLanguageTag(call.getStringParam(1, call.getStringOption('locale') ?? 'en'));
  const dateTime = { instant: subject.time, zone: getZoneOption(call, 'tz') };
  if (!DATE_STYLE.test(pattern)) return formatDateTime(dateTime, pattern, locale);
  const timeStyle = DATE_STYLE.exec(call.getStringOption('time') ?? '')?.[0];
  const styles = { dateStyle: pattern, timeStyle, timeZone: 'UTC' } as Intl.DateTimeFormatOptions;
  return toWallClock(dateTime).toLocaleString(locale, styles);
}

export const DATE_HELPERS: TemplateHelpers = {
  date: createDateValue,
  parseDate,
  truncateDate,
  dateFormat: formatDateValue,
  now: (_subject, call) => createDateValue(undefined, call),
};
