import { decompress } from '../../../formats/compression.js';
import { getCharset, LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { getContentType, getHeaderValues } from '../../../support/headers.js';
import type { RawHeaders } from '../../../support/headers.js';
import { getResponseContract } from '../message-contracts.js';
import type { MediaTypeMap } from '../message-contracts.js';
import { getStatusKey } from '../operation.js';
import type { Operation } from '../operation.js';
import { checkBody } from './body.js';
import { checkParameter, getHeaderFields } from './request.js';
import { isSequentialMediaType } from './sequential-body.js';
import { createMissingViolation } from './violation.js';
import type { ContractViolation } from './violation.js';

export interface ContractResponse {
  status: number;
  /** `undefined` if the headers are unknown, as for a template. */
  headers: RawHeaders | undefined;
  /** `undefined` if the body is unknown, as for a stream or a template. */
  body: Buffer | undefined;
}

/** Headers that the HTTP server adds when it sends the response. */
export const FRAMING_HEADER =
  /^(content-(length|encoding)|transfer-encoding|connection|keep-alive|date|trailer|upgrade)$/i;

/** Whether a gateway in front of any API may send `status`, although the document omits it. */
function isGatewayStatus(status: number): boolean {
  return status === 401 || status === 403 || status === 408 || status === 429;
}

export function isBodyForbidden(method: string, status: number): boolean {
  return method === 'HEAD' || status < 200 || status === 204 || status === 205 || status === 304;
}

export function checkResponse(
  operation: Operation,
  response: ContractResponse,
): ContractViolation[] {
  const { status, headers } = response;
  const { statuses, method } = operation;
  if (statuses.length === 0) return [];
  const key = getStatusKey(operation, status);
  if (key === undefined && isGatewayStatus(status)) return [];
  if (key === undefined)
    return [
      { field: 'response status', expected: statuses.join(' or '), received: String(status) },
    ];
  const contract = getResponseContract(operation, key);
  const violations = contract.headers.flatMap((header) =>
    headers && !FRAMING_HEADER.test(header.name)
      ? checkParameter(operation, header, getHeaderFields(headers, header.name), 'response')
      : [],
  );
  if (isBodyForbidden(method, status)) return violations;
  return [...violations, ...checkContent(operation, contract.content, response)];
}

function checkContent(
  { specification }: Operation,
  content: MediaTypeMap,
  { status, headers = [], body }: ContractResponse,
): ContractViolation[] {
  if (body?.length === 0) {
    // Allow an empty body for text, and for a status of 300 or more: `reply(404)` is the usual way
    // to test error handling.
    const needsBody = Object.entries(content).every(
      ([type, { schema }]) =>
        schema !== undefined && /json|xml|^\*/i.test(type) && !isSequentialMediaType(type),
    );
    const expectedTypes = Object.keys(content).join(' or ');
    return status < 300 && needsBody && expectedTypes
      ? [createMissingViolation('response body', expectedTypes)]
      : [];
  }
  const contentType = getContentType(headers);
  const message = {
    contentType,
    body: body && new LazyParsedValue(decompressBody(body, headers), getCharset(contentType)),
  };
  return checkBody(specification, content, { direction: 'response', ...message });
}

function decompressBody(body: Buffer, headers: RawHeaders): Buffer {
  return decompress(body, getHeaderValues(headers, 'content-encoding').join()) ?? body;
}
