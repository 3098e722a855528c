import { isJsonObject } from '../json/json-numbers.js';
import { isJsonNumber, toJavaDouble } from './document.js';
import { toJavaText } from './print.js';

/** Returns `undefined` if the function has no result, as for the sum of an empty list. */
type PathFunction = (value: unknown, parameters: unknown[]) => unknown;

function getArrayItems(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function createAggregate(combine: (numbers: number[]) => number): PathFunction {
  return (value, parameters) => {
    const numbers = [...getArrayItems(value), ...parameters.flat()]
      .filter(isJsonNumber)
      .map((number) => Number(number.toString()));
    return numbers.length === 0 ? undefined : toJavaDouble(combine(numbers));
  };
}

function sumNumbers(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function computeStandardDeviation(numbers: number[]): number {
  const { length } = numbers;
  const total = sumNumbers(numbers);
  const squares = sumNumbers(numbers.map((number) => number * number));
  return Math.sqrt(squares / length - (total * total) / length / length);
}

function getSize(value: unknown, [parameter]: unknown[]): number | null {
  const target = parameter ?? value;
  if (Array.isArray(target)) return target.length;
  return isJsonObject(target) ? Object.keys(target).length : null;
}

export const PATH_FUNCTIONS: Record<string, PathFunction> = {
  length: getSize,
  size: getSize,
  sum: createAggregate(sumNumbers),
  avg: createAggregate((numbers) => sumNumbers(numbers) / numbers.length),
  min: createAggregate((numbers) => numbers.reduce((min, number) => Math.min(min, number))),
  max: createAggregate((numbers) => numbers.reduce((max, number) => Math.max(max, number))),
  stddev: createAggregate(computeStandardDeviation),
  keys: (value) => (isJsonObject(value) ? Object.keys(value) : null),
  first: (value) => getArrayItems(value).at(0),
  last: (value) => getArrayItems(value).at(-1),
  index: (value, [index]) => getArrayItems(value).at(Number(index)),
  append: (value, parameters) => (Array.isArray(value) ? [...value, ...parameters] : value),
  concat: (value, parameters) =>
    [...getArrayItems(value).filter((item) => typeof item === 'string'), ...parameters.flat()]
      .map(toJavaText)
      .join(''),
};
