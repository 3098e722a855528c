import type { Schema } from './schema.js';

type ExclusiveBounds = Required<Pick<Schema, 'exclusiveMinimum' | 'exclusiveMaximum'>>;

/** Returns the range of a format such as `int32` or `uint8`, or `undefined` for any other format. */
export function getIntegerFormatBounds(format: string | undefined): ExclusiveBounds | undefined {
  const [, unsignedPrefix, bitCount] = /^(u?)int(8|16|32|64)$/.exec(format ?? '') ?? [];
  if (bitCount === undefined) return undefined;
  const limit = 2 ** (Number(bitCount) - (unsignedPrefix ? 0 : 1));
  // Parsing rounds the largest 64-bit integer up to `limit`, so the bound is the next double.
  const roundingMargin = bitCount === '64' ? limit * Number.EPSILON : 0;
  return {
    exclusiveMinimum: unsignedPrefix ? -1 : -limit - (roundingMargin || 1),
    exclusiveMaximum: limit + roundingMargin,
  };
}

/** Whether the value of `keyword` comes from the integer format of `schema`, not from the document. */
export function isIntegerFormatBound(schema: Schema, keyword: string): boolean {
  if (keyword !== 'exclusiveMinimum' && keyword !== 'exclusiveMaximum') return false;
  const bounds = getIntegerFormatBounds(schema.formatHint);
  return bounds !== undefined && bounds[keyword] === schema[keyword];
}
