import { getMediaTypeEssence, isJsonMediaType } from '../../../support/media-types.js';
import { getRequestContract, getResponseContract } from '../../openapi/message-contracts.js';
import { getStatusKey } from '../../openapi/operation-index.js';
import type { Operation } from '../../openapi/operation-index.js';
import { convertSchema } from '../../openapi/schema/convert.js';
import type { Schema } from '../../openapi/schema/schema.js';
import { toList, toNode } from '../../openapi/specification.js';
import type { OpenapiNode, Specification } from '../../openapi/specification.js';
import { toScalarText } from '../json-values.js';
import { getEmptyValue } from './complete-value.js';

/** The JSON body of a request or a response, as the document declares it. */
export interface DocumentedBody {
  schema: Schema;
  /** The Media Type Object, with its examples and its unconverted schema. */
  media: OpenapiNode;
}

export interface DocumentedResponse {
  /** `Content-Type`, and a value for each required header. */
  headers: string[];
  /** Absent if the response has no JSON body. */
  body: DocumentedBody | undefined;
}

/** The headers that a route computes, or that the server adds. */
const COMPUTED_HEADER = /^(location|link|x-total-count|content-.*|transfer-encoding|date)$/i;

/** Returns `preferredStatus` if it is documented, and otherwise the lowest documented 2xx status. */
export function selectSuccessStatus({ statuses }: Operation, preferredStatus: number): number {
  const successStatuses = statuses.filter((key) => /^2\d\d$/.test(key)).map(Number);
  return successStatuses.includes(preferredStatus)
    ? preferredStatus
    : (successStatuses[0] ?? preferredStatus);
}

export function getDocumentedResponse(operation: Operation, status: number): DocumentedResponse {
  const { specification } = operation;
  const key = getStatusKey(operation, status);
  if (key === undefined) return { headers: [], body: undefined };
  const contract = getResponseContract(operation, key);
  const headers = contract.headers
    .filter(({ name, isRequired }) => isRequired && !COMPUTED_HEADER.test(name))
    .flatMap(({ name, schema }) => [
      name,
      toScalarText(getEmptyValue(convertSchema(specification, schema, 'response'))) ?? '',
    ]);
  const types = Object.keys(contract.content);
  const type =
    types.find(isJsonMediaType) ?? types.find((entry) => /^(\*|application)\/\*/.test(entry));
  if (type === undefined || status === 204) return { headers, body: undefined };
  const media = contract.content[type] ?? {};
  return {
    headers: [
      'Content-Type',
      type.includes('*') ? 'application/json' : getMediaTypeEssence(type),
      ...headers,
    ],
    body: { media, schema: convertSchema(specification, media['schema'], 'response') },
  };
}

export function getDocumentedRequestBody(operation: Operation): DocumentedBody | undefined {
  const { content } = getRequestContract(operation);
  const types = Object.keys(content);
  const media = content[types.find(isJsonMediaType) ?? types[0] ?? ''];
  return (
    media && { media, schema: convertSchema(operation.specification, media['schema'], 'request') }
  );
}

/** Returns the unconverted properties of `rawSchema`, including those of its `allOf` members. */
export function listRawProperties(
  specification: Specification,
  rawSchema: unknown,
): Map<string, OpenapiNode> {
  const parts = new Set([specification.resolve(rawSchema)]);
  const properties = new Map<string, OpenapiNode>();
  for (const part of parts) {
    for (const member of toList(part['allOf'])) parts.add(specification.resolve(member));
    for (const [name, property] of Object.entries(toNode(part['properties'])))
      properties.set(name, { ...specification.resolve(property), ...toNode(property) });
  }
  return properties;
}
