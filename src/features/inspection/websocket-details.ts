import type { FeatureHost } from '../../control/feature-host.js';
import type { Exchange } from '../../core/journal/exchange.js';
import { LIMITS } from '../../support/limits.js';
import { maskExchange } from '../authoring/masked-exchange.js';
import type { SecretMasker } from '../authoring/secret-masker.js';
import { explainUnmatchedMessage } from '../messages/explain.js';
import { MessageEntry } from '../messages/message-journal.js';
import { getMessageState } from '../messages/message-state.js';
import { formatBody } from './format-body.js';
import type { MessageDetails, WebSocketDetails } from './types.js';

export function isWebSocketEntry({ request }: Exchange): boolean {
  return request.getHeaderValues('upgrade').some((protocols) => /\bwebsocket\b/i.test(protocols));
}

/** For a handshake, lists the latest messages of its connection. For a message, lists only it. */
export function createWebSocketDetails(
  host: FeatureHost,
  exchange: Exchange,
  secrets: SecretMasker,
): WebSocketDetails {
  const entries =
    exchange instanceof MessageEntry
      ? [exchange]
      : getMessageState(host)
          .journal.listAll(false)
          .filter(({ message }) => message.connection.request === exchange.request);
  const explanation = exchange.isUnmatched ? explainEntry(host, exchange) : undefined;
  return {
    explanation: explanation && secrets.mask(explanation),
    messages: entries
      .slice(-LIMITS.inspectorMessages)
      .map((entry) => toMessageDetails(entry, secrets)),
    messageCount: entries.length,
  };
}

function explainEntry(host: FeatureHost, exchange: Exchange): string | undefined {
  if (!(exchange instanceof MessageEntry))
    return exchange.result?.fault ? undefined : exchange.result?.body.toString();
  const state = getMessageState(host);
  const { message } = exchange;
  return explainUnmatchedMessage(state.stubs, state.getScenario(message.connection), message);
}

function toMessageDetails(entry: MessageEntry, secrets: SecretMasker): MessageDetails {
  const { id, receivedAt, direction, isUnmatched, message } = entry;
  // The headers of the handshake do not describe a message.
  const content = { ...maskExchange(entry, secrets).request, headers: [] };
  const body = formatBody(content, message.rawBody.length);
  return { id, receivedAt, direction, isUnmatched, body };
}
