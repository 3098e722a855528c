import { compareNumberTexts } from '../json/exact-number.js';
import { isJsonObject } from '../json/json-numbers.js';
import { isJsonNumber } from './document.js';
import type { JsonNumber } from './document.js';

/**
 * `undefined` means that the operand types are invalid for the operator, which fails the entire
 * filter.
 */
export type ComparisonResult = boolean | undefined;

type Comparison = (left: unknown, right: unknown) => ComparisonResult;

const NUMERIC = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

function compareNumbers(left: JsonNumber, right: JsonNumber): number {
  const difference = Number(left.toString()) - Number(right.toString());
  if (difference !== 0 || (typeof left === 'number' && typeof right === 'number'))
    return difference;
  return compareNumberTexts(left.toString(), right.toString());
}

function isSameJson(left: unknown, right: unknown): boolean {
  if (isJsonNumber(left) && isJsonNumber(right)) return left.toString() === right.toString();
  if (Array.isArray(left) && Array.isArray(right))
    return (
      left.length === right.length && left.every((item, index) => isSameJson(item, right[index]))
    );
  if (!isJsonObject(left) || !isJsonObject(right)) return left === right;
  const names = Object.keys(left);
  return (
    names.length === Object.keys(right).length &&
    names.every((name) => Object.hasOwn(right, name) && isSameJson(left[name], right[name]))
  );
}

/** The type of `left` determines whether a number and a string compare as numbers or as strings. */
function isEqual(left: unknown, right: unknown): boolean {
  if (typeof left === 'string') return left === (isJsonNumber(right) ? right.toString() : right);
  if (!isJsonNumber(left)) return left !== undefined && isSameJson(left, right);
  if (isJsonNumber(right)) return compareNumbers(left, right) === 0;
  if (typeof right !== 'string' || !NUMERIC.test(right)) return false;
  return /^-?[1-9]\d*$/.test(right)
    ? compareNumberTexts(left.toString(), right) === 0
    : Number(left.toString()) === Number(right);
}

/**
 * Returns a key that is the same for any two primitives that are equal under the filter operator
 * `==`.
 */
export function getEqualityKey(value: unknown): string | undefined {
  if (typeof value === 'boolean' || value === null) return String(value);
  if (typeof value !== 'string' && !isJsonNumber(value)) return undefined;
  const text = value.toString();
  return NUMERIC.test(text) ? String(Number(text)) : text;
}

function isStrictlyEqual(left: unknown, right: unknown): boolean {
  return isJsonNumber(left) === isJsonNumber(right) && isEqual(left, right);
}

function createOrderComparison(accepts: (order: number) => boolean): Comparison {
  return (left, right) => {
    if (isJsonNumber(left) && isJsonNumber(right)) return accepts(compareNumbers(left, right));
    if (typeof left !== 'string' || typeof right !== 'string') return false;
    return accepts(left < right ? -1 : Number(left > right));
  };
}

function includesValue(list: readonly unknown[], value: unknown): boolean {
  return list.some((item) => isEqual(value, item));
}

function isInList(left: unknown, right: unknown): ComparisonResult {
  if (Array.isArray(right)) return includesValue(right, left);
  return isJsonObject(right) ? false : undefined;
}

function createListComparison(test: (left: unknown[], right: unknown[]) => boolean): Comparison {
  return (left, right) => {
    if (Array.isArray(left) && Array.isArray(right)) return test(left, right);
    return isJsonObject(left) || isJsonObject(right) ? false : undefined;
  };
}

export function negateResult(result: ComparisonResult): ComparisonResult {
  return result === undefined ? undefined : !result;
}

function getLength(value: unknown): number | undefined {
  return typeof value === 'string' || Array.isArray(value) ? value.length : undefined;
}

/** The filter operators. An operand is `undefined` if its path selects nothing. */
export const COMPARISONS: Record<string, Comparison> = {
  '==': isEqual,
  '!=': (left, right) => !isEqual(left, right),
  '===': isStrictlyEqual,
  '!==': (left, right) => !isStrictlyEqual(left, right),
  '<': createOrderComparison((order) => order < 0),
  '<=': createOrderComparison((order) => order <= 0),
  '>': createOrderComparison((order) => order > 0),
  '>=': createOrderComparison((order) => order >= 0),
  in: isInList,
  nin: (left, right) => negateResult(isInList(left, right)),
  subsetof: createListComparison((left, right) => left.every((item) => includesValue(right, item))),
  anyof: createListComparison((left, right) => left.some((item) => includesValue(right, item))),
  noneof: createListComparison((left, right) => !left.some((item) => includesValue(right, item))),
  all: createListComparison((left, right) => right.every((item) => includesValue(left, item))),
  contains(left, right) {
    if (Array.isArray(left)) return includesValue(left, right);
    return typeof left === 'string' && typeof right === 'string' && left.includes(right);
  },
  size: (left, right) =>
    isJsonNumber(right) && getLength(left) === Math.trunc(Number(right.toString())),
  empty: (left, right) => getLength(left) !== undefined && (getLength(left) === 0) === right,
  exists: (left, right) => (typeof left === 'boolean' ? left === right : undefined),
};
