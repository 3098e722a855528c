import { isMockwrightError } from '../../support/errors.js';
import { FieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';

/**
 * Returns the result of `parse`. Rethrows a `MockwrightError` with the code `invalid` as a
 * `FieldError` at `fieldPath`.
 */
export function withFieldPath<Result>(fieldPath: FieldPath, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    const isInvalid = isMockwrightError(error) && error.code === 'invalid';
    throw isInvalid ? new FieldError(fieldPath, `cannot be used. ${error.message}`) : error;
  }
}
