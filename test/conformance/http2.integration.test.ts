import type { RawRequest, RawResponse } from '../helpers/http.js';
import { connectHttp2, sendHttp2Request } from '../transports/http2/client.js';
import { defineTransportTests } from './transport-suite.js';

let session: ReturnType<typeof connectHttp2> | undefined;

async function sendRequest(
  origin: string,
  { method = 'GET', url, headers = {}, body }: RawRequest,
): Promise<RawResponse> {
  // A fault may have ended the connection.
  if (!session || session.destroyed)
    session = connectHttp2(origin, undefined, { strictSingleValueFields: false });
  const toHttp2Name = (name: string) => (name.toLowerCase() === 'host' ? ':authority' : name);
  const fields = Object.fromEntries(
    Object.entries(headers)
      .filter(([name]) => !/^connection$/i.test(name))
      .map(([name, value]) => [toHttp2Name(name), value]),
  );
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  const { status, rawHeaders, bytes } = await sendHttp2Request(
    session,
    { ':method': method, ':path': url, ...length, ...fields },
    body,
  );
  const joinedHeaders: Record<string, string> = {};
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [name, value] = rawHeaders.slice(index, index + 2);
    joinedHeaders[name] = name in joinedHeaders ? `${joinedHeaders[name]}, ${value}` : value;
  }
  return { status, statusMessage: '', headers: joinedHeaders, bytes };
}

function getUnsupportedResponseReason({
  statusMessage,
  status = 200,
  headers = {},
}: Record<string, any>) {
  if (statusMessage !== undefined) return 'HTTP/2 has no reason phrase';
  if (status > 599) return 'node:http2 sends no status above 599';
  const hasConnectionHeader = Object.entries(headers).some(
    ([name, value]) => value !== null && /^(connection|transfer-encoding)$/i.test(name),
  );
  return hasConnectionHeader ? 'HTTP/2 forbids connection-specific headers' : undefined;
}

defineTransportTests({
  open: (mock) => mock.url,
  send: (_mock, origin, request) => sendRequest(origin, request),
  getUnsupportedResponseReason,
  close: () => session?.destroy(),
});
