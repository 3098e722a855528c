import type { MockRequest } from '../../../core/match/mock-request.js';
import { getMultipartParts } from '../../../core/match/multipart-parts.js';
import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { parseEncodedParameters, percentDecode } from '../../../formats/url-encoding.js';
import { toHeaderRecord } from '../../../support/headers.js';
import type { RawHeaders } from '../../../support/headers.js';
import { getMediaTypeEssence } from '../../../support/media-types.js';
import { appendToGroup } from '../../../support/objects.js';
import { splitUrl } from '../../../support/urls.js';
import { getRequestContract } from '../message-contracts.js';
import type { OpenapiParameter, RequestContract } from '../message-contracts.js';
import type { Operation } from '../operation.js';
import { convertSchema } from '../schema/convert.js';
import type { MessageDirection } from '../schema/convert.js';
import { describeSchema } from '../schema/describe-schema.js';
import { toNode } from '../specification.js';
import { checkBody, checkContent } from './body.js';
import { deserializeParameter } from './deserialize-parameter.js';
import type { SerializationStyle, TextFields } from './deserialize-parameter.js';
import { getPathVariable } from './path-variables.js';
import { checkSecurity } from './security.js';
import { findUndeclaredQueryParameters } from './undeclared-query.js';
import { createMissingViolation, findValueViolations } from './violation.js';
import type { ContractViolation } from './violation.js';

/**
 * OpenAPI requires header parameters with these names to be ignored; other fields describe them.
 */
const IGNORED_HEADER = /^(accept|content-type|authorization)$/i;

const contractCache = new WeakMap<Operation, RequestContract>();

/** Returns the violations of the credentials, the parameters and the body. */
export function checkRequest(operation: Operation, request: MockRequest): ContractViolation[] {
  return [...checkSecurity(operation, request), ...checkParametersAndBody(operation, request)];
}

export function checkParametersAndBody(
  operation: Operation,
  request: MockRequest,
): ContractViolation[] {
  const contract = contractCache.getOrInsertComputed(operation, getRequestContract);
  const { parameters, content, isBodyRequired } = contract;
  const violations = parameters.flatMap((parameter) => {
    if (parameter.location === 'querystring')
      return checkQueryString(operation, parameter, request);
    const sent = readParameter(operation, parameter, parameters, request);
    return sent
      ? checkParameter(
          operation,
          { ...parameter, encodedTexts: sent.encodedTexts },
          sent.fields,
          'request',
        )
      : [];
  });
  if (operation.specification.isStrict)
    violations.push(...findUndeclaredQueryParameters(operation, parameters, request));
  const { body, contentType, method } = request;
  if (body) {
    const message = {
      direction: 'request',
      contentType,
      body,
      parts: readMultipartFields(request),
    } as const;
    return [...violations, ...checkBody(operation.specification, content, message)];
  }
  // `fetch` cannot send a body with GET or HEAD, even if the document requires one.
  if (isBodyRequired && method !== 'GET' && method !== 'HEAD')
    violations.push(
      createMissingViolation('request body', `${Object.keys(content).join(' or ')} (required)`),
    );
  return violations;
}

function readMultipartFields(request: MockRequest): TextFields | undefined {
  if (getMediaTypeEssence(request.contentType) !== 'multipart/form-data') return undefined;
  const fields = new Map<string, string[]>();
  for (const { name, body } of getMultipartParts(request) ?? [])
    if (name !== undefined) appendToGroup(fields, name, body.text);
  return fields;
}

export function checkParameter(
  { specification }: Operation,
  parameter: OpenapiParameter & SerializationStyle,
  fields: TextFields,
  direction: MessageDirection,
): ContractViolation[] {
  const { name, location, isRequired, node } = parameter;
  const field = `${direction} ${location} ${name}`;
  if (node['allowEmptyValue'] === true && fields.get(name)?.[0] === '') return [];
  const schema = convertSchema(specification, parameter.schema, direction);
  const value = deserializeParameter(fields, parameter, schema);
  if (value !== undefined) return findValueViolations(specification, value, schema, field);
  return isRequired ? [createMissingViolation(field, `${describeSchema(schema)} (required)`)] : [];
}

/** Looks up the header `name` case-insensitively, and returns it keyed by `name`. */
export function getHeaderFields(headers: RawHeaders, name: string): TextFields {
  const found = Object.entries(toHeaderRecord(headers)).find(([key]) => key === name.toLowerCase());
  return new Map(found ? [[name, [found[1]]]] : []);
}

/** A `querystring` parameter of OpenAPI 3.2 describes the entire query as one media type. */
function checkQueryString(
  { specification }: Operation,
  { node, isRequired }: OpenapiParameter,
  { url }: MockRequest,
): ContractViolation[] {
  const field = 'request query';
  const [contentType, media] = Object.entries(toNode(node['content']))[0] ?? [];
  const [, query] = splitUrl(url);
  if (contentType === undefined || (query === '' && !isRequired)) return [];
  if (query === '') return [createMissingViolation(field, `${contentType} (required)`)];
  const body = new LazyParsedValue(
    /form-urlencoded/i.test(contentType) ? query : percentDecode(query),
  );
  return checkContent(specification, specification.resolve(media), {
    direction: 'request',
    contentType,
    body,
    field,
  });
}

/** Returns `undefined` for a parameter that is not checked. */
function readParameter(
  operation: Operation,
  parameter: OpenapiParameter,
  parameters: readonly OpenapiParameter[],
  request: MockRequest,
): { fields: TextFields; encodedTexts?: readonly string[] | undefined } | undefined {
  const { name, location, style } = parameter;
  if (location === 'header')
    return IGNORED_HEADER.test(name)
      ? undefined
      : { fields: getHeaderFields(request.rawHeaders, name) };
  if (location === 'query') {
    const [, query] = splitUrl(request.url);
    const encodedTexts = /%2c/i.test(query) ? parseEncodedParameters(query).get(name) : undefined;
    return { fields: omitOtherParameters(parameter, parameters, request.query), encodedTexts };
  }
  if (location === 'cookie') {
    const cookies = omitOtherParameters(parameter, parameters, request.cookies);
    // Unlike `form`, the style `cookie` has no percent-encoding.
    if (style === 'cookie') return { fields: cookies };
    const fields = new Map([...cookies].map(([key, texts]) => [key, texts.map(percentDecode)]));
    return { fields, encodedTexts: cookies.get(name) };
  }
  const variable = location === 'path' ? getPathVariable(operation, request.path, name) : undefined;
  if (variable === undefined) return undefined;
  return { fields: new Map([[name, [percentDecode(variable)]]]), encodedTexts: [variable] };
}

/** Removes the other declared parameters from `fields`, so that an exploded object excludes them. */
function omitOtherParameters(
  { name, location }: OpenapiParameter,
  parameters: readonly OpenapiParameter[],
  fields: TextFields,
): TextFields {
  if (fields.size === 0 || fields.has(name)) return fields;
  const others = parameters.filter((other) => other.location === location && other.name !== name);
  const otherNames = new Set(others.map((other) => other.name));
  return new Map([...fields].filter(([key]) => !otherNames.has(key.split('[')[0] as string)));
}
