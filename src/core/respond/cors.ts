import { hasHeader, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { isLoopbackOrigin } from '../../support/loopback.js';
import type { MockRequest } from '../match/mock-request.js';
import type { MockResponse, ResponseResult } from './response.js';

/** The origins that may read the mock's responses. */
export type CorsPolicy = 'loopback' | 'all' | 'off';

export const EMPTY_PREFLIGHT_RESPONSE: MockResponse = {
  status: 204,
  headers: [],
  body: Buffer.alloc(0),
};

/** Returns the `Origin` header of `request` if `policy` allows it. */
export function getAllowedOrigin(request: MockRequest, policy: CorsPolicy): string | undefined {
  const origin = request.getHeaderValues('origin')[0];
  if (origin === undefined || policy === 'off') return undefined;
  // The document of a DOM environment is the test's own page, whatever its URL is.
  const { location } = globalThis as { location?: { origin?: string } };
  const isAllowed = policy === 'all' || isLoopbackOrigin(origin) || origin === location?.origin;
  return isAllowed ? origin : undefined;
}

export function isPreflight(method: string, headers: RawHeaders): boolean {
  return method === 'OPTIONS' && hasHeader(headers, 'access-control-request-method');
}

/** Returns `result` unchanged if it is a fault or already has `Access-Control-Allow-Origin`. */
export function addCorsHeaders(
  result: ResponseResult,
  request: MockRequest,
  origin: string,
): ResponseResult {
  if (result.fault || hasHeader(result.headers, 'access-control-allow-origin')) return result;
  const conditionalHeaders: Record<string, readonly string[]> = isPreflight(
    request.method,
    request.rawHeaders,
  )
    ? {
        'Access-Control-Allow-Methods': request.getHeaderValues('access-control-request-method'),
        'Access-Control-Allow-Headers': request.getHeaderValues('access-control-request-headers'),
      }
    : { 'Access-Control-Expose-Headers': toHeaderPairs(result.headers).map(([name]) => name) };
  const addedHeaders = Object.entries({
    'Access-Control-Allow-Origin': [origin],
    'Access-Control-Allow-Credentials': ['true'],
    ...conditionalHeaders,
  })
    .filter(([name, values]) => values.length > 0 && !hasHeader(result.headers, name.toLowerCase()))
    .flatMap(([name, values]) => [name, values.join(', ')]);
  return { ...result, headers: [...result.headers, ...addedHeaders, 'Vary', 'Origin'] };
}
