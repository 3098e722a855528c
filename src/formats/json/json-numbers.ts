import { isRecord } from '../../support/objects.js';
import { ExactNumber } from './exact-number.js';

/**
 * Matches a run whose only numbers are integers of at most 15 digits, or captures any other number.
 */
const RUN_OR_NUMBER =
  /(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^"\d-]+|-?\d{1,15}(?![\d.eE])){1,1000}|([\d.eE+-]+)/g;

/**
 * Parses `source`, which must be valid JSON, and calls `toNumber` with the text of each number
 * other than an integer of at most 15 digits. Each such number is replaced with its index plus 0.5
 * and restored after `JSON.parse`. A reviver that reads `context.source` is 2 to 4 times slower.
 */
export function parseWithNumbers(source: string, toNumber: (text: string) => unknown): unknown {
  const numberTexts: string[] = [];
  const indexedSource = source.replace(RUN_OR_NUMBER, (run, text?: string) =>
    text === undefined ? run : `${numberTexts.push(text) - 1}.5`,
  );
  const restoreNumbers = (value: unknown): unknown => {
    if (typeof value === 'number')
      return Number.isInteger(value) ? value : toNumber(numberTexts[value - 0.5] as string);
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++)
        value[index] = restoreNumbers(value[index]);
    } else if (typeof value === 'object') {
      const fields = value as Record<string, unknown>;
      for (const name in fields) fields[name] = restoreNumbers(fields[name]);
    }
    return value;
  };
  return restoreNumbers(JSON.parse(indexedSource));
}

export function isExactNumber(value: unknown): value is ExactNumber {
  return value instanceof ExactNumber;
}

/** Excludes `ExactNumber`, which is a JavaScript object but represents a JSON number. */
export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !isExactNumber(value);
}
