import { describeDifferences } from '../../../core/journal/describe-request.js';
import { ABSENT_LABEL, formatJson, maskDifference } from '../../../core/match/difference.js';
import type { Difference } from '../../../core/match/request-matcher.js';
import {
  escapeControlCharacters,
  formatCount,
  indent,
  suggestNearestName,
} from '../../../support/text.js';
import { formatPath } from '../../../support/validation.js';
import { describeOperation } from '../operation.js';
import type { Operation } from '../operation.js';
import { findUndeclaredProperties } from '../schema/applicable-schemas.js';
import { findSchemaErrors } from '../schema/schema-errors.js';
import type { Schema } from '../schema/schema.js';
import type { Specification } from '../specification.js';

/** One field of an exchange that violates the contract, such as `response body $.total`. */
export type ContractViolation = Omit<Difference, 'cost'>;

const MAX_DISPLAYED_VIOLATIONS = 10;

export function createMissingViolation(field: string, expected: string): ContractViolation {
  return { field, expected, received: ABSENT_LABEL };
}

/**
 * Validates `value` against `schema`. Skips the top-level properties for which `isChecked` returns
 * false.
 */
export function findSchemaViolations(
  value: unknown,
  schema: Schema,
  field: string,
  isChecked: (name: string) => boolean = () => true,
): ContractViolation[] {
  const errors = findSchemaErrors(value, schema).filter(({ path }) =>
    isChecked(String(path[0] ?? '')),
  );
  return errors.map(({ path, expected, actual }) => ({
    field: formatPath(path, field),
    expected,
    received: formatJson(actual),
  }));
}

/** As `findSchemaViolations`. Under `openapi.strict`, a valid value must have no undeclared property. */
export function findValueViolations(
  { isStrict }: Specification,
  value: unknown,
  schema: Schema,
  field: string,
  isChecked?: (name: string) => boolean,
): ContractViolation[] {
  const violations = findSchemaViolations(value, schema, field, isChecked);
  if (!isStrict || violations.length > 0) return violations;
  return findUndeclaredProperties(value, [schema]).map(
    ({ path, value: actual, declaredNames }, index) => ({
      field: formatPath(path, field),
      expected: describeUndeclaredName(
        String(path.at(-1)),
        index < MAX_DISPLAYED_VIOLATIONS ? declaredNames : [],
      ),
      received: formatJson(actual),
    }),
  );
}

export function describeUndeclaredName(name: string, declaredNames: Iterable<string>): string {
  return `nothing: the document does not declare it, and openapi.strict is set.${suggestNearestName(name, declaredNames)}`;
}

/** For example, `GET /orders/{id} (getOrder) in mocks/openapi/shop.yaml`. */
export function describeOperationSource(operation: Operation): string {
  const { operationId, specification } = operation;
  const id = operationId === undefined ? '' : ` (${operationId})`;
  return escapeControlCharacters(`${describeOperation(operation)}${id} in ${specification.label}`);
}

/**
 * Masks secrets. A constraint such as "at least 20 characters" is not masked, but `enum` and
 * `const` values may be secrets.
 */
export function maskViolation(violation: Difference): ContractViolation {
  const masked = maskDifference(violation);
  const listsValues = /^("|one of )/.test(violation.expected);
  return {
    field: escapeControlCharacters(violation.field),
    expected: (listsValues ? masked : maskDifference({ ...violation, field: '' })).expected,
    received: masked.received,
  };
}

/** Formats each field with its expected and received values, with secrets masked. */
export function describeViolations(violations: readonly ContractViolation[]): string {
  const displayed = violations
    .slice(0, MAX_DISPLAYED_VIOLATIONS)
    .map((violation) => ({ ...violation, cost: 0 }));
  const omittedCount = violations.length - displayed.length;
  const omittedSuffix = omittedCount > 0 ? `\nand ${formatCount(omittedCount, 'more field')}` : '';
  return indent(describeDifferences(displayed, maskViolation) + omittedSuffix);
}
