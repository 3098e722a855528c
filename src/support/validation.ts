import * as v from 'valibot';
import { isRecord } from './objects.js';
import { suggestNearestName, truncate } from './text.js';

export type FieldPath = readonly (string | number)[];

/**
 * The term that a message uses for the validated value. Message functions receive it as
 * `issue.lang`.
 */
export type FieldKind = 'field' | 'option' | 'argument';

export type FieldErrorCode = 'invalid' | 'unknown-field';

/**
 * A validation error in one field of a document. The caller that has the document adds the file and
 * line.
 */
export class FieldError extends Error {
  override readonly name: string = 'FieldError';
  readonly path: FieldPath;
  readonly code: FieldErrorCode;

  constructor(path: FieldPath, message: string, code: FieldErrorCode = 'invalid') {
    super(message);
    this.path = path;
    this.code = code;
  }
}

export function isFieldError(error: unknown): error is FieldError {
  return (error as Error | undefined)?.name === 'FieldError';
}

/**
 * Returns a path such as `request.headers["Content-Type"].and[0]`, prefixed with `root`, such as
 * `$`.
 */
export function formatPath(path: FieldPath, root: string = ''): string {
  return path.reduce<string>((text, key) => {
    if (typeof key === 'number') return `${text}[${key}]`;
    if (!/^[A-Za-z_]\w*$/.test(key)) return `${text}[${JSON.stringify(key)}]`;
    return text === '' ? key : `${text}.${key}`;
  }, root);
}

/** Adds a check to `schema`, because Valibot's object and record schemas accept arrays. */
export function rejectArrays<Schema extends v.GenericSchema>(
  schema: Schema,
): v.GenericSchema<v.InferInput<Schema>> {
  return v.pipe(v.custom<v.InferInput<Schema>>(isRecord, createMustBeMessage('an object')), schema);
}

export function createMustBeMessage(expected: string): (issue: v.BaseIssue<unknown>) => string {
  return ({ lang, input, received }) =>
    lang === 'argument'
      ? `must be ${expected}, but was '${truncate(typeof input === 'string' ? input : received, 80)}'`
      : `must be ${expected}, but is ${truncate(received, 80)}.`;
}

/** Returns an object schema that rejects an unknown field and suggests the closest known one. */
export function createStrictObjectSchema<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, (issue: v.StrictObjectIssue) => string> {
  return v.strictObject(entries, (issue) => {
    if (issue.expected === 'Object') return createMustBeMessage('an object')(issue);
    if (issue.expected !== 'never')
      return issue.lang === 'argument' ? 'is required' : 'is required.';
    const knownFields = Object.keys(entries);
    return `is not a known ${issue.lang === 'option' ? 'option' : 'field'}.${suggestNearestName(String(issue.input), knownFields) || ` Use one of: ${knownFields.join(', ')}.`}`;
  });
}

const CONFIG: v.Config<v.BaseIssue<unknown>> = {
  abortEarly: true,
  message: (issue) => createMustBeMessage(describeExpected(issue))(issue),
};

function describeExpected({ expected, type }: v.BaseIssue<unknown>): string {
  if (type === 'integer') return 'an integer';
  const descriptions: Record<string, string> = {
    string: 'a string',
    number: 'a number',
    boolean: 'true or false',
    Array: 'an array',
    Object: 'an object',
    Function: 'a function',
  };
  const choices = (expected ?? type).replace(/^\(|\)$/g, '').split(' | ');
  return [...new Set(choices.map((choice) => descriptions[choice] ?? choice))].join(' or ');
}

/** Returns the error for the first invalid field, if any. `path` is the path of `value`. */
export function findFieldError(
  schema: v.GenericSchema,
  value: unknown,
  path: FieldPath = [],
  kind?: FieldKind,
): FieldError | undefined {
  const issue = v.safeParse(schema, value, kind ? { ...CONFIG, lang: kind } : CONFIG).issues?.[0];
  return issue && toFieldError(issue, path);
}

/** Throws a `FieldError` for the first invalid field. */
export function assertShape(schema: v.GenericSchema, value: unknown, path?: FieldPath): void {
  const error = findFieldError(schema, value, path);
  if (error) throw error;
}

export function describeFieldError({ path, message }: FieldError): string {
  return `${formatPath(path)} ${message}`;
}

/**
 * A union issue lists every branch. A branch with a `path` matched the type of the value, so its
 * error is the relevant one.
 */
function toFieldError(issue: v.BaseIssue<unknown>, parentPath: FieldPath): FieldError {
  const path = [...parentPath, ...(issue.path ?? []).map(({ key }) => key as string | number)];
  const innerIssue = issue.issues?.find((branch) => branch.path !== undefined);
  if (innerIssue) return toFieldError(innerIssue, path);
  const isUnknownField = issue.type === 'strict_object' && issue.expected === 'never';
  return new FieldError(path, issue.message, isUnknownField ? 'unknown-field' : 'invalid');
}
