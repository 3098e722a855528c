import { MockwrightError } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { truncate } from '../../support/text.js';
import { toJavaDouble } from '../jsonpath/document.js';

/**
 * A value in a template. Each behaves like the corresponding Java value in WireMock: `undefined` is
 * null, and a `number` is always an integer.
 */
export type TemplateValue =
  | undefined
  | string
  | boolean
  | number
  | TemplateValue[]
  | Map<string, TemplateValue>
  | TemplateObject;

/** An object that exposes to a template only the properties that `getProperty` returns. */
export abstract class TemplateObject {
  getProperty(_name: string): TemplateValue {
    return undefined;
  }

  abstract toString(): string;
}

/** A non-integer or an integer outside the safe range, with the text that Java prints for it. */
export class Decimal extends TemplateObject {
  readonly text: string;

  constructor(text: string) {
    super();
    this.text = text;
  }

  override toString(): string {
    return this.text;
  }
}

/** The values of one header, parameter or cookie. It prints as the first. */
export class MultiValue extends Array<TemplateValue> {
  override toString(): string {
    return printValue(this[0]);
  }
}

export function createMultiValue(items: readonly TemplateValue[]): MultiValue {
  const list = new MultiValue();
  for (const item of items) list.push(item);
  return list;
}

/** A map for which `each` iterates over `items` instead of the entries. */
export class IterableMap extends Map<string, TemplateValue> {
  items: TemplateValue[] = [];
}

/** Prints as Java's `Double.toString`. */
export function createDouble(value: number): Decimal {
  return new Decimal(toJavaDouble(value).toString());
}

export function createInteger(digits: string | bigint): number | Decimal {
  const value = Number(digits);
  return Number.isSafeInteger(value) ? value + 0 : new Decimal(String(digits));
}

export function getNumericValue(value: TemplateValue): number | undefined {
  if (typeof value === 'number') return value;
  return value instanceof Decimal ? Number(value.text) : undefined;
}

export function getItems(value: TemplateValue): TemplateValue[] | undefined {
  if (Array.isArray(value)) return value;
  return value instanceof IterableMap ? value.items : undefined;
}

export function isFalsy(value: TemplateValue): boolean {
  if (typeof value !== 'object') return !value;
  return getItems(value)?.length === 0 || getNumericValue(value) === 0;
}

/** Returns the text that a tag outputs for `value`. */
export function printValue(value: TemplateValue): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object') return value === undefined ? '' : String(value);
  if (value.constructor === Array) return `[${joinItems(value, ', ', printItem)}]`;
  if (value instanceof Map && value.toString === Map.prototype.toString) {
    return `{${joinItems(value, ', ', ([key, item]) => `${key}=${printItem(item)}`)}}`;
  }
  return (value as TemplateObject).toString();
}

/** As `printValue`, for an item of a collection, where Java prints null as `null`. */
export function printItem(value: TemplateValue): string {
  return value === undefined ? 'null' : printValue(value);
}

export function joinItems<Item>(
  items: Iterable<Item>,
  separator: string,
  format: (item: Item) => string,
): string {
  let text: string | undefined;
  for (const item of items) {
    text = text === undefined ? format(item) : text + separator + format(item);
    assertOutputLength(text.length);
  }
  return text ?? '';
}

export function assertOutputLength(length: number): void {
  if (length <= LIMITS.bodyBytes) return;
  throw new MockwrightError(
    `it writes more than the limit of ${formatBytes(LIMITS.bodyBytes)}.`,
    'too-large',
  );
}

/** Describes `value` for an error message. */
export function describeValue(value: TemplateValue): string {
  if (value === undefined) return 'missing';
  if (value instanceof MultiValue) return 'a list of values (add .[0] for the first)';
  if (Array.isArray(value)) return 'a list';
  if (value instanceof Map) return 'an object';
  return typeof value === 'string'
    ? `the text ${JSON.stringify(truncate(value, 60))}`
    : printValue(value);
}
