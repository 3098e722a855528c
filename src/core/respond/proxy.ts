import type { IncomingMessage } from 'node:http';
import type { URL } from 'node:url';
import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import { getHeaderValues, hasHeader, toHeaderPairs, toRawHeaders } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { LIMITS } from '../../support/limits.js';
import { isLoopbackAddress, isLoopbackHost } from '../../support/loopback.js';
import type { MockRequest } from '../match/mock-request.js';
import { parseHttpUrl, sendOutboundRequest } from './outbound-request.js';
import type { MockResponse, ResponderContext } from './response.js';

export type ProxyOptions = Pick<
  ResponseDefinition,
  | 'proxyUrlPrefixToRemove'
  | 'additionalProxyRequestHeaders'
  | 'removeProxyRequestHeaders'
  | 'headers'
> & { proxyBaseUrl: string };

export interface ProxiedResponse extends MockResponse {
  /**
   * The bytes from the upstream server, possibly compressed. Empty until a streamed body has ended.
   */
  body: Buffer;
  /** `partial` while the body is streaming, and permanently if the stream was aborted. */
  bodyState: 'partial' | 'complete' | 'too-large';
}

/**
 * Called after the complete body has arrived, and before the client sees the end of the response.
 */
export type ProxiedResponseListener = (response: ProxiedResponse) => void;

/**
 * A body with a `Content-Length` up to this is buffered, so that contract checks can validate it.
 */
const MAX_BUFFERED_BYTES = 1024 * 1024;
const VIA_HEADER_VALUE = '1.1 mockwright';
const EMPTY_BODY = Buffer.alloc(0);

const HOP_BY_HOP_HEADERS = [
  'connection',
  'keep-alive',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];

/**
 * Forwards the request and relays the response. Rejects if the upstream server does not respond.
 */
export async function proxyRequest(
  context: ResponderContext,
  options: ProxyOptions,
  onResponse?: ProxiedResponseListener,
): Promise<MockResponse> {
  const { request, signal } = context;
  const url = parseHttpUrl(options.proxyBaseUrl, 'proxyBaseUrl');
  const upstreamResponse = await sendOutboundRequest({
    method: request.method,
    url,
    path: buildUpstreamPath(request, options),
    headers: buildUpstreamHeaders(request, options, url),
    body: request.rawBody,
    signal,
  });
  const response: ProxiedResponse = {
    status: upstreamResponse.statusCode as number,
    statusMessage: upstreamResponse.statusMessage,
    headers: [
      ...filterEndToEndHeaders(upstreamResponse.rawHeaders, []),
      ...toRawHeaders(options.headers),
    ],
    body: EMPTY_BODY,
    bodyState: 'partial',
  };
  const chunks = relayBody(upstreamResponse, response, url, onResponse);
  if (shouldStreamBody(upstreamResponse, request))
    return Object.assign(response, { chunks: withStreamReporting(chunks, context, response) });
  while (!(await chunks.next()).done);
  return response;
}

function shouldStreamBody(
  { statusCode, headers }: IncomingMessage,
  { method }: MockRequest,
): boolean {
  if (method === 'HEAD' || statusCode === 204 || statusCode === 304) return false;
  return !(Number(headers['content-length']) <= MAX_BUFFERED_BYTES);
}

/**
 * Defers the chunk that completes `Content-Length` until `onResponse` has run, since it ends the
 * response for the client.
 */
