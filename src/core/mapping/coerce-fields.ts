import type * as v from 'valibot';
import { findFieldError } from '../../support/validation.js';
import type { FieldError } from '../../support/validation.js';

/** Each coercion revalidates the mapping. No realistic mapping reaches this limit. */
const MAX_COERCIONS = 200;
/** Field paths at which WireMock requires a JSON string: operands and response header values. */
const STRING_ONLY_FIELD =
  /\.(?:equalTo|binary|contains|doesNot|matches|before|after|expression)\w*$|^response\.\w*headers\./i;

/**
 * Returns what WireMock's deserializer converts a mistyped `value` to, or `undefined` if it does
 * not convert it. `field` is the dotted path of the value.
 */
function coerceValue(value: unknown, field: string): unknown {
  if (value === '') return null;
  if (value === 'true' || value === 'false') return value === 'true';
  if (typeof value === 'string')
    return /^\s*-?\d+(?:\.\d+)?\s*$/.test(value) ? Number(value) : undefined;
  const isNumberOrBoolean = typeof value === 'number' || typeof value === 'boolean';
  return isNumberOrBoolean && !STRING_ONLY_FIELD.test(field) ? String(value) : undefined;
}

/**
 * Coerces the field of `root` at the error's `path`, in place. Returns false, and leaves the field
 * unchanged, if that does not fix the error.
 */
function coerceField(schema: v.GenericSchema, root: object, { path }: FieldError): boolean {
  const key = String(path.at(-1));
  const parent = path
    .slice(0, -1)
    .reduce((container, segment) => Reflect.get(container, segment) as object, root);
  const originalValue: unknown = Reflect.get(parent, key);
  const coercedValue = coerceValue(originalValue, path.join('.'));
  if (coercedValue === undefined) return false;
  Reflect.set(parent, key, coercedValue);
  if (findFieldError(schema, root)?.path.join() !== path.join()) return true;
  Reflect.set(parent, key, originalValue);
  return false;
}

/**
 * Like `assertShape`, but first coerces mistyped fields in place, as WireMock does: `"201"` becomes
 * `201`.
 */
export function assertShapeWithCoercion(schema: v.GenericSchema, value: object): void {
  for (let coercionCount = 0; ; coercionCount++) {
    const fieldError = findFieldError(schema, value);
    if (!fieldError) return;
    if (coercionCount === MAX_COERCIONS || !coerceField(schema, value, fieldError))
      throw fieldError;
  }
}
