import { getNumericValue, printValue } from '../../../../formats/handlebars/values.js';
import type { TemplateHelpers } from '../helper-call.js';
import { formatNumber } from './number-format.js';
import { formatString } from './string-format.js';
import { createStringHelper } from './text.js';

export const FORMAT_HELPERS: TemplateHelpers = {
  stringFormat: createStringHelper((format, { restParams }) => formatString(format, restParams)),

  /** If `subject` is not a number, WireMock renders the pattern itself. */
  numberFormat: (subject, call) =>
    getNumericValue(subject) === undefined
      ? printValue(call.restParams[0])
      : formatNumber(printValue(subject), call),
};
