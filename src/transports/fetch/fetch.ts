import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { MockResponse } from '../../core/respond/response.js';
import { realSetImmediate } from '../../support/clock.js';
import { getHeaderValues } from '../../support/headers.js';
import { isPromise } from '../../support/promises.js';
import { decodeResponse } from './decode-response.js';
import { createNetworkError, dispatchRequest } from './dispatch-request.js';
import type { InProcessResponse } from './dispatch-request.js';
import { getInputUrl, parseFetchArguments, parseFetchUrl } from './fetch-arguments.js';
import type { FetchInput, FetchRequest } from './fetch-arguments.js';
import { FetchedResponse, markAsRedirected } from './fetched-response.js';
import { createRedirectRequest, isRedirect } from './redirect.js';
import { toWebResponse } from './to-web-response.js';

/** What differs between `mock.fetch` and the global `fetch` under `intercept`. */
export interface FetchClient {
  /** Returns the handler for the target of a redirect, or `undefined` for `fetchExternal`. */
  findHandler(url: URL): TrafficHandler | undefined;
  fetchExternal?(request: FetchRequest): Promise<Response>;
  /** Adds the headers of one hop, which a redirect does not copy. */
  prepareRequest?(request: FetchRequest): FetchRequest;
  onResponse?(request: FetchRequest, response: MockResponse): void;
}

interface FetchCall {
  handler: TrafficHandler;
  url: URL;
  /** The function that the app has called. */
  callee: typeof fetch;
}

/**
 * Without a periodic yield to the event loop, an app that polls in a loop would block every timer.
 */
const MAX_REQUESTS_BEFORE_YIELD = 100;

let requestCount = 0;

/** The mock handles every host, so neither a request nor a redirect can reach the network. */
export function createFetch(getHandler: () => TrafficHandler): typeof fetch {
  const client: FetchClient = { findHandler: getHandler };
  return function mockFetch(input, init) {
    try {
      const handler = getHandler();
      const url = parseFetchUrl(getInputUrl(input), handler.addresses?.url ?? 'http://localhost');
      return sendFetchRequest(client, { handler, url, callee: mockFetch }, input, init ?? {});
    } catch (error) {
      return Promise.reject(error);
    }
  };
}

/** Passes the request to `handler` in process, and follows redirects. */
export async function sendFetchRequest(
  client: FetchClient,
  { handler: firstHandler, url, callee }: FetchCall,
  input: FetchInput,
  init: RequestInit,
): Promise<Response> {
  const announcement = firstHandler.announceRequest(callee);
  try {
    let request = await parseFetchArguments(url, input, init);
    if (++requestCount % MAX_REQUESTS_BEFORE_YIELD === 0)
      await new Promise((resolve) => realSetImmediate(resolve));
    for (let redirectCount = 0; ; redirectCount++) {
      request.signal?.throwIfAborted();
      const handler = redirectCount === 0 ? firstHandler : client.findHandler(request.url);
      if (!handler) return markAsRedirected((await client.fetchExternal?.(request)) as Response);
      if (announcement)
        announcement.requestLine = `${request.method} ${request.url.pathname}${request.url.search}`;
      const pendingResult = dispatchRequest(handler, client.prepareRequest?.(request) ?? request);
      const result = isPromise(pendingResult) ? await pendingResult : pendingResult;
      request.signal?.throwIfAborted();
      if (!result.response) throw createNetworkError(result.error);
      client.onResponse?.(request, result.response);
      if (!isRedirect(request, result.response))
        return toFetchedResponse(request, result, redirectCount > 0);
      // A recorder saves only a fully read body, and creating the `Response` buffers the stream.
      if (result.response.chunks) toWebResponse(FetchedResponse, request, result);
      request = createRedirectRequest(request, result.response, redirectCount);
    }
  } finally {
    announcement?.settle();
  }
}

function toFetchedResponse(
  request: FetchRequest,
  result: InProcessResponse,
  isRedirected: boolean,
): Response {
  const encodings = getHeaderValues(result.response.headers, 'content-encoding');
  const decodedResult = encodings.length === 0 ? result : decodeResponse(result, encodings.join());
  return toWebResponse(FetchedResponse, request, decodedResult).setFinalUrl(
    request.url,
    isRedirected,
  );
}
