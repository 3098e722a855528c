import { getMediaTypeEssence, isJsonMediaType } from '../../support/media-types.js';
import { mapValues } from '../../support/objects.js';
import type { Operation } from './operation.js';
import { toList, toNode, toOptionalString } from './specification.js';
import type { OpenapiNode, Specification } from './specification.js';

// Normalizes the request and the responses of an operation to the OpenAPI 3 structure, for any
// document version.

/** Media Type Objects by media type. */
export type MediaTypeMap = Record<string, OpenapiNode>;

export interface OpenapiParameter {
  name: string;
  location: string;
  isRequired: boolean;
  /** The schema as written in the document, not yet converted. */
  schema: unknown;
  /** `json` for a parameter with `content`. */
  style: string;
  explode: boolean;
  node: OpenapiNode;
}

export interface RequestContract {
  parameters: OpenapiParameter[];
  content: MediaTypeMap;
  isBodyRequired: boolean;
}

export interface ResponseContract {
  headers: OpenapiParameter[];
  content: MediaTypeMap;
}

const COLLECTION_STYLES: Record<string, string> = {
  ssv: 'spaceDelimited',
  tsv: 'tabDelimited',
  pipes: 'pipeDelimited',
};
const FORM_TYPES = ['application/x-www-form-urlencoded', 'multipart/form-data'];

export function getRequestContract(operation: Operation): RequestContract {
  const { specification, pathItem, node } = operation;
  const declared = [...toList(pathItem['parameters']), ...toList(node['parameters'])]
    .map((parameter) => specification.resolve(parameter))
    .map((parameter) => toParameter(specification, parameter));
  // An operation parameter overrides a path item parameter with the same location and name.
  const parameters = [
    ...new Map(
      declared.map((parameter) => [`${parameter.location} ${parameter.name}`, parameter]),
    ).values(),
  ];
  if (specification.version === '2.0')
    return { parameters, ...convertSwaggerBody(operation, parameters) };
  const body = specification.resolve(node['requestBody']);
  const content = readContent(specification, body);
  return { parameters, content, isBodyRequired: body['required'] === true };
}

/** `key` is one of the operation's `statuses`. */
export function getResponseContract(operation: Operation, key: string): ResponseContract {
  const { specification } = operation;
  const response = specification.resolve(operation.responses.get(key));
  const headers = Object.entries(toNode(response['headers']))
    .filter(([name]) => name.toLowerCase() !== 'content-type')
    .map(([name, header]) => toParameter(specification, specification.resolve(header), name));
  const content =
    specification.version === '2.0'
      ? convertSwaggerContent(operation, response)
      : readContent(specification, response);
  return { headers, content };
}

function readContent(specification: Specification, owner: OpenapiNode): MediaTypeMap {
  return mapValues(toNode(owner['content']), (media) => specification.resolve(media));
}

function toParameter(
  specification: Specification,
  node: OpenapiNode,
  headerName?: string,
): OpenapiParameter {
  const location = headerName === undefined ? String(node['in']) : 'header';
  const name = headerName ?? String(node['name']);
  const common = { name, location, isRequired: node['required'] === true, node };
  if (specification.version === '2.0') {
    const format = String(node['collectionFormat']);
    const style = COLLECTION_STYLES[format] ?? 'form';
    return { ...common, schema: node['schema'] ?? node, style, explode: format === 'multi' };
  }
  const [type, media] = Object.entries(readContent(specification, node))[0] ?? [];
  if (type !== undefined)
    return {
      ...common,
      schema: isJsonMediaType(type) ? media?.['schema'] : {},
      style: 'json',
      explode: false,
    };
  const style =
    toOptionalString(node['style']) ?? (/^(query|cookie)$/.test(location) ? 'form' : 'simple');
  const explode = (node['explode'] ?? (style === 'form' || style === 'cookie')) === true;
  return { ...common, schema: node['schema'], style, explode };
}

function listSwaggerMediaTypes(
  { node, specification }: Operation,
  field: 'consumes' | 'produces',
): string[] {
  return toList(node[field] ?? specification.root[field]).map(String);
}

function convertSwaggerBody(
  operation: Operation,
  parameters: readonly OpenapiParameter[],
): Omit<RequestContract, 'parameters'> {
  const types = listSwaggerMediaTypes(operation, 'consumes');
  const body = parameters.find(({ location }) => location === 'body');
  if (body)
    return { content: createMediaTypeMap(types, body.schema), isBodyRequired: body.isRequired };
  const fields = parameters.filter(({ location }) => location === 'formData');
  if (fields.length === 0) return { content: {}, isBodyRequired: false };
  const required = fields.filter(({ isRequired }) => isRequired).map(({ name }) => name);
  const properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema]));
  const encoding = Object.fromEntries(
    fields.map(({ name, style, explode }) => [name, { style, explode }]),
  );
  const declaredTypes = types.filter((type) => FORM_TYPES.includes(getMediaTypeEssence(type)));
  const media = { schema: { type: 'object', properties, required }, encoding };
  const entries = (declaredTypes.length > 0 ? declaredTypes : FORM_TYPES).map(
    (type) => [type, media] as const,
  );
  return { content: Object.fromEntries(entries), isBodyRequired: required.length > 0 };
}

function convertSwaggerContent(
  operation: Operation,
  { schema, examples }: OpenapiNode,
): MediaTypeMap {
  const schemaContent = schema
    ? createMediaTypeMap(listSwaggerMediaTypes(operation, 'produces'), schema)
    : {};
  const exampleEntries = Object.entries(toNode(examples)).filter(([type]) => type.includes('/'));
  return {
    ...schemaContent,
    ...Object.fromEntries(exampleEntries.map(([type, example]) => [type, { schema, example }])),
  };
}

function createMediaTypeMap(types: readonly string[], schema: unknown): MediaTypeMap {
  return Object.fromEntries((types.length > 0 ? types : ['*/*']).map((type) => [type, { schema }]));
}
