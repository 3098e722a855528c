import { createDouble, createInteger } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { throwInlineError, formatRequiredArgument, throwHelperError } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';

/** As in Java's `BigDecimal`, the value is `digits * 10 ** -scale`. */
type ScaledDecimal = readonly [digits: bigint, scale: number];
type ArithmeticOperation = (left: ScaledDecimal, right: ScaledDecimal) => ScaledDecimal;

const DECIMAL_PATTERN = /^([+-]?(?=\.?\d)\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
/**
 * Exceeds the range of a double, but is small enough that request data cannot make the arithmetic
 * slow.
 */
const MAX_DIGITS = 1000;

/** As in WireMock, a non-numeric `operand` is treated as 0. */
function toScaledDecimal(operand: TemplateValue): ScaledDecimal {
  if (typeof operand === 'number') return [BigInt(operand), 0];
  const text = formatRequiredArgument(operand);
  const [isNumber, integerPart = '', fraction = '', exponent = '0'] =
    DECIMAL_PATTERN.exec(text) ?? [];
  if (!isNumber) return [0n, 0];
  if (text.length + Math.abs(Number(exponent)) > MAX_DIGITS) {
    throwHelperError(`an operand exceeds the limit of ${MAX_DIGITS} digits.`);
  }
  return [BigInt(integerPart + fraction), fraction.length - Number(exponent)];
}

function multiplyByPowerOfTen(digits: bigint, exponent: number): bigint {
  return exponent > 0 ? digits * 10n ** BigInt(exponent) : digits;
}

function requireNonZeroDivisor(digits: bigint): bigint {
  return digits === 0n ? throwHelperError('it divides by zero.') : digits;
}

/** The quotient is rounded half up to the scale of the dividend, so 7 / 2 is 4. */
const divideDecimals: ArithmeticOperation = ([left, scale], [right, rightScale]) => {
  const doubledQuotient =
    (2n * multiplyByPowerOfTen(left, rightScale)) /
    requireNonZeroDivisor(multiplyByPowerOfTen(right, -rightScale));
  return [(doubledQuotient + (doubledQuotient < 0n ? -1n : 1n)) / 2n, scale];
};

const multiplyDecimals: ArithmeticOperation = (left, right) => [
  left[0] * right[0],
  left[1] + right[1],
];

function withCommonScale(operation: (left: bigint, right: bigint) => bigint): ArithmeticOperation {
  return ([left, leftScale], [right, rightScale]) => [
    operation(
      multiplyByPowerOfTen(left, rightScale - leftScale),
      multiplyByPowerOfTen(right, leftScale - rightScale),
    ),
    Math.max(leftScale, rightScale),
  ];
}

const OPERATIONS = new Map<string, ArithmeticOperation>([
  ['+', withCommonScale((left, right) => left + right)],
  ['-', withCommonScale((left, right) => left - right)],
  ['%', withCommonScale((left, right) => left % requireNonZeroDivisor(right))],
  ['*', multiplyDecimals],
  ['x', multiplyDecimals],
  ['/', divideDecimals],
]);

function evaluateArithmetic(left: TemplateValue, { restParams }: HelperCall): TemplateValue {
  if (restParams.length !== 2) {
    return throwInlineError(
      "All maths functions require two operands and an operator as parameters e.g. 3 '+' 2",
    );
  }
  const operator = formatRequiredArgument(restParams[0]);
  const operation = OPERATIONS.get(operator);
  if (!operation) return throwInlineError(`${operator} is not a valid mathematical operator`);
  const [digits, scale] = operation(toScaledDecimal(left), toScaledDecimal(restParams[1]));
  return scale === 0 ? createInteger(digits) : createDouble(Number(`${digits}e${-scale}`));
}

export const MATH_HELPERS: TemplateHelpers = { math: evaluateArithmetic };
