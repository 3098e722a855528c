import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { toHeaderPairs } from '../../support/headers.js';
import { joinSockets, openForwardedRequest } from '../proxy/forward.js';
import type { ForwardOptions } from '../proxy/forward.js';

function formatResponseHead({ statusCode, statusMessage, rawHeaders }: IncomingMessage): string {
  const headerLines = toHeaderPairs(rawHeaders)
    // Node has decoded the chunks of a rejection's body, which ends with the connection instead.
    .filter(([name]) => !/^transfer-encoding$/i.test(name))
    .map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${statusCode} ${statusMessage}\r\n${headerLines.join('')}\r\n`;
}

/** Sends the handshake `incoming` on to `url`, and joins its socket to that of the server. */
export function forwardUpgrade(
  incoming: IncomingMessage,
  head: Buffer,
  url: URL,
  options: ForwardOptions,
): void {
  const { socket } = incoming;
  const request = openForwardedRequest(incoming, url, options);
  socket.on('error', () => socket.destroy()).once('close', () => request.destroy());
  socket.unshift(head);
  request.on('response', (response) => {
    socket.write(formatResponseHead(response), 'latin1');
    response.on('error', () => socket.destroy()).pipe(socket);
  });
  request.on('upgrade', (response, upstream: Socket, upstreamHead) => {
    socket.write(formatResponseHead(response), 'latin1');
    upstream.unshift(upstreamHead);
    joinSockets(socket, upstream);
  });
  request.end();
}
