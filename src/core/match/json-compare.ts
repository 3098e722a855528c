import { compareNumberTexts } from '../../formats/json/exact-number.js';
import { isExactNumber, isJsonObject } from '../../formats/json/json-numbers.js';
import { formatCount, truncate } from '../../support/text.js';
import { formatPath } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import { canPairItems } from './bipartite-matching.js';
import {
  ABSENT_LABEL,
  createDifference,
  formatJson,
  MAX_RETAINED_CHARACTERS,
} from './difference.js';
import type { Difference } from './request-matcher.js';

/** A predicate inside expected JSON: a JsonUnit placeholder, a RegExp or an asymmetric matcher. */
export class JsonPredicate {
  readonly description: string;
  /** `value` is `undefined` if the field is absent. */
  readonly accepts: (value: unknown) => boolean;

  constructor(description: string, accepts: (value: unknown) => boolean) {
    this.description = description;
    this.accepts = accepts;
  }
}

export interface JsonComparisonOptions {
  allowsExtraFields: boolean;
  allowsExtraItems: boolean;
  ignoresArrayOrder: boolean;
}

/**
 * Accumulates the differences at and below `path`. Without a collector, a comparison stops at the
 * first difference.
 */
interface DifferenceCollector {
  rootLabel: string;
  path: FieldPath;
  differences: Difference[];
}

const MAX_DIFFERENCES = 20;

export function matchesJson(
  expected: unknown,
  actual: unknown,
  options: JsonComparisonOptions,
): boolean {
  return compareValues(expected, actual, options, undefined);
}

/** `rootLabel` is the prefix of each field name, as in `body $`. */
export function listJsonDifferences(
  expected: unknown,
  actual: unknown,
  options: JsonComparisonOptions,
  rootLabel: string,
): Difference[] {
  const differences: Difference[] = [];
  compareValues(expected, actual, options, { rootLabel, path: [], differences });
  return differences;
}

/**
 * Formats `value` as JSON, with wildcards as their descriptions and lossless numbers as written.
 * Truncates the result at about `maxLength` characters.
 */
export function describeJson(value: unknown, maxLength: number = MAX_RETAINED_CHARACTERS): string {
  if (value instanceof JsonPredicate) return value.description;
  if (isExactNumber(value)) return value.toString();
  if (typeof value === 'string') return JSON.stringify(truncate(value, maxLength));
  if (typeof value !== 'object' || value === null) return formatJson(value);
  const isArray = Array.isArray(value);
  let text = '';
  for (const key of isArray ? value.keys() : Object.keys(value)) {
    if (text !== '') text += ',';
    if (text.length >= maxLength) {
      text += '…';
      break;
    }
    if (!isArray) text += `${JSON.stringify(key)}:`;
    text += describeJson(Reflect.get(value, key), Math.max(maxLength - text.length, 20));
  }
  return isArray ? `[${text}]` : `{${text}}`;
}

function compareValues(
  expected: unknown,
  actual: unknown,
  options: JsonComparisonOptions,
  collector: DifferenceCollector | undefined,
): boolean {
  if (expected === actual) return true;
  if (expected instanceof JsonPredicate) {
    if (expected.accepts(actual)) return true;
  } else if (Array.isArray(expected) && Array.isArray(actual)) {
    return compareArrays(expected, actual, options, collector);
  } else if (isJsonObject(expected) && isJsonObject(actual)) {
    return compareObjects(expected, actual, options, collector);
  } else if (
    isExactNumber(expected) &&
    isExactNumber(actual) &&
    compareNumberTexts(expected.value, actual.value) === 0
  ) {
    return true;
  }
  if (collector) addDifference(collector, describeJson(expected), describeJson(actual));
  return false;
}

function addDifference(
  { rootLabel, path, differences }: DifferenceCollector,
  expected: string,
  received: string,
): void {
  if (differences.length < MAX_DIFFERENCES)
    differences.push(createDifference(formatPath(path, rootLabel), expected, received));
}

function createChildCollector(
  collector: DifferenceCollector | undefined,
  key: string | number,
): DifferenceCollector | undefined {
  return collector && collector.differences.length < MAX_DIFFERENCES
    ? { ...collector, path: [...collector.path, key] }
    : undefined;
}

function compareObjects(
  expected: Record<string, unknown>,
  actual: Record<string, unknown>,
  options: JsonComparisonOptions,
  collector: DifferenceCollector | undefined,
): boolean {
  let isEqual = true;
  for (const key in expected) {
    if (
      compareValues(
        expected[key],
        Object.hasOwn(actual, key) ? actual[key] : undefined,
        options,
        createChildCollector(collector, key),
      )
    )
      continue;
    if (!collector) return false;
    isEqual = false;
  }
  if (options.allowsExtraFields) return isEqual;
  for (const key in actual) {
    if (Object.hasOwn(expected, key)) continue;
    const childCollector = createChildCollector(collector, key);
    if (!childCollector) return false;
    addDifference(childCollector, ABSENT_LABEL, describeJson(actual[key]));
    isEqual = false;
  }
  return isEqual;
}

function compareArrays(
  expected: unknown[],
  actual: unknown[],
  options: JsonComparisonOptions,
  collector: DifferenceCollector | undefined,
): boolean {
  if (
    options.allowsExtraItems ? actual.length < expected.length : actual.length !== expected.length
  ) {
    const expectedLength = `${options.allowsExtraItems ? 'at least ' : ''}${formatCount(expected.length, 'item')}`;
    if (collector)
      addDifference(
        collector,
        `${expectedLength}: ${describeJson(expected)}`,
        `${formatCount(actual.length, 'item')}: ${describeJson(actual)}`,
      );
    return false;
  }
  if (options.ignoresArrayOrder) {
    const isPaired = canPairItems(expected, actual, (left, right) =>
      compareValues(left, right, options, undefined),
    );
    if (!isPaired && collector)
      addDifference(collector, `${describeJson(expected)} in any order`, describeJson(actual));
    return isPaired;
  }
  let isEqual = true;
  for (const [index, item] of expected.entries()) {
    if (compareValues(item, actual[index], options, createChildCollector(collector, index)))
      continue;
    if (!collector) return false;
    isEqual = false;
  }
  return isEqual;
}
