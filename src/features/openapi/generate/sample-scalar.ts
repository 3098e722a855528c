import { sample } from 'openapi-sampler';
import { PatternSampler } from '../pattern-sampler.js';
import { isIntegerFormatBound } from '../schema/integer-formats.js';
import type { Schema } from '../schema/schema.js';
import { findFormatSample } from './format-samples.js';

const MAX_PATTERN_ATTEMPTS = 20;
/** Caps `minLength`. It is enough for real schemas, and bounds the size of a mapping. */
const MAX_STRING_LENGTH = 100_000;

/**
 * Yields candidate strings, numbers or booleans, in order of preference. A nonzero `variant` yields
 * different values, for `uniqueItems`. The caller must validate them against the complete schema.
 */
export function* generateScalarCandidates(
  type: string,
  parts: readonly Schema[],
  name: string,
  variant: number,
): Generator {
  const constraints = mergeConstraints(parts);
  if (type === 'boolean') yield* variant % 2 ? [false, true] : [true, false];
  else if (type === 'string') yield* generateStrings(constraints, name, variant);
  else yield* generateNumbers(constraints, type, variant);
}

function mergeConstraints(parts: readonly Schema[]): Schema {
  const merged: Schema = {};
  for (const part of parts) {
    for (const key of ['minimum', 'exclusiveMinimum', 'minLength'] as const)
      if (part[key] !== undefined && !isIntegerFormatBound(part, key))
        merged[key] = Math.max(part[key], merged[key] ?? -Infinity);
    for (const key of ['maximum', 'exclusiveMaximum', 'maxLength'] as const)
      if (part[key] !== undefined && !isIntegerFormatBound(part, key))
        merged[key] = Math.min(part[key], merged[key] ?? Infinity);
    if (part.multipleOf !== undefined && (merged.multipleOf ?? 1) % part.multipleOf !== 0)
      merged.multipleOf = (merged.multipleOf ?? 1) * part.multipleOf;
    merged.multipleOf ??= part.multipleOf;
    merged.pattern ??= part.pattern;
    merged.format ??= part.formatHint ?? part.format;
  }
  return merged;
}

/**
 * Samples `schema` as the property `name`, because openapi-sampler derives a UUID from the property
 * name.
 */
function runOpenapiSampler(schema: object, name: string): unknown {
  const wrapper = sample({ type: 'object', properties: { [`_${name}`]: schema } }, { quiet: true });
  return Object.values(wrapper as object)[0];
}

function* generateStrings(constraints: Schema, name: string, variant: number): Generator<string> {
  const { format = '', pattern, maxLength = Infinity } = constraints;
  const minLength = Math.min(constraints.minLength ?? 0, MAX_STRING_LENGTH);
  if (format === 'byte') yield Buffer.from(`string${variant || ''}`).toString('base64');
  // openapi-sampler logs to the console if `minLength` is invalid for a date format.
  const lengths = /date|time/.test(format) ? {} : { minLength };
  const defaultText =
    findFormatSample(format) ??
    String(runOpenapiSampler({ type: 'string', format, ...lengths }, `${name}${variant || ''}`));
  const text =
    variant === 0 || format === 'uuid' ? defaultText : createStringVariant(defaultText, variant);
  yield text;
  yield text.slice(0, maxLength);
  if (variant > 0) yield text.slice(-maxLength);
  if (pattern !== undefined) yield* generatePatternMatches(pattern, minLength, variant);
  // Fallbacks for a schema that excludes `defaultText` through `not` or another `oneOf` branch.
  yield* [createStringVariant(defaultText, variant + 1), ''];
}

/**
 * Changes `text` but preserves its format: adds `variant` to the leading number, or appends a
 * number to the first word.
 */
function createStringVariant(text: string, variant: number): string {
  if (/^\D{0,2}\d/.test(text)) return text.replace(/\d+/, (digits) => String(+digits + variant));
  return text.replace(/^(https?:\/\/)?\w*/, (start) => `${start}${variant + 1}`);
}

/** Uses `PatternSampler`, because openapi-sampler supports few patterns. */
function* generatePatternMatches(
  pattern: string,
  minLength: number,
  variant: number,
): Generator<string> {
  const sampler = new PatternSampler(pattern, variant + 1);
  for (let attempt = 0; attempt < MAX_PATTERN_ATTEMPTS; attempt++) {
    const text = sampler.generateSample(
      attempt % 2 ? minLength * 2 : Math.max(8 - attempt, minLength),
    );
    if (text === undefined) continue;
    // A pattern that constrains only a prefix always produces the same string, so append `variant`.
    if (variant > 0) yield `${text}${variant}`;
    yield text;
    if (text.length < minLength) yield text.padEnd(minLength, text.at(-1));
  }
}

function* generateNumbers(constraints: Schema, type: string, variant: number): Generator<number> {
  const { minimum = -Infinity, maximum = Infinity, multipleOf } = constraints;
  const lowerBound = Math.max(minimum, constraints.exclusiveMinimum ?? -Infinity);
  const upperBound = Math.min(maximum, constraints.exclusiveMaximum ?? Infinity);
  // Omit the bounds if they allow 0: given only `maximum`, openapi-sampler would return that value.
  const bounds = lowerBound < 0 && upperBound > 0 ? { format: constraints.format } : constraints;
  yield Number(runOpenapiSampler({ ...bounds, type }, '')) + variant;
  const step = multipleOf ?? 1;
  const start = Math.ceil(Math.min(Math.max(lowerBound, 0), upperBound) / step);
  for (const offset of [0, 1, -1, 2, -2, 3, 4, 5])
    yield Number(((start + variant + offset) * step).toPrecision(15));
  if (Number.isFinite(upperBound - lowerBound))
    yield lowerBound + (upperBound - lowerBound) / (2 + variant);
  // A non-integer, for a `oneOf` of `integer` and `number`.
  yield (start + variant + 0.5) * step;
}
