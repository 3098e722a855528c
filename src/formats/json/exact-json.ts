/**
 * The key under which a `jsonBody` or `equalToJson` value stores its source text, because
 * `JSON.parse` rounds long numbers, converts `10.0` to `10` and moves numeric keys to the front.
 * `JSON.rawJSON` is no substitute: it accepts only primitives, so it cannot preserve key order.
 */
const SOURCE_KEY = Symbol.for('mockwright.source');

/** Whether parsing and serializing `text` might change its numbers or its key order. */
export function mayChangeWhenParsed(text: string): boolean {
  return /"\d+"\s*:|[:,[]\s*-?(?:[\d.]{16}|\d+\.\d*0\b|0\.0{6}|[\d.]+[eE])/.test(text);
}

export function attachSource(value: object, source: string): void {
  Object.defineProperty(value, SOURCE_KEY, { value: source, configurable: true });
}

function getAttachedSource(value: unknown): string | undefined {
  return typeof value === 'object' && value !== null
    ? (Reflect.get(value, SOURCE_KEY) as string | undefined)
    : undefined;
}

/**
 * As `JSON.stringify`, except that a value passed to `attachSource` is written as its source text.
 */
export function stringifyExact(value: unknown, spaces?: number): string {
  // Runs first, so that a circular `value` throws the standard error. It has no replacer, which
  // would triple its run time.
  const plainText = JSON.stringify(value, undefined, spaces);
  return mayContainSource(value) ? stringifyWithSources(value, spaces) : plainText;
}

function mayContainSource(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return SOURCE_KEY in value || 'toJSON' in value || Object.values(value).some(mayContainSource);
}

function stringifyWithSources(value: unknown, spaces: number | undefined): string {
  const sources: string[] = [];
  const marker = `source-${Math.random()}-`;
  const text = JSON.stringify(
    value,
    (_key, inner: unknown) => {
      const source = getAttachedSource(inner);
      return source === undefined ? inner : `${marker}${sources.push(source) - 1}`;
    },
    spaces,
  );
  if (sources.length === 0) return text;
  return text.replace(
    new RegExp(`"${marker}(\\d+)"`, 'g'),
    (_all, index: string) => sources[Number(index)] ?? '',
  );
}

/** Returns the compact JSON text of one `jsonBody` or `equalToJson` value. */
export function getExactText(value: unknown): string {
  return getAttachedSource(value) ?? JSON.stringify(value);
}
