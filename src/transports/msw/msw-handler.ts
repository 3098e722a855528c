import type { http, RequestHandler } from 'msw';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { mapMaybePromise } from '../../support/promises.js';
import type { MswOrigin } from '../clients/mock-origins.js';
import { dispatchRequest } from '../fetch/dispatch-request.js';
import { listHeaders, readBodyStream, toMockRequest } from '../fetch/in-process-request.js';
import type { InProcessRequest } from '../fetch/in-process-request.js';
import { toWebResponse } from '../fetch/to-web-response.js';
import { matchesUrl } from '../intercept/origin-pattern.js';

// Each handler uses a predicate. With the path '*', MSW would count every request as handled, and
// one that fell through would reach the network and bypass the policy for unhandled requests.

export type MswHttp = typeof http;

interface MswRequest extends InProcessRequest {
  /**
   * Once this is garbage-collected, its `signal` stops following the caller's, so a stream must
   * retain it.
   */
  readonly webRequest: Request;
}

async function readMswRequest(request: Request, bodyStream: Request['body']): Promise<MswRequest> {
  return {
    method: request.method,
    url: new URL(request.url),
    headers: listHeaders(request.headers),
    body: bodyStream ? await readBodyStream(bodyStream, request.signal) : undefined,
    signal: request.signal,
    webRequest: request,
  };
}

function createResponse(
  handler: TrafficHandler,
  mswRequest: MswRequest,
  mockRequest?: MockRequest,
): Response | Promise<Response> {
  return mapMaybePromise(dispatchRequest(handler, mswRequest, mockRequest), (result) => {
    if (!result.response || mswRequest.signal?.aborted) return Response.error();
    return toWebResponse(Response, mswRequest, result);
  });
}

/** Handles every request to an intercepted origin, including unmatched requests. */
export function createOriginHandler(
  mswHttp: MswHttp,
  origins: Iterable<MswOrigin>,
): RequestHandler {
  const findOrigin = ({ url }: Request): MswOrigin | undefined =>
    [...origins].find(({ pattern }) => matchesUrl(pattern, new URL(url)));
  return mswHttp.all(
    ({ request }) => URL.canParse(request.url) && findOrigin(request) !== undefined,
    async ({ request }) => {
      const handler = findOrigin(request)?.getHandler();
      const mswRequest = await readMswRequest(request, request.body).catch(() => undefined);
      return handler && mswRequest ? createResponse(handler, mswRequest) : Response.error();
    },
  );
}

/** Handles the requests that match a mapping, on any origin. Other requests fall through unread. */
export function createMatchingHandler(
  mswHttp: MswHttp,
  getRunningHandler: () => TrafficHandler | undefined,
): RequestHandler {
  const responses = new WeakMap<Request, Response | Promise<Response>>();
  return mswHttp.all(
    async ({ request }) => {
      const handler = getRunningHandler();
      if (!handler || !URL.canParse(request.url) || isManagementRequest(handler, request))
        return false;
      const mswRequest = await readMswRequest(request, request.body && request.clone().body).catch(
        () => undefined,
      );
      if (!mswRequest) return false;
      const mockRequest = toMockRequest(mswRequest);
      if (!handler.canHandleRequest(mockRequest)) return false;
      // Responds in the predicate, because a parallel request could exhaust the stub before the
      // resolver runs.
      responses.set(request, createResponse(handler, mswRequest, mockRequest));
      return true;
    },
    ({ request }) => responses.get(request),
  );
}

/** A catch-all mapping must not intercept the mock's `/mcp` and `/__admin`. */
function isManagementRequest({ addresses }: TrafficHandler, { url }: Request): boolean {
  if (!addresses) return false;
  return (
    url.startsWith(`${addresses.managementUrl}/`) || url.startsWith(`${addresses.url}/__admin`)
  );
}
