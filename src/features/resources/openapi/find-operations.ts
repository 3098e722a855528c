import { createDifference } from '../../../core/match/difference.js';
import type { RequestMatcher } from '../../../core/match/request-matcher.js';
import { describeOperation, PATH_VARIABLE_PATTERN } from '../../openapi/operation-index.js';
import type { Operation, OperationIndex } from '../../openapi/operation-index.js';
import { CONVENTIONAL_ROUTES, isCollectionAction } from '../api-model.js';
import type { Action } from '../api-model.js';
import { CollectionPath } from '../collection-path.js';

/** A route of a resource, with the operation that documents it. */
export interface DocumentedRoute {
  action: Action;
  method: string;
  /** The status to use if the operation documents only a range or `default`. */
  status: number;
  pathTemplate: string;
  operation: Operation;
}

/** No document has this as a literal segment, so it matches only a path variable. */
const PLACEHOLDER_SEGMENT = '~~';
/** Some APIs, such as Stripe's, update an item with `POST`. */
const CANDIDATE_ROUTES = [
  ...CONVENTIONAL_ROUTES,
  { action: 'update', method: 'POST', status: 200 },
] as const;

/** Returns the name of the variable that the path of `operation` ends in, if it does. */
export function getFinalVariableName({ fullPath }: Operation): string | undefined {
  return /\/\{([^{}/]+)\}\/?$/.exec(fullPath)?.[1];
}

/**
 * Finds the operations of the collection `pathTemplate`, which may lack the document's base path.
 * Returns `undefined` if it has none.
 */
export function findDocumentedRoutes(
  operations: OperationIndex,
  pathTemplate: string,
): { path: CollectionPath; routes: DocumentedRoute[] } | undefined {
  for (const basePath of new Set(['', ...operations.basePaths])) {
    const path = new CollectionPath(basePath + pathTemplate);
    const routes = CANDIDATE_ROUTES.flatMap((route) => findRoute(operations, path, route) ?? []);
    if (routes.length > 0) return { path, routes };
  }
  return undefined;
}

function findRoute(
  operations: OperationIndex,
  path: CollectionPath,
  route: (typeof CANDIDATE_ROUTES)[number],
): DocumentedRoute | undefined {
  const isCollection = isCollectionAction(route.action);
  const stem = path.template.replace(/\/$/, '');
  for (const slash of path.template === stem ? ['', '/'] : ['/', '']) {
    const samplePath = `${stem}${isCollection ? '' : '/{id}'}${slash}`;
    const operation = operations.find(
      route.method,
      samplePath.replace(PATH_VARIABLE_PATTERN, PLACEHOLDER_SEGMENT),
    );
    if (!operation) continue;
    // The collection's name must be a literal: `/orders` is not an instance of `/{tenant}`.
    const segments = operation.fullPath.replace(/\/$/, '').split('/');
    if (segments.at(isCollection ? -1 : -2)?.includes('{') !== false) continue;
    const itemSegment = isCollection ? '' : `/{${getFinalVariableName(operation) ?? 'id'}}`;
    return { ...route, pathTemplate: stem + itemSegment + slash, operation };
  }
  return undefined;
}

/** Keeps the route `/orders/{id}` from responding to a documented `/orders/search`. */
export function createOperationMatcher(
  operations: OperationIndex,
  operation: Operation,
): RequestMatcher {
  const findOtherOperation = (method: string, path: string): Operation | undefined => {
    const candidates = operations.findAll(method, path);
    return candidates.includes(operation) ? undefined : candidates[0];
  };
  return {
    test: ({ method, path }) => method !== operation.method || !findOtherOperation(method, path),
    explainMismatch: ({ method, path }) => [
      createDifference(
        'operation',
        describeOperation(operation),
        describeOperation(findOtherOperation(method, path) ?? operation),
      ),
    ],
  };
}
