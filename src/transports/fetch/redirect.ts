import type { MockResponse } from '../../core/respond/response.js';
import { getHeaderValues, hasHeader, toHeaderPairs } from '../../support/headers.js';
import { createNetworkError } from './dispatch-request.js';
import { parseFetchUrl } from './fetch-arguments.js';
import type { FetchRequest } from './fetch-arguments.js';

// These values come from the Fetch standard, except `CREDENTIAL_HEADERS`, which comes from Node.
const MAX_REDIRECTS = 20;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const BODY_HEADERS = ['encoding', 'language', 'length', 'location', 'type'].map(
  (name) => `content-${name}`,
);
const CREDENTIAL_HEADERS = ['authorization', 'cookie', 'proxy-authorization'];

export function isRedirect({ redirect }: FetchRequest, { status, headers }: MockResponse): boolean {
  if (redirect === 'manual' || !REDIRECT_STATUSES.has(status)) return false;
  return redirect === 'error' || hasHeader(headers, 'location');
}

/** `redirectCount` is the number of redirects that were already followed. */
export function createRedirectRequest(
  request: FetchRequest,
  response: MockResponse,
  redirectCount: number,
): FetchRequest {
  if (request.redirect === 'error') throw createNetworkError(new Error('unexpected redirect'));
  if (redirectCount === MAX_REDIRECTS)
    throw createNetworkError(new Error('redirect count exceeded'));
  const location = getHeaderValues(response.headers, 'location')[0] as string;
  const url = parseFetchUrl(Buffer.from(location, 'latin1').toString(), request.url.href);
  const becomesGet =
    response.status === 303
      ? request.method !== 'HEAD'
      : response.status < 303 && request.method === 'POST';
  const removedHeaderNames = [
    ...(becomesGet ? BODY_HEADERS : []),
    ...(url.origin === request.url.origin ? [] : CREDENTIAL_HEADERS),
  ];
  const headers = toHeaderPairs(request.headers)
    .filter(([name]) => !removedHeaderNames.includes(name))
    .flat();
  return { ...request, url, headers, ...(becomesGet && { method: 'GET', body: undefined }) };
}
