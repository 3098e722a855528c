import { once } from 'node:events';
import http2 from 'node:http2';
import type { ClientHttp2Session, OutgoingHttpHeaders } from 'node:http2';

/** A session that `using` destroys. */
export function connectHttp2(url: string, ca?: string, options: object = {}) {
  const session = http2.connect(url, { ca, maxSendHeaderBlockLength: 1_000_000, ...options });
  session.on('error', () => {});
  return Object.assign(session, { [Symbol.dispose]: () => session.destroy() });
}

/** Rejects unless a complete response arrives. */
export async function sendHttp2Request(
  session: ClientHttp2Session,
  headers: OutgoingHttpHeaders,
  body?: string | Buffer,
) {
  const stream = session.request(headers, { endStream: body === undefined });
  if (body !== undefined) stream.end(body);
  const chunks: Buffer[] = [];
  let rawHeaders: string[] | undefined;
  let responseHeaders: Record<string, any> = {};
  let trailers: Record<string, any> = {};
  stream.on('response', (...args: any[]) => ([responseHeaders, , rawHeaders] = args));
  stream.on('trailers', (received) => (trailers = received));
  stream.on('data', (chunk: Buffer) => chunks.push(chunk));
  await once(stream, 'close');
  if (stream.rstCode !== 0 || !rawHeaders)
    throw new Error(`The stream was reset with the code ${stream.rstCode}.`);
  const bytes = Buffer.concat(chunks);
  const status: number = responseHeaders[':status'];
  return { status, headers: responseHeaders, rawHeaders, trailers, bytes, text: bytes.toString() };
}
