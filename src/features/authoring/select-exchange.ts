import type { FeatureHost } from '../../control/feature-host.js';
import { Exchange } from '../../core/journal/exchange.js';
import { MockRequest } from '../../core/match/mock-request.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import { MockwrightError } from '../../support/errors.js';
import { hasHeader, toRawHeaders } from '../../support/headers.js';
import { percentEncode } from '../../support/urls.js';
import { collectSecrets, maskExchange, toMockRequest } from './masked-exchange.js';

export interface SyntheticRequest {
  method: string;
  url: string;
  headers?: Record<string, string> | undefined;
  body?: unknown;
}

export interface RequestSelector {
  requestId?: string | undefined;
  request?: SyntheticRequest | undefined;
}

export function requireExchange({ journal }: FeatureHost, id: string): Exchange {
  const exchange = journal.listEntriesOrThrowIfDisabled().find((entry) => entry.id === id);
  if (exchange) return exchange;
  throw new MockwrightError(
    `The journal has no request with the id "${id}". Use an id from list_received_requests or load_failed_test.`,
    'not-found',
  );
}

/**
 * Returns the journal entry `requestId`, or an exchange for the synthetic `request`, or else the
 * latest entry that is unmatched, or else the latest for which `isInvalid` returns true.
 */
export function selectExchange(
  host: FeatureHost,
  { requestId, request }: RequestSelector,
  isInvalid: (exchange: Exchange) => boolean = () => false,
): Exchange {
  if (requestId !== undefined && request)
    throw new MockwrightError("Pass 'requestId' or 'request', but not both.");
  if (request) return new Exchange(toRequest(request), host.scenarios.selected.name);
  if (requestId !== undefined) return requireExchange(host, requestId);
  const journal = host.journal.listEntriesOrThrowIfDisabled();
  const latest = journal.findLast(({ isUnmatched }) => isUnmatched) ?? journal.findLast(isInvalid);
  if (latest) return latest;
  throw new MockwrightError(
    "The journal has no unmatched request. Call load_failed_test first, or pass 'requestId' or 'request'.",
    'not-found',
  );
}

export function createMaskedRequest(host: FeatureHost, exchange: Exchange): MockRequest {
  return toMockRequest(
    maskExchange(exchange, collectSecrets(host.journal.listEntries(), [exchange])).request,
  );
}

export function toRequest({ method, url, headers, body }: SyntheticRequest): MockRequest {
  const rawHeaders = toRawHeaders(headers);
  const isJsonBody = body !== undefined && typeof body !== 'string';
  if (isJsonBody && !hasHeader(rawHeaders, 'content-type'))
    rawHeaders.push('content-type', 'application/json');
  const [, host, target = ''] = /^(?:https?:\/\/([^/?#]*))?([^#]*)/i.exec(url) ?? [];
  if (host && !hasHeader(rawHeaders, 'host')) rawHeaders.push('host', host);
  return new MockRequest({
    method: method.toUpperCase(),
    // Percent-encoded, as an HTTP client would send it.
    url: target.replace(/^\/?/, '/').replace(/[^\x21-\x7e]+/g, percentEncode),
    rawHeaders,
    rawBody: Buffer.from(isJsonBody ? JSON.stringify(body) : (body ?? '')),
  });
}

/**
 * Returns the scenario that would serve the exchange now: its `scenario` if that has a dedicated
 * port, else the selected one.
 */
export function getServingScenario(
  { addresses, scenarios }: FeatureHost,
  { scenario }: Exchange,
): ScenarioView {
  return addresses?.scenarioUrls.has(scenario) ? scenarios.get(scenario) : scenarios.selected;
}
