import { findFloorIndex } from './secret-span.js';

/** A text with one layer of escapes decoded. */
export interface DecodedText {
  text: string;
  /** Converts an offset in `text` to the offset in the encoded text. */
  toEncodedOffset(offset: number): number;
}

const BACKSLASH_ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/nrtbf])/g;
/** A percent escape of a non-ASCII byte is never a delimiter, so it stays encoded. */
const PERCENT_ESCAPE = /%[0-7][\da-fA-F]/;
const ENTITY = /&(?:quot|apos|amp|lt|gt|#\d{2,3}|#x[\da-fA-F]{2});/;
const ANY_ESCAPE = new RegExp(`${BACKSLASH_ESCAPE.source}|${ENTITY.source}`, 'g');
const ANY_ESCAPE_IN_FORM = new RegExp(`${ANY_ESCAPE.source}|${PERCENT_ESCAPE.source}|\\+`, 'g');

const CHARACTER_BY_ESCAPE: Readonly<Record<string, string>> = {
  '+': ' ',
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
  '\\b': '\b',
  '\\f': '\f',
  '&quot;': '"',
  '&apos;': "'",
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
};

/** Decodes the content of a JSON string, which may be truncated. */
export function decodeJsonString(content: string): DecodedText {
  return decodeMatches(content, BACKSLASH_ESCAPE);
}

/** Decodes percent escapes, backslash escapes and XML entities. */
export function decodeEscapes(text: string): DecodedText {
  return decodeMatches(text, PERCENT_ESCAPE.test(text) ? ANY_ESCAPE_IN_FORM : ANY_ESCAPE);
}

function decodeMatches(encodedText: string, escapePattern: RegExp): DecodedText {
  // For each escape, the decoded offset after it, and the characters removed up to there.
  const decodedOffsets: number[] = [];
  const removedCounts: number[] = [];
  let removedCount = 0;
  const text = encodedText.replace(escapePattern, (escape: string, offset: number) => {
    removedCount += escape.length - 1;
    decodedOffsets.push(offset + escape.length - removedCount);
    removedCounts.push(removedCount);
    return decodeEscape(escape);
  });
  return {
    text,
    toEncodedOffset: (offset) =>
      offset + (removedCounts[findFloorIndex(decodedOffsets, offset)] ?? 0),
  };
}

function decodeEscape(escape: string): string {
  const character = CHARACTER_BY_ESCAPE[escape];
  if (character !== undefined) return character;
  if (escape.length === 2) return escape.slice(1);
  const radix = /^&#\d/.test(escape) ? 10 : 16;
  return String.fromCharCode(parseInt(escape.replace(/^(?:%|\\u|&#x?)/, ''), radix));
}
