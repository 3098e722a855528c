import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import { connect } from 'node:net';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Duplex } from 'node:stream';
import { openOutboundRequest } from '../../core/respond/outbound-request.js';
import { toHeaderPairs } from '../../support/headers.js';
import { runWithoutInterception } from '../../support/interception-bypass.js';
import { getPort, getUnbracketedHost, toOriginForm } from '../../support/urls.js';
import { getAuthority } from '../intercept/network.js';

export interface ForwardOptions {
  /** The next proxy. Without it, the request goes directly to its URL. */
  proxy?: URL | undefined;
  /** For `forwardRequest` with no `proxy`: honors the proxy variables. */
  usesProxyVariables?: boolean;
  /** Called if the next server cannot be reached. */
  onError(error: Error): void;
}

/** Sends `incoming` on to `url`, and streams the response back. */
export function forwardRequest(
  incoming: IncomingMessage,
  response: ServerResponse,
  url: URL,
  options: ForwardOptions,
): void {
  const request = openForwardedRequest(incoming, url, options);
  request.on('response', (upstream) => {
    response.writeHead(upstream.statusCode as number, upstream.statusMessage, upstream.rawHeaders);
    pipeline(upstream, response, () => undefined);
  });
  response.once('close', () => request.destroy());
  incoming.pipe(request);
}

export function openForwardedRequest(
  incoming: IncomingMessage,
  url: URL,
  options: ForwardOptions,
): ClientRequest {
  const { proxy } = options;
  const path = proxy ? incoming.url : toOriginForm(incoming.url as string);
  const request = openOutboundRequest(
    proxy ?? url,
    { method: incoming.method, path, headers: listForwardedHeaders(incoming, proxy) },
    options.usesProxyVariables ? undefined : 'direct',
  );
  return request.on('error', (error) => options.onError(error));
}

/** Answers the `CONNECT` request `incoming` on `socket` with a tunnel to `url`. */
export function forwardTunnel(
  incoming: IncomingMessage,
  socket: Socket,
  url: URL,
  options: ForwardOptions,
): void {
  const { proxy } = options;
  const fail = (error: Error): void => options.onError(error);
  if (!proxy) {
    const upstream = runWithoutInterception(() => connect(getPort(url), getUnbracketedHost(url)));
    socket.once('close', () => upstream.destroy());
    upstream.once('error', fail).once('connect', () => {
      acceptTunnel(socket);
      joinSockets(socket, upstream.off('error', fail));
    });
    return;
  }
  const headers = listForwardedHeaders(incoming, proxy);
  const requestOptions = { method: 'CONNECT', path: getAuthority(url), headers };
  const request = openOutboundRequest(proxy, requestOptions, 'direct');
  socket.once('close', () => request.destroy());
  request.on('error', fail).end();
  request.on('connect', ({ statusCode, statusMessage, rawHeaders }, upstream, head) => {
    const headerLines = toHeaderPairs(rawHeaders).map(([name, value]) => `${name}: ${value}\r\n`);
    socket.write(`HTTP/1.1 ${statusCode} ${statusMessage}\r\n${headerLines.join('')}\r\n`);
    socket.write(head);
    joinSockets(socket, upstream);
  });
}

export function acceptTunnel(socket: Socket): void {
  socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
}

export function joinSockets(first: Duplex, second: Duplex): void {
  pipeline(first, second, first, () => {
    first.destroy();
    second.destroy();
  });
}

/** Only a proxy gets the `Proxy-` headers, with the credentials in its URL if the client sent none. */
function listForwardedHeaders(incoming: IncomingMessage, proxy: URL | undefined): string[] {
  if (!proxy) {
    return toHeaderPairs(incoming.rawHeaders)
      .filter(([name]) => !/^proxy-/i.test(name))
      .flat();
  }
  if (!proxy.username || incoming.headers['proxy-authorization']) return incoming.rawHeaders;
  const credentials = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  return [...incoming.rawHeaders, 'Proxy-Authorization', `Basic ${credentials.toString('base64')}`];
}
