import { hasHeader, HTTP_TOKEN } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { convertDomBody } from './dom-body.js';
import { listHeaders, readBodyStream } from './in-process-request.js';
import type { InProcessRequest } from './in-process-request.js';
import { webGlobals } from './web-globals.js';

export interface FetchRequest extends InProcessRequest {
  readonly redirect: Request['redirect'];
}

export type FetchInput = Parameters<typeof fetch>[0];

const NORMALIZED_METHOD_PATTERN = /^(DELETE|GET|HEAD|OPTIONS|POST|PUT)$/i;

export function isRequest(input: FetchInput): input is Request {
  return typeof input === 'object' && input !== null && 'method' in input;
}

export function getInputUrl(input: FetchInput): string {
  return isRequest(input) ? input.url : String(input);
}

function normalizeMethod(method: string): string {
  if (NORMALIZED_METHOD_PATTERN.test(method)) return method.toUpperCase();
  if (HTTP_TOKEN.test(method)) return method;
  throw new TypeError(`'${method}' is not a valid HTTP method.`);
}

export function parseFetchUrl(text: string, baseUrl: string): URL {
  let url: URL;
  try {
    url = /^https?:\/\//.test(text) ? new URL(text) : new URL(text, baseUrl);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
  if (url.username || url.password)
    throw new TypeError('fetch rejects a URL that includes credentials. Send them in a header.');
  if (url.protocol === 'http:' || url.protocol === 'https:') return url;
  throw new TypeError(
    `mock.fetch supports only http: and https: URLs, but the protocol is ${url.protocol}`,
  );
}

/** Creates no `Request`, because its constructor takes longer than handling the request. */
export function parseFetchArguments(
  url: URL,
  input: FetchInput,
  init: RequestInit,
): FetchRequest | Promise<FetchRequest> {
  const request = isRequest(input) ? input : undefined;
  const method = normalizeMethod(init.method ?? request?.method ?? 'GET');
  const headers = normalizeHeaders(init.headers ?? request?.headers);
  const signal = (init.signal === undefined ? request?.signal : init.signal) ?? undefined;
  const redirect = init.redirect ?? request?.redirect ?? 'follow';
  const bodyInit = init.body ?? request?.body ?? undefined;
  if (bodyInit !== undefined && (method === 'GET' || method === 'HEAD'))
    throw new TypeError('Request with GET/HEAD method cannot have body.');
  setDefaultHeader(headers, 'accept', '*/*');
  const createRequest = (body?: Buffer): FetchRequest => ({
    method,
    url,
    headers,
    body,
    signal,
    redirect,
  });
  if (bodyInit === undefined) return createRequest();
  if (typeof bodyInit !== 'string')
    return encodeBody(bodyInit, headers, signal).then(createRequest);
  setDefaultHeader(headers, 'content-type', 'text/plain;charset=UTF-8');
  return createRequest(Buffer.from(bodyInit));
}

/** As in `fetch`, a `host` header is ignored: the host comes from the URL. */
function normalizeHeaders(init: RequestInit['headers']): string[] {
  if (init === undefined) return [];
  const headers = new webGlobals.Headers(init);
  headers.delete('host');
  return listHeaders(headers);
}

/** Returns `request` with each header in `defaults` that it does not have. */
export function withDefaultHeaders(request: FetchRequest, defaults: RawHeaders): FetchRequest {
  const headers = [...request.headers];
  for (let index = 0; index < defaults.length; index += 2) {
    const name = defaults[index] as string;
    if (!hasHeader(request.headers, name)) headers.push(name, defaults[index + 1] as string);
  }
  return { ...request, headers };
}

function setDefaultHeader(headers: string[], name: string, value: string | null): void {
  if (value !== null && !hasHeader(headers, name)) headers.push(name, value);
}

/** A `Response` encodes every body type as `fetch` does, and sets its `content-type`. */
async function encodeBody(
  bodyInit: NonNullable<RequestInit['body']>,
  headers: string[],
  signal: AbortSignal | undefined,
): Promise<Buffer> {
  const bodyEncoder = new webGlobals.Response(
    'FileReader' in globalThis ? await convertDomBody(bodyInit) : bodyInit,
  );
  setDefaultHeader(headers, 'content-type', bodyEncoder.headers.get('content-type'));
  return readBodyStream(bodyEncoder.body as ReadableStream<Uint8Array>, signal);
}
