import { MockRequest } from '../../core/match/mock-request.js';
import { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import type { Connection } from './connection.js';
import type { Frame } from './frame.js';

/**
 * A message as a request: the handshake of its connection, with the message as the body. The
 * matchers, near-miss search and masking of requests therefore apply to it.
 */
export class Message extends MockRequest {
  readonly connection: Connection;
  readonly isBinary: boolean;
  #content: LazyParsedValue | undefined;

  constructor(connection: Connection, { data, isBinary }: Frame) {
    const { method, url, rawHeaders, scheme, clientIp } = connection.request;
    super({ method, url, rawHeaders, scheme, clientIp, rawBody: data });
    this.connection = connection;
    this.isBinary = isBinary;
  }

  /** Unlike `body`, it is defined for an empty message. */
  get content(): LazyParsedValue {
    return (this.#content ??= new LazyParsedValue(this.rawBody));
  }

  /** A message is never decompressed, and the headers of the handshake do not describe it. */
  override decodeBody(): LazyParsedValue | undefined {
    return this.rawBody.length === 0 ? undefined : this.content;
  }

  override clearParsedValues(): void {
    super.clearParsedValues();
    this.#content = undefined;
  }
}
