import { LIMITS } from '../support/limits.js';
import { isNestedDeeperThan } from '../support/objects.js';
import { extractFirstJsonValue, toStandardJson } from './json/lenient-json.js';

export type ParsedJson =
  | { value: unknown; source: string }
  | { value?: undefined; errorMessage: string };

const TOO_DEEP: ParsedJson = {
  errorMessage: `JSON nested past the limit of ${LIMITS.nestingDepth} levels`,
};

export function isTooDeep(json: ParsedJson): boolean {
  return json === TOO_DEEP;
}

/**
 * A value to match, such as a body, a header or a multipart part. Each representation is computed
 * on first use and cached.
 */
export class LazyParsedValue {
  #bytes: Buffer | undefined;
  #text: string | undefined;
  readonly #charset: string | undefined;
  #json: ParsedJson | undefined;
  #views: Map<unknown, unknown> | undefined;

  constructor(value: string | Buffer, charset?: string) {
    if (typeof value === 'string') this.#text = value;
    else this.#bytes = value;
    this.#charset = charset;
  }

  get bytes(): Buffer {
    return (this.#bytes ??= Buffer.from(this.text));
  }

  /** The bytes, if they are UTF-8 and available without encoding the text. */
  get utf8Bytes(): Buffer | undefined {
    return isUtf8Charset(this.#charset) ? this.#bytes : undefined;
  }

  get text(): string {
    return (this.#text ??= decodeBytes(this.bytes, this.#charset));
  }

  get json(): ParsedJson {
    return (this.#json ??= parseJson(this.text));
  }

  /**
   * Returns the cached result of `compute`, so that all mappings share one XML or multipart parse.
   */
  getView<View>(compute: (content: LazyParsedValue) => View): View {
    return this.getKeyedView(compute, compute);
  }

  /** As `getView`, cached under `key`, such as an XPath expression. */
  getKeyedView<View>(key: unknown, compute: (content: LazyParsedValue) => View): View {
    const views = (this.#views ??= new Map());
    if (!views.has(key)) views.set(key, compute(this));
    return views.get(key) as View;
  }

  /** Clears the caches, because the journal retains a request long after the response is sent. */
  clearCache(): void {
    this.#json = undefined;
    this.#views = undefined;
    if (this.#bytes) this.#text = undefined;
  }
}

function truncateAfterJson(content: LazyParsedValue): LazyParsedValue {
  const text = /^\s*[{[]/.test(content.text) ? extractFirstJsonValue(content.text) : content.text;
  return text.length < content.text.length ? new LazyParsedValue(text) : content;
}

/**
 * Returns `content` without the text after its first JSON value, which WireMock's JSON operators
 * ignore.
 */
export function getLeadingJson(content: LazyParsedValue): LazyParsedValue {
  return 'errorMessage' in content.json ? content.getView(truncateAfterJson) : content;
}

export function getCharset(contentType: string): string | undefined {
  return /charset="?([\w-]+)/i.exec(contentType)?.[1];
}

function isUtf8Charset(charset: string = 'utf-8'): boolean {
  return /^utf-?8$/i.test(charset);
}

export function decodeBytes(bytes: Buffer, charset: string | undefined): string {
  if (charset === undefined || isUtf8Charset(charset)) return bytes.toString();
  // `TextDecoder` treats ISO-8859-1 as windows-1252 and UTF-16 as little-endian; Java does neither.
  if (/^(?:iso-?8859-1|latin1)$/i.test(charset)) return bytes.toString('latin1');
  if (/^utf-?16$/i.test(charset))
    return decodeBytes(bytes, bytes[0] === 0xff ? 'utf-16le' : 'utf-16be');
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    // `charset` is unknown. Falls back to UTF-8, because the request must still be journaled.
    return bytes.toString();
  }
}

function parseJson(text: string): ParsedJson {
  const strict = parseStandardJson(text);
  if (!('errorMessage' in strict) || !/^\s*[{['/]/.test(text)) return strict;
  return parseStandardJson(toStandardJson(text, 'drop'));
}

function parseStandardJson(source: string): ParsedJson {
  try {
    const value: unknown = JSON.parse(source);
    const { nestingDepth } = LIMITS;
    const exceedsDepth =
      source.length > 2 * nestingDepth &&
      typeof value === 'object' &&
      isNestedDeeperThan(value, nestingDepth);
    return exceedsDepth ? TOO_DEEP : { value, source };
  } catch {
    return { errorMessage: 'not JSON' };
  }
}
