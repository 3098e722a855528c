import type { TemplateValue } from '../../../formats/handlebars/values.js';
import type { HeaderValues, RequestPattern } from '../../../formats/wiremock/types.js';
import { isMockwrightError, MockwrightError } from '../../../support/errors.js';
import { sanitizeHeaderValue, toHeaderPairs, toRawHeaders } from '../../../support/headers.js';
import type { ResponderContext } from '../response.js';
import { compileTemplate } from './compile-template.js';
import type { CompiledTemplate } from './compile-template.js';
import { toTemplateValue } from './json-values.js';
import { compilePathTemplate, RequestModel } from './request-model.js';

const INLINE_ERROR_ADVICE =
  'As in WireMock, the helper rendered "[ERROR: …]" as its value. Correct the request or the template.';

/**
 * Compiles `source` on its first render. Errors name `fieldName`, which is a field path or a file
 * path.
 */
export function compileFieldTemplate(fieldName: string, source: string): CompiledTemplate {
  if (!source.includes('{{')) return () => source;
  let template: CompiledTemplate | undefined;
  const describeError = ({ message }: Error): string =>
    `The template in ${fieldName} failed at ${message}`;
  const onInlineError = (error: Error, context: ResponderContext): void =>
    context.reportError(new MockwrightError(`${describeError(error)}\n${INLINE_ERROR_ADVICE}`));
  return (model, context) => {
    try {
      return (template ??= compileTemplate(source, { onInlineError }))(model, context);
    } catch (error) {
      if (!isMockwrightError(error)) throw error;
      throw new MockwrightError(describeError(error));
    }
  };
}

export function compileHeaderTemplates(
  fieldName: string,
  headers: HeaderValues | undefined,
): (model: TemplateValue, context: ResponderContext) => string[] {
  const templates = toHeaderPairs(toRawHeaders(headers)).map(
    ([name, value]) => [name, compileFieldTemplate(`${fieldName}.${name}`, value)] as const,
  );
  return (model, context) => {
    const renderedHeaders: string[] = [];
    for (const [name, template] of templates) {
      renderedHeaders.push(name, sanitizeHeaderValue(template(model, context)));
    }
    return renderedHeaders;
  };
}

/**
 * Returns a function that builds a template's root model: the request under `requestKey`, and
 * `parameters`.
 */
export function createModelBuilder(
  requestKey: 'request' | 'originalRequest',
  pattern: RequestPattern,
  parameters: object = {},
): (context: ResponderContext) => TemplateValue {
  const pathTemplate = compilePathTemplate(pattern);
  const templateParameters = toTemplateValue(parameters);
  return (context) =>
    new Map<string, TemplateValue>()
      .set(requestKey, new RequestModel(context, pathTemplate))
      .set('parameters', templateParameters);
}
