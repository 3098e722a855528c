import type { Specification } from '../specification.js';

// Parsing rounds an integer above 2^53, such as an int64 ID. This module recovers its digits from
// the source text.

const LONG_INTEGER = /(?<![\w."'-])-?\d{16,}(?![\w."'-])/g;
const STRING_OR_NUMBER = /"(?:\\.|[^"\\])*"|-?\d[\d.e+-]*/g;

/**
 * Integer literals by their rounded value; `undefined` if different literals round to the same
 * value.
 */
const literalCache = new WeakMap<Specification, Map<number, string | undefined>>();

function getIntegerLiterals(specification: Specification): Map<number, string | undefined> {
  return literalCache.getOrInsertComputed(specification, ({ texts }) => {
    const literals = new Map<number, string | undefined>();
    for (const digits of new Set(texts.flatMap((text) => text.match(LONG_INTEGER) ?? [])))
      literals.set(Number(digits), literals.has(Number(digits)) ? undefined : digits);
    return literals;
  });
}

export function hasLongInteger(value: unknown): boolean {
  if (typeof value === 'number') return Number.isInteger(value) && !Number.isSafeInteger(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(hasLongInteger);
}

/** Like `JSON.stringify`, but restores the digits that long integers have in the document. */
export function toExactJson(
  { specification, warn }: { specification: Specification; warn: (message: string) => void },
  value: unknown,
): string {
  const json = JSON.stringify(value);
  if (!hasLongInteger(value)) return json;
  const literals = getIntegerLiterals(specification);
  return json.replace(STRING_OR_NUMBER, (token) => {
    const rounded = Number(token);
    if (!literals.has(rounded)) return token;
    const digits = literals.get(rounded);
    if (digits === undefined)
      warn(
        `${token} is rounded, as the document has several integers that differ only in their last digits.`,
      );
    return digits ?? token;
  });
}
