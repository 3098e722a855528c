import { listOperationNames } from '../../formats/graphql-document.js';
import { normalizeGraphqlDocument } from '../../formats/graphql-normalize.js';
import { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import type { GraphqlPattern } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import { isRecord } from '../../support/objects.js';
import { describeFieldError, findFieldError } from '../../support/validation.js';
import { graphqlSchema } from '../mapping/pattern-schema.js';
import type { GraphqlOperation } from '../mapping/request-match.js';
import { createDifference } from './difference.js';
import { SUBSET_COMPARISON, toExpectedJson } from './expected-value.js';
import { listJsonDifferences, matchesJson } from './json-compare.js';
import type { MockRequest } from './mock-request.js';
import type { Difference, FieldExtractor, IndexKey, RequestMatcher } from './request-matcher.js';

/** Ranks a mapping for a different operation after any that differs only in its variables. */
const OPERATION_MISMATCH_COST_FACTOR = 100;

/** Keyed by `request.query`, so that an entry is released by `request.clearParsedValues()`. */
const operationsByQuery = new WeakMap<object, GraphqlOperation | undefined>();

const OPERATION_NAME_EXTRACTOR: FieldExtractor = {
  id: 'graphql operation',
  read: (request) => toKeyValues(getGraphqlOperation(request)?.operationName),
};

/**
 * Parses `request` as GraphQL over HTTP: a JSON body, an `application/graphql` body, or a query
 * string. Returns `undefined` if it contains no operation.
 */
export function getGraphqlOperation(request: MockRequest): GraphqlOperation | undefined {
  const { body } = request;
  const isDocument = /^application\/graphql\s*(;|$)/i.test(request.contentType);
  if (body && !isDocument) return body.getView(parseJsonBodyOperation);
  const { query } = request;
  return operationsByQuery.getOrInsertComputed(query, () => {
    const fields = Object.fromEntries([...query].map(([name, values]) => [name, values[0]]));
    return toOperation(body ? { ...fields, query: body.text } : fields);
  });
}

function parseJsonBodyOperation({
  json: { value },
}: LazyParsedValue): GraphqlOperation | undefined {
  return isRecord(value) ? toOperation(value) : undefined;
}

function toOperation(fields: Record<string, unknown>): GraphqlOperation | undefined {
  const query = typeof fields['query'] === 'string' ? fields['query'] : undefined;
  const explicitName = typeof fields['operationName'] === 'string' ? fields['operationName'] : '';
  // A persisted query has a name and no document.
  const names = explicitName ? [explicitName] : listOperationNames(query ?? '');
  if (names.length === 0) return undefined;
  const rawVariables = fields['variables'];
  const variables =
    typeof rawVariables === 'string' ? new LazyParsedValue(rawVariables).json.value : rawVariables;
  return {
    operationName: names.length === 1 ? names[0] : undefined,
    query,
    variables: isRecord(variables) ? variables : {},
  };
}

/** A `pattern` from a stub builder or an assertion has not been validated by `mappingSchema`. */
function assertGraphqlPattern(pattern: unknown): void {
  const error = findFieldError(graphqlSchema, pattern, ['graphql']);
  if (error) throw new MockwrightError(`In the match: ${describeFieldError(error)}`);
}

export function compileGraphqlPattern(pattern: GraphqlPattern): RequestMatcher[] {
  assertGraphqlPattern(pattern);
  const name = pattern.operationName ?? undefined;
  const variables = toExpectedJson(pattern.variables ?? {});
  const hasExpectedName = (
    operation: GraphqlOperation | undefined,
  ): operation is GraphqlOperation =>
    operation !== undefined && (name === undefined || operation.operationName === name);
  return [
    {
      test(request) {
        const operation = getGraphqlOperation(request);
        return (
          hasExpectedName(operation) &&
          matchesJson(variables, operation.variables, SUBSET_COMPARISON)
        );
      },
      explainMismatch(request) {
        const operation = getGraphqlOperation(request);
        return hasExpectedName(operation)
          ? listJsonDifferences(
              variables,
              operation.variables,
              SUBSET_COMPARISON,
              'graphql variables $',
            )
          : [createOperationDifference(name, request)];
      },
      getIndexKeys: () => [
        ...(name === undefined ? [] : [{ extractor: OPERATION_NAME_EXTRACTOR, value: name }]),
        ...createVariableKeys(variables, []),
      ],
    },
    ...(pattern.query ? [createDocumentMatcher(normalizeGraphqlDocument(pattern.query))] : []),
  ];
}

function createDocumentMatcher(expected: string): RequestMatcher {
  const getDocument = (request: MockRequest): string =>
    normalizeGraphqlDocument(getGraphqlOperation(request)?.query ?? '');
  return {
    test: (request) => getDocument(request) === expected,
    explainMismatch: (request) => [
      createDifference(
        'graphql query',
        JSON.stringify(expected),
        JSON.stringify(getDocument(request)),
      ),
    ],
  };
}

function createOperationDifference(name: string | undefined, request: MockRequest): Difference {
  const expected = name === undefined ? 'any operation' : JSON.stringify(name);
  const baseDifference = createDifference(
    'graphql operation',
    expected,
    describeOperation(request),
  );
  return { ...baseDifference, cost: OPERATION_MISMATCH_COST_FACTOR * baseDifference.cost };
}

function describeOperation(request: MockRequest): string {
  const operation = getGraphqlOperation(request);
  if (operation?.operationName !== undefined) return JSON.stringify(operation.operationName);
  if (operation)
    return 'no name: the operation is anonymous, or one of several with no operationName';
  return Array.isArray(request.body?.json.value)
    ? 'a batch, which "graphql" does not match; turn off batching in the client, or match the JSON'
    : 'not a GraphQL request';
}

function toKeyValues(value: unknown): string[] {
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

/**
 * Returns a key for each string or number in `expected`, so that `RouteIndex` can distinguish many
 * mappings of one operation. `path` is the location of `expected` in the variables.
 */
function createVariableKeys(expected: unknown, path: readonly string[]): IndexKey[] {
  if (isRecord(expected) && Object.getPrototypeOf(expected) === Object.prototype)
    return Object.entries(expected).flatMap(([key, child]) =>
      createVariableKeys(child, [...path, key]),
    );
  const read = (request: MockRequest): string[] =>
    toKeyValues(
      path.reduce<unknown>(
        (value, key) => (isRecord(value) ? value[key] : undefined),
        getGraphqlOperation(request)?.variables,
      ),
    );
  const extractor = { id: `graphql variables ${JSON.stringify(path)}`, read };
  return toKeyValues(expected).map((value) => ({ extractor, value }));
}
