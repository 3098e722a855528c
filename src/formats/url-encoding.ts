import { unescape } from 'node:querystring';
import { appendToGroup } from '../support/objects.js';
import { decodeBytes } from './lazy-parsed-value.js';

const ISO_OFFSET_DATE_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?\+\d\d:\d\d$/;
/** The text up to the next `;` that is not inside a quoted value. */
const COOKIE_PAIR = /[^=;]*=\s*"[^"]*"\s*(?=;|$)|[^;]+/g;

/** Never throws: an invalid escape sequence is left unchanged. */
export function percentDecode(text: string): string {
  return text.includes('%') ? unescape(text) : text;
}

function decodeFormComponent(text: string): string {
  return percentDecode(text.replaceAll('+', ' '));
}

/** WireMock preserves the `+` of a time zone offset, which clients often fail to encode. */
function decodeQueryComponent(text: string): string {
  const preservesPlus = !text.includes('+') || ISO_OFFSET_DATE_TIME.test(text);
  return preservesPlus ? percentDecode(text) : decodeFormComponent(text);
}

/** Parses a query string. */
export function parseParameters(
  text: string,
  decodeComponent: (component: string) => string = decodeQueryComponent,
): Map<string, string[]> {
  const parameters = new Map<string, string[]>();
  for (const pair of text.split('&')) {
    if (pair === '') continue;
    const [name, value] = splitOnce(pair, '=');
    appendToGroup(parameters, decodeComponent(name), decodeComponent(value));
  }
  return parameters;
}

/** As `parseParameters`, but each value stays percent-encoded, with `%20` for a `+`. */
export function parseEncodedParameters(text: string): Map<string, string[]> {
  const parameters = parseParameters(text, (component) => component.replaceAll('+', '%20'));
  return new Map([...parameters].map(([name, values]) => [percentDecode(name), values]));
}

/** Parses a form body, whose percent escapes represent bytes in `charset`. */
export function parseForm(text: string, charset: string | undefined): Map<string, string[]> {
  if (charset === undefined || /^utf/i.test(charset))
    return parseParameters(text, decodeFormComponent);
  return parseParameters(text, (component) => {
    const bytes = component
      .replaceAll('+', ' ')
      .replace(/%([\da-f]{2})/gi, (_escape, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    return decodeBytes(Buffer.from(bytes, 'latin1'), charset);
  });
}

export function parseCookies(headers: readonly string[]): Map<string, string[]> {
  const cookies = new Map<string, string[]>();
  for (const pair of headers.flatMap((header) => header.match(COOKIE_PAIR) ?? [])) {
    const [name, value] = splitOnce(pair, '=');
    if (name.trim() !== '' && pair.includes('='))
      appendToGroup(cookies, name.trim(), value.trim().replace(/^"(.*)"$/, '$1'));
  }
  return cookies;
}

function splitOnce(text: string, separator: string): [string, string] {
  const index = text.indexOf(separator);
  return index < 0 ? [text, ''] : [text.slice(0, index), text.slice(index + 1)];
}
