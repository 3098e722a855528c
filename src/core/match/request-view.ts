import { percentDecode } from '../../formats/url-encoding.js';
import { toHeaderRecord } from '../../support/headers.js';
import { mapValues, toOneOrMany } from '../../support/objects.js';
import type { RequestView, StubRequest } from '../mapping/request-match.js';
import { detectGraphqlOperation } from './detect-graphql-operation.js';
import { getFormFields, listFormFiles } from './form-fields.js';
import { decodePath } from './method-and-url-matchers.js';
import type { MockRequest } from './mock-request.js';
import { PathTemplate } from './path-template.js';

/** A request as plain data, for tests to read and compare. */
export function createRequestView(request: MockRequest): RequestView {
  const { method, origin, url, path, body, rawBody } = request;
  const graphql = detectGraphqlOperation(request);
  return {
    method,
    origin,
    url,
    path,
    query: toOneOrMany(request.query),
    headers: toHeaderRecord(request.rawHeaders),
    cookies: toOneOrMany(request.cookies),
    form: toOneOrMany(getFormFields(request)),
    files: listFormFiles(request),
    bytes: body?.bytes ?? rawBody,
    rawBytes: rawBody,
    text: body?.text ?? '',
    json: body?.json.value,
    ...(graphql && { graphql }),
  };
}

/** Returns a function that creates a view with the decoded `{parameters}` of `pathTemplate`. */
export function createStubRequestFactory(
  pathTemplate: string,
): (request: MockRequest) => StubRequest {
  const template = new PathTemplate(decodePath(pathTemplate));
  return (request) => {
    const params = mapValues(template.extractVariables(decodePath(request.path)) ?? {}, (value) =>
      value.replace(/%(25|2F|7B|7D)/g, percentDecode),
    );
    return Object.assign(createRequestView(request), { params });
  };
}
