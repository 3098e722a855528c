import { ExactNumber } from '../json/exact-number.js';
import { isExactNumber, parseWithNumbers } from '../json/json-numbers.js';
import { getLeadingJson, LazyParsedValue } from '../lazy-parsed-value.js';
import type { ParsedJson } from '../lazy-parsed-value.js';

/**
 * Numbers that Java and JavaScript print differently: long, integral with a decimal point, very
 * small, very large or with an exponent.
 */
const JAVA_FORMATTED_NUMBER =
  /[:,[]\s*-?(?=\d+[.eE]|\d{16})(?:[\d.]{16}|\d+\.0+\b|0\.000|\d{8,}\.|[\d.]+[eE])/;
const LENIENT_TOKEN =
  /"[^"\\]*(?:\\.[^"\\]*)*"?|'([^'\\]*(?:\\.[^'\\]*)*)'?|,(?=\s*[,}\]])|[^\s"'{}[\],:][^{}[\],:]*/gs;
const LITERAL = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
/** Jayway preserves a longer decimal exactly, and parses any other as a double. */
const MAX_DOUBLE_TEXT_LENGTH = 18;

export type JsonNumber = number | ExactNumber;

export function isJsonNumber(value: unknown): value is JsonNumber {
  return typeof value === 'number' || isExactNumber(value);
}

/** Returns a number that prints as Java prints a double: `6.0`, `1.0E7`. */
export function toJavaDouble(value: number): JsonNumber {
  if (!Number.isFinite(value)) return value;
  const magnitude = Math.abs(value);
  const isDecimalNotation = magnitude === 0 || (magnitude >= 1e-3 && magnitude < 1e7);
  if (isDecimalNotation) return Number.isInteger(value) ? new ExactNumber(`${value}.0`) : value;
  const [digits = '', exponent] = value.toExponential().split('e');
  return new ExactNumber(`${digits.includes('.') ? digits : `${digits}.0`}E${Number(exponent)}`);
}

/** `String(…)` of the result is what Java prints for the number. */
export function parseJsonNumber(text: string): JsonNumber {
  const value = Number(text);
  if (!/[.eE]/.test(text)) return Number.isSafeInteger(value) ? value : new ExactNumber(text);
  return text.length > MAX_DOUBLE_TEXT_LENGTH ? new ExactNumber(text) : toJavaDouble(value);
}

/**
 * Quotes unquoted names and strings and removes extra commas, all of which Jayway's parser accepts.
 */
function normalizeJaywayJson(text: string): string {
  return text.replace(LENIENT_TOKEN, (token, singleQuoted?: string) => {
    if (token === ',') return '';
    if (singleQuoted !== undefined) return token;
    if (token.startsWith('"')) return token.replace(/[\t\n\r]/g, escapeControl);
    return LITERAL.test(token.trim()) ? token : JSON.stringify(token.trim());
  });
}

function escapeControl(character: string): string {
  return JSON.stringify(character).slice(1, -1);
}

function parseJaywayJson(content: LazyParsedValue): ParsedJson {
  return getLeadingJson(new LazyParsedValue(normalizeJaywayJson(content.text))).json;
}

/** Returns the JSON that a path evaluates against, with plain JavaScript numbers. */
export function getPlainJsonDocument(content: LazyParsedValue): ParsedJson {
  const { json } = getLeadingJson(content);
  return 'errorMessage' in json && /^\s*[{[]/.test(content.text)
    ? content.getView(parseJaywayJson)
    : json;
}

function parseJsonDocument(content: LazyParsedValue): ParsedJson {
  const json = getPlainJsonDocument(content);
  if ('errorMessage' in json) return json;
  if (typeof json.value !== 'number' && !JAVA_FORMATTED_NUMBER.test(json.source)) return json;
  return { value: parseWithNumbers(json.source, parseJsonNumber), source: json.source };
}

/**
 * Returns the JSON that a path evaluates against, cached on `content`. A number that JavaScript
 * would print differently from Java is an `ExactNumber`.
 */
export function getJsonDocument(content: LazyParsedValue): ParsedJson {
  return content.getView(parseJsonDocument);
}
