/** The errors that the language itself throws when code assumes a value that it does not have. */
export const CRASH_ERROR_NAMES: ReadonlySet<string> = new Set([
  'TypeError',
  'RangeError',
  'ReferenceError',
  'SyntaxError',
  'URIError',
]);
