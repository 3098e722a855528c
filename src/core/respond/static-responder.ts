import { getExactText } from '../../formats/json/exact-json.js';
import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { toRawHeaders } from '../../support/headers.js';
import { getBodyFileName } from '../mapping/response-body.js';
import { createResponse } from './response.js';
import type { MockResponse, Responder } from './response.js';

/** Returns `body`, `jsonBody` or `base64Body` as bytes, in WireMock's order of precedence. */
export function getInlineBody({ body, base64Body, jsonBody }: ResponseDefinition): Buffer {
  if (body !== undefined) return Buffer.from(body);
  if (jsonBody !== undefined) return Buffer.from(getExactText(jsonBody));
  return Buffer.from(base64Body ?? '', 'base64');
}

export function createResponseFromDefinition(
  definition: ResponseDefinition,
  body: Buffer,
): MockResponse {
  return createResponse(
    definition.status ?? 200,
    toRawHeaders(definition.headers),
    body,
    definition.statusMessage,
  );
}

/** The responder caches its response, and rebuilds it only when the body file changes. */
export function createStaticResponder(definition: ResponseDefinition): Responder {
  const bodyFileName = getBodyFileName(definition);
  let cachedBody: Buffer | undefined;
  let cachedResponse: MockResponse | undefined;
  return (context) => {
    const currentBody =
      bodyFileName === undefined
        ? (cachedBody ?? getInlineBody(definition))
        : context.bodyFiles.readBodyFile(bodyFileName);
    if (!cachedResponse || currentBody !== cachedBody)
      cachedResponse = {
        ...createResponseFromDefinition(definition, currentBody),
        isBodyShared: true,
      };
    cachedBody = currentBody;
    return cachedResponse;
  };
}
