import { MockwrightError } from '../../support/errors.js';
import { suggestNearestName } from '../../support/text.js';
import type { Operation } from '../openapi/operation-index.js';
import { compileRoutePredicate } from './route-predicate.js';
import { isRouteEntry } from './options.js';

/**
 * Returns the `operations` that a route or a tag in `include` names. Throws for an entry that names
 * none, because a misspelled one would shrink the gate unnoticed.
 */
export function filterIncludedOperations(
  operations: readonly Operation[],
  include: readonly string[] | undefined,
): readonly Operation[] {
  if (include === undefined || operations.length === 0) return operations;
  const included = new Set(include.flatMap((entry) => findOperationsByEntry(operations, entry)));
  return operations.filter((operation) => included.has(operation));
}

function findOperationsByEntry(operations: readonly Operation[], entry: string): Operation[] {
  const matchesRoute = compileRoutePredicate(isRouteEntry(entry) ? [entry] : []);
  const found = operations.filter(
    ({ method, path, fullPath, tags }) =>
      tags.includes(entry) || matchesRoute(method, path) || matchesRoute(method, fullPath),
  );
  if (found.length > 0) return found;
  const names = new Set(
    operations.flatMap(({ method, path, tags }) => [...tags, `${method} ${path}`]),
  );
  throw new MockwrightError(
    `coverage.include has "${entry}", which matches no operation.${suggestNearestName(entry, names)} An entry is a tag, or a route such as "ANY /orders/**".`,
  );
}
