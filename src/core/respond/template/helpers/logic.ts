import {
  describeValue,
  getNumericValue,
  isFalsy,
  TemplateObject,
} from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { throwHelperError } from '../helper-call.js';
import type { HelperCall, TemplateHelper, TemplateHelpers } from '../helper-call.js';

/** The base class of date values, which the comparison helpers compare by `time`. */
export abstract class InstantModel extends TemplateObject {
  abstract readonly time: number;
}

function areEqual(left: TemplateValue, right: TemplateValue): boolean {
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    return (
      left.length === right.length && left.every((item, index) => areEqual(item, right[index]))
    );
  }
  if (left instanceof Map && right instanceof Map) {
    return (
      left.size === right.size && [...left].every(([key, item]) => areEqual(item, right.get(key)))
    );
  }
  if (left instanceof InstantModel && right instanceof InstantModel)
    return left.time === right.time;
  const number = getNumericValue(left);
  return number !== undefined && number === getNumericValue(right);
}

function compareValues(left: TemplateValue, right: TemplateValue): number {
  const [leftNumber, rightNumber] = [getNumericValue(left), getNumericValue(right)];
  if (leftNumber !== undefined && rightNumber !== undefined) return leftNumber - rightNumber;
  if (left instanceof InstantModel && right instanceof InstantModel) return left.time - right.time;
  if (typeof left === 'boolean' && typeof right === 'boolean') return Number(left) - Number(right);
  if (typeof left === 'string' && typeof right === 'string') {
    return Number(left > right) - Number(left < right);
  }
  return throwHelperError(
    `it cannot compare the operands: the first is ${describeValue(left)}, and the second is ${describeValue(right)}. Use (math value '+' 0) to convert a string to a number.`,
  );
}

/**
 * As a block, the helper renders a branch. Inline, it returns the option `yes` or `no`, or else the
 * boolean.
 */
export function createConditionalHelper(
  predicate: (subject: TemplateValue, params: readonly TemplateValue[]) => boolean,
): TemplateHelper {
  return (subject, call) => {
    const isTrue = predicate(subject, call.restParams);
    return call.callSite.isBlock
      ? call.renderBranch(isTrue)
      : (call.options[isTrue ? 'yes' : 'no'] ?? isTrue);
  };
}

function createParityHelper(
  selectValue: (isEven: boolean, call: HelperCall) => TemplateValue,
): TemplateHelper {
  return (subject, call) => {
    const number = getNumericValue(subject);
    return number === undefined ? undefined : selectValue(Math.trunc(number) % 2 === 0, call);
  };
}

export const LOGIC_HELPERS: TemplateHelpers = {
  eq: createConditionalHelper((left, [right]) => areEqual(left, right)),
  neq: createConditionalHelper((left, [right]) => !areEqual(left, right)),
  gt: createConditionalHelper((left, [right]) => compareValues(left, right) > 0),
  gte: createConditionalHelper((left, [right]) => compareValues(left, right) >= 0),
  lt: createConditionalHelper((left, [right]) => compareValues(left, right) < 0),
  lte: createConditionalHelper((left, [right]) => compareValues(left, right) <= 0),
  and: createConditionalHelper((first, restParams) => !isFalsy(first) && !restParams.some(isFalsy)),
  or: createConditionalHelper((first, restParams) => !isFalsy(first) || !restParams.every(isFalsy)),
  not: createConditionalHelper(isFalsy),
  isEven: createParityHelper((isEven, call) =>
    isEven ? call.getStringParam(0, 'even') : undefined,
  ),
  isOdd: createParityHelper((isEven, call) => (isEven ? undefined : call.getStringParam(0, 'odd'))),
  stripes: createParityHelper((isEven, call) =>
    isEven ? call.getStringParam(0, 'even') : call.getStringParam(1, 'odd'),
  ),
};
