import { LIMITS } from '../../support/limits.js';

/** The byte offsets of each field's value, by field name. */
export type FieldSpans = Map<string, readonly [start: number, end: number]>;

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
/**
 * Each `skip…` function returns the offset after its token, or this if it cannot validate the text.
 */
const SCAN_FAILED = -1;
/** Above this count, listing the fields costs about as much as parsing them. */
const MAX_FIELD_COUNT = 1000;

function createByteSet(pattern: RegExp): Uint8Array {
  return Uint8Array.from(
    { length: 256 },
    (_item, code) => +pattern.test(String.fromCharCode(code)),
  );
}

const SPACE = createByteSet(/[ \t\r\n]/);
const PLAIN_TEXT = createByteSet(/[ !#-[\]-\xff]/);
const SHORT_ESCAPE = createByteSet(/["\\/bfnrt]/);
/**
 * Jayway parses a word that is not a number or a literal as a string, so every word is a valid
 * value.
 */
const WORD = createByteSet(/[\w.+-]/);

function skipRun(bytes: Buffer, start: number, set: Uint8Array): number {
  let offset = start;
  while (offset < bytes.length && set[bytes[offset] as number] === 1) offset++;
  return offset;
}

function skipSpace(bytes: Buffer, start: number): number {
  return (bytes[start] as number) > 0x20 ? start : skipRun(bytes, start, SPACE);
}

function skipString(bytes: Buffer, start: number): number {
  let offset = skipRun(bytes, start + 1, PLAIN_TEXT);
  while (bytes[offset] === BACKSLASH) {
    const isShort = SHORT_ESCAPE[bytes[offset + 1] as number] === 1;
    if (!isShort && !/^u[\da-fA-F]{4}/.test(bytes.toString('latin1', offset + 1, offset + 6)))
      return SCAN_FAILED;
    offset = skipRun(bytes, offset + 2, PLAIN_TEXT);
  }
  return bytes[offset] === QUOTE ? offset + 1 : SCAN_FAILED;
}

function skipValue(bytes: Buffer, start: number, depth: number): number {
  const first = bytes[start];
  if (first === QUOTE) return skipString(bytes, start);
  if (first === OPEN_ARRAY || first === OPEN_OBJECT) return skipMembers(bytes, start, depth + 1);
  const end = skipRun(bytes, start, WORD);
  return end > start ? end : SCAN_FAILED;
}

function skipMembers(bytes: Buffer, openOffset: number, depth: number, spans?: FieldSpans): number {
  if (depth > LIMITS.nestingDepth) return SCAN_FAILED;
  // In ASCII, the code of each closing bracket is that of its opening bracket plus 2.
  const closingByte = (bytes[openOffset] as number) + 2;
  let offset = skipSpace(bytes, openOffset + 1);
  if (bytes[offset] === closingByte) return offset + 1;
  for (;;) {
    const nameStart = offset;
    let nameEnd = offset;
    if (closingByte === CLOSE_OBJECT) {
      nameEnd = bytes[offset] === QUOTE ? skipString(bytes, offset) : SCAN_FAILED;
      if (nameEnd === SCAN_FAILED) return SCAN_FAILED;
      offset = skipSpace(bytes, nameEnd);
      if (bytes[offset] !== COLON) return SCAN_FAILED;
      offset = skipSpace(bytes, offset + 1);
    }
    const end = skipValue(bytes, offset, depth);
    if (end === SCAN_FAILED || (spans && spans.size === MAX_FIELD_COUNT)) return SCAN_FAILED;
    spans?.set(JSON.parse(bytes.toString('utf8', nameStart, nameEnd)) as string, [offset, end]);
    offset = skipSpace(bytes, end);
    if (bytes[offset] !== COMMA) return bytes[offset] === closingByte ? offset + 1 : SCAN_FAILED;
    offset = skipSpace(bytes, offset + 1);
  }
}

/**
 * Validates a UTF-8 JSON object and locates its fields without parsing their values. Returns
 * `undefined` for any non-standard or invalid input, which needs the full parser.
 */
export function scanFieldSpans(bytes: Buffer): FieldSpans | undefined {
  const openOffset = skipSpace(bytes, 0);
  if (bytes[openOffset] !== OPEN_OBJECT) return undefined;
  const spans: FieldSpans = new Map();
  const end = skipMembers(bytes, openOffset, 1, spans);
  return end !== SCAN_FAILED && skipSpace(bytes, end) === bytes.length ? spans : undefined;
}
