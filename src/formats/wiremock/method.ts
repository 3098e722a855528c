import type { MethodPattern } from './types.js';

/** Returns the methods that `pattern` accepts, or `undefined` for `ANY` and for `noneOf`. */
export function listAcceptedMethods(pattern: MethodPattern = 'ANY'): string[] | undefined {
  if (typeof pattern !== 'string') return pattern.oneOf;
  if (pattern === 'GET_OR_HEAD') return ['GET', 'HEAD'];
  return pattern === 'ANY' ? undefined : [pattern];
}

export function acceptsMethod(pattern: MethodPattern | undefined, method: string): boolean {
  const excludedMethods = typeof pattern === 'object' ? pattern.noneOf : undefined;
  return listAcceptedMethods(pattern)?.includes(method) ?? !excludedMethods?.includes(method);
}

/** Returns text such as `GET`, `PUT|PATCH` or `ANY except DELETE`. */
export function describeMethod(pattern: MethodPattern = 'ANY'): string {
  if (typeof pattern === 'string') return pattern;
  return pattern.oneOf?.join('|') ?? `ANY except ${pattern.noneOf?.join('|')}`;
}
