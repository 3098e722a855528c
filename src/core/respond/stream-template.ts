import type { TemplateValue } from '../../formats/handlebars/values.js';
import type { StreamDefinition } from '../../formats/wiremock/stream.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { isRecord, mapValues } from '../../support/objects.js';
import { formatPath } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import type { Responder, ResponderContext } from './response.js';
import { createStaticStreamResponder } from './stream.js';
import {
  compileFieldTemplate,
  compileHeaderTemplates,
  createModelBuilder,
} from './template/field-template.js';

type ValueRenderer = (model: TemplateValue, context: ResponderContext) => unknown;

/**
 * Renders each string before encoding it, so request data cannot corrupt the JSON or the event
 * framing.
 */
export function createTemplatedStreamResponder({ request, response }: StubMapping): Responder {
  const buildModel = createModelBuilder('request', request, response.transformerParameters);
  const renderHeaders = compileHeaderTemplates('response.headers', response.headers);
  const render = compileValueTemplate(response.stream, ['response', 'stream']);
  return (context) => {
    const model = buildModel(context);
    const stream = render(model, context) as StreamDefinition;
    return createStaticStreamResponder(
      { ...response, stream },
      renderHeaders(model, context),
      false,
    )(context);
  };
}

function compileValueTemplate(value: unknown, path: FieldPath): ValueRenderer {
  if (typeof value === 'string') return compileFieldTemplate(formatPath(path), value);
  if (Array.isArray(value)) {
    const itemRenderers = value.map((item, index) => compileValueTemplate(item, [...path, index]));
    return (model, context) => itemRenderers.map((render) => render(model, context));
  }
  // An object without a template tag is returned uncopied, which preserves the source text of its
  // numbers.
  if (!isRecord(value) || !JSON.stringify(value).includes('{{')) return () => value;
  const fieldRenderers = mapValues(value, (fieldValue, key) =>
    compileValueTemplate(fieldValue, [...path, key]),
  );
  return (model, context) => mapValues(fieldRenderers, (render) => render(model, context));
}
