import { isUtf8 } from 'node:buffer';
import { loadTemplating } from '../../core/respond/load-templating.js';
import type { BodyFileReader } from '../../core/respond/response.js';
import type { TemplateValue } from '../../formats/handlebars/values.js';
import { getExactText } from '../../formats/json/exact-json.js';
import type { MessageBody } from '../../formats/wiremock/message-mapping.js';
import type { RequestPattern } from '../../formats/wiremock/types.js';
import { FieldError, formatPath } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import type { Frame } from './frame.js';
import type { ActionContext } from './message-stub.js';

type Entity = Exclude<MessageBody, string>;

function toEntity(body: MessageBody): Entity {
  return typeof body === 'string' ? { data: body } : body;
}

function isBinaryEntity({ format, encoding, base64Data }: Entity): boolean {
  const declaredFormat = format ?? encoding;
  return declaredFormat === undefined ? base64Data !== undefined : /^binary$/i.test(declaredFormat);
}

function getInlineBytes({ data, base64Data }: Entity): Buffer {
  if (data === undefined) return Buffer.from(base64Data ?? '', 'base64');
  return Buffer.from(typeof data === 'string' ? data : getExactText(data));
}

/** Bytes that are not UTF-8 are always binary, because a client closes the connection on such text. */
function createFrame(entity: Entity, data: Buffer): Frame {
  return { data, isBinary: isBinaryEntity(entity) || !isUtf8(data) };
}

/** Returns the template source of `body`. As in WireMock, a file or binary data is no template. */
export function getBodyTemplate(body: MessageBody): string | undefined {
  const entity = toEntity(body);
  const { data, isBinary } = createFrame(entity, getInlineBytes(entity));
  return !isBinary && data.includes('{{') ? data.toString() : undefined;
}

/** Returns a function that reads `body` without rendering it. Throws a `FieldError` for an invalid one. */
export function compileStaticBody(
  body: MessageBody,
  fieldPath: FieldPath,
): (bodyFiles: BodyFileReader) => Frame {
  const entity = toEntity(body);
  const { data, base64Data, filePath } = entity;
  if ([data, base64Data, filePath].filter((field) => field !== undefined).length !== 1)
    throw new FieldError(
      fieldPath,
      'must have exactly one of "data", "base64Data" and "filePath".',
    );
  if (filePath !== undefined)
    return (bodyFiles) => createFrame(entity, bodyFiles.readBodyFile(filePath));
  const frame = createFrame(entity, getInlineBytes(entity));
  return () => frame;
}

/** `pattern` names the variables of `request.path`, and `parameters` is the model's `parameters`. */
export function compileBody(
  body: MessageBody,
  fieldPath: FieldPath,
  pattern: RequestPattern,
  parameters: object | undefined,
): (context: ActionContext) => Frame {
  const readBody = compileStaticBody(body, fieldPath);
  const source = getBodyTemplate(body);
  if (source === undefined) return ({ bodyFiles }) => readBody(bodyFiles);
  const { compileFieldTemplate, createModelBuilder } = loadTemplating();
  const template = compileFieldTemplate(formatPath(fieldPath), source);
  const buildModel = createModelBuilder('request', pattern, parameters);
  return (context) => {
    const model = buildModel(context) as Map<string, TemplateValue>;
    if (context.message) model.set('message', new Map([['body', context.message.content.text]]));
    return { data: Buffer.from(template(model, context)), isBinary: false };
  };
}
