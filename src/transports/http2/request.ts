import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';

/**
 * The part of `IncomingMessage` that the mock's listener reads. Its headers are those that it would
 * have in HTTP/1.1, so that matchers, templates and the access guard need no second code path.
 */
export class Http2Request {
  readonly httpVersionMajor = 2;
  readonly stream: ServerHttp2Stream;
  readonly socket: Socket;
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly rawHeaders: string[];
  /** The handler reads the body as it arrives, so it may stay open without limit. */
  isBodyStreamed: boolean = false;

  constructor(
    stream: ServerHttp2Stream,
    socket: Socket,
    headers: IncomingHttpHeaders,
    rawHeaders: readonly string[],
  ) {
    // RFC 9113, section 8.3.1: `:authority` takes precedence over `host`.
    const authority = headers[':authority'] ?? headers.host;
    // Node's client adds even the default port, which an HTTP/1.1 client omits.
    const defaultPort = headers[':scheme'] === 'https' ? ':443' : ':80';
    headers.host = authority?.endsWith(defaultPort)
      ? authority.slice(0, -defaultPort.length)
      : authority;
    this.stream = stream;
    this.socket = socket;
    this.method = headers[':method'] as string;
    this.url = headers[':path'] ?? '';
    this.headers = headers;
    this.rawHeaders = toHttp1Headers(headers, rawHeaders);
  }

  /** The iterator throws if the client resets the stream. */
  openBodyStream(): AsyncIterable<Buffer> {
    this.isBodyStreamed = true;
    return readChunks(this.stream);
  }
}

async function* readChunks(stream: ServerHttp2Stream): AsyncGenerator<Buffer> {
  yield* stream.iterator({ destroyOnReturn: false });
  if (stream.closed) throw new Error('The client has reset the stream.');
}

/** HTTP/2 may split `cookie` into one field for each cookie; Node has joined them in `headers`. */
function toHttp1Headers(
  { host, cookie }: IncomingHttpHeaders,
  rawHeaders: readonly string[],
): string[] {
  const http1Headers = host === undefined ? [] : ['host', host];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const name = rawHeaders[index] as string;
    if (name[0] !== ':' && name !== 'host' && name !== 'cookie')
      http1Headers.push(name, rawHeaders[index + 1] as string);
  }
  if (cookie !== undefined) http1Headers.push('cookie', cookie);
  return http1Headers;
}
