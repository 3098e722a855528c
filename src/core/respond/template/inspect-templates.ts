import { getSpanLine, TemplateError } from '../../../formats/handlebars/syntax.js';
import { getExactText } from '../../../formats/json/exact-json.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { isRecord, toArray } from '../../../support/objects.js';
import { describeFieldError, isFieldError } from '../../../support/validation.js';
import type { FieldPath } from '../../../support/validation.js';
import { getBodyFileName } from '../../mapping/response-body.js';
import { findUnknownExtensions, isTemplated, listWebhookActions } from '../extensions.js';
import type { LocatedAction, TemplatingMode } from '../extensions.js';
import { parseWebhookParameters } from '../webhook.js';
import { compileTemplate } from './compile-template.js';
import { findHelper, getBareNameRule } from './helpers/index.js';
import { RANDOM_TYPES } from './helpers/random.js';
import { containsTemplateTags } from './templated-response.js';

export interface TemplateDiagnostic {
  /** Every kind except `not-rendered` and `random-type` makes a matching request fail. */
  kind:
    | 'syntax'
    | 'unknown-helper'
    | 'unknown-transformer'
    | 'unknown-extension'
    | 'invalid-webhook'
    | 'random-type'
    | 'not-rendered';
  /** The path of the field within the mapping. */
  path: FieldPath;
  message: string;
  /** Set if the diagnostic is in a body file: its name in `__files`, and the line number. */
  bodyFile?: { name: string; line: number };
}

interface TemplateSource {
  path: FieldPath;
  text: string;
  bodyFileName?: string;
}

/**
 * Returns the diagnostics for the templates and extensions of a valid `mapping`, without rendering.
 * `readBodyFile` must return `undefined` for a file that it cannot read.
 */
export function inspectTemplates(
  mapping: StubMapping,
  templating: TemplatingMode,
  readBodyFile: (name: string) => Buffer | undefined = () => undefined,
): TemplateDiagnostic[] {
  const sources = collectResponseSources(mapping, readBodyFile);
  const inspectSource = isTemplated(mapping, templating)
    ? findCompileDiagnostics
    : findUnrenderedTags;
  return [
    ...findUnknownExtensions(mapping),
    ...sources.flatMap(inspectSource),
    ...listWebhookActions(mapping).flatMap(findWebhookDiagnostics),
  ];
}

function collectResponseSources(
  { response }: StubMapping,
  readBodyFile: (name: string) => Buffer | undefined,
): TemplateSource[] {
  const { jsonBody, transformerParameters } = response;
  const bodyFileName = getBodyFileName(response);
  const fields = [
    'body',
    'bodyFileName',
    'headers',
    'proxyBaseUrl',
    'additionalProxyRequestHeaders',
  ];
  const sources = collectFieldSources(response, fields, ['response']);
  if (jsonBody !== undefined) {
    sources.push({ path: ['response', 'jsonBody'], text: getExactText(jsonBody) });
  }
  const isFileTemplatingDisabled = transformerParameters?.['disableBodyFileTemplating'] === true;
  if (bodyFileName === undefined || bodyFileName.includes('{{') || isFileTemplatingDisabled)
    return sources;
  const bytes = readBodyFile(bodyFileName);
  if (!bytes || !containsTemplateTags(bytes)) return sources;
  return [...sources, { path: ['response', 'bodyFileName'], text: bytes.toString(), bodyFileName }];
}

function collectFieldSources(
  record: object,
  fields: readonly string[],
  parentPath: FieldPath,
): TemplateSource[] {
  return fields.flatMap((field) => {
    const value: unknown = Reflect.get(record, field);
    const path = [...parentPath, field];
    if (isRecord(value)) return collectFieldSources(value, Object.keys(value), path);
    return toArray(value).flatMap((text) => (typeof text === 'string' ? [{ path, text }] : []));
  });
}

function createDiagnostic(
  { path, bodyFileName }: TemplateSource,
  kind: TemplateDiagnostic['kind'],
  { message, span }: TemplateError,
): TemplateDiagnostic {
  if (bodyFileName === undefined) return { kind, path, message };
  return { kind, path, message, bodyFile: { name: bodyFileName, line: getSpanLine(span) } };
}

function findCompileDiagnostics(source: TemplateSource): TemplateDiagnostic[] {
  const diagnostics: TemplateDiagnostic[] = [];
  try {
    compileTemplate(source.text, {
      onUnknownHelper: (error) =>
        diagnostics.push(createDiagnostic(source, 'unknown-helper', error)),
    });
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    diagnostics.push(createDiagnostic(source, 'syntax', error));
  }
  return [...diagnostics, ...findUnknownRandomTypes(source)];
}

/**
 * As in WireMock, an unknown `type` also generates quotes and backslashes, which intermittently
 * corrupt a JSON body.
 */
function findUnknownRandomTypes(source: TemplateSource): TemplateDiagnostic[] {
  const { text } = source;
  const calls = text.matchAll(/(?<=[{(~]\s{0,9})randomValue\s[^{}()]{0,99}?\btype=['"](\w*)['"]/g);
  return [...calls].flatMap(({ 0: call, 1: type = '', index }) => {
    if (RANDOM_TYPES.includes(type)) return [];
    const error = new TemplateError(
      { source: text, start: index, end: index + call.length },
      `there is no type "${type}", so it generates any printable ASCII character, including quotes. Use one of: ${RANDOM_TYPES.join(', ')}.`,
    );
    return createDiagnostic(source, 'random-type', error);
  });
}

/**
 * A body may contain the placeholders of other systems, so only tags with a name that
 * templates define are reported.
 */
function findUnrenderedTags(source: TemplateSource): TemplateDiagnostic[] {
  const { text } = source;
  for (const { 0: tag, 1: name = '', index } of text.matchAll(
    /\{\{[{~#\s]{0,9}(\w+)\b[^{}]*\}\}/g,
  )) {
    const isValueOnly = getBareNameRule(name) === 'value' && !/\w\s+[^\s}~]/.test(tag);
    if (!/^(request|parameters)$/.test(name) && (isValueOnly || !findHelper(name))) continue;
    const error = new TemplateError(
      { source: text, start: index, end: index + tag.length },
      'the tag is sent unrendered. Add "transformers": ["response-template"], or set templating to "all".',
    );
    return [createDiagnostic(source, 'not-rendered', error)];
  }
  return [];
}

function findWebhookDiagnostics(action: LocatedAction): TemplateDiagnostic[] {
  const { parametersPath } = action;
  try {
    const fields = ['url', 'method', 'headers', 'body'];
    return collectFieldSources(parseWebhookParameters(action), fields, parametersPath).flatMap(
      findCompileDiagnostics,
    );
  } catch (error) {
    if (!isFieldError(error)) throw error;
    return [{ kind: 'invalid-webhook', path: error.path, message: describeFieldError(error) }];
  }
}
