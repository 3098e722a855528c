import { isUtf8 } from 'node:buffer';
import { isUuid } from '../ids.js';
import { LIMITS } from '../limits.js';
import { decodeEscapes, decodeJsonString } from './decode-escapes.js';
import type { DecodedText } from './decode-escapes.js';
import { iterateMatches } from './iterate-matches.js';
import { scanJson } from './json-fields.js';
import type { JsonToken } from './json-fields.js';
import { isSecretValue } from './secret-fields.js';
import type { Field, SecretOverrides } from './secret-fields.js';
import { isCursorName } from './secret-names.js';
import { findFloorIndex, mergeSpans } from './secret-span.js';
import type { ReportSpan, SecretSpan } from './secret-span.js';
import { findFieldSecrets } from './text-fields.js';
import { findFormattedSecrets } from './token-formats.js';
import { findUrlSecrets } from './url-secrets.js';
import { VendorTokenScanner } from './vendor-tokens.js';

const JSON_START = /\{\s{0,200}"|\[\s{0,200}["{[]/g;
/** Unlike `{16,}`, `*` does not overflow the stack of V8 on a run of megabytes. */
const BASE64_RUN = /(?<![\w+/-])[\w+/-]{16}[\w+/-]*={0,2}/g;
/** A text with no delimiter of a field, no escape and no run as long as a token has no secret. */
const POSSIBLE_SECRET = /[=:<"%\\]|[\w.+/-]{13}|',|Bearer |KEY/;

interface Scan {
  overrides: SecretOverrides | undefined;
  vendorTokens: VendorTokenScanner;
}

/** A text to scan: the input, or a decoded part of it. `report` converts offsets to the input's. */
interface Layer {
  text: string;
  depth: number;
  report: ReportSpan;
  isCursor?: boolean;
}

/**
 * Returns the secrets in `text`, in order and without overlaps. `text` may be a URL, a form, JSON,
 * XML, a multipart body or prose, and may be truncated. In JSON, no span extends beyond a token. The
 * time is linear in the length of `text`.
 */
export function findSecrets(text: string, overrides?: SecretOverrides): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const scan = { overrides, vendorTokens: new VendorTokenScanner() };
  scanLayer(scan, { text, depth: 0, report: (span) => void spans.push(span) });
  scan.vendorTokens.reportTokens();
  return mergeSpans(spans);
}

function scanLayer(scan: Scan, layer: Layer): void {
  const { text, depth } = layer;
  if (depth > LIMITS.secretEncodingDepth || !POSSIBLE_SECRET.test(text)) return;
  const jsonBounds = scanJsonDocuments(scan, layer);
  if (jsonBounds[0] === 0 && text.slice(jsonBounds[1]).trim() === '') return;
  // Each token of a JSON document was scanned as a layer of its own.
  const isInJson = (offset: number): boolean => {
    const index = findFloorIndex(jsonBounds, offset);
    return index % 2 === 0 && jsonBounds[index] !== offset;
  };
  const report: ReportSpan = (span) => {
    if (!isInJson(span.start)) layer.report(span);
  };
  findFieldSecrets(text, scan.overrides, isInJson, report);
  findUrlSecrets(text, scan.overrides, report);
  findFormattedSecrets(text, report);
  scan.vendorTokens.addText(text, report);
  if (!layer.isCursor) scanBase64Runs(scan, { text, depth, report }, isInJson);
  if (!/[%\\&]/.test(text)) return;
  const decoded = decodeEscapes(text);
  if (decoded.text.length < text.length)
    scanLayer(scan, { ...layer, ...createDecodedLayer(decoded, 0, depth + 1, report) });
}

/** Returns the start and the end offset of each JSON document in the layer, alternating. */
function scanJsonDocuments(scan: Scan, layer: Layer): number[] {
  const bounds: number[] = [];
  if (!layer.text.includes('"')) return bounds;
  for (const { index } of iterateMatches(layer.text, JSON_START)) {
    if (index < (bounds.at(-1) ?? 0)) continue;
    const end = scanJson(layer.text, index, (token, fields) =>
      scanJsonToken(scan, layer, token, fields),
    );
    bounds.push(index, end);
  }
  return bounds;
}

function scanJsonToken(
  scan: Scan,
  { text, depth, report }: Layer,
  { start, end, value, isNumber }: JsonToken,
  fields: readonly Field[],
): void {
  const secretField = fields.find((field) => isSecretValue(field, value, scan.overrides));
  if (secretField) {
    const jsonNumber = isNumber ? (depth === 0 ? 'top-level' : 'nested') : undefined;
    report({ start, end, value, name: secretField.name, jsonNumber });
  } else if (!isNumber && POSSIBLE_SECRET.test(value) && !isUuid(value)) {
    const decoded = decodeJsonString(text.slice(start, end));
    const isCursor = fields.some(({ name }) => isCursorName(name));
    scanLayer(scan, { ...createDecodedLayer(decoded, start, depth + 1, report), isCursor });
  }
}

function createDecodedLayer(
  decoded: DecodedText,
  offset: number,
  depth: number,
  report: ReportSpan,
): Layer {
  return {
    text: decoded.text,
    depth,
    report: (span) =>
      report({
        ...span,
        start: offset + decoded.toEncodedOffset(span.start),
        end: offset + decoded.toEncodedOffset(span.end),
      }),
  };
}

/** A base64 run that decodes to text with a secret is secret as a whole. */
function scanBase64Runs(
  scan: Scan,
  { text, depth, report }: Layer,
  isExcluded: (offset: number) => boolean,
): void {
  for (const { 0: run, index: start } of iterateMatches(text, BASE64_RUN)) {
    if (!isPrintable(Buffer.from(run.slice(0, 12), 'base64')) || isExcluded(start)) continue;
    const bytes = Buffer.from(run, 'base64');
    if (!isUtf8(bytes) || isCursorName(text.slice(Math.max(start - 30, 0), Math.max(start - 1, 0))))
      continue;
    scanLayer(scan, {
      text: bytes.toString(),
      depth: depth + 1,
      report: ({ name }) => report({ start, end: start + run.length, value: run, name }),
    });
  }
}

function isPrintable(bytes: Buffer): boolean {
  return bytes.every((byte) => byte < 0x7f && (byte >= 0x20 || (byte >= 0x09 && byte <= 0x0d)));
}
