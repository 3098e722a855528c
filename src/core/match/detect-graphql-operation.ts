import { isRecord } from '../../support/objects.js';
import type { GraphqlOperation } from '../mapping/request-match.js';
import { getGraphqlOperation } from './graphql-pattern.js';
import type { MockRequest } from './mock-request.js';

/**
 * Returns the GraphQL operation of `request`, or `undefined`. A cheap check comes first, so that
 * other requests, such as a search with a `query` parameter, are not parsed as GraphQL.
 */
export function detectGraphqlOperation(request: MockRequest): GraphqlOperation | undefined {
  const json = request.body?.json.value;
  const isCandidate =
    (isRecord(json) && (typeof json['query'] === 'string' || 'operationName' in json)) ||
    request.query.has('operationName') ||
    request.query.get('query')?.[0]?.includes('{') ||
    request.contentType.startsWith('application/graphql');
  return isCandidate ? getGraphqlOperation(request) : undefined;
}
