import { detectGraphqlOperation } from '../../core/match/detect-graphql-operation.js';
import { MockRequest } from '../../core/match/mock-request.js';
import { listOperationNames } from '../../formats/graphql-document.js';
import { normalizeGraphqlDocument } from '../../formats/graphql-normalize.js';
import type { GraphqlPattern } from '../../formats/wiremock/types.js';
import { getContentType } from '../../support/headers.js';
import { splitUrl } from '../../support/urls.js';
import type { CapturedRequest } from './capture.js';
import { REDACTED } from './rewrite-capture.js';

/** Matches a field with any value, or its absence. */
export const OPTIONAL_FIELD_WILDCARD = '${json-unit.ignore-element}';
const NON_LITERAL_VALUE = new RegExp(`${REDACTED}|\\d{16}`);

/**
 * Returns the `graphql` pattern for `request`, or `undefined` if it has no GraphQL document or if a
 * secret in its document or path needs a wildcard.
 */
export function createGraphqlPattern({
  method,
  url,
  headers,
  body,
}: CapturedRequest): GraphqlPattern | undefined {
  if (body === undefined || splitUrl(url)[0].includes(REDACTED)) return undefined;
  const request = new MockRequest({
    method,
    url,
    rawHeaders: ['Content-Type', getContentType(headers)],
    rawBody: body,
  });
  const { operationName, query = '', variables = {} } = detectGraphqlOperation(request) ?? {};
  if (listOperationNames(query).length === 0 || query.includes(REDACTED)) return undefined;
  // A secret needs a wildcard, and parsing rounds a long number. The body pattern matches both.
  const literalVariables = Object.entries(variables).filter(
    (entry) => !NON_LITERAL_VALUE.test(JSON.stringify(entry)),
  );
  return {
    ...(operationName !== undefined && { operationName }),
    query: normalizeGraphqlDocument(query),
    ...(literalVariables.length > 0 && { variables: Object.fromEntries(literalVariables) }),
  };
}
