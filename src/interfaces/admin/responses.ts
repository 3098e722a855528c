import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { MockwrightError } from '../../support/errors.js';
import type { ErrorCode } from '../../support/errors.js';
import { isFieldError } from '../../support/validation.js';
import type { AdminResponse } from './admin-route.js';

/** WireMock's Java client reads these from `errors[].code`. */
const WIREMOCK_ERROR_CODES = { invalid: 10, conflict: 109 } as const;
const STATUS_BY_ERROR_CODE: Record<ErrorCode, number> = {
  invalid: 422,
  conflict: 422,
  'not-found': 404,
  'too-large': 413,
  unsupported: 422,
};
const MIN_CHUNK_LENGTH = 64 * 1024;

export const EMPTY_JSON_RESPONSE: AdminResponse = { json: {} };

/** An invalid path or query parameter, for which WireMock responds 400 instead of 422. */
export class BadUrlError extends MockwrightError {}

export function createErrorResponse(
  status: number,
  title: string,
  details: object = {},
): AdminResponse {
  return { status, json: { errors: [{ code: status, title, ...details }] } };
}

export function toErrorResponse(error: MockwrightError): AdminResponse {
  const { code, message, cause } = error;
  return createErrorResponse(
    error instanceof BadUrlError ? 400 : STATUS_BY_ERROR_CODE[code],
    message,
    {
      ...((code === 'invalid' || code === 'conflict') && { code: WIREMOCK_ERROR_CODES[code] }),
      ...(isFieldError(cause) && { source: { pointer: `/${cause.path.join('/')}` } }),
    },
  );
}

/** Streams `{ [name]: items, ...extraFields }`, because a large body may repeat in thousands of items. */
export function createListResponse(
  name: string,
  items: Iterable<unknown>,
  extraFields: object = {},
): AdminResponse {
  function* generateChunks(): Generator<string> {
    let text = `{"${name}":[`;
    let separator = '';
    for (const item of items) {
      text += separator + stringifyExact(item);
      separator = ',';
      if (text.length < MIN_CHUNK_LENGTH) continue;
      yield text;
      text = '';
    }
    const extraJson = JSON.stringify(extraFields).slice(1);
    yield `${text}]${extraJson === '}' ? '' : ','}${extraJson}`;
  }
  return { chunks: generateChunks() };
}

export function* mapLazily<From, To>(
  items: Iterable<From>,
  convert: (item: From) => To,
): Generator<To> {
  for (const item of items) yield convert(item);
}

export async function sendAdminResponse(
  response: ServerResponse,
  adminResponse: AdminResponse,
): Promise<void> {
  const { status = 200, json, bytes, chunks } = adminResponse;
  response.statusCode = status;
  response.setHeader('X-Content-Type-Options', 'nosniff');
  // A body file may contain HTML, which must not run with the origin of the admin API.
  if (bytes) response.setHeader('Content-Type', 'application/octet-stream');
  else if (chunks || json !== undefined) response.setHeader('Content-Type', 'application/json');
  if (adminResponse.onSent) response.once('close', () => adminResponse.onSent?.());
  if (chunks) await pipeline(chunks, response);
  else response.end(json === undefined ? bytes : stringifyExact(json));
}
