import {
  assertOutputLength,
  createDouble,
  getItems,
  getNumericValue,
} from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { createRandomId } from '../../../../support/ids.js';
import { throwInlineError, throwHelperError, throwInvalidValue } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { toInteger } from './lists.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const DIGITS = '0123456789';
const PRINTABLE_ASCII = String.fromCharCode(
  ...Array.from({ length: 95 }, (_item, index) => 32 + index),
);

const ALPHABETS = new Map([
  ['ALPHANUMERIC', LETTERS + DIGITS],
  ['ALPHABETIC', LETTERS],
  ['NUMERIC', DIGITS],
  ['HEXADECIMAL', `${DIGITS}abcdef`],
  ['ALPHANUMERIC_AND_SYMBOLS', PRINTABLE_ASCII.slice(1, -1)],
]);

export const RANDOM_TYPES: readonly string[] = ['UUID', ...ALPHABETS.keys()];

function getRandomIndex(length: number): number {
  return Math.floor(Math.random() * length);
}

export function generateRandomString(type: string, length: number, isMixedCase: boolean): string {
  if (type === 'UUID') return createRandomId();
  if (length < 0) throwInvalidValue('length', '0 or more', length);
  assertOutputLength(length);
  const letters = ALPHABETS.get(type) ?? PRINTABLE_ASCII;
  const alphabet = isMixedCase ? letters + letters.toUpperCase() : letters;
  const bytes = Buffer.allocUnsafe(length);
  for (let index = 0; index < length; index++)
    bytes[index] = alphabet.charCodeAt(getRandomIndex(alphabet.length));
  return bytes.toString('latin1');
}

function toDouble(value: TemplateValue): number | undefined {
  return typeof value === 'string' ? Number(value) : getNumericValue(value);
}

/**
 * Returns a random number from the option `lower` (inclusive) to the option `upper` (exclusive).
 */
function sampleNumberInRange(
  { options }: HelperCall,
  parseBound: (value: TemplateValue) => number | undefined,
  defaultRange: [lower: number, upper: number],
): number {
  const [lower, upper] = ['lower', 'upper'].map((name, index) => {
    const value = options[name];
    return value === undefined
      ? defaultRange[index]
      : (parseBound(value) ?? throwInvalidValue(name, 'a number', value));
  }) as [number, number];
  if (!(lower < upper)) throwHelperError(`lower (${lower}) must be less than upper (${upper}).`);
  return lower + Math.random() * (upper - lower);
}

function pickRandomItems(subject: TemplateValue, call: HelperCall): TemplateValue {
  if (subject === undefined) {
    return throwInlineError(
      'Must specify either a single list argument or a set of single value arguments.',
    );
  }
  const items = getItems(subject) ?? [subject, ...call.restParams];
  const count = call.getIntegerOption('count', 0);
  if (count <= 0)
    return items.length > 0
      ? items[getRandomIndex(items.length)]
      : throwHelperError('the list is empty.');
  const remainingItems = [...items];
  return Array.from({ length: Math.min(count, items.length) }, () => {
    const index = getRandomIndex(remainingItems.length);
    const pickedItem = remainingItems[index];
    remainingItems[index] = remainingItems.at(-1);
    remainingItems.pop();
    return pickedItem;
  });
}

export const RANDOM_HELPERS: TemplateHelpers = {
  pickRandom: pickRandomItems,
  randomInt: (_subject, call) =>
    Math.floor(sampleNumberInRange(call, toInteger, [-(2 ** 31), 2 ** 31 - 1])),
  randomDecimal: (_subject, call) =>
    createDouble(sampleNumberInRange(call, toDouble, [Number.MIN_VALUE, Number.MAX_VALUE])),

  randomValue(_subject, call) {
    const type = call.getStringOption('type') ?? 'ALPHANUMERIC';
    const isMixedCase = call.options['mixedcase'] === true;
    const text = generateRandomString(type, call.getIntegerOption('length', 36), isMixedCase);
    if (isMixedCase) return text;
    return call.options['uppercase'] === true ? text.toUpperCase() : text.toLowerCase();
  },
};
