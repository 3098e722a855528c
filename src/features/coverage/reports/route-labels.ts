import type { OperationCoverage } from '../report-types.js';

export interface RouteLabel {
  /** Includes the base path if the report has operations of several documents. */
  path: string;
  /** Set if another operation has the same method and `path`. */
  document: string | undefined;
}

export interface RouteLabeler {
  getLabel: (operation: OperationCoverage) => RouteLabel;
  /** Returns, for example, `GET /v2/orders`, or `GET /orders (openapi/shop.json)`. */
  formatLabel: (operation: OperationCoverage) => string;
}

/** Creates labels that distinguish `operations`, which must be all those of a report. */
export function createRouteLabeler(operations: readonly OperationCoverage[]): RouteLabeler {
  const documents = new Set(operations.map(({ document }) => document));
  const getPath = ({ basePath, path }: OperationCoverage): string =>
    documents.size > 1 ? basePath + path : path;
  const getRoute = (operation: OperationCoverage): string =>
    `${operation.method} ${getPath(operation)}`;
  const operationsByRoute = Map.groupBy(operations, getRoute);
  const getLabel = (operation: OperationCoverage): RouteLabel => {
    const isAmbiguous = (operationsByRoute.get(getRoute(operation))?.length ?? 0) > 1;
    return { path: getPath(operation), document: isAmbiguous ? operation.document : undefined };
  };
  return {
    getLabel,
    formatLabel(operation) {
      const { document } = getLabel(operation);
      return getRoute(operation) + (document ? ` (${document})` : '');
    },
  };
}
