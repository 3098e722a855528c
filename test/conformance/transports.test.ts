import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Mock } from 'mockwright';
import { toMswHandlers } from 'mockwright/msw';
import { setupServer } from 'msw/node';
import { describe } from 'vitest';
import { sendRawRequest } from '../helpers/http.js';
import type { RawResponse, RawRequest } from '../helpers/http.js';
import { defineTransportTests } from './transport-suite.js';
import type { Transport } from './transport-suite.js';

/**
 * Returns why a Fetch `Request`, which both in-process transports use, cannot represent the
 * request.
 */
function findFetchLimitation({ method = 'GET', url, headers = {}, body }: RawRequest) {
  const { pathname, search } = new URL(`http://host${url}`);
  if (pathname + search !== url.replace(/\?$/, '')) return 'a URL object rewrites this path';
  if (Object.values(headers).some((value) => Array.isArray(value) && value.length > 1))
    return 'a Headers object joins the values of a repeated header';
  if (body !== undefined && /^(GET|HEAD)$/.test(method))
    return 'a Request cannot be a GET with a body';
  return undefined;
}

function createMswTransport(): Transport {
  // If MSW fails to intercept a request, the 599 from this server fails the case.
  const sentinelServer = createServer((_request, response) =>
    response.writeHead(599).end('the network'),
  );
  const server = setupServer();
  return {
    async open(mock) {
      await new Promise<void>((resolve) => sentinelServer.listen(0, '127.0.0.1', resolve));
      const origin = `http://127.0.0.1:${(sentinelServer.address() as AddressInfo).port}`;
      server.use(...toMswHandlers(mock, { origin }));
      server.listen({ onUnhandledFrame: 'bypass' });
      return origin;
    },
    send: (_mock, origin, request) => sendRawRequest(origin, request),
    getUnsupportedReason: findFetchLimitation,
    close() {
      server.close();
      sentinelServer.close();
    },
  };
}

async function sendWithMockFetch(
  mock: Mock,
  origin: string,
  request: RawRequest,
): Promise<RawResponse> {
  const headers = new Headers(request.headers as Record<string, string>);
  const base = headers.has('host') ? `http://${headers.get('host')}` : origin;
  const response = await mock.fetch(base + request.url, {
    method: request.method,
    headers,
    // A `Buffer` body gets no default `Content-Type`, unlike a string.
    body: request.body === undefined ? undefined : Buffer.from(request.body),
    redirect: 'manual',
  });
  return {
    status: response.status,
    statusMessage: response.statusText,
    headers: Object.fromEntries(
      [...response.headers.keys()].map((name) => [name, response.headers.get(name)!]),
    ),
    bytes: Buffer.from(await response.arrayBuffer()),
  };
}

const INTERCEPTED_ORIGIN = 'http://api.shop.test:8080';

const TRANSPORTS: Record<string, Transport> = {
  socket: {
    open: (mock) => mock.url,
    send: (_mock, origin, request) => sendRawRequest(origin, request),
  },
  intercept: {
    options: { intercept: INTERCEPTED_ORIGIN },
    open: () => INTERCEPTED_ORIGIN,
    send: (_mock, origin, request) => sendRawRequest(origin, request),
  },
  MSW: createMswTransport(),
  'mock.fetch': {
    open: () => 'http://api.test',
    send: sendWithMockFetch,
    getUnsupportedReason: findFetchLimitation,
  },
};

describe.each(Object.entries(TRANSPORTS))('%s', (_name, transport) =>
  defineTransportTests(transport),
);
