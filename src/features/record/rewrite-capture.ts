import { isUtf8 } from 'node:buffer';
import { parseParameters } from '../../formats/url-encoding.js';
import { getContentType, hasFormContentType, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { splitUrl } from '../../support/urls.js';
import type { Capture } from './capture.js';
import { parseJsonDocument, rewriteJsonLeaves } from './json-leaves.js';

/** Replaces a secret. It is valid in a URL, a cookie and a header, so an app can send it back. */
export const REDACTED = 'REDACTED';

/**
 * With a number appended, replaces a secret that was issued to the second or a later account. A
 * request pattern has a wildcard for `REDACTED`, and requires the rest.
 */
export const ACCOUNT_PLACEHOLDER_PREFIX: string = `${REDACTED}-account-`;

/** Replaces a number in a JSON response, because the client depends on its type. */
export const REDACTED_NUMBER = '0';

/** Matches a line of JSON in NDJSON or server-sent events. */
const JSON_LINE = /(?<=^|^data: ?)[{[].*/gm;

export type ExchangeSide = 'request' | 'response';

/** One redaction pass. `location` labels the secret in the summary, such as `request body`. */
export interface RedactionPass {
  /** Redacts a body, which may be a JSON document. */
  rewriteBody(text: string, location: string): string;
  rewritePath(path: string, location: string): string;
  /** Redacts a query or a form. */
  rewriteParameters(text: string, location: string): string;
  rewriteHeader(name: string, value: string, side: ExchangeSide): string;
}

export type TextRewriter = (text: string) => string;

/** Applies `pass` to the URL, headers and bodies of a capture, preserving the format of each. */
export function rewriteCapture(
  { request, response, baseUrl }: Capture,
  pass: RedactionPass,
): Capture {
  return {
    baseUrl,
    request: {
      method: request.method,
      headers: rewriteHeaders(request.headers, 'request', pass),
      url: rewriteUrl(request.url, 'request', pass),
      body: request.body && rewriteBody(request.body, request.headers, 'request', pass),
    },
    response: {
      status: response.status,
      headers: rewriteHeaders(response.headers, 'response', pass),
      body: rewriteBody(response.body, response.headers, 'response', pass),
    },
  };
}

function rewriteHeaders(headers: RawHeaders, side: ExchangeSide, pass: RedactionPass): RawHeaders {
  return toHeaderPairs(headers).flatMap(([name, value]) => {
    const [url = '', ...fragment] = /^location$/i.test(name) ? value.split('#') : [];
    const rewrittenValue = url.includes('?')
      ? [rewriteUrl(url, side, pass), ...fragment].join('#')
      : value;
    return [name, pass.rewriteHeader(name, rewrittenValue, side)];
  });
}

function rewriteUrl(url: string, side: ExchangeSide, pass: RedactionPass): string {
  const [path, query] = splitUrl(url);
  const querySuffix = query && `?${pass.rewriteParameters(query, `${side} query`)}`;
  return pass.rewritePath(path, `${side} path`) + querySuffix;
}

/**
 * Applies `rewrite` to each name and value of a query or a form. A value in which it finds a secret
 * only after decoding is replaced entirely.
 */
export function rewriteParameterValues(
  text: string,
  location: string,
  rewrite: TextRewriter,
): string {
  const rewritePair = (pair: string): string => {
    const [rawName = '', rawValue] = pair.split(/=(.*)/s);
    if (rawValue === undefined) return rewrite(pair);
    const rewrittenValue = rewrite(rawValue);
    const [value = ''] = parseParameters(`=${rewrittenValue}`).get('') ?? [];
    const hasEncodedSecret = rewriteStrings(value, location, rewrite) !== value;
    return `${rewrite(rawName)}=${hasEncodedSecret ? REDACTED : rewrittenValue}`;
  };
  return text.split('&').map(rewritePair).join('&');
}

/** Decodes a body that is neither UTF-8 nor UTF-16 as Latin-1, which round-trips every byte. */
function rewriteBody(
  body: Buffer,
  headers: RawHeaders,
  side: ExchangeSide,
  pass: RedactionPass,
): Buffer {
  const byteOrder = detectUtf16ByteOrder(body, headers);
  const encoding = byteOrder ? 'utf16le' : isUtf8(body) ? 'utf8' : 'latin1';
  const swapIfBigEndian = (bytes: Buffer): Buffer =>
    byteOrder === 'be' ? Buffer.from(bytes).swap16() : bytes;
  const text = swapIfBigEndian(body).toString(encoding);
  const rewrittenText =
    hasFormContentType(headers) && !parseJsonDocument(text)
      ? pass.rewriteParameters(text, `${side} form`)
      : pass.rewriteBody(text, `${side} body`);
  return rewrittenText === text ? body : swapIfBigEndian(Buffer.from(rewrittenText, encoding));
}

function detectUtf16ByteOrder(body: Buffer, headers: RawHeaders): 'le' | 'be' | undefined {
  if (body.length % 2 !== 0) return undefined;
  const byteOrderMark = body.toString('hex', 0, 2);
  const contentType = getContentType(headers);
  if (byteOrderMark === 'feff' || /charset="?utf-16be/i.test(contentType)) return 'be';
  return byteOrderMark === 'fffe' || /charset="?utf-16/i.test(contentType) ? 'le' : undefined;
}

/** Applies `rewrite` to each decoded value of the JSON in `text`, and to any other text. */
export function rewriteStrings(text: string, location: string, rewrite: TextRewriter): string {
  if (text.startsWith('\ufeff'))
    return text.replace(/[^\ufeff].*/s, (rest) => rewriteStrings(rest, location, rewrite));
  if (parseJsonDocument(text)) return rewriteJsonDocument(text, location, rewrite);
  const rewriteLine = (line: string): string =>
    parseJsonDocument(line) ? rewriteJsonDocument(line, location, rewrite) : line;
  return rewrite(text.replace(JSON_LINE, rewriteLine));
}

function rewriteJsonDocument(text: string, location: string, rewrite: TextRewriter): string {
  return rewriteJsonLeaves(text, ({ value, rawText }) => {
    if (value === null || value === '' || typeof value === 'boolean') return rawText;
    const valueText = typeof value === 'string' ? value : rawText;
    const rewrittenText = rewriteStrings(valueText, location, rewrite);
    if (rewrittenText === valueText) return rawText;
    return typeof value === 'number' && isResponseLocation(location)
      ? REDACTED_NUMBER
      : JSON.stringify(rewrittenText);
  });
}

export function isResponseLocation(location: string): boolean {
  return location.startsWith('response');
}
