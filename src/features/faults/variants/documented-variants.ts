import type { FeatureHost } from '../../../control/feature-host.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import type { MockResponse } from '../../../core/respond/response.js';
import { toRawHeaders } from '../../../support/headers.js';
import { parseJsonOrUndefined } from '../../../support/json.js';
import { isJsonMediaType } from '../../../support/media-types.js';
import { isRecord } from '../../../support/objects.js';
import { checkResponse } from '../../openapi/contract/response.js';
import { generateSample } from '../../openapi/generate/sample.js';
import { getApiOperations } from '../../openapi/load.js';
import { getResponseContract } from '../../openapi/message-contracts.js';
import { describeOperation, getStatusKey, joinPath } from '../../openapi/operation.js';
import type { Operation } from '../../openapi/operation.js';
import { convertSchema } from '../../openapi/schema/convert.js';
import { flattenCombinators, getItemSchemas } from '../../openapi/schema/schema.js';
import type { Schema } from '../../openapi/schema/schema.js';
import { isValid } from '../../openapi/schema/validator.js';
import type { BodyEdit, BodyPath, Variant } from '../run-types.js';
import { applyBodyEdit, formatBodyPath, getDecodedBody } from './edit-body.js';
import type { DocumentedErrors } from './failure-variants.js';

export interface DocumentedOperation {
  name: string;
  route: string;
  errors: DocumentedErrors;
  /** Returns the valid variants of the successful `response`. */
  listEditVariants(response: MockResponse): Variant[];
  isValidBody(status: number, body: unknown): boolean;
}

export type OperationFinder = (request: MockRequest) => DocumentedOperation | undefined;

export async function createOperationFinder(host: FeatureHost): Promise<OperationFinder> {
  const operations = await getApiOperations(host);
  return ({ method, path }) => {
    const operation = operations.find(method, path);
    if (!operation) return undefined;
    const basePath = operation.basePaths.find((prefix) => path.startsWith(`${prefix}/`));
    const isValidBody = (status: number, body: unknown): boolean => {
      const schema = findJsonContent(operation, status)?.schema;
      return schema !== undefined && isValid(body, schema);
    };
    return {
      name: describeOperation(operation),
      route: `${method} ${joinPath(basePath ?? operation.basePath, operation.path)}`,
      errors: getDocumentedErrors(operation),
      listEditVariants: (response) => {
        const schema = findJsonContent(operation, response.status)?.schema;
        const body = parseJsonOrUndefined(getDecodedBody(response).toString());
        return schema && body !== undefined ? listEditVariants(body, schema) : [];
      },
      isValidBody,
    };
  };
}

function findJsonContent(
  operation: Operation,
  status: number,
): { schema: Schema; example: unknown } | undefined {
  const key = getStatusKey(operation, status);
  if (key === undefined) return undefined;
  const [, media] =
    Object.entries(getResponseContract(operation, key).content).find(
      ([type]) => isJsonMediaType(type) || type === '*/*',
    ) ?? [];
  if (!media) return undefined;
  const schema = convertSchema(operation.specification, media['schema'], 'response');
  return { schema, example: media['example'] };
}

function getDocumentedErrors(operation: Operation): DocumentedErrors {
  const statuses = operation.statuses
    .map((key) => Number(key.replace('XX', '00')))
    .filter((status) => status >= 400);
  return {
    statuses: [...new Set(statuses)],
    createBody(status) {
      const content = findJsonContent(operation, status);
      return content && generateSample(content.schema, content.example);
    },
    isValid(status, jsonBody, headers) {
      const body = Buffer.from(JSON.stringify(jsonBody));
      return (
        checkResponse(operation, { status, headers: toRawHeaders(headers), body }).length === 0
      );
    },
  };
}

/** Returns each edit that changes `body` and after which it still matches `schema`. */
function listEditVariants(body: unknown, schema: Schema): Variant[] {
  const editsByName = new Map<string, BodyEdit>();
  for (const [name, edit] of iterateCandidateEdits(body, [schema], [])) editsByName.set(name, edit);
  return [...editsByName]
    .filter(([, edit]) => {
      const editedBody = applyBodyEdit(body, edit);
      return editedBody !== body && isValid(editedBody, schema);
    })
    .map(([name, edit]): Variant => ({ name, type: 'edit', edit }))
    .toSorted((left, right) => Number(isEnumVariant(left)) - Number(isEnumVariant(right)));
}

/** An enum may have hundreds of values, which must not precede the other edits under a run limit. */
function isEnumVariant(variant: Variant): boolean {
  return variant.type === 'edit' && !['undefined', 'object'].includes(typeof variant.edit.value);
}

/** Yields only edits that a schema declares: an unconstrained value is not assumed to be nullable. */
function* iterateCandidateEdits(
  value: unknown,
  schemas: readonly Schema[],
  path: BodyPath,
): Generator<[name: string, edit: BodyEdit]> {
  const parts = schemas.flatMap(flattenCombinators);
  const label = formatBodyPath(path);
  const enumValues = parts.flatMap((part) => part.enum ?? ('const' in part ? [part.const] : []));
  if (enumValues.includes(null) || parts.some(({ type }) => type?.includes('null')))
    yield [`${label} null`, { path, value: null }];
  for (const enumValue of enumValues)
    if (typeof enumValue !== 'object')
      yield [`${label} = ${JSON.stringify(enumValue)}`, { path, value: enumValue }];
  if (Array.isArray(value)) {
    if (parts.some(({ type, items }) => items || type?.includes('array')))
      yield [`${label} empty`, { path, value: [] }];
    for (const [index, item] of value.entries())
      yield* iterateCandidateEdits(item, getItemSchemas(parts, index), [...path, null]);
  } else if (isRecord(value)) {
    for (const [key, field] of Object.entries(value)) {
      const fieldSchemas = parts.flatMap(({ properties = {} }) =>
        Object.hasOwn(properties, key) ? [properties[key] as Schema] : [],
      );
      if (fieldSchemas.length === 0) continue;
      const fieldPath = [...path, key];
      yield [`${formatBodyPath(fieldPath)} absent`, { path: fieldPath }];
      yield* iterateCandidateEdits(field, fieldSchemas, fieldPath);
    }
  }
}
