import { isUtf8 } from 'node:buffer';
import { decompress } from '../../formats/compression.js';
import { decodeBytes, getCharset } from '../../formats/lazy-parsed-value.js';
import { describeFileError } from '../../storage/files.js';
import { resolvePathInside } from '../../storage/path-confinement.js';
import { isText } from '../../support/bytes.js';
import { MockwrightError } from '../../support/errors.js';
import { readFileSync } from '../../support/file-system.js';
import { getContentType, getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import type { HarContent } from './har.js';

/** The windows-1252 characters for the bytes 128 to 159. */
const WINDOWS_1252_CHARACTERS = decodeBytes(
  Buffer.from(Array.from({ length: 32 }, (_item, index) => 128 + index)),
  'windows-1252',
);
const NON_SINGLE_BYTE_CHARACTER = new RegExp(`[^\\0-\\xff${WINDOWS_1252_CHARACTERS}]`);

export interface HarBody {
  body: Buffer | undefined;
  /** Their `Content-Type` declares the charset of `body`. */
  headers: RawHeaders;
  /** True if `body` is UTF-8 text, regardless of the charset in which it was sent. */
  isDecoded?: boolean;
}

/** Returns the body in `content`. `content._file` is resolved against `attachmentDirectory`. */
export function readHarBody(
  content: HarContent | null | undefined,
  headers: RawHeaders,
  attachmentDirectory: string,
): HarBody {
  if (content?._file)
    return toUtf8Body(readAttachment(attachmentDirectory, content._file), headers);
  if (typeof content?.text !== 'string') return { body: undefined, headers };
  if (content.encoding === 'base64') return { body: decodeBase64Body(content, headers), headers };
  const body = recoverOriginalBytes(content.text, content.size, headers);
  return body ? { body, headers } : toUtf8Body(Buffer.from(content.text), headers);
}

export function getContentEncoding(headers: RawHeaders): string | undefined {
  return getHeaderValues(headers, 'content-encoding')[0]?.toLowerCase();
}

/** Returns `Content-Length`, or `NaN` if it is absent or the body has a `Content-Encoding`. */
export function getDeclaredBodyLength(headers: RawHeaders): number {
  return getContentEncoding(headers) ? NaN : Number(getHeaderValues(headers, 'content-length')[0]);
}

function decodeBase64Body({ text, size }: HarContent, headers: RawHeaders): Buffer {
  const bytes = Buffer.from(text as string, 'base64');
  const encoding = getContentEncoding(headers);
  // HAR requires decompressed bodies, but some proxies save them compressed.
  if (encoding) return decompress(bytes, encoding) ?? bytes;
  if (bytes.length >= (size ?? 0)) return bytes;
  // Firefox decodes an unknown media type as UTF-8, then saves one byte per character.
  const utf8Bytes = Buffer.from(bytes.toString('latin1'));
  return utf8Bytes.length === size ? utf8Bytes : bytes;
}

/**
 * HAR exporters save a body of unknown charset as one character per byte. Returns the original
 * bytes if `text` was saved that way, otherwise `undefined`.
 */
function recoverOriginalBytes(
  text: string,
  size: number | null | undefined,
  headers: RawHeaders,
): Buffer | undefined {
  const utf8Length = Buffer.byteLength(text);
  const contentType = getContentType(headers);
  const bytes =
    utf8Length === text.length || getCharset(contentType) ? undefined : encodeAsSingleBytes(text);
  if (!bytes) return undefined;
  const length = getDeclaredBodyLength(headers);
  if (length > 0) return length === bytes.length ? bytes : undefined;
  // Single-byte text is rarely valid UTF-8 by coincidence, and every exporter decodes JSON as
  // UTF-8.
  if (isUtf8(bytes) && size !== utf8Length && !/[/+]json/i.test(contentType)) return bytes;
  const encoding = getContentEncoding(headers);
  return encoding ? decompress(bytes, encoding) : undefined;
}

/** Reverses Latin-1 or Chrome's windows-1252 decoding. Returns `undefined` if `text` is neither. */
function encodeAsSingleBytes(text: string): Buffer | undefined {
  if (NON_SINGLE_BYTE_CHARACTER.test(text)) return undefined;
  const toLatin1Character = (character: string): string =>
    String.fromCharCode(128 + WINDOWS_1252_CHARACTERS.indexOf(character));
  return Buffer.from(text.replace(/[\u0100-\uffff]/g, toLatin1Character), 'latin1');
}

function toUtf8Body(body: Buffer, headers: RawHeaders): HarBody {
  if (!isText(body)) return { body, headers };
  const correctCharset = (contentType: string): string =>
    decodeBytes(body, getCharset(contentType)) === body.toString()
      ? contentType
      : contentType.replace(/charset=[^;]*/i, 'charset=utf-8');
  return {
    body,
    headers: toHeaderPairs(headers).flatMap(([name, value]) => [
      name,
      /^content-type$/i.test(name) ? correctCharset(value) : value,
    ]),
    isDecoded: true,
  };
}

/** Sets the `encoding` of the XML declaration in `body`, if it has one, to UTF-8. */
export function setXmlEncodingToUtf8(body: Buffer): Buffer {
  const declaration = /^(<\?xml[^>]*encoding=["'])(?!utf-8)[\w-]+/i;
  return declaration.test(body.toString('latin1', 0, 100))
    ? Buffer.from(body.toString().replace(declaration, '$1UTF-8'))
    : body;
}

function readAttachment(attachmentDirectory: string, name: string): Buffer {
  const path = resolvePathInside(attachmentDirectory, name, "the HAR file's directory");
  try {
    return readFileSync(path);
  } catch (error) {
    throw new MockwrightError(
      `Cannot read ${JSON.stringify(name)}, a body that the HAR file references: ${describeFileError(error)}. Keep the attached files in the HAR file's directory.`,
    );
  }
}
