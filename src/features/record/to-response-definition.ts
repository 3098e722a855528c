import type { HeaderValues, ResponseDefinition } from '../../formats/wiremock/types.js';
import { isText } from '../../support/bytes.js';
import { getContentType, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { isJsonMediaType } from '../../support/media-types.js';
import type { Capture } from './capture.js';
import { toJsonField } from './json-field.js';

/** Larger text bodies are saved in `__files` by default, to keep the mapping readable. */
export const MAX_INLINE_TEXT_BYTES: number = 16 * 1024;

/** The sizes in bytes above which a body goes to `__files`. */
export interface InlineLimits {
  maxTextBytes?: number | undefined;
  maxBinaryBytes?: number | undefined;
}

const KNOWN_FILE_EXTENSIONS =
  /json|html|svg|xml|csv|pdf|png|jpeg|gif|webp|avif|gzip|zip|css|yaml|wasm|woff2?|mp4|webm/;

function toHeaderValues(headers: RawHeaders): HeaderValues {
  const headersByName = new Map<string, [string, string | string[]]>();
  for (const [name, value] of toHeaderPairs(headers)) {
    const [originalName = name, previousValue] = headersByName.get(name.toLowerCase()) ?? [];
    headersByName.set(name.toLowerCase(), [
      originalName,
      previousValue === undefined ? value : [previousValue, value].flat(),
    ]);
  }
  return Object.fromEntries(
    [...headersByName.keys()].sort().map((name) => headersByName.get(name) as [string, string]),
  );
}

/** Stores `body` in `__files` and returns its file name, or `undefined` if it must stay inline. */
export type StoreBody = (extension: string, body: Buffer) => string | undefined;

export function toResponseDefinition(
  { response }: Capture,
  storeBody: StoreBody,
  limits?: InlineLimits,
): ResponseDefinition {
  const { status, headers, body } = response;
  return {
    status,
    ...(headers.length > 0 && { headers: toHeaderValues(headers) }),
    ...createBodyFields(body, getContentType(headers), storeBody, limits),
  };
}

function createBodyFields(
  body: Buffer,
  contentType: string,
  storeBody: StoreBody,
  limits: InlineLimits = {},
): ResponseDefinition {
  if (body.length === 0) return {};
  const isBinary = !isText(body);
  if (
    body.length >
    (isBinary ? (limits.maxBinaryBytes ?? 0) : (limits.maxTextBytes ?? MAX_INLINE_TEXT_BYTES))
  ) {
    const subtypeParts = contentType.toLowerCase().replace(/;.*/s, '').split(/[/+]/).slice(1);
    const extension = subtypeParts.find((part) => KNOWN_FILE_EXTENSIONS.exec(part)?.[0] === part);
    const bodyFileName = storeBody(extension ?? (isBinary ? 'bin' : 'txt'), body);
    if (bodyFileName !== undefined) return { bodyFileName };
  }
  if (isBinary) return { base64Body: body.toString('base64') };
  const text = body.toString();
  const jsonBody = isJsonMediaType(contentType) ? toJsonField(text) : undefined;
  return jsonBody ? { jsonBody } : { body: text };
}
