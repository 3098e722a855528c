import { isPreflight } from '../../core/respond/cors.js';
import { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import {
  getContentType,
  getHeaderValues,
  hasFormContentType,
  hasHeader,
  HTTP_TOKEN,
} from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { isJsonMediaType } from '../../support/media-types.js';
import { percentEncode } from '../../support/urls.js';
import { EMPTY_BODY } from './capture.js';
import type { Capture, CapturedRequest } from './capture.js';
import {
  getContentEncoding,
  getDeclaredBodyLength,
  readHarBody,
  setXmlEncodingToUtf8,
} from './har-body.js';
import type { HarBody } from './har-body.js';
import type { HarContent, HarEntry, HarPair } from './har.js';
import { getMultipartBoundary } from './to-request-pattern.js';

type OptionalHarContent = HarContent | null | undefined;

const BODILESS_STATUSES = new Set([204, 205, 301, 302, 303, 307, 308]);
const MAX_FIREFOX_BODY_BYTES = 1024 * 1024;
const ZSTD_MAGIC = '28b52ffd';
const STATIC_RESOURCE_TYPES = /^(document|script|stylesheet|image|font|media|manifest|texttrack)$/;
const STATIC_MIME_TYPES =
  /^(image|font|audio|video)\/|^text\/(css|html)|javascript|ecmascript|font|wasm|manifest\+json/i;
const CODE_PATHS = /\.(m?js|css|map|wasm)$/i;
const MEDIA_PATHS = /\.(ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf|otf|eot)$/i;

function toHeaders(pairs: readonly HarPair[] | null | undefined): string[] {
  return (pairs ?? []).flatMap(({ name, value }) => {
    // Some tools join repeated headers with a line break, and Safari joins cookies with a comma.
    const separator = /^set-cookie$/i.test(name) ? /\r?\n|, (?=[^=;,\s]+=)/ : /\r?\n/;
    return HTTP_TOKEN.test(name)
      ? (value ?? '').split(separator).flatMap((line) => [name, toWireHeaderValue(line)])
      : [];
  });
}

/** Converts `value` from HAR's Unicode text to one character per byte, as Node sends headers. */
function toWireHeaderValue(value: string): string {
  return (/[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString('latin1') : value).replace(
    /[^\t\x20-\x7e\x80-\xff]/g,
    '',
  );
}

/** Returns whether the entry is a page resource (script, style, image) rather than an API call. */
export function isStaticAsset(
  { _resourceType: resourceType, request, response }: HarEntry,
  url: URL,
): boolean {
  if (request.method.toUpperCase() !== 'GET') return false;
  const mimeType = response?.content?.mimeType ?? '';
  const [destination] = getHeaderValues(toHeaders(request.headers), 'sec-fetch-dest');
  const isJsonData = /[/+]json/.test(mimeType) && !mimeType.includes('manifest');
  if (CODE_PATHS.test(url.pathname)) return !isJsonData || url.pathname.endsWith('.map');
  if (isJsonData || resourceType === 'xhr' || resourceType === 'fetch' || destination === 'empty')
    return false;
  return (
    STATIC_RESOURCE_TYPES.test(resourceType ?? '') ||
    STATIC_MIME_TYPES.test(mimeType) ||
    MEDIA_PATHS.test(url.pathname)
  );
}

/**
 * Returns the capture for `entry`, or the reason to skip it. Attached bodies are read from
 * `attachmentDirectory`.
 */
export function readHarEntry(
  entry: HarEntry,
  url: URL,
  attachmentDirectory: string,
): Capture | string {
  const { content, status } = entry.response ?? {};
  const request = readHarRequest(entry, url, attachmentDirectory);
  const sentHeaders = readResponseHeaders(entry);
  const harBody = readHarBody(
    content,
    withContentType(sentHeaders, content?.mimeType),
    attachmentDirectory,
  );
  const skipReason = getSkipReason(entry, url, request, harBody);
  if (skipReason) return skipReason;
  const { body = EMPTY_BODY, headers, isDecoded } = harBody;
  return {
    request,
    response: {
      // A 304's body came from the browser's cache, which an app under test does not have.
      status: status === 304 ? 200 : (status as number),
      // Firefox reports the final response's media type for a redirect.
      headers: body.length > 0 ? headers : sentHeaders,
      body: isDecoded ? setXmlEncodingToUtf8(body) : body,
    },
    baseUrl: url.origin,
  };
}

/** Some tools save the target of a redirect only in `redirectURL`. */
function readResponseHeaders({ response }: HarEntry): string[] {
  const { headers: pairs, redirectURL, status } = response ?? {};
  const headers = toHeaders(pairs);
  const isRedirect = Math.floor((status ?? 0) / 100) === 3 && status !== 304;
  return isRedirect && redirectURL && !hasHeader(headers, 'location')
    ? [...headers, 'Location', redirectURL.replace(/[^\x21-\x7e]+/g, percentEncode)]
    : headers;
}

function getSkipReason(
  { response }: HarEntry,
  url: URL,
  request: CapturedRequest,
  { body, headers }: HarBody,
): string | undefined {
  const { content, _error, _failureText } = response ?? {};
  const status = response?.status ?? 0;
  const isBodyMissing =
    request.method !== 'HEAD' && !BODILESS_STATUSES.has(status) && !body?.length;
  if (request.method === 'CONNECT')
    return 'as they are tunnels (the proxy must decrypt HTTPS to see the requests in them)';
  // Chromium also sets an error on a complete response whose body the page did not read.
  if (status < 200 || status > 599 || ((_error ?? _failureText) && isBodyMissing))
    return 'as no complete response was received';
  if (isPreflight(request.method, request.headers))
    return 'as the mock responds to CORS preflights itself';
  if (isUpgradeToHttps(url, headers)) return 'as they only redirect to HTTPS';
  if (isBodyMissing && status === 304) return "as the body was in the client's cache (turn it off)";
  if (isBodyMissing && hadBody(content, headers, body))
    return 'as the body was not saved (export the HAR file with content)';
  if (body && isBodyTruncated(content, headers, body)) return 'as the body is truncated';
  if (getContentEncoding(headers) && body?.toString('hex', 0, 4) === ZSTD_MAGIC)
    return 'as the body is still in zstd, where secrets cannot be found';
  return undefined;
}

/**
 * Replaying a redirect to HTTPS would send the app to the upstream. Chrome saves its internal HSTS
 * redirect in this form too.
 */
function isUpgradeToHttps({ href, protocol }: URL, headers: RawHeaders): boolean {
  return (
    protocol === 'http:' && getHeaderValues(headers, 'location')[0] === `https${href.slice(4)}`
  );
}

function hadBody(
  content: OptionalHarContent,
  headers: RawHeaders,
  savedBody: Buffer | undefined,
): boolean {
  const [length] = getHeaderValues(headers, 'content-length');
  if ((content?.size ?? 0) > 0 || Number(length) > 0) return true;
  return (
    !savedBody && content?.size !== 0 && length === undefined && getContentType(headers) !== ''
  );
}

/** Firefox truncates a body over `MAX_FIREFOX_BODY_BYTES`, and one whose transfer was aborted. */
function isBodyTruncated(content: OptionalHarContent, headers: RawHeaders, body: Buffer): boolean {
  // Newer Firefox versions pad the body with zero bytes to its original length.
  const excessBytes = body.subarray(MAX_FIREFOX_BODY_BYTES);
  if (excessBytes.length > 0 && !excessBytes.some(Boolean) && body.some(Boolean)) return true;
  const expectedLength = Math.max(content?.size ?? 0, getDeclaredBodyLength(headers) || 0);
  if (body.length === 0 || expectedLength <= body.length) return false;

  return (
    body.length >= MAX_FIREFOX_BODY_BYTES ||
    (isJsonMediaType(getContentType(headers)) && 'errorMessage' in new LazyParsedValue(body).json)
  );
}

function readHarRequest(
  { request }: HarEntry,
  url: URL,
  attachmentDirectory: string,
): CapturedRequest {
  const { postData, bodySize } = request;
  const sentHeaders = withContentType(toHeaders(request.headers), postData?.mimeType);
  const isMultipart = /^multipart/i.test(getContentType(sentHeaders));
  // Chrome may save an upload as UTF-8, which loses the bytes of a binary one.
  const isCorrupted = postData?.text?.includes('\ufffd') && !isMultipart;
  const { body, headers } = readHarBody(
    isCorrupted ? undefined : postData,
    sentHeaders,
    attachmentDirectory,
  );
  const hasSentBody =
    (bodySize ?? 0) > 0 || Number(getHeaderValues(headers, 'content-length')[0]) > 0 || isMultipart;
  return {
    method: request.method.toUpperCase(),
    url: url.pathname + url.search,
    headers,
    body: body?.length
      ? body
      : (encodeFormParams(postData?.params ?? [], headers) ??
        (hasSentBody ? undefined : EMPTY_BODY)),
  };
}

/** Rebuilds a form body from `params`: Charles and Fiddler save a form's fields, not its text. */
function encodeFormParams(params: readonly HarPair[], headers: RawHeaders): Buffer | undefined {
  if (params.length === 0) return undefined;
  if (hasFormContentType(headers)) {
    const pairs = params.map(({ name, value }): [string, string] => [name, value ?? '']);
    return Buffer.from(new URLSearchParams(pairs).toString());
  }
  const boundary = getMultipartBoundary(getContentType(headers));
  if (boundary === undefined) return undefined;
  const parts = params.map(
    ({ name, value, fileName }) =>
      `--${boundary}\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${fileName ? '' : (value ?? '')}\r\n`,
  );
  return Buffer.from(`${parts.join('')}--${boundary}--\r\n`);
}

function withContentType(headers: string[], mimeType: string | null | undefined): string[] {
  const shouldAddHeader = /\/(?!x-unknown)/.test(mimeType ?? '') && getContentType(headers) === '';
  return shouldAddHeader
    ? [...headers, 'Content-Type', toWireHeaderValue(mimeType as string)]
    : headers;
}
