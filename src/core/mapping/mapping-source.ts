import type { MappingFile } from '../../storage/mapping-file.js';
import { describeCallSite } from '../../support/call-site.js';
import type { CallSite } from '../../support/call-site.js';
import { FileContentError } from '../../support/errors.js';
import { formatPath, isFieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';

/** Where a mapping was defined, for use in messages. */
export type MappingSource =
  | { kind: 'file'; file: MappingFile; index: number }
  | { kind: 'code'; callSite: CallSite }
  | { kind: 'memory'; label: string };

export function describeSource(source: MappingSource, field: FieldPath = []): string {
  if (source.kind === 'file') return source.file.formatLocation(source.index, field);
  return source.kind === 'code' ? `stub() at ${describeCallSite(source.callSite)}` : source.label;
}

/**
 * Returns the result of `read`. Rethrows a `FieldError` as a `FileContentError` that names the
 * location in `source` and the field.
 */
export function withSourceLocation<Result>(source: MappingSource, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!isFieldError(error)) throw error;
    const field = formatPath(error.path) || 'a mapping';
    const position =
      source.kind === 'file'
        ? { file: source.file.label, line: source.file.getLineNumber(source.index, error.path) }
        : { file: describeSource(source) };
    throw new FileContentError(position, `${field} ${error.message}`, 'invalid', { cause: error });
  }
}
