import type { FeatureHost } from '../../control/feature-host.js';
import type { Exchange, MatchedStub } from '../../core/journal/exchange.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import { maskDifference } from '../../core/match/difference.js';
import type { Difference } from '../../core/match/request-matcher.js';
import { toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { explainRequest } from '../authoring/explain-request.js';
import { createDecodableCapture, maskExchange } from '../authoring/masked-exchange.js';
import type { MaskedMessage } from '../authoring/masked-exchange.js';
import type { SecretMasker } from '../authoring/secret-masker.js';
import { getServingScenario } from '../authoring/select-exchange.js';
import { formatBody } from './format-body.js';
import { findReplayObstacle } from './replay.js';
import type { FeedEntry } from './traffic-feed.js';
import { getMappingLabel } from './traffic-row.js';
import type {
  EntryDetails,
  FieldDifference,
  HttpMessageDetails,
  MappingReference,
} from './types.js';
import { createWebSocketDetails, isWebSocketEntry } from './websocket-details.js';

const MAX_DISPLAYED_DIFFERENCES = 20;

export function createEntryDetails(host: FeatureHost, entry: FeedEntry): EntryDetails {
  const { exchange, row, secrets } = entry;
  const { stub, violation, isUnmatched } = exchange;
  const { request, response } = maskExchange(exchange, secrets);
  const capture = createDecodableCapture(exchange);
  const isWebSocket = isWebSocketEntry(exchange);
  return {
    row,
    query: [...new URLSearchParams(/\?.*/s.exec(request.url)?.[0])],
    request: toMessageDetails(
      request,
      isWebSocket ? { headers: [], body: undefined } : capture.request,
    ),
    // The default 404 only repeats the request and the nearest mappings.
    response: response && !isUnmatched ? toMessageDetails(response, capture.response) : undefined,
    mapping: stub && toMappingReference(stub, exchange.scenario, secrets),
    violation: violation && secrets.mask(violation),
    explanation: isUnmatched && !isWebSocket ? explainExchange(host, exchange, secrets) : undefined,
    webSocket: isWebSocket ? createWebSocketDetails(host, exchange, secrets) : undefined,
    replayObstacle: findReplayObstacle(exchange),
  };
}

export function toFieldDifferences(
  differences: readonly Difference[],
  secrets: SecretMasker,
): FieldDifference[] {
  return differences
    .slice(0, MAX_DISPLAYED_DIFFERENCES)
    .map(maskDifference)
    .map(({ field, expected, received }) => ({
      field: secrets.mask(field),
      expected: secrets.mask(expected),
      received: secrets.mask(received),
    }));
}

/** `original` is the message before masking, with its body decompressed. */
function toMessageDetails(
  message: MaskedMessage,
  original: { headers: RawHeaders; body: Buffer | undefined },
): HttpMessageDetails {
  // Masking decompresses the body, and so removes this header.
  const encodingHeaders = toHeaderPairs(original.headers).filter(([name]) =>
    /^content-encoding$/i.test(name),
  );
  return {
    headers: [...toHeaderPairs(message.headers), ...encodingHeaders],
    body: formatBody(message, original.body?.length ?? 0),
  };
}

function toMappingReference(
  stub: MatchedStub,
  scenario: string,
  secrets: SecretMasker,
): MappingReference {
  const { id, mapping, source } = stub;
  return {
    id,
    scenario,
    label: secrets.mask(getMappingLabel(mapping)),
    source: describeSource(source),
  };
}

function explainExchange(
  host: FeatureHost,
  exchange: Exchange,
  secrets: SecretMasker,
): EntryDetails['explanation'] {
  const scenario = getServingScenario(host, exchange);
  const { matchedStub, nearMisses } = explainRequest(host.stubs, scenario, exchange.request);
  if (matchedStub)
    return { matchedBy: toMappingReference(matchedStub, scenario.name, secrets), nearest: [] };
  return {
    matchedBy: undefined,
    nearest: nearMisses.map(({ stub, differences, unverifiableFields }) => ({
      ...toMappingReference(stub, scenario.name, secrets),
      differences: toFieldDifferences(differences, secrets),
      unverifiableFields: unverifiableFields.map((field) => secrets.mask(field)),
    })),
  };
}
