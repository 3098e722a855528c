import type { ExampleRequest } from '../../../control/example-provider.js';
import type { FeatureHost } from '../../../control/feature-host.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import type { Responder } from '../../../core/respond/response.js';
import { createStaticResponder, getInlineBody } from '../../../core/respond/static-responder.js';
import type { ResponseDefinition } from '../../../formats/wiremock/types.js';
import { MockwrightError } from '../../../support/errors.js';
import { isJsonMediaType } from '../../../support/media-types.js';
import { mapMaybePromise } from '../../../support/promises.js';
import type { MaybePromise } from '../../../support/promises.js';
import { suggestNearestName } from '../../../support/text.js';
import { checkRequest } from '../contract/request.js';
import { isBodyForbidden } from '../contract/response.js';
import { describeOperationSource } from '../contract/violation.js';
import { ExternalReferenceLoader } from '../external-reference-loader.js';
import type { GenerationContext } from '../generate/examples.js';
import { toExactJson } from '../generate/long-integers.js';
import { listDocumentedStatuses } from '../generate/request.js';
import { generateResponse } from '../generate/response.js';
import { getResponseContract } from '../message-contracts.js';
import type { OperationIndex } from '../operation-index.js';
import { describeOperation, getStatusKey } from '../operation.js';
import type { Operation } from '../operation.js';
import { convertSchema } from '../schema/convert.js';
import type { OpenapiNode } from '../specification.js';
import { applyOverrides } from './apply-overrides.js';

interface SelectedResponse {
  status: number;
  key: string;
  /** The Media Type Object of the JSON body. Set only if there are overrides. */
  jsonMedia: OpenapiNode | undefined;
}

export function getDefaultStatus(operation: Operation): number {
  return listDocumentedStatuses(operation)[0]?.status ?? 200;
}

/** If several operations share the route of `request`, prefers one for which it is valid. */
export function selectOperation(
  operations: OperationIndex,
  request: MockRequest,
): Operation | undefined {
  const routeOperations = operations.findAll(request.method, request.path);
  const selected = operations.selectOperations(routeOperations, request);
  const candidates = selected.length > 0 ? selected : routeOperations;
  if (candidates.length < 2) return candidates[0];
  return candidates.find((other) => checkRequest(other, request).length === 0) ?? candidates[0];
}

/**
 * Validates the arguments at once if `route` identifies one operation. The body is generated at the
 * first request for each operation, because an `externalValue` loads asynchronously.
 */
export function createExampleResponder(
  host: FeatureHost,
  operations: OperationIndex,
  { method, path }: { method: string; path: string },
  example: ExampleRequest,
): { status: number | undefined; respond: Responder } {
  const isWildcard = method === 'ANY' || path.includes('**');
  const routeOperations = isWildcard ? [] : operations.findAll(method, path);
  const [routeOperation] = routeOperations;
  if (!isWildcard && !routeOperation)
    throw createUndocumentedError(operations, `${method} ${path}`);
  const responders = new Map<Operation, MaybePromise<Responder>>();
  const generateResponder = async (operation: Operation): Promise<Responder> => {
    const respond = createStaticResponder(await generateExample(host, operation, example));
    responders.set(operation, respond);
    return respond;
  };
  return {
    status:
      routeOperation && routeOperations.length === 1
        ? selectResponse(routeOperation, example).status
        : example.status,
    respond(context) {
      const { request } = context;
      const operation = selectOperation(operations, request) ?? routeOperation;
      if (!operation)
        throw createUndocumentedError(operations, `${request.method} ${request.path}`);
      const responder = responders.getOrInsertComputed(operation, generateResponder);
      return mapMaybePromise(responder, (respond) => respond(context));
    },
  };
}

function createUndocumentedError(operations: OperationIndex, route: string): MockwrightError {
  const suggestion = suggestNearestName(route, operations.all.map(describeOperation));
  return new MockwrightError(
    `replyWithExample() found no operation for '${route}' in the OpenAPI documents.${suggestion}`,
    'not-found',
  );
}

function selectResponse(operation: Operation, example: ExampleRequest): SelectedResponse {
  const { status = getDefaultStatus(operation), overrides } = example;
  const key = operation.statuses.length === 0 ? '200' : getStatusKey(operation, status);
  if (key === undefined) {
    throw new MockwrightError(
      `replyWithExample(${status}): ${describeOperationSource(operation)} documents only ${operation.statuses.join(', ')}. Use one of these, or .reply(${status}).`,
      'not-found',
    );
  }
  if (overrides === undefined) return { status, key, jsonMedia: undefined };
  const { content } = getResponseContract(operation, key);
  const types = isBodyForbidden(operation.method, status) ? [] : Object.keys(content);
  const jsonType =
    types.find(isJsonMediaType) ?? types.find((type) => /^(\*|application)\/\*/.test(type));
  if (jsonType !== undefined) return { status, key, jsonMedia: content[jsonType] };
  throw new MockwrightError(
    `replyWithExample(${status}, overrides) needs a JSON body, and ${describeOperationSource(operation)} documents ${types.join(', ') || 'no body'} for that status.`,
  );
}

async function generateExample(
  { settings }: FeatureHost,
  operation: Operation,
  example: ExampleRequest,
): Promise<ResponseDefinition> {
  const { specification } = operation;
  const { refRoot } = specification;
  const { status, key, jsonMedia } = selectResponse(operation, example);
  const context: GenerationContext = {
    specification,
    loader: new ExternalReferenceLoader({ settings, refRoot, purpose: 'externalValue' }),
    warn() {},
    // The contract check reports a body that is still invalid with `example.overrides`.
    onInvalid() {},
    onPlaceholder(text) {
      throw new MockwrightError(`replyWithExample() cannot load the example: ${text}`);
    },
  };
  const response = await generateResponse(context, operation, key, status);
  if (!jsonMedia) return response;
  const value = applyOverrides(
    JSON.parse(getInlineBody(response).toString() || 'null'),
    example.overrides,
    convertSchema(specification, jsonMedia['schema'], 'response'),
  );
  return { status, headers: response.headers, body: toExactJson(context, value) };
}
