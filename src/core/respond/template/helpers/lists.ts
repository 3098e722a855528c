import {
  getItems,
  getNumericValue,
  isFalsy,
  joinItems,
  printValue,
} from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import {
  throwInlineError,
  formatRequiredArgument,
  throwHelperError,
  throwInvalidValue,
} from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';

/**
 * Truncates a number or parses an integer string. Throws for another string; returns `undefined`
 * for other types.
 */
export function toInteger(value: TemplateValue): number | undefined {
  if (typeof value !== 'string') {
    const number = getNumericValue(value);
    return number && Math.trunc(number);
  }
  return /^[+-]?\d+$/.test(value)
    ? Number(value)
    : throwInvalidValue('a bound', 'an integer', value);
}

function createRange(subject: TemplateValue, { restParams, scope }: HelperCall): TemplateValue {
  const [lower, upper] = [toInteger(subject), toInteger(restParams[0])];
  if (lower === undefined || upper === undefined) {
    return throwInlineError(
      'The range helper requires both lower and upper bounds as integer parameters',
    );
  }
  const length = upper - lower + 1;
  if (length < 0)
    throwHelperError(`the lower bound (${lower}) is greater than the upper bound (${upper}).`);
  scope.renderState.countSteps(length);
  return Array.from({ length }, (_item, index) => lower + index);
}

/**
 * Returns a copy of `subject` that `edit` has changed at `position`, which is `undefined` for the
 * end.
 */
function editList(
  subject: TemplateValue,
  { options }: HelperCall,
  edit: (list: TemplateValue[], position: number | undefined) => void,
): TemplateValue {
  if (!Array.isArray(subject)) return throwInvalidValue('the first argument', 'a list', subject);
  const positionOption = printValue(options['position'] ?? 'end').toLowerCase();
  if (!/^(start|end|[+-]?\d+)$/.test(positionOption)) {
    return throwInlineError("position must be 'start', 'end' or an integer");
  }
  const position = positionOption === 'end' ? undefined : Number(positionOption) || 0;
  if (position !== undefined && (position < 0 || position > subject.length)) {
    return throwInlineError(
      'position must be greater than or equal to 0 and less than or equal to the size of the list',
    );
  }
  const list = [...subject];
  edit(list, position);
  return list;
}

function addAffixes(text: string, call: HelperCall): string {
  return (call.getStringOption('prefix') ?? '') + text + (call.getStringOption('suffix') ?? '');
}

function joinArray(separator: TemplateValue, call: HelperCall): string {
  const { restParams, scope, callSite } = call;
  if (typeof separator !== 'string')
    return throwInlineError('Separator parameter must be a String');
  if (restParams[0] === undefined) return throwInlineError('The parameter must be list');
  const items = getItems(restParams[0]) ?? restParams;
  if (items.length === 0) return '';
  const renderBlock = (item: TemplateValue): string => {
    scope.renderState.countSteps();
    return call.renderInScope(scope.createChild(item));
  };
  return addAffixes(
    joinItems(items, separator, callSite.isBlock ? renderBlock : formatRequiredArgument),
    call,
  );
}

/** As block helpers, `contains` and `matches` never render the `else` block. */
export function renderPredicateResult(isMatch: boolean, call: HelperCall): TemplateValue {
  if (!call.callSite.isBlock) return isMatch;
  return isMatch ? call.renderBranch() : '';
}

export const LIST_HELPERS: TemplateHelpers = {
  range: createRange,
  arrayJoin: joinArray,
  array: (first, { callSite, restParams }) =>
    first === undefined || !callSite.hasSubject ? [] : [first, ...restParams],

  arrayAdd(subject, call) {
    if (subject === undefined) return [];
    if (call.restParams.length === 0) {
      return throwInlineError('Missing required parameter: additional value to add to list');
    }
    return editList(subject, call, (list, position = list.length) => {
      list.splice(position, 0, call.restParams[0]);
    });
  },

  arrayRemove: (subject, call) =>
    editList(subject, call, (list, position = list.length - 1) => {
      if (list.splice(position, 1).length === 0)
        throwHelperError(`the list has no item at position ${position}.`);
    }),

  join(subject, call) {
    if (isFalsy(subject)) return '';
    const separator = call.getStringParam(Math.max(call.restParams.length - 1, 0));
    const items = getItems(subject) ?? [subject, ...call.restParams.slice(0, -1)];
    return addAffixes(joinItems(items, separator, printValue), call);
  },

  size(subject) {
    if (subject === undefined) formatRequiredArgument(subject);
    if (typeof subject === 'string' || Array.isArray(subject)) return subject.length;
    return subject instanceof Map ? subject.size : undefined;
  },

  contains(subject, call) {
    if (call.restParams.length === 0) {
      return throwInlineError(
        'You must specify the string or array to be matched and the regular expression',
      );
    }
    if (subject === undefined || call.restParams[0] === undefined) return false;
    const container = Array.isArray(subject) ? subject : printValue(subject);
    return renderPredicateResult(container.includes(call.getStringParam(0)), call);
  },
};
