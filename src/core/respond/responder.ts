import type { ResponseDefinition, StubMapping } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import { sanitizeHeaderValue } from '../../support/headers.js';
import { mapValues, toArray } from '../../support/objects.js';
import { withDribble } from './dribble.js';
import { findUnknownExtensions, isTemplated, listWebhookActions } from './extensions.js';
import type { TemplatingMode } from './extensions.js';
import { loadTemplating } from './load-templating.js';
import { proxyRequest } from './proxy.js';
import type { Responder } from './response.js';
import { createStaticResponder } from './static-responder.js';
import { createStreamResponder } from './stream.js';

export type { TemplatingMode };

/** Called on a mapping's first request. The responder applies no delay; `processExchange` does. */
export function compileResponder(mapping: StubMapping, templating: TemplatingMode): Responder {
  const [unknownExtension] = findUnknownExtensions(mapping);
  if (unknownExtension) throw new MockwrightError(unknownExtension.message, 'unsupported');
  const { chunkedDribbleDelay } = mapping.response;
  // An invalid header value is an error in a builder stub, but WireMock's format allows it, so it
  // is sanitized.
  const sanitizedMapping = templating === 'never' ? mapping : sanitizeResponseHeaders(mapping);
  let respond = createBaseResponder(sanitizedMapping, templating);
  if (chunkedDribbleDelay) {
    respond = withDribble(respond, chunkedDribbleDelay);
  }
  if (listWebhookActions(mapping).length === 0) return respond;
  const { withWebhooks } = loadTemplating();
  return withWebhooks(respond, mapping);
}

function sanitizeResponseHeaders(mapping: StubMapping): StubMapping {
  const { response } = mapping;
  if (!response.headers) return mapping;
  const headers = mapValues(response.headers, (values) =>
    toArray(values).map((value) => (value.includes('{{') ? value : sanitizeHeaderValue(value))),
  );
  return { ...mapping, response: { ...response, headers } };
}

function createBaseResponder(mapping: StubMapping, templating: TemplatingMode): Responder {
  const { response } = mapping;
  const { fault, proxyBaseUrl } = response;
  if (fault) return () => ({ fault });
  if (response.stream) {
    return createStreamResponder(
      mapping,
      isTemplated(mapping, templating) && mayContainTemplateTags(response),
    );
  }
  if (isTemplated(mapping, templating) && mayContainTemplateTags(response)) {
    const { createTemplatedResponder } = loadTemplating();
    return createTemplatedResponder(mapping);
  }
  if (proxyBaseUrl !== undefined) {
    return (context) => proxyRequest(context, { ...response, proxyBaseUrl });
  }
  return createStaticResponder(response);
}

function mayContainTemplateTags(response: ResponseDefinition): boolean {
  return response.bodyFileName !== undefined || JSON.stringify(response).includes('{{');
}
