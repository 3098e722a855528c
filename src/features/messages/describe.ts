import { formatRequestLine } from '../../core/journal/describe-request.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import { isBinary } from '../../core/match/difference.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { getUrlCondition } from '../../formats/wiremock/describe-route.js';
import { getErrorMessage } from '../../support/errors.js';
import { formatBytes } from '../../support/limits.js';
import { maskAndTruncate, maskText } from '../../support/mask.js';
import { escapeControlCharacters, indent } from '../../support/text.js';
import type { Connection } from './connection.js';
import type { Channel, MessageStub } from './message-stub.js';
import type { Message } from './message.js';

// Each function returns masked text.

/** Converts `GET /feed` to `/feed`, and `GET https://shop.test/feed` to `wss://shop.test/feed`. */
export function toWebSocketRoute(httpRoute: string): string {
  return httpRoute.replace(/^\S+ /, '').replace(/^http/, 'ws');
}

export function describeConnection(handshake: MockRequest): string {
  return `the WebSocket ${toWebSocketRoute(formatRequestLine(handshake))}`;
}

export function describeMessage({ content, rawBody }: Message, maxLength: number): string {
  if (rawBody.length === 0) return '(empty)';
  if (isBinary(content)) return `(${formatBytes(rawBody.length)} of binary data)`;
  return escapeControlCharacters(maskAndTruncate(content.text, maxLength));
}

export function summarizeMessage(message: Message): string {
  return describeMessage(message, 100).replace(/\s+/g, ' ');
}

export function describeTrigger(event: {
  request: MockRequest;
  connection?: Connection | undefined;
  message?: Message | undefined;
}): string {
  const { request, connection, message } = event;
  if (!connection) return formatRequestLine(request);
  return message
    ? `the message ${summarizeMessage(message)} on ${describeConnection(request)}`
    : `the opening of ${describeConnection(request)}`;
}

/** Returns the route and the source, as in `/feed  (mocks/message-mappings/feed.json:1)`. */
export function describeStub(
  { source, channels }: MessageStub,
  channel: Channel | undefined = channels[0],
): string {
  const route = getUrlCondition(channel?.pattern ?? {})?.value ?? '(any URL)';
  return `${maskText(toWebSocketRoute(`GET ${channel?.origin ?? ''}${route}`))}  (${describeSource(source)})`;
}

export function describeError(error: unknown): string {
  return indent(escapeControlCharacters(maskText(getErrorMessage(error))));
}
