/** Alternating names and values, like Node's `rawHeaders`. Preserves order, case and duplicates. */
export type RawHeaders = readonly string[];

/** A valid HTTP header name or method. */
export const HTTP_TOKEN: RegExp = /^[\w!#$%&'*+.^`|~-]+$/;

const NO_VALUES: readonly string[] = Object.freeze([]);

/** `name` must be in lower case. */
export function getHeaderValues(headers: RawHeaders, name: string): readonly string[] {
  let values = NO_VALUES;
  for (let index = 0; index < headers.length; index += 2) {
    const candidate = headers[index] as string;
    if (candidate.length === name.length && candidate.toLowerCase() === name) {
      const value = headers[index + 1] as string;
      values = values === NO_VALUES ? [value] : [...values, value];
    }
  }
  return values;
}

/** `name` must be in lower case. */
export function hasHeader(headers: RawHeaders, name: string): boolean {
  return getHeaderValues(headers, name).length > 0;
}

/** Returns `''` if there is no `Content-Type` header. */
export function getContentType(headers: RawHeaders): string {
  return getHeaderValues(headers, 'content-type')[0] ?? '';
}

export function hasFormContentType(headers: RawHeaders): boolean {
  return /^application\/x-www-form-urlencoded/i.test(getContentType(headers));
}

export function toHeaderPairs(headers: RawHeaders): [name: string, value: string][] {
  const pairs: [string, string][] = [];
  for (let index = 0; index < headers.length; index += 2) {
    pairs.push([headers[index] as string, headers[index + 1] as string]);
  }
  return pairs;
}

export function toRawHeaders(
  headers: Readonly<Record<string, string | readonly string[]>> = {},
): string[] {
  return Object.entries(headers).flatMap(([name, values]) =>
    typeof values === 'string' ? [name, values] : values.flatMap((value) => [name, value]),
  );
}

/** Lower-cases the names, and joins repeated values with `, `, or with `; ` for `cookie`. */
export function toHeaderRecord(headers: RawHeaders): Record<string, string> {
  const joined = new Map<string, string>();
  for (const [rawName, value] of toHeaderPairs(headers)) {
    const name = rawName.toLowerCase();
    const separator = name === 'cookie' ? '; ' : ', ';
    joined.set(name, joined.has(name) ? `${joined.get(name)}${separator}${value}` : value);
  }
  return Object.fromEntries(joined);
}

const INVALID_HEADER_CHARACTER = /[^\t\x20-\x7e\x80-\xff]/gu;

/**
 * As WireMock does, replaces each line break or other character that is invalid in a header with a
 * space.
 */
export function sanitizeHeaderValue(value: string): string {
  return value.replace(INVALID_HEADER_CHARACTER, ' ');
}

/** Replaces each character that is invalid in an HTTP status line with `?`. */
export function toReasonPhrase(text: string): string {
  return text.replace(INVALID_HEADER_CHARACTER, '?');
}
