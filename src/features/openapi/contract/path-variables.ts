import { PathTemplate } from '../../../core/match/path-template.js';
import { joinPath } from '../operation.js';
import type { Operation } from '../operation.js';

/**
 * Returns the still-encoded value of the variable `name` in `requestPath`. Counts segments from the
 * end, because the operation may have several base paths.
 */
export function getPathVariable(
  { path }: Operation,
  requestPath: string,
  name: string,
): string | undefined {
  const segments = joinPath('', path).split('/').filter(Boolean);
  const index = segments.findIndex((segment) => segment.includes(`{${name}}`));
  if (index < 0) return undefined;
  const requestSegment = requestPath
    .split('/')
    .filter(Boolean)
    .at(index - segments.length);
  return new PathTemplate(segments[index] ?? '').extractVariables(requestSegment ?? '')?.[name];
}
