import { getCharset, LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import { percentDecode } from '../../formats/url-encoding.js';
import { getContentType, getHeaderValues } from '../../support/headers.js';
import type { MockRequest } from './mock-request.js';

export interface MultipartPart {
  name: string | undefined;
  fileName: string | undefined;
  /** Alternating names and values. */
  rawHeaders: string[];
  body: LazyParsedValue;
}

const LINE_BREAK = '\r\n';
const BLANK_LINE = '\r\n\r\n';

function getHeaderParameter(header: string, name: string): string | undefined {
  const parameters = header.matchAll(/[;,]\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;,]*))/g);
  for (const [, key, quoted, unquoted] of parameters) {
    if (key?.toLowerCase() === name) return quoted ?? unquoted?.trim();
  }
  return undefined;
}

/** Decodes an RFC 8187 extended parameter value, such as `UTF-8''caf%C3%A9.txt`. */
function decodeExtendedValue(text: string | undefined): string | undefined {
  return text && percentDecode(text.replace(/^[^']*'[^']*'/, ''));
}

function parsePartHeaders(text: string): string[] {
  const lines = text.replace(/\r\n[ \t]+/g, ' ').split(LINE_BREAK);
  return lines.flatMap((line) => {
    const colonIndex = line.indexOf(':');
    return colonIndex < 0
      ? []
      : [line.slice(0, colonIndex).trim(), line.slice(colonIndex + 1).trim()];
  });
}

/** `bytes` starts immediately after a boundary delimiter, before the line break that follows it. */
function parsePart(bytes: Buffer): MultipartPart {
  const blankLineIndex = bytes.indexOf(BLANK_LINE);
  const headersEnd = blankLineIndex < 0 ? bytes.length : blankLineIndex;
  const rawHeaders = parsePartHeaders(bytes.toString('utf8', 0, headersEnd));
  const [disposition = ''] = getHeaderValues(rawHeaders, 'content-disposition');
  const contentType = getContentType(rawHeaders);
  return {
    name: getHeaderParameter(disposition, 'name'),
    fileName:
      decodeExtendedValue(getHeaderParameter(disposition, 'filename*')) ??
      getHeaderParameter(disposition, 'filename'),
    rawHeaders,
    body: new LazyParsedValue(
      bytes.subarray(headersEnd + BLANK_LINE.length),
      getCharset(contentType),
    ),
  };
}

/**
 * Returns `undefined` if the first or the closing delimiter is missing. Multipart libraries parse
 * streams asynchronously, but matching is synchronous.
 */
function splitParts(bytes: Buffer, boundary: string): MultipartPart[] | undefined {
  const firstDelimiter = Buffer.from(`--${boundary}`, 'latin1');
  const delimiter = Buffer.concat([Buffer.from(LINE_BREAK), firstDelimiter]);
  const firstIndex = bytes.indexOf(firstDelimiter);
  if (firstIndex < 0) return undefined;
  const parts: MultipartPart[] = [];
  for (
    let start = firstIndex + firstDelimiter.length;
    bytes.toString('latin1', start, start + 2) !== '--';
  ) {
    const end = bytes.indexOf(delimiter, start);
    if (end < 0) return undefined;
    parts.push(parsePart(bytes.subarray(start, end)));
    start = end + delimiter.length;
  }
  return parts;
}

function parseParts(bytes: Buffer, contentType: string): MultipartPart[] | undefined {
  const boundary =
    /^\s*multipart\//i.test(contentType) && getHeaderParameter(contentType, 'boundary');
  return boundary ? splitParts(bytes, boundary) : undefined;
}

/** Returns the files of a `multipart/mixed` part under that part's name, or else `[part]`. */
function flattenMixedPart(part: MultipartPart): MultipartPart[] {
  const contentType = getContentType(part.rawHeaders);
  const files = /^multipart\/mixed/i.test(contentType)
    ? parseParts(part.body.bytes, contentType)
    : undefined;
  return files?.map((file) => ({ ...file, name: part.name })) ?? [part];
}

/**
 * Returns the parts of the request body, or `undefined` unless it is a complete multipart body. As
 * in WireMock, parts without a name are included only for `multipart/related`.
 */
export function getMultipartParts({ body, contentType }: MockRequest): MultipartPart[] | undefined {
  return body?.getKeyedView('parts', ({ bytes }) => {
    const parts = parseParts(bytes, contentType);
    if (/^\s*multipart\/related/i.test(contentType)) return parts;
    return parts?.filter(({ name }) => name !== undefined).flatMap(flattenMixedPart);
  });
}
