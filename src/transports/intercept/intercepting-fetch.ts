import { hasSubscribers } from 'node:diagnostics_channel';
import { types } from 'node:util';
import { getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import { isLoopbackHost } from '../../support/loopback.js';
import { mainGlobal } from '../../support/main-realm.js';
import { sendFetchRequest } from '../fetch/fetch.js';
import type { FetchClient } from '../fetch/fetch.js';
import { getInputUrl, isRequest, withDefaultHeaders } from '../fetch/fetch-arguments.js';
import type { FetchInput, FetchRequest } from '../fetch/fetch-arguments.js';
import { getPageCookieJar } from './cookie-jar.js';
import type { CookieJar } from './cookie-jar.js';
import { getCurrentTestId } from './network.js';
import type { Network } from './network.js';
import { getDocumentUrl } from './origin-pattern.js';

/** `callee` is the function that the app has called. */
export type InterceptingFetch = (
  input: FetchInput,
  init: RequestInit | undefined,
  callee: typeof fetch,
) => Promise<Response>;

/** The options whose effect is the same in process as on a socket. */
const SUPPORTED_OPTIONS = new Set([
  'method',
  'headers',
  'body',
  'signal',
  'redirect',
  'credentials',
]);
/** Node's `fetch` rejects or rewrites these headers. */
const SPECIAL_HEADER_PATTERN =
  /^(connection|content-length|expect|if-.*|keep-alive|range|transfer-encoding|upgrade)$/;
const NODE_HEADERS = ['connection', 'keep-alive', 'accept-language', '*', 'user-agent', 'node'];
const HTTP_HEADERS = [...NODE_HEADERS, 'accept-encoding', 'gzip, deflate'];
const LOOPBACK_HEADERS = [...HTTP_HEADERS, 'sec-fetch-mode', 'cors'];
const HTTPS_HEADERS = [
  ...NODE_HEADERS,
  'accept-encoding',
  'br, gzip, deflate, zstd',
  'sec-fetch-mode',
  'cors',
];
const DISPATCHER_KEY = Symbol.for('undici.globalDispatcher.2');
const defaultDispatchers = new WeakMap<object, boolean>();

/**
 * Returns a `fetch` that serves an intercepted origin with no socket. Where that could change the
 * result, it calls `nativeFetch`, whose connection is intercepted too.
 */
export function createInterceptingFetch(
  network: Network,
  nativeFetch: typeof fetch,
): InterceptingFetch {
  return (input, init, callee) => {
    const cookieJar = getPageCookieJar();
    const baseUrl =
      cookieJar && (globalThis as { document?: { baseURI: string } }).document?.baseURI;
    const url = URL.parse(getInputUrl(input), baseUrl);
    const testId = getCurrentTestId();
    const handler = url && !url.username && network.findMember(url, testId)?.host;
    if (!handler || !(cookieJar || canSkipSocket(input, init))) return nativeFetch(input, init);
    const client: FetchClient = {
      findHandler: (nextUrl) => network.findMember(nextUrl, testId)?.host,
      prepareRequest: addNodeHeaders,
      fetchExternal: ({ url: nextUrl, method, headers, body, signal, redirect }) =>
        nativeFetch(nextUrl, {
          method,
          headers: toHeaderPairs(headers),
          body: body as RequestInit['body'],
          signal,
          redirect,
        }),
    };
    return sendFetchRequest(
      cookieJar ? withCookies(client, cookieJar, input, init) : client,
      { handler, url, callee },
      input,
      init ?? {},
    );
  };
}

function addNodeHeaders(request: FetchRequest): FetchRequest {
  const { protocol, host } = request.url;
  if (protocol === 'https:') return withDefaultHeaders(request, HTTPS_HEADERS);
  return withDefaultHeaders(request, isLoopbackHost(host) ? LOOPBACK_HEADERS : HTTP_HEADERS);
}

/** Sends and stores cookies on each hop, as a browser does for the option `credentials`. */
function withCookies(
  client: FetchClient,
  cookieJar: CookieJar,
  input: FetchInput,
  init: RequestInit | undefined,
): FetchClient {
  const credentials = init?.credentials ?? (input as Partial<Request>).credentials;
  const usesCookies = ({ origin }: URL): boolean =>
    credentials === 'include' || (credentials !== 'omit' && origin === getDocumentUrl()?.origin);
  return {
    ...client,
    prepareRequest(request) {
      const cookies = usesCookies(request.url) ? cookieJar.getCookieHeader(request.url) : '';
      return withDefaultHeaders(addNodeHeaders(request), cookies ? ['cookie', cookies] : []);
    },
    onResponse({ url }, { headers }) {
      if (!usesCookies(url)) return;
      for (const header of getHeaderValues(headers, 'set-cookie')) cookieJar.setCookie(header, url);
    },
  };
}

function canSkipSocket(input: FetchInput, init: RequestInit | undefined): boolean {
  // A `Request` may have a private dispatcher. Tracing libraries subscribe to this channel.
  if (isRequest(input) || hasSubscribers('undici:request:trailers')) return false;
  const dispatcher = Reflect.get(mainGlobal, DISPATCHER_KEY) as object | undefined;
  if (dispatcher && !defaultDispatchers.getOrInsertComputed(dispatcher, isDefaultDispatcher))
    return false;
  if (!init) return true;
  for (const name in init) if (!SUPPORTED_OPTIONS.has(name)) return false;
  const { method = 'GET', headers, body, redirect = 'follow' } = init;
  // An iterator of headers can be read only once.
  if (headers === null || 'next' in Object(headers)) return false;
  return (
    /^(follow|manual|error)$/.test(redirect) &&
    /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/.test(method) &&
    !(Symbol.asyncIterator in Object(body)) &&
    !listHeaderNames(headers).some((name) => SPECIAL_HEADER_PATTERN.test(name.toLowerCase()))
  );
}

function listHeaderNames(headers: RequestInit['headers'] = {}): string[] {
  return Symbol.iterator in Object(headers)
    ? Array.from(headers as Iterable<string[]>, ([name]) => String(name))
    : Object.keys(Object(headers) as object);
}

/** Another dispatcher may add retries, timeouts or a cache. `compose` returns a proxy. */
function isDefaultDispatcher(dispatcher: object): boolean {
  const optionsKey = Object.getOwnPropertySymbols(dispatcher).find(
    ({ description }) => description === 'options',
  );
  if (types.isProxy(dispatcher) || dispatcher.constructor.name !== 'Agent' || !optionsKey)
    return false;
  const options = Reflect.get(dispatcher, optionsKey) as object;
  return Object.values(options).every((value) => value === undefined || value === Infinity);
}
