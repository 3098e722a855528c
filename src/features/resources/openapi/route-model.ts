import { formatRequestLine } from '../../../core/journal/describe-request.js';
import { checkRequest } from '../../openapi/contract/request.js';
import { describeOperationSource, describeViolations } from '../../openapi/contract/violation.js';
import { getStatusKey } from '../../openapi/operation-index.js';
import type { OperationIndex } from '../../openapi/operation-index.js';
import type { Schema } from '../../openapi/schema/schema.js';
import { isCollectionAction } from '../api-model.js';
import type { ResponseContent, RouteModel } from '../api-model.js';
import type { CollectionPath } from '../collection-path.js';
import { getOwnValue, isItemObject } from '../json-values.js';
import type { ResourceItem } from '../types.js';
import { convertObject, convertValue, getEmptyValue } from './complete-value.js';
import {
  createPageCandidateLister,
  fillEnvelope,
  findItemLocation,
  listSuccessCandidates,
} from './envelopes.js';
import type { CandidateLister, ItemLocation } from './envelopes.js';
import { formatDocumentedError } from './error-body.js';
import { createOperationMatcher } from './find-operations.js';
import type { DocumentedRoute } from './find-operations.js';
import { getDocumentedRequestBody } from './messages.js';
import type { DocumentedResponse } from './messages.js';
import { getObjectShape, isObjectSchema } from './object-shape.js';

/** A route with its success response. */
export interface AnalyzedRoute extends DocumentedRoute {
  response: DocumentedResponse;
  /** Absent if the response to a request for one item has no JSON body. */
  location: ItemLocation | undefined;
}

export interface RouteContext {
  operations: OperationIndex;
  path: CollectionPath;
  idField: string;
  /** The schema of the stored items. */
  itemSchema: Schema;
}

const ERROR_STATUSES = [400, 404, 409];

export function createRouteModel(context: RouteContext, route: AnalyzedRoute): RouteModel {
  const { action, method, pathTemplate, status, operation, response, location } = route;
  const { responses } = operation;
  const projectItem = createProjection(context, location?.itemSchema ?? {});
  // A document that describes no item, or no body for a GET, is incomplete rather than bodiless.
  const needsBody =
    method === 'GET' || (action !== 'delete' && !isObjectSchema(context.itemSchema));
  const formatBody = (value: unknown, listCandidates: CandidateLister): ResponseContent => {
    const { headers, body } = response;
    if (!body && needsBody)
      return { headers: ['Content-Type', 'application/json', ...headers], body: value };
    if (!body) return { headers, body: undefined };
    const payload = location && {
      keys: location.keys,
      value: location.isInArray ? [value] : value,
    };
    return { headers, body: fillEnvelope(body.schema, listCandidates, payload) };
  };
  const isUpsert = action === 'replace' && responses.has('201');
  return {
    action,
    method,
    pathTemplate,
    status,
    upsertStatus: isUpsert ? 201 : undefined,
    undocumentedStatuses: ERROR_STATUSES.filter((code) => !getStatusKey(operation, code)),
    invalidStatus: responses.has('422') ? 422 : 400,
    extraMatchers: isCollectionAction(action)
      ? []
      : [createOperationMatcher(context.operations, operation)],
    describeViolations(request) {
      const violations = checkRequest(operation, request);
      if (violations.length === 0) return undefined;
      return `${formatRequestLine(request)} breaks the contract of ${describeOperationSource(operation)}:\n${describeViolations(violations)}`;
    },
    extractFields: createFieldExtractor(context, route),
    formatItem: (item) => formatBody(projectItem(item), listSuccessCandidates),
    formatPage: (page) => formatBody(page.items.map(projectItem), createPageCandidateLister(page)),
    formatError: (errorStatus, message) => formatDocumentedError(operation, errorStatus, message),
  };
}

/**
 * Returns a function that converts a stored item to `responseSchema`, which may be a summary, a
 * deletion receipt or only the ID.
 */
function createProjection(
  { itemSchema, idField }: RouteContext,
  responseSchema: Schema,
): (item: ResourceItem) => unknown {
  if (responseSchema === itemSchema) return (item) => item;
  const projections = new WeakMap<ResourceItem, unknown>();
  const projectItem = (item: ResourceItem): unknown => {
    if (!isObjectSchema(responseSchema)) {
      const candidates = [item, item[idField], true];
      const values = candidates.map((value) => convertValue(value, responseSchema));
      return values.find((value) => value !== undefined) ?? getEmptyValue(responseSchema);
    }
    const storedShape = getObjectShape(itemSchema, item);
    const shape = getObjectShape(responseSchema, item);
    const isIncluded = (name: string): boolean =>
      shape.declares(name) || shape.declaredNames.length === 0 || !storedShape.declares(name);
    const successFlags = shape.declaredNames
      .filter((name) => !storedShape.declares(name) && listSuccessCandidates(name))
      .map((name): [string, unknown] => [name, true]);
    const entries = Object.entries(item).filter(([name]) => isIncluded(name));
    return convertObject(Object.fromEntries([...entries, ...successFlags]), responseSchema);
  };
  return (item) => projections.getOrInsertComputed(item, projectItem);
}

/**
 * Returns a function that unwraps the item in a request body, and omits each input that is not a
 * property of the item, such as a password or Stripe's `expand`.
 */
function createFieldExtractor(
  { path, itemSchema }: RouteContext,
  { operation }: AnalyzedRoute,
): RouteModel['extractFields'] {
  const requestBody = getDocumentedRequestBody(operation);
  if (!requestBody) return (body) => body;
  const location = findItemLocation(requestBody.schema, path, itemSchema);
  return (body) => {
    const fields = location.keys.reduce<unknown>(getOwnValue, body);
    if (!isItemObject(fields)) return {};
    const requestShape = getObjectShape(location.itemSchema, fields);
    const itemShape = getObjectShape(itemSchema, fields);
    if (itemShape.declaredNames.length === 0) return fields;
    return Object.fromEntries(
      Object.entries(fields).filter(
        ([name]) => itemShape.declares(name) || !requestShape.declares(name),
      ),
    );
  };
}
