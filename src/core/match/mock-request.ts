import { decodeAwsChunked } from '../../formats/aws-chunked.js';
import { decompress } from '../../formats/compression.js';
import { getCharset, LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import {
  parseCookies,
  parseForm,
  parseParameters,
  percentDecode,
} from '../../formats/url-encoding.js';
import { getContentType, getHeaderValues, hasFormContentType } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { isLocalCaller } from '../../support/loopback.js';

/** The fields from which a transport constructs a `MockRequest`. */
export interface RequestData {
  method: string;
  /** The path and query, still encoded. */
  url: string;
  rawHeaders: RawHeaders;
  /** The body as it was sent, before decompression. */
  rawBody?: Buffer | undefined;
  scheme?: 'http' | 'https';
  /** Omitted for an in-process request. Defaults to `127.0.0.1`. */
  clientIp?: string;
}

const EMPTY_BUFFER = Buffer.alloc(0);
const EMPTY_PARAMETERS: ReadonlyMap<string, readonly string[]> = new Map();

/** A transport-independent request. Each field is parsed on first access and then cached. */
export class MockRequest {
  readonly method: string;
  readonly url: string;
  readonly path: string;
  readonly rawHeaders: RawHeaders;
  readonly rawBody: Buffer;
  readonly scheme: 'http' | 'https';
  readonly clientIp: string;
  #segments: string[] | undefined;
  #query: Map<string, string[]> | undefined;
  #cookies: Map<string, string[]> | undefined;
  #body: LazyParsedValue | undefined;
  #decodeError: Error | undefined;

  constructor({ method, url, rawHeaders, rawBody, scheme, clientIp }: RequestData) {
    const queryStart = url.indexOf('?');
    this.method = method;
    this.url = url;
    this.path = queryStart < 0 ? url : url.slice(0, queryStart);
    this.rawHeaders = rawHeaders;
    this.rawBody = rawBody ?? EMPTY_BUFFER;
    this.scheme = scheme ?? 'http';
    this.clientIp = clientIp ?? '127.0.0.1';
  }

  /** The percent-decoded path segments. Index 0 is the empty string before the leading slash. */
  get segments(): readonly string[] {
    if (!this.#segments) {
      const rawSegments = this.path.split('/');
      this.#segments = this.path.includes('%') ? rawSegments.map(percentDecode) : rawSegments;
    }
    return this.#segments;
  }

  get query(): ReadonlyMap<string, readonly string[]> {
    return (this.#query ??= parseParameters(this.url.slice(this.path.length + 1)));
  }

  get cookies(): ReadonlyMap<string, readonly string[]> {
    return (this.#cookies ??= parseCookies(this.getHeaderValues('cookie')));
  }

  get form(): ReadonlyMap<string, readonly string[]> {
    if (!hasFormContentType(this.rawHeaders) || !this.body) return EMPTY_PARAMETERS;
    return this.body.getKeyedView('form', ({ text }) =>
      parseForm(text, getCharset(this.contentType)),
    );
  }

  get contentType(): string {
    return getContentType(this.rawHeaders);
  }

  /** The `Host` header, with its port if it has one. */
  get host(): string {
    return this.getHeaderValues('host')[0] ?? 'localhost';
  }

  /** The scheme and `host` in lower case, without a default port. */
  get origin(): string {
    const defaultPort = this.scheme === 'https' ? /:443$/ : /:80$/;
    return `${this.scheme}://${this.host.toLowerCase().replace(defaultPort, '')}`;
  }

  get hostname(): string {
    return this.host.replace(/:\d+$/, '');
  }

  get port(): number {
    return Number(/:(\d+)$/.exec(this.host)?.[1] ?? (this.scheme === 'https' ? 443 : 80));
  }

  get isLocal(): boolean {
    return isLocalCaller(this.clientIp, this.rawHeaders);
  }

  /** The decompressed body, or `undefined` if the body is empty. */
  get body(): LazyParsedValue | undefined {
    return this.#body ?? this.decodeBody();
  }

  /** `name` must be in lower case. */
  getHeaderValues(name: string): readonly string[] {
    return getHeaderValues(this.rawHeaders, name);
  }

  /**
   * Decompresses and caches the body. If the result exceeds the size limit, every call throws,
   * and from then on `body` is the raw bytes.
   */
  decodeBody(): LazyParsedValue | undefined {
    const { rawBody } = this;
    if (this.#decodeError) throw this.#decodeError;
    if (rawBody.length === 0 || this.#body) return this.#body;
    const charset = getCharset(this.contentType);
    this.#body = new LazyParsedValue(rawBody, charset);
    try {
      const bytes = this.#decodeBytes();
      if (bytes !== rawBody) this.#body = new LazyParsedValue(bytes, charset);
    } catch (error) {
      throw (this.#decodeError = error as Error);
    }
    return this.#body;
  }

  #decodeBytes(): Buffer {
    const { rawBody } = this;
    const declaredEncoding = this.getHeaderValues('content-encoding').join();
    // Some S3 clients announce `aws-chunked` only in their payload hash.
    const unframedBody =
      /aws-chunked/i.test(declaredEncoding) ||
      this.getHeaderValues('x-amz-content-sha256')[0]?.startsWith('STREAMING-')
        ? decodeAwsChunked(rawBody)
        : undefined;
    if (unframedBody)
      return decompress(unframedBody, declaredEncoding.replace(/aws-chunked/i, '')) ?? unframedBody;
    // WireMock detects gzip by its magic number, with or without a `Content-Encoding` header.
    const encoding = rawBody[0] === 0x1f && rawBody[1] === 0x8b ? 'gzip' : declaredEncoding;
    return (encoding && decompress(rawBody, encoding)) || rawBody;
  }

  /** The size of the decompressed body, or of `rawBody` if it has not been decoded. */
  get bodyByteCount(): number {
    return this.#body?.bytes.length ?? this.rawBody.length;
  }

  /** Releases the cached parse results. A later access, as from the journal, parses them again. */
  clearParsedValues(): void {
    this.#segments = this.#query = this.#cookies = undefined;
    this.#body?.clearCache();
  }
}