async function* relayBody(
  upstreamResponse: IncomingMessage,
  response: ProxiedResponse,
  { origin }: URL,
  onResponse: ProxiedResponseListener | undefined,
): AsyncGenerator<Buffer> {
  const contentLength = Number(upstreamResponse.headers['content-length']);
  let bufferedChunks: Buffer[] | undefined = [];
  let finalChunk: Buffer | undefined;
  let receivedBytes = 0;
  try {
    for await (const chunk of upstreamResponse as AsyncIterable<Buffer>) {
      receivedBytes += chunk.length;
      if (receivedBytes > LIMITS.bodyBytes) bufferedChunks = undefined;
      bufferedChunks?.push(chunk);
      if (receivedBytes === contentLength) finalChunk = chunk;
      else yield chunk;
    }
  } catch (error) {
    const message = `${origin} aborted its response after ${receivedBytes} bytes.`;
    throw new MockwrightError(message, 'invalid', { cause: error });
  }
  response.body = bufferedChunks ? Buffer.concat(bufferedChunks) : EMPTY_BODY;
  response.bodyState = bufferedChunks ? 'complete' : 'too-large';
  onResponse?.(response);
  if (finalChunk) yield finalChunk;
}

/**
 * Reports the error and the final size of `chunks`, since the engine completes the exchange before
 * they stream.
 */
async function* withStreamReporting(
  chunks: AsyncIterable<Buffer>,
  context: ResponderContext,
  response: MockResponse,
): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch (error) {
    if (!context.signal.aborted) context.reportError(error);
    throw error;
  } finally {
    context.addJournalBytes(response.body.length);
  }
}

function buildUpstreamPath({ url }: MockRequest, options: ProxyOptions): string {
  const { proxyBaseUrl, proxyUrlPrefixToRemove: prefix = '' } = options;
  const basePath = proxyBaseUrl.replace(/^\w+:\/\/[^/?]*/, '');
  const remainingUrl = url.startsWith(prefix) ? url.slice(prefix.length) : url;
  const path = basePath + (basePath.endsWith('/') ? remainingUrl.replace(/^\//, '') : remainingUrl);
  const encodedPath = path.replace(/[^\x21-\xff]+/g, encodeURIComponent);
  return encodedPath.startsWith('/') ? encodedPath : `/${encodedPath}`;
}

function buildUpstreamHeaders(request: MockRequest, options: ProxyOptions, url: URL): string[] {
  const addedHeaders = toRawHeaders(options.additionalProxyRequestHeaders);
  const removedNames = [
    'host',
    'content-length',
    'expect',
    ...(options.removeProxyRequestHeaders ?? []),
  ];
  const { length } = request.rawBody;
  const needsContentLength =
    length > 0 || !['GET', 'HEAD', 'DELETE', 'OPTIONS'].includes(request.method);
  return [
    ...(hasHeader(addedHeaders, 'host') ? [] : ['Host', url.host]),
    ...filterEndToEndHeaders(request.rawHeaders, removedNames),
    ...addedHeaders,
    ...(needsContentLength ? ['Content-Length', String(length)] : []),
    ...buildForwardingHeaders(request, url),
  ];
}

/**
 * Adds `Via` to detect a proxy loop, and `X-Forwarded-For` so that a remote client is not treated
 * as local.
 */
function buildForwardingHeaders(request: MockRequest, { host }: URL): string[] {
  const headers: string[] = [];
  if (isLoopbackHost(host) && !isLoopbackAddress(request.clientIp)) {
    headers.push('X-Forwarded-For', request.clientIp);
  }
  if (host !== request.host) return headers;
  if (
    request.getHeaderValues('via').filter((value) => value === VIA_HEADER_VALUE).length >=
    LIMITS.proxyHops
  ) {
    throw new MockwrightError(
      `The mock proxied this request to itself ${LIMITS.proxyHops} times. Change proxyBaseUrl, or make the mapping's request pattern more specific.`,
    );
  }
  return [...headers, 'Via', VIA_HEADER_VALUE];
}

function filterEndToEndHeaders(
  headers: RawHeaders,
  additionalRemovedNames: readonly string[],
): string[] {
  const connectionOptions = getHeaderValues(headers, 'connection').flatMap((value) =>
    value.split(','),
  );
  const removedNames = new Set(
    [...HOP_BY_HOP_HEADERS, ...connectionOptions, ...additionalRemovedNames].map((name) =>
      name.trim().toLowerCase(),
    ),
  );
  return toHeaderPairs(headers)
    .filter(([name]) => !removedNames.has(name.toLowerCase()))
    .flat();
}
