import type { ResponseDefinition } from '../../../formats/wiremock/types.js';
import { HTTP_TOKEN } from '../../../support/headers.js';
import { isRecord } from '../../../support/objects.js';
import { percentEncode } from '../../../support/urls.js';
import { FRAMING_HEADER, isBodyForbidden } from '../contract/response.js';
import { getResponseContract } from '../message-contracts.js';
import type { OpenapiParameter } from '../message-contracts.js';
import type { Operation } from '../operation.js';
import { convertSchema } from '../schema/convert.js';
import { generateBody } from './body.js';
import { hasExample, selectValue } from './examples.js';
import type { GenerationContext } from './examples.js';
import { toExactJson } from './long-integers.js';

/**
 * Generates the response for `status`. `key` is its entry in `operation.statuses`, and `mediaType`
 * a key of its `content`, which defaults to JSON.
 */
export async function generateResponse(
  context: GenerationContext,
  operation: Operation,
  key: string,
  status: number,
  mediaType?: string,
): Promise<ResponseDefinition> {
  const { headers, content } = getResponseContract(operation, key);
  const body = isBodyForbidden(operation.method, status)
    ? undefined
    : await generateBody(
        context,
        mediaType === undefined ? content : { [mediaType]: content[mediaType] ?? {} },
      );
  const entries: [string, string][] = body ? [['Content-Type', body.type]] : [];
  for (const header of headers) {
    const value = await generateHeaderValue(context, header);
    if (value !== undefined) entries.push([header.name, value]);
  }
  return {
    status,
    ...(entries.length > 0 && { headers: Object.fromEntries(entries) }),
    ...body?.fields,
  };
}

async function generateHeaderValue(
  context: GenerationContext,
  header: OpenapiParameter,
): Promise<string | undefined> {
  const { name, node: owner, isRequired } = header;
  if (FRAMING_HEADER.test(name) || !HTTP_TOKEN.test(name)) return undefined;
  const schema = convertSchema(context.specification, header.schema, 'response');
  // A client would follow a constant `Link` or cursor to the next page forever, or wait for the example's
  // `Retry-After`.
  const canStallClient = /^(link|retry-after)$|next-?(page|cursor|token|link)|continuation/i.test(
    name,
  );
  const isInformative = hasExample(owner) || schema.examples?.length || /^location$/i.test(name);
  if (!isRequired && (canStallClient || !isInformative)) return undefined;
  const subject = `the header ${name}`;
  const selected = await selectValue(context, { owner, schema, subject }, (example) =>
    typeof example === 'object' || schema.type?.join() !== 'string'
      ? { value: example }
      : { value: typeof example === 'string' ? example : toExactJson(context, example) },
  );
  if (!selected) return undefined;
  const text =
    'bytes' in selected
      ? selected.bytes.toString()
      : serializeHeaderValue(context, selected.value, header);
  return (/^link$/i.test(name) ? text.replace(/(rel="?)next\b/gi, '$1last') : text)
    .trim()
    .replace(/\s*[\r\n]\s*/g, ' ')
    .replace(/[^\x20-\x7e]+/g, percentEncode);
}

function serializeHeaderValue(
  context: GenerationContext,
  value: unknown,
  { style, explode }: OpenapiParameter,
): string {
  const serializePart = (part: unknown): string =>
    typeof part === 'string' ? part : toExactJson(context, part);
  if (style === 'json') return toExactJson(context, value);
  if (Array.isArray(value)) return value.map(serializePart).join(',');
  if (!isRecord(value)) return serializePart(value);
  const pairs = Object.entries(value).map(([name, part]) => [name, serializePart(part)]);
  return pairs.map((pair) => pair.join(explode ? '=' : ',')).join(',') || 'string';
}
