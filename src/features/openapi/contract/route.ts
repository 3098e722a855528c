import { computeDissimilarity } from '../../../support/text.js';
import type { Operation, OperationIndex } from '../operation-index.js';
import { describeOperationSource } from './violation.js';
import type { ContractViolation } from './violation.js';

export interface ContractFailure {
  operation: Operation;
  violations: ContractViolation[];
  /** Set if the request is for no documented path. `operation` is then only the most similar one. */
  isUndeclaredPath?: boolean;
}

/**
 * Returns `undefined` if any of `candidates` has no violations, and otherwise the candidate with
 * the fewest. There are several if a route is documented more than once.
 */
export function findClosestFailure(
  candidates: readonly Operation[],
  findViolations: (operation: Operation) => ContractViolation[],
): ContractFailure | undefined {
  let closest: ContractFailure | undefined;
  for (const operation of candidates) {
    const violations = findViolations(operation);
    if (violations.length === 0) return undefined;
    if (!closest || violations.length < closest.violations.length)
      closest = { operation, violations };
  }
  return closest;
}

/**
 * For a route that matches no operation, returns a failure if only the method is wrong or the base
 * path is missing. Any other route may belong to another service, and is a failure only under
 * `openapi.strict`.
 */
export function findRouteNearMiss(
  operations: OperationIndex,
  method: string,
  path: string,
): ContractFailure | undefined {
  if (method === 'HEAD' || method === 'OPTIONS') return findUndeclaredPath(operations, path);
  const siblings = operations.findByPath(path);
  if (siblings[0]) {
    const expected = [...new Set(siblings.map((sibling) => sibling.method))].join(' or ');
    const violations = [{ field: 'request method', expected, received: method }];
    return { operation: siblings[0], violations };
  }
  for (const basePath of operations.basePaths) {
    const operation = operations.find(method, basePath + path);
    // Skip an operation with no literal segment, such as `/{id}`, because any path would match it.
    if (!operation || !/\/[^/{]/.test(operation.path)) continue;
    const expected = `${basePath}${path}, with the base path (openapi: { basePath } overrides it)`;
    return {
      operation,
      violations: [{ field: 'request path', expected, received: path }],
    };
  }
  return findUndeclaredPath(operations, path);
}

/** Under `openapi.strict`, returns a failure unless a document has exactly `path`. */
export function findUndeclaredPath(
  operations: OperationIndex,
  path: string,
): ContractFailure | undefined {
  if (!operations.specifications.some(({ isStrict }) => isStrict) || operations.hasExactPath(path))
    return undefined;
  // A path that differs only in its slashes belongs to the document that has it, strict or not.
  const similarOperations = operations.findByPath(path);
  const [nearest] = (similarOperations.length > 0 ? similarOperations : operations.all)
    .filter(({ specification }) => specification.isStrict)
    .map((operation) => ({ operation, distance: computeDissimilarity(path, operation.fullPath) }))
    .sort((left, right) => left.distance - right.distance);
  if (!nearest) return undefined;
  const { operation } = nearest;
  const expected = `a path in the document, as openapi.strict is set; the nearest is ${operation.fullPath}`;
  return {
    operation,
    violations: [{ field: 'request path', expected, received: path }],
    isUndeclaredPath: true,
  };
}

/** Names the operation and its document, or only the document for an undeclared path. */
export function describeContract({ operation, isUndeclaredPath }: ContractFailure): string {
  return isUndeclaredPath ? operation.specification.label : describeOperationSource(operation);
}
