import type { FeatureHost } from '../../../control/feature-host.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { getRealTimestamp } from '../../../support/clock.js';
import { toHeaderPairs } from '../../../support/headers.js';
import { LIMITS } from '../../../support/limits.js';
import { truncate } from '../../../support/text.js';
import { collectSecrets, maskExchange } from '../../authoring/masked-exchange.js';
import type { MaskedExchange, MaskedMessage } from '../../authoring/masked-exchange.js';
import type { SecretMasker } from '../../authoring/secret-masker.js';
import { VISITOR_HEADER } from '../gateway/translate.js';

/**
 * The number of recent exchanges scanned for credentials, which are then masked wherever they
 * occur.
 */
const MAX_SCANNED_EXCHANGES = 200;
/** Headers that the tunnel or gateway adds. They contain the visitor's address and login. */
const TUNNEL_HEADER = /^(x-mockwright-visitor|cdn-loop|(cf|x-forwarded|tailscale|ngrok)-.*)$/i;

/** The selected scenario and recent requests at the time of a comment or an error. */
export interface TrafficSnapshot {
  scenario: string;
  /** Oldest first. */
  traffic: MaskedExchange[];
}

/** A page that throws in a loop would otherwise mask the same exchanges for every error. */
const maskedExchangeCache = new WeakMap<Exchange, MaskedExchange>();

/**
 * Copies the recent exchanges of `visitorId`, because the journal evicts entries and is not
 * persisted.
 */
export function takeTrafficSnapshot(host: FeatureHost, visitorId: string): TrafficSnapshot {
  const journal = host.journal.listEntries();
  const selectedExchanges = selectRecentExchanges(journal, visitorId);
  let secrets: SecretMasker | undefined;
  const traffic = selectedExchanges.map((exchange) => {
    const cached = maskedExchangeCache.get(exchange);
    if (cached) return cached;
    secrets ??= collectSecrets(journal.slice(-MAX_SCANNED_EXCHANGES), selectedExchanges);
    const entry = withoutTunnelHeaders(maskExchange(exchange, secrets));
    if (exchange.result) maskedExchangeCache.set(exchange, entry);
    return entry;
  });
  return { scenario: host.scenarios.selected.name, traffic: truncateTraffic(traffic) };
}

/** Includes requests without `VISITOR_HEADER`, since they may come from any visitor. */
function selectRecentExchanges(journal: readonly Exchange[], visitorId: string): Exchange[] {
  const since = getRealTimestamp() - LIMITS.shareTrafficAgeMilliseconds;
  const latest: Exchange[] = [];
  for (const exchange of journal.toReversed()) {
    if (exchange.receivedAt < since || latest.length === LIMITS.shareTrafficEntries) break;
    if ((exchange.request.getHeaderValues(VISITOR_HEADER)[0] ?? visitorId) === visitorId)
      latest.unshift(exchange);
  }
  return latest;
}

function withoutTunnelHeaders({ request, ...rest }: MaskedExchange): MaskedExchange {
  const headers = toHeaderPairs(request.headers).filter(([name]) => !TUNNEL_HEADER.test(name));
  return { ...rest, request: { ...request, headers: headers.flat() } };
}

/**
 * Limits `traffic` to `LIMITS.shareTrafficCharacters`. The newest entries stay complete; older ones
 * lose their bodies, and the oldest are dropped.
 */
function truncateTraffic(traffic: readonly MaskedExchange[]): MaskedExchange[] {
  const retained: MaskedExchange[] = [];
  let remainingCharacters: number = LIMITS.shareTrafficCharacters;
  const getJsonLength = (entry: MaskedExchange): number => JSON.stringify(entry).length;
  for (const fullEntry of traffic.toReversed()) {
    const { request, response } = fullEntry;
    const entry =
      getJsonLength(fullEntry) <= remainingCharacters
        ? fullEntry
        : {
            ...fullEntry,
            request: truncateBody(request),
            response: response && truncateBody(response),
          };
    remainingCharacters -= getJsonLength(entry);
    if (remainingCharacters < 0) break;
    retained.unshift(entry);
  }
  return retained;
}

function truncateBody<Message extends MaskedMessage>(message: Message): Message {
  const body = message.body ?? message.base64Body;
  return body ? { ...message, body: truncate(body, 0), base64Body: undefined } : message;
}
