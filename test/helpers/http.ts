// MSW replaces `http.request`, which a named import would not see.
import http from 'node:http';
import type { OutgoingHttpHeaders } from 'node:http';

export interface RawRequest {
  method?: string;
  /** Sent as it is, with no normalising. */
  url: string;
  headers?: OutgoingHttpHeaders;
  body?: string | Buffer;
}

export interface RawResponse {
  status: number;
  statusMessage: string;
  /** Lower-case names, with repeated values joined by a comma. */
  headers: Record<string, string>;
  bytes: Buffer;
}

/** Unlike `fetch`, this sends any path, header and body. It rejects unless a complete response arrives. */
export function sendRawRequest(
  base: string,
  { method = 'GET', url, headers, body }: RawRequest,
): Promise<RawResponse> {
  const { hostname, port } = new URL(base);
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  return new Promise((resolve, reject) => {
    const options = {
      hostname,
      port,
      method,
      path: url,
      agent: false,
      headers: { ...length, ...headers },
    };
    http
      .request(options, (response) => {
        const { statusCode = 0, statusMessage = '', headersDistinct } = response;
        const joined = Object.fromEntries(
          Object.entries(headersDistinct).map(([name, values]) => [name, values!.join(', ')]),
        );
        response.toArray().then(
          (chunks) =>
            resolve({
              status: statusCode,
              statusMessage,
              headers: joined,
              bytes: Buffer.concat(chunks),
            }),
          reject,
        );
      })
      .on('error', reject)
      .end(body);
  });
}

export async function fetchText(url: string, init?: RequestInit) {
  return (await fetch(url, init)).text();
}
