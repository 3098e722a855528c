import type { MockRequest } from '../../../core/match/mock-request.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { toHeaderPairs } from '../../../support/headers.js';
import { createStableId } from '../../../support/ids.js';
import { parseJsonFields } from '../../../support/json.js';

const KEY_HEADER_PATTERN = /idempoten|^(paypal|repeatability)-request-id$|^if-match$/i;
/** A field of a JSON body, a form or a query, with its value in the group. */
const KEY_FIELD_PATTERN =
  /(?:idempoten[\w-]*|client_?(?:request_?)?token|deduplication_?id)(?:"\s*:\s*"|=)([^"&]+)/i;
const IDENTIFIER_SEGMENT_PATTERN = /^(\d+|(?=.*\d)[\w-]{8,})$/;

export interface RequestIdentity {
  /** Equal for the attempts of one request. It excludes the idempotency key. */
  signature: string;
  idempotencyKey: string | undefined;
}

export function getRequestIdentity(request: MockRequest): RequestIdentity {
  const boundary = /boundary="?([^";]+)/.exec(request.contentType)?.[1];
  const body = request.body?.text ?? '';
  const text = `${request.method} ${request.url}&${boundary ? body.replaceAll(boundary, '') : body}`;
  const keyHeader = toHeaderPairs(request.rawHeaders).find(([name]) =>
    KEY_HEADER_PATTERN.test(name),
  );
  return {
    signature: createStableId(text.replace(KEY_FIELD_PATTERN, '')),
    idempotencyKey: keyHeader?.[1] ?? KEY_FIELD_PATTERN.exec(text)?.[1],
  };
}

/** A GraphQL query, a search and a request for an OAuth token use POST and change nothing. */
export function isWriteRequest(request: MockRequest): boolean {
  if (request.method !== 'POST') return ['PUT', 'PATCH', 'DELETE'].includes(request.method);
  if (/[/:_]search$/.test(request.path)) return false;
  const { query, grant_type: jsonGrantType } = parseJsonFields(request.body?.text ?? '');
  if ((request.form.get('grant_type')?.[0] ?? jsonGrantType) === 'client_credentials') return false;
  const isGraphql = typeof query === 'string' && query.includes('{');
  return !isGraphql || /\bmutation\b/.test(query);
}

/** Names the operation of a request that no document describes, after the route of its `stub`. */
export function inferOperationName({ method, path }: MockRequest, stub: Stub | undefined): string {
  const { urlPathTemplate, urlPath, url } = stub?.mapping.request ?? {};
  // A template with a wildcard or with no literal segment matches several operations.
  if (urlPathTemplate && !urlPathTemplate.includes('*') && /\/[^/{]/.test(urlPathTemplate))
    return `${method} ${urlPathTemplate}`;
  if (urlPath !== undefined || url !== undefined) return `${method} ${path}`;
  let parameterCount = 0;
  const segments = path
    .split('/')
    .map((segment) =>
      IDENTIFIER_SEGMENT_PATTERN.test(segment)
        ? `{id${++parameterCount > 1 ? parameterCount : ''}}`
        : segment,
    );
  return `${method} ${segments.join('/')}`;
}
