import type { Stub } from '../../core/stubs/stub.js';
import { FileContentError, getErrorMessage } from '../../support/errors.js';
import { formatPath } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';

/** The severity of each rule. An `error` cannot work as written; a `warning` may be intentional. */
export const RULE_SEVERITIES = {
  invalid: 'error',
  unsupported: 'error',
  'missing-body-file': 'error',
  'never-matches': 'error',
  'never-wins': 'error',
  'ignored-field': 'error',
  'absent-false': 'error',
  'content-length': 'error',
  template: 'error',
  contract: 'error',
  'unrendered-template': 'warning',
  'random-type': 'warning',
  'orphaned-body-file': 'warning',
  'ignored-file': 'warning',
  'duplicate-id': 'warning',
  'boolean-xpath': 'warning',
  'multipart-name': 'warning',
} as const;

export type CheckRuleId = keyof typeof RULE_SEVERITIES;

export interface Finding {
  severity: (typeof RULE_SEVERITIES)[CheckRuleId];
  rule: CheckRuleId;
  file: string;
  /** 1-based line number; 1 for a finding that applies to the entire file. */
  line: number;
  message: string;
}

/**
 * A diagnostic for one field of a mapping. `message` is printed after the path of `field`, as the
 * rest of the sentence.
 */
export interface FieldDiagnostic {
  rule: CheckRuleId;
  field: FieldPath;
  message: string;
}

export function createFileFinding(
  rule: CheckRuleId,
  file: string,
  message: string,
  line: number = 1,
): Finding {
  return { severity: RULE_SEVERITIES[rule], rule, file, line, message };
}

export function createStubFinding(
  { source }: Pick<Stub, 'source'>,
  { rule, field, message }: FieldDiagnostic,
): Finding {
  const fullMessage = `${formatPath(field) || 'This mapping'} ${message}`;
  if (source.kind !== 'file') return createFileFinding(rule, 'the options', fullMessage);
  return createFileFinding(
    rule,
    source.file.label,
    fullMessage,
    source.file.getLineNumber(source.index, field),
  );
}

/** Returns an `invalid` finding at `error.position` if the error has one, otherwise at `file`. */
export function createErrorFinding(file: string, error: unknown): Finding {
  return error instanceof FileContentError
    ? createFileFinding('invalid', error.position.file, error.detail, error.position.line)
    : createFileFinding('invalid', file, getErrorMessage(error));
}

export function formatFinding({ file, line, severity, message, rule }: Finding): string {
  return `${file}:${line}: ${severity}: ${message} [${rule}]`;
}
