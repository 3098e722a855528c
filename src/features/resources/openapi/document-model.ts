import { maskText } from '../../../support/mask.js';
import { mapValues } from '../../../support/objects.js';
import { FieldError } from '../../../support/validation.js';
import { getRequestContract } from '../../openapi/message-contracts.js';
import type { Operation, OperationIndex } from '../../openapi/operation-index.js';
import { convertSchema } from '../../openapi/schema/convert.js';
import { findSchemaErrors } from '../../openapi/schema/schema-errors.js';
import { allowsType } from '../../openapi/schema/schema.js';
import type { Schema } from '../../openapi/schema/schema.js';
import { toOptionalString } from '../../openapi/specification.js';
import { isCollectionAction } from '../api-model.js';
import type { ApiModel, ListParameter } from '../api-model.js';
import type { CollectionPath } from '../collection-path.js';
import type { ResourceDefinition } from '../definition.js';
import { normalizeName, toPlainJson } from '../json-values.js';
import type { ResourceItem } from '../types.js';
import {
  addRequiredProperties,
  completeValue,
  convertValue,
  isValidValue,
} from './complete-value.js';
import { createDocumentedIdFormat, getIdParameterSchema, selectIdField } from './document-ids.js';
import { findItemLocation, findListLocation } from './envelopes.js';
import { findDocumentedRoutes } from './find-operations.js';
import type { DocumentedRoute } from './find-operations.js';
import {
  getDocumentedRequestBody,
  getDocumentedResponse,
  listRawProperties,
  selectSuccessStatus,
} from './messages.js';
import type { DocumentedBody } from './messages.js';
import { getObjectShape, listChoices } from './object-shape.js';
import { createRouteModel } from './route-model.js';
import type { AnalyzedRoute } from './route-model.js';

