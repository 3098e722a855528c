import { getMediaTypeEssence, isJsonMediaType } from '../../../support/media-types.js';
import { isRecord } from '../../../support/objects.js';
import { DELIMITER_BY_STYLE } from '../../openapi/contract/deserialize-parameter.js';
import { createSampleCredentials } from '../../openapi/contract/security.js';
import { generateBody } from '../../openapi/generate/body.js';
import { selectValue } from '../../openapi/generate/examples.js';
import type { GenerationContext } from '../../openapi/generate/examples.js';
import { generateSample } from '../../openapi/generate/sample.js';
import { getRequestContract } from '../../openapi/message-contracts.js';
import type { MediaTypeMap, OpenapiParameter } from '../../openapi/message-contracts.js';
import type { Operation } from '../../openapi/operation.js';
import { convertSchema } from '../../openapi/schema/convert.js';
import { toOptionalString } from '../../openapi/specification.js';
import type { OpenapiNode } from '../../openapi/specification.js';
import { parseJsonDocument } from '../../record/json-leaves.js';
import type { MaskedExchange, MaskedMessage } from '../masked-exchange.js';

type NameValuePair = [name: string, text: string];

const MULTIPART_BOUNDARY = 'drafted-boundary';

/**
 * Builds a request with the required parameters and the body of `operation`, from its examples or
 * else its schemas.
 */
export async function createSampleRequest(
  context: GenerationContext,
  operation: Operation,
): Promise<MaskedExchange['request']> {
  const { method, fullPath } = operation;
  const { parameters, content } = getRequestContract(operation);
  const createPairs = async (location: string): Promise<NameValuePair[]> => {
    const requiredParameters = parameters.filter(
      (parameter) =>
        parameter.location === location && (parameter.isRequired || location === 'path'),
    );
    const pairs = (
      await Promise.all(
        requiredParameters.map((parameter) => createSampleParameter(context, parameter)),
      )
    ).flat();
    const credentials = createSampleCredentials(operation, location).filter(
      ([name]) => !pairs.some(([other]) => other.toLowerCase() === name.toLowerCase()),
    );
    return [...pairs, ...credentials];
  };
  const variables = new Map(await createPairs('path'));
  const path = fullPath.replace(/\{([^{}]+)\}|[^{]+/g, (text, name?: string) =>
    name === undefined
      ? text.replace(/[^\x21-\x7e]+/g, encodeURI)
      : encodeURIComponent(variables.get(name) || '1').replace(/%(2C|3B|3D)/g, decodeURIComponent),
  );
  const query = new URLSearchParams(await createPairs('query')).toString();
  const cookies = (await createPairs('cookie')).map(
    ([name, text]) => `${name}=${encodeURIComponent(text)}`,
  );
  const body = /^(GET|HEAD)$/.test(method) ? undefined : await createSampleBody(context, content);
  const headers = [
    ...(await createPairs('header')).filter(([name]) => !/^content-type$/i.test(name)).flat(),
    ...(cookies.length > 0 ? ['cookie', cookies.join('; ')] : []),
    ...(body?.headers ?? []),
  ];
  return { method, url: query ? `${path}?${query}` : path, ...body, headers };
}

/**
 * Returns the JSON `body` with the values that violate the request schema replaced. A `REDACTED`
 * placeholder can violate it, for example in a card number with a `pattern`.
 */
export function conformBodyToSchema(
  operation: Operation,
  { body }: MaskedMessage,
): string | undefined {
  const [, media] =
    Object.entries(getRequestContract(operation).content).find(([type]) => isJsonMediaType(type)) ??
    [];
  const document = parseJsonDocument(body ?? '');
  if (!media || !document) return body;
  const schema = convertSchema(operation.specification, media['schema'], 'request');
  return JSON.stringify(generateSample(schema, document) ?? document);
}

async function generateValue(
  context: GenerationContext,
  owner: OpenapiNode,
  rawSchema: unknown,
  subject: string,
): Promise<unknown> {
  const schema = convertSchema(context.specification, rawSchema, 'request');
  const generated = await selectValue(context, { owner, schema, subject }, (value) => ({ value }));
  return generated && ('bytes' in generated ? generated.bytes.toString() : generated.value);
}

async function createSampleParameter(
  context: GenerationContext,
  parameter: OpenapiParameter,
): Promise<NameValuePair[]> {
  const { name, node, schema, style } = parameter;
  const pairs = toPairs(
    parameter,
    await generateValue(context, node, schema, `the parameter ${name}`),
  );
  const prefix = { label: '.', matrix: `;${name}=` }[style] ?? '';
  return pairs.map(([key, text]) => [key, prefix + text]);
}

function toText(value: unknown): string {
  return toOptionalString(value) ?? JSON.stringify(value) ?? '';
}

function toPairs(
  { name, style, explode }: Pick<OpenapiParameter, 'name' | 'style' | 'explode'>,
  value: unknown,
): NameValuePair[] {
  if (style === 'json') return [[name, JSON.stringify(value)]];
  const isExploded = explode && !/^(simple|label|matrix)$/.test(style);
  const delimiter = DELIMITER_BY_STYLE[style] ?? ',';
  if (Array.isArray(value)) {
    const texts = value.map(toText);
    return isExploded ? texts.map((text) => [name, text]) : [[name, texts.join(delimiter)]];
  }
  if (!isRecord(value)) return [[name, toText(value)]];
  const pairs = Object.entries(value).map(([key, propertyValue]): NameValuePair => [
    key,
    toText(propertyValue),
  ]);
  if (style === 'deepObject') return pairs.map(([key, text]) => [`${name}[${key}]`, text]);
  return isExploded ? pairs : [[name, pairs.map((pair) => pair.join(explode ? '=' : ',')).join()]];
}

async function createSampleBody(
  context: GenerationContext,
  content: MediaTypeMap,
): Promise<MaskedMessage | undefined> {
  const types = Object.keys(content);
  const type = types.find(isJsonMediaType) ?? types[0] ?? '';
  const media = content[type];
  if (!media) return undefined;
  const essence = getMediaTypeEssence(type);
  if (!isJsonMediaType(type) && !/^\*|form-(urlencoded|data)$/.test(essence)) {
    const { type: concreteType = type, fields } = (await generateBody(context, content)) ?? {};
    const { base64Body, body = base64Body ? undefined : 'text' } = fields ?? {};
    return { headers: ['content-type', concreteType], body, base64Body };
  }
  const value = (await generateValue(context, media, media['schema'], 'the request body')) ?? {};
  if (!essence.includes('form-') || !isRecord(value)) {
    const concreteType = type.includes('*') ? 'application/json' : type;
    return { headers: ['content-type', concreteType], body: JSON.stringify(value) };
  }
  const fields = Object.entries(value).flatMap(([name, propertyValue]) =>
    toPairs(
      { name, style: isRecord(propertyValue) ? 'json' : 'form', explode: true },
      propertyValue,
    ),
  );
  if (!essence.startsWith('multipart'))
    return { headers: ['content-type', type], body: new URLSearchParams(fields).toString() };
  const parts = fields.map(
    ([name, text]) =>
      `--${MULTIPART_BOUNDARY}\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${text}\r\n`,
  );
  return {
    headers: ['content-type', `${essence}; boundary=${MULTIPART_BOUNDARY}`],
    body: `${parts.join('')}--${MULTIPART_BOUNDARY}--\r\n`,
  };
}
