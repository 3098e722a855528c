import { isUtf8 } from 'node:buffer';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { getExactText } from '../../../formats/json/exact-json.js';
import type {
  HeaderValues,
  ResponseDefinition,
  StubMapping,
} from '../../../formats/wiremock/types.js';
import { getErrorMessage, MockwrightError } from '../../../support/errors.js';
import { toHeaderPairs } from '../../../support/headers.js';
import type { RawHeaders } from '../../../support/headers.js';
import { getBodyFileName } from '../../mapping/response-body.js';
import { proxyRequest } from '../proxy.js';
import { createResponse } from '../response.js';
import type { Responder, ResponderContext } from '../response.js';
import { getInlineBody } from '../static-responder.js';
import type { CompiledTemplate } from './compile-template.js';
import {
  compileFieldTemplate,
  compileHeaderTemplates,
  createModelBuilder,
} from './field-template.js';
import { ResponseChanges } from './response-changes.js';

/** `isBodyShared` is true if other responses reference the same `bytes`. */
type BodyTemplate = (
  model: TemplateValue,
  context: ResponderContext,
) => { bytes: Buffer; isBodyShared: boolean };

export function createTemplatedResponder({ request, response }: StubMapping): Responder {
  const buildModel = createModelBuilder('request', request, response.transformerParameters);
  if (response.proxyBaseUrl !== undefined)
    return createTemplatedProxyResponder(response, buildModel);
  const renderHeaders = compileHeaderTemplates('response.headers', response.headers);
  const renderBody = compileBodyTemplate(response);
  const { status = 200, statusMessage } = response;
  return (context) => {
    const model = buildModel(context);
    const changes = new ResponseChanges();
    const [{ bytes, isBodyShared }, headers] = changes.collect(
      () => [renderBody(model, context), renderHeaders(model, context)] as const,
    );
    const renderedResponse = createResponse(
      changes.status ?? status,
      changes.applyToHeaders(headers),
      bytes,
      changes.status === undefined ? statusMessage : undefined,
    );
    return isBodyShared ? { ...renderedResponse, isBodyShared } : renderedResponse;
  };
}

function compileBodyTemplate(response: ResponseDefinition): BodyTemplate {
  const { body, jsonBody } = response;
  const bodyFileName = getBodyFileName(response);
  if (bodyFileName !== undefined) return compileFileTemplate(bodyFileName, response);
  const bytes = getInlineBody(response);
  const isJson = body === undefined;
  if ((isJson && jsonBody === undefined) || !bytes.includes('{{')) {
    return () => ({ bytes, isBodyShared: true });
  }
  const template = isJson
    ? compileJsonTemplate(jsonBody)
    : compileFieldTemplate('response.body', body);
  return (model, context) => ({
    bytes: Buffer.from(template(model, context)),
    isBodyShared: false,
  });
}

function compileJsonTemplate(jsonBody: unknown): CompiledTemplate {
  const template = compileFieldTemplate('response.jsonBody', getExactText(jsonBody));
  return (model, context) => {
    const text = template(model, context);
    try {
      JSON.parse(text);
    } catch (error) {
      throw new MockwrightError(
        `The template in response.jsonBody did not render valid JSON: ${getErrorMessage(error)}. To insert text with quotes or line breaks, use "body" and the toJson helper.`,
      );
    }
    return text;
  };
}

/**
 * `readBodyFile` returns the same `Buffer` until the file changes. A file with no tag maps to
 * `undefined`.
 */
const templatesByFileContent = new WeakMap<Buffer, CompiledTemplate | undefined>();

export function containsTemplateTags(bytes: Buffer): boolean {
  return bytes.includes('{{') && isUtf8(bytes);
}

function compileFileTemplate(bodyFileName: string, response: ResponseDefinition): BodyTemplate {
  const nameTemplate = compileFieldTemplate('response.bodyFileName', bodyFileName);
  const isFileTemplatingDisabled =
    response.transformerParameters?.['disableBodyFileTemplating'] === true;
  return (model, context) => {
    const name = nameTemplate(model, context);
    const bytes = context.bodyFiles.readBodyFile(name);
    if (isFileTemplatingDisabled) return { bytes, isBodyShared: true };
    const template = templatesByFileContent.getOrInsertComputed(bytes, () =>
      containsTemplateTags(bytes)
        ? compileFieldTemplate(`__files/${name}`, bytes.toString())
        : undefined,
    );
    return {
      bytes: template ? Buffer.from(template(model, context)) : bytes,
      isBodyShared: !template,
    };
  };
}

function createTemplatedProxyResponder(
  response: ResponseDefinition,
  buildModel: (context: ResponderContext) => TemplateValue,
): Responder {
  const renderBaseUrl = compileFieldTemplate('response.proxyBaseUrl', response.proxyBaseUrl ?? '');
  const headers = compileHeaderTemplates('response.headers', response.headers);
  const renderAdditionalHeaders = compileHeaderTemplates(
    'response.additionalProxyRequestHeaders',
    response.additionalProxyRequestHeaders,
  );
  return (context) => {
    const model = buildModel(context);
    return proxyRequest(context, {
      ...response,
      proxyBaseUrl: renderBaseUrl(model, context),
      headers: groupHeadersByName(headers(model, context)),
      additionalProxyRequestHeaders: groupHeadersByName(renderAdditionalHeaders(model, context)),
    });
  };
}

function groupHeadersByName(headers: RawHeaders): HeaderValues {
  const groups = new Map<string, string[]>();
  for (const [name, value] of toHeaderPairs(headers)) groups.getOrInsert(name, []).push(value);
  return Object.fromEntries(groups);
}
