import { createDouble, printValue } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { getRealTimestamp } from '../../../../support/clock.js';
import { HTTP_TOKEN, sanitizeHeaderValue } from '../../../../support/headers.js';
import { createRandomId } from '../../../../support/ids.js';
import { defineLazyModule } from '../../../../support/lazy-module.js';
import type { CsvTable } from '../csv-table.js';
import {
  formatRequiredArgument,
  requireString,
  throwHelperError,
  throwInvalidValue,
} from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { getResponseChanges } from '../response-changes.js';
import { renderEach } from './blocks.js';
import { createOffsetDate } from './dates.js';
import { createConditionalHelper } from './logic.js';
import { generateRandomString } from './random.js';

const loadCsvTable = defineLazyModule(
  () => require('../csv-table.js') as typeof import('../csv-table.js'),
);

const SELECT_QUERY = /^(.+?) from (.+?) where (.+?) equals$/i;
const DATE_UNITS = ['years', 'months', 'days', 'hours', 'minutes', 'seconds'];
const MAX_JAVA_INTEGER = 2 ** 31 - 1;

/** `readDataFile` returns the same `Buffer` until the file changes. */
const tablesByFileContent = new WeakMap<Buffer, CsvTable>();

function readTable(name: string, { scope }: HelperCall): CsvTable {
  const bytes =
    scope.renderState.context.bodyFiles.readDataFile?.(name) ??
    throwHelperError(`there is no file data/${name} in the mock's root.`);
  return tablesByFileContent.getOrInsertComputed(
    bytes,
    () => new (loadCsvTable().CsvTable)(bytes, `data/${name}`),
  );
}

/** Accepts text too, because request values and CSV cells are text. */
function parseInteger(value: TemplateValue, argumentName: string): number {
  const text = printValue(value);
  return /^[+-]?\d{1,15}$/.test(text)
    ? Number(text)
    : throwInvalidValue(argumentName, 'an integer', value);
}

/** Both bounds are inclusive. */
function generateRandomInteger(subject: TemplateValue, call: HelperCall): number {
  const [minValue, maxValue] = call.callSite.hasSubject ? [subject, call.restParams[0]] : [0];
  const min = parseInteger(minValue, 'the minimum');
  const max = parseInteger(maxValue ?? MAX_JAVA_INTEGER, 'the maximum');
  if (min > max) throwHelperError(`the minimum (${min}) is greater than the maximum (${max}).`);
  return min + Math.floor(Math.random() * (max - min + 1));
}

function offsetCurrentDate(_subject: TemplateValue, call: HelperCall): TemplateValue {
  const { add = true, format: _format, timezone: _timezone, ...amounts } = call.options;
  const unknownName = Object.keys(amounts).find((name) => !DATE_UNITS.includes(name));
  if (unknownName !== undefined || call.callSite.hasSubject) {
    throwHelperError(
      `dateOffset takes only the options add, format, timezone, ${DATE_UNITS.join(', ')}.`,
    );
  }
  const sign = { true: 1, false: -1 }[printValue(add)];
  if (sign === undefined) return throwInvalidValue('add', 'true or false', add);
  const offsets = DATE_UNITS.filter((unit) => unit in amounts).map(
    (unit) => `${sign * parseInteger(amounts[unit], unit)} ${unit}`,
  );
  return createOffsetDate(undefined, offsets, call);
}

function readCsvCell(subject: TemplateValue, call: HelperCall): string {
  const [, row, column] = /^ *(\d+) *, *(\d+) *$/.exec(printValue(subject)) ?? [];
  if (row === undefined)
    throwInvalidValue('the argument', "a row and column, as in '2,4'", subject);
  return readTable('data.csv', call).getCell(Number(row), Number(column));
}

function selectCsvCell(subject: TemplateValue, call: HelperCall): TemplateValue {
  const [, column = '', fileName, keyColumn = ''] =
    SELECT_QUERY.exec(printValue(subject).replace(/\s+/g, ' ').trim()) ?? [];
  if (fileName === undefined || call.restParams.length !== 1)
    return throwHelperError("write it as select 'COLUMN from FILE.csv where COLUMN equals' value.");
  const key = printValue(call.restParams[0]);
  return readTable(fileName, call).selectCell(column, keyColumn, key) ?? call.options['default'];
}

function renderTimes(subject: TemplateValue, call: HelperCall): string {
  const length = parseInteger(subject, 'the count');
  if (length < 0) throwInvalidValue('the count', '0 or more', subject);
  call.scope.renderState.countSteps(length);
  return renderEach(Array.from<TemplateValue>({ length }).fill(call.scope.value), call);
}

function modifyResponse(field: TemplateValue, { restParams }: HelperCall): undefined {
  const changes = getResponseChanges();
  if (field === 'statusCode') {
    changes.status = parseInteger(restParams[0], 'the status');
    if (changes.status < 200 || changes.status > 999)
      throwInvalidValue('the status', 'from 200 to 999', changes.status);
  } else if (field === 'headerValue') {
    const name = requireString(restParams[0], "the header's name");
    if (!HTTP_TOKEN.test(name)) throwInvalidValue("the header's name", 'an HTTP token', name);
    changes.setHeader(name, sanitizeHeaderValue(formatRequiredArgument(restParams[1])));
  } else {
    throwInvalidValue('the first argument', "'headerValue' or 'statusCode'", field);
  }
  return undefined;
}

/** The helpers that work with no argument. */
export const TRAFFIC_PARROT_GENERATORS: TemplateHelpers = {
  randomInteger: generateRandomInteger,
  randomDouble: () => createDouble(2 * Math.random() - 1),
  randomString: () => generateRandomString('ALPHANUMERIC', 32, true),
  randomUUID: () => createRandomId(),
  httpNow: () => new Date(getRealTimestamp()).toUTCString(),
};

/** The helpers that need an argument. */
export const TRAFFIC_PARROT_FUNCTIONS: TemplateHelpers = {
  dateOffset: offsetCurrentDate,
  csvDataFile: readCsvCell,
  select: selectCsvCell,
  equal: createConditionalHelper((left, [right]) => printValue(left) === printValue(right)),
  times: renderTimes,
  modifyResponse,
};
