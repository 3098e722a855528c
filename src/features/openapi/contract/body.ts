import { formatContent } from '../../../core/match/difference.js';
import { isTooDeep } from '../../../formats/lazy-parsed-value.js';
import type { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { parseEncodedParameters, parseParameters } from '../../../formats/url-encoding.js';
import { getMediaTypeEssence, isJsonMediaType } from '../../../support/media-types.js';
import type { MediaTypeMap } from '../message-contracts.js';
import { convertSchema } from '../schema/convert.js';
import type { MessageDirection } from '../schema/convert.js';
import { allowsType, flattenCombinators } from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';
import { toNode, toOptionalString } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';
import { deserializeForm } from './deserialize-parameter.js';
import type { SerializationStyle, TextFields } from './deserialize-parameter.js';
import { isXmlMediaType, selectMediaTypes } from './media-types.js';
import { checkSequentialBody, isSequentialMediaType } from './sequential-body.js';
import { findSchemaViolations, findValueViolations } from './violation.js';
import type { ContractViolation } from './violation.js';
import { findXmlSyntaxError } from './xml-syntax.js';

export interface ContractMessage {
  direction: MessageDirection;
  /** Empty if the message has no `Content-Type` header. */
  contentType: string;
  /** `undefined` if the body is unknown, as for a stream or a template. */
  body: LazyParsedValue | undefined;
  /** The text of each part of a multipart form. */
  parts?: TextFields | undefined;
}

/** Validates a message that has a body against the documented media types in `content`. */
export function checkBody(
  specification: Specification,
  content: MediaTypeMap,
  message: ContractMessage,
): ContractViolation[] {
  const { direction, contentType, body } = message;
  const types = Object.keys(content);
  if (types.length === 0) return [];
  const documentedTypes = contentType.trim()
    ? selectMediaTypes(types, contentType, direction === 'response')
    : inferMediaTypes(types, body);
  if (documentedTypes.length === 0) {
    const received = JSON.stringify(contentType);
    return [{ field: `${direction} header content-type`, expected: types.join(' or '), received }];
  }
  if (!body) return [];
  return documentedTypes
    .map((type) =>
      checkContent(specification, content[type] ?? {}, {
        ...message,
        contentType: contentType.trim() || type,
        body,
        field: `${direction} body`,
      }),
    )
    .reduce((closest, violations) => (violations.length < closest.length ? violations : closest));
}

/** Validates `body` against one Media Type Object. `field` is the prefix of each violation's field. */
export function checkContent(
  specification: Specification,
  media: OpenapiNode,
  {
    direction,
    contentType,
    body,
    parts,
    field,
  }: ContractMessage & { body: LazyParsedValue; field: string },
): ContractViolation[] {
  const type = getMediaTypeEssence(contentType);
  if (isSequentialMediaType(type))
    return checkSequentialBody(specification, media, {
      direction,
      mediaType: type,
      text: body.text,
    });
  const schema = convertSchema(specification, media['schema'], direction);
  const isJson = isJsonMediaType(type) || (type === '*/*' && isStructured(schema));
  if (
    (isJson || isXmlMediaType(type)) &&
    flattenCombinators(schema).some(({ formatHint }) => formatHint === 'binary')
  )
    return [];
  if (isJson) {
    const value = parseStrictly(body);
    if (value === undefined) {
      const { json } = body;
      const received =
        'errorMessage' in json && isTooDeep(json) ? json.errorMessage : formatContent(body);
      return [{ field, expected: 'JSON', received }];
    }
    return findValueViolations(specification, value, schema, `${field} $`);
  }
  if (isXmlMediaType(type)) {
    const syntaxError = findXmlSyntaxError(body.text);
    return syntaxError
      ? [
          {
            field,
            expected: `well-formed XML, but it is ${syntaxError}`,
            received: formatContent(body),
          },
        ]
      : [];
  }
  const isForm = type === 'application/x-www-form-urlencoded';
  const fields = isForm ? parseParameters(body.text) : parts;
  if (fields && isStructured(schema)) {
    const encodedFields =
      isForm && /%2c/i.test(body.text) ? parseEncodedParameters(body.text) : undefined;
    const value = deserializeForm(fields, schema, (name) => ({
      ...getFieldEncoding(media, name),
      encodedTexts: encodedFields?.get(name),
    }));
    const isChecked = (name: string): boolean =>
      !fields.has(name) || !/xml/i.test(getFieldContentType(media, name));
    return findValueViolations(specification, value, schema, `${field} $`, isChecked);
  }
  const isText = type === 'text/plain' && schema.type?.join() === 'string';
  return isText ? findSchemaViolations(body.text, schema, field) : [];
}

/**
 * Returns `undefined` unless the body is strict JSON. The matchers accept comments and single
 * quotes, as WireMock does, but a real API would reject them.
 */
function parseStrictly({ json, text }: LazyParsedValue): unknown {
  return 'source' in json && json.source === text ? json.value : undefined;
}

function isStructured(schema: Schema): boolean {
  return (
    allowsType(schema, 'array') || flattenCombinators(schema).some(({ properties }) => properties)
  );
}

/** Returns the likely entries of `types` for a message without `Content-Type`, as a mapping often is. */
function inferMediaTypes(types: readonly string[], body: LazyParsedValue | undefined): string[] {
  const { json = [], other = [] } = Object.groupBy(types, (type) =>
    isJsonMediaType(type) ? 'json' : 'other',
  );
  const looksLikeJson = other.length === 0 || !body || parseStrictly(body) !== undefined;
  return looksLikeJson && json.length > 0 ? json : other;
}

function getFieldContentType(media: OpenapiNode, name: string): string {
  return toOptionalString(toNode(toNode(media['encoding'])[name])['contentType']) ?? '';
}

function getFieldEncoding(media: OpenapiNode, name: string): Partial<SerializationStyle> {
  const { style, explode } = toNode(toNode(media['encoding'])[name]);
  return {
    isJson: isJsonMediaType(getFieldContentType(media, name)),
    ...(typeof style === 'string' && { style, explode: style === 'form' }),
    ...(typeof explode === 'boolean' && { explode }),
  };
}
