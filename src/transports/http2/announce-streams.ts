import type { ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import { waitForEventLoop } from '../../support/clock.js';
import { getNetwork } from '../intercept/network.js';

// This file is in the core chunk, so it must import only the types of `node:http2`.

/**
 * A gRPC client opens a stream only after the TLS and HTTP/2 handshakes. Both of their ends are in
 * this process, so each round trip takes one `waitForEventLoop`.
 */
const HANDSHAKE_ROUND_TRIPS = 5;

/**
 * Returns the subscribers, by diagnostics channel, that announce the HTTP/2 requests of clients in
 * this process to `handler`.
 */
export function createHttp2Subscribers(
  handler: TrafficHandler,
  isHandledUrl: (url: URL) => boolean,
): Record<string, (message: never) => void> {
  const isHandled = (text: string): boolean => URL.canParse(text) && isHandledUrl(new URL(text));
  let isUndiciSending = false;
  // Undici's request was announced when it was created. It opens the stream right after this.
  const onUndiciHeaders = (): void => {
    isUndiciSending = true;
    void Promise.resolve().then(() => (isUndiciSending = false));
  };
  const onStream = (message: { stream: ClientHttp2Stream; headers: OutgoingHttpHeaders }): void => {
    const { stream, headers } = message;
    const origin = `${String(headers[':scheme'])}://${String(headers[':authority'] ?? headers.host)}`;
    if (isUndiciSending || !isHandled(origin + String(headers[':path']))) return;
    const announcement = handler.announceRequest(onStream);
    if (!announcement) return;
    announcement.requestLine = `${String(headers[':method'])} ${String(headers[':path'])}`;
    const settle = (): void => announcement.settle();
    stream.once('response', settle).once('close', settle);
  };
  const awaitHandshakes = async (): Promise<void> => {
    const announcement = handler.announceRequest(awaitHandshakes);
    if (!announcement) return;
    for (let count = 0; count < HANDSHAKE_ROUND_TRIPS; count++) await waitForEventLoop();
    announcement.settle();
  };
  const onSocket = ({ socket }: { socket: Socket }): void => {
    if (getNetwork().connections.get(socket)?.member.host === handler) void awaitHandshakes();
    socket.once('connectionAttempt', (address, port, family) => {
      const host = family === 6 ? `[${address}]` : address;
      if (isHandled(`http://${host}:${port}`)) void awaitHandshakes();
    });
  };
  return {
    'undici:client:sendHeaders': onUndiciHeaders,
    'http2.client.stream.created': onStream,
    'net.client.socket': onSocket,
  };
}
