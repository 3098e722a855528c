import { createDifference, ABSENT_LABEL } from '../../core/match/difference.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { HTTP_TOKEN } from '../../support/headers.js';
import * as v from 'valibot';
import { createMustBeMessage } from '../../support/validation.js';
import type { Channel } from './message-stub.js';

export const protocolSchema: v.GenericSchema = v.pipe(
  v.string(),
  v.regex(HTTP_TOKEN, createMustBeMessage('the name of one subprotocol')),
);

export function listOfferedProtocols(request: MockRequest): string[] {
  return request
    .getHeaderValues('sec-websocket-protocol')
    .flatMap((value) => value.split(','))
    .map((name) => name.trim());
}

/** Returns `channel`, restricted to the clients that offer `protocol` if that is set. */
export function requireProtocol(channel: Channel, protocol: string | undefined): Channel {
  if (protocol === undefined) return channel;
  const matcher: RequestMatcher = {
    test: (request) => listOfferedProtocols(request).includes(protocol),
    explainMismatch: (request) => [
      createDifference(
        'protocol',
        JSON.stringify(protocol),
        describeOfferedProtocols(request) || ABSENT_LABEL,
      ),
    ],
  };
  return { ...channel, matchers: [...channel.matchers, matcher], protocol };
}

/**
 * A browser cannot set headers on a handshake, so apps send credentials as further subprotocols.
 * Only the first is therefore shown.
 */
export function describeOfferedProtocols(request: MockRequest): string {
  const [first, ...others] = listOfferedProtocols(request);
  if (first === undefined) return '';
  return `${JSON.stringify(first)}${others.length > 0 ? ` and ${others.length} more` : ''}`;
}