/** The timestamp of the first item, 2024-01-01T00:00:00Z. Each write is one second later. */
const FIRST_TIMESTAMP_SECONDS = 1_704_067_200;
const CREATED_FIELD = /^(created(at|on|date|time)?|createtime|creation(date|time)|datecreated)$/;
const UPDATED_FIELD = /^((last)?(updated|modified)(at|on|date|time)?|updatetime|dateupdated)$/;
/** Stripe's document, for one, gives the default page size only in the parameter's description. */
const DEFAULT_SIZE_SENTENCE = /\bdefault(?:s to| is| value is|:) `?(\d+)/i;

/** Returns `undefined` if no document has an operation for `definition.path`. */
export function createDocumentModel(
  operations: OperationIndex,
  definition: ResourceDefinition,
): ApiModel | undefined {
  const documented = findDocumentedRoutes(operations, definition.path);
  if (!documented) return undefined;
  const { path } = documented;
  const routes = analyzeRoutes(path, documented.routes);
  const itemSchema = selectItemSchema(routes);
  const shape = getObjectShape(itemSchema);
  const itemOperation = routes.find(({ action }) => !isCollectionAction(action))?.operation;
  const listOperation = routes.find(({ action }) => action === 'list')?.operation;
  const idField = definition.idField ?? selectIdField(shape, path, itemOperation);
  const listParameters = listOperation ? readListParameters(listOperation) : [];
  const defaults = readDefaults(path, routes, listParameters, itemSchema);
  const listTimestampFields = (pattern: RegExp): string[] =>
    shape.declaredNames.filter(
      (name) =>
        pattern.test(normalizeName(name)) &&
        createTimestamp(0, shape.getPropertySchema(name)) !== undefined,
    );
  const timestampFields = {
    created: listTimestampFields(CREATED_FIELD),
    updated: listTimestampFields(UPDATED_FIELD),
  };
  return {
    path,
    idField,
    routes: routes.map((route) =>
      createRouteModel({ operations, path, idField, itemSchema }, route),
    ),
    listParameters,
    declaredFields: shape.declaredNames.length > 0 ? shape.declaredNames : undefined,
    timestampFields,
    getIdFormat(field, sampleId) {
      const parameterSchema = field === idField ? getIdParameterSchema(itemOperation) : {};
      const responseSchemas = routes.flatMap(({ location }) => {
        const routeShape = location && getObjectShape(location.itemSchema);
        return routeShape?.declares(field) ? routeShape.getPropertySchema(field) : [];
      });
      const [formatForAllResponses, formatForItem] = [
        { allOf: [...new Set(responseSchemas)] },
        shape.getPropertySchema(field),
      ].map((schema) => createDocumentedIdFormat(path, schema, parameterSchema, sampleId));
      // Two responses may disagree on the type.
      return (idNumber) => formatForAllResponses?.(idNumber) ?? formatForItem?.(idNumber);
    },
    convertSeedFields: (fields) =>
      convertSeedFields(fields, itemSchema, definition.contract !== false),
    convertRequestFields(item, names) {
      const itemShape = getObjectShape(itemSchema, item);
      const converted = mapValues(item, (value, name) =>
        names.includes(name) ? convertValue(value, itemShape.getPropertySchema(name)) : value,
      );
      return Object.fromEntries(
        Object.entries(converted).filter(([, value]) => value !== undefined),
      );
    },
    completeItem(item, version) {
      const completed = { ...item };
      for (const [name, value] of defaults) if (!Object.hasOwn(item, name)) completed[name] = value;
      for (const name of [...timestampFields.created, ...timestampFields.updated])
        if (!Object.hasOwn(item, name))
          completed[name] = createTimestamp(version, shape.getPropertySchema(name));
      return addRequiredProperties(completed, itemSchema);
    },
  };
}

function analyzeRoutes(path: CollectionPath, routes: readonly DocumentedRoute[]): AnalyzedRoute[] {
  let listedSchema: Schema | undefined;
  // The list route is the first, if it is documented.
  return routes.map((route) => {
    const status = selectSuccessStatus(route.operation, route.status);
    const response = getDocumentedResponse(route.operation, status);
    const schema = response.body?.schema;
    if (route.action !== 'list')
      return {
        ...route,
        status,
        response,
        location: schema && findItemLocation(schema, path, listedSchema),
      };
    // If the schema has no array, the contract check reports the array that is sent instead.
    const location = (schema && findListLocation(schema, path)) ?? { keys: [], itemSchema: {} };
    listedSchema = location.itemSchema;
    return { ...route, status, response, location };
  });
}

/** Selects the schema with the most properties, because the others are usually summaries of it. */
function selectItemSchema(routes: readonly AnalyzedRoute[]): Schema {
  const schemas = (['create', 'list', 'read'] as const).flatMap(
    (action) => routes.find((route) => route.action === action)?.location?.itemSchema ?? [],
  );
  const otherSchemas = routes.flatMap(({ action, location }) =>
    action === 'delete' ? [] : (location?.itemSchema ?? []),
  );
  const countProperties = (schema: Schema): number => getObjectShape(schema).declaredNames.length;
  const [schema] = (schemas.length > 0 ? schemas : otherSchemas).toSorted(
    (left, right) => countProperties(right) - countProperties(left),
  );
  return schema ?? {};
}

function readListParameters(operation: Operation): ListParameter[] {
  const { specification } = operation;
  return getRequestContract(operation)
    .parameters.filter(({ location }) => location === 'query')
    .map(({ name, schema: rawSchema, node }) => {
      const schema = convertSchema(specification, rawSchema, 'request');
      const describedDefault = /^(limit|per_?page|page_?size)$/i.test(name)
        ? DEFAULT_SIZE_SENTENCE.exec(toOptionalString(node['description']) ?? '')?.[1]
        : undefined;
      const defaultValue =
        toOptionalString(specification.resolve(rawSchema)['default']) ?? describedDefault;
      return {
        name,
        defaultValue,
        choices: listChoices(schema).map(String),
        isNumeric: !allowsType(schema, 'string') || /^\d+$/.test(defaultValue ?? ''),
        minimum: schema.minimum,
      };
    });
}

/**
 * Returns the initial value of each property that has one: the `default` in the item's schema or in
 * the create request, or else the default of its filter, so that a new item is in the default list.
 */
function readDefaults(
  path: CollectionPath,
  routes: readonly AnalyzedRoute[],
  listParameters: readonly ListParameter[],
  itemSchema: Schema,
): Map<string, unknown> {
  const shape = getObjectShape(itemSchema);
  const candidates = new Map<string, unknown>(
    listParameters
      .filter(({ defaultValue = 'all', isNumeric }) => defaultValue !== 'all' && !isNumeric)
      .map(({ name, defaultValue }) => [name, defaultValue]),
  );
  for (const name of ['active', 'enabled'])
    if (shape.requiredNames.includes(name)) candidates.set(name, true);
  const addDefaults = ({ specification }: Operation, body: DocumentedBody | undefined): void => {
    if (!body) return;
    const rawSchema = findItemLocation(body.schema, path, itemSchema).keys.reduce(
      (parent, key) => listRawProperties(specification, parent).get(key),
      body.media['schema'],
    );
    for (const [name, property] of listRawProperties(specification, rawSchema))
      if (property['default'] !== undefined) candidates.set(name, property['default']);
  };
  for (const { action, operation, response } of routes) {
    if (action === 'create') addDefaults(operation, getDocumentedRequestBody(operation));
    if (action === 'create' || action === 'read') addDefaults(operation, response.body);
  }
  return new Map(
    [...candidates].filter(
      ([name, value]) => shape.declares(name) && isValidValue(value, shape.getPropertySchema(name)),
    ),
  );
}

function createTimestamp(version: number, schema: Schema): unknown {
  const seconds = FIRST_TIMESTAMP_SECONDS + version;
  const text = new Date(seconds * 1000).toISOString().replace('.000', '');
  return [text, seconds, text.slice(0, 10)].find((value) => isValidValue(value, schema));
}

function convertSeedFields(
  fields: ResourceItem,
  itemSchema: Schema,
  isValidated: boolean,
): ResourceItem {
  const shape = getObjectShape(itemSchema, fields);
  return mapValues(fields, (value, name) => {
    const schema = shape.getPropertySchema(name);
    if (isValidValue(value, schema)) return value;
    const completed = completeValue(value, schema);
    const [error] = isValidated ? findSchemaErrors(toPlainJson(completed), schema) : [];
    if (!error) return completed;
    throw new FieldError(
      [name, ...error.path],
      `does not conform to the OpenAPI document. Expected ${maskText(error.expected)}.`,
    );
  });
}
