import type { ExchangeQuery } from '../../control/operations/journal.js';
import { MockwrightError } from '../../support/errors.js';
import { truncate } from '../../support/text.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { parseCount, parseId, parseMetadataPattern, parseRequestPattern } from './input.js';
import { BadUrlError, createListResponse, EMPTY_JSON_RESPONSE, mapLazily } from './responses.js';
import { serializeExchange, serializeRequest } from './serializers.js';

function parseSinceTimestamp(query: URLSearchParams): number {
  // An unencoded `+` in the UTC offset is decoded as a space.
  const text = query.get('since')?.replace(' ', '+');
  if (text === undefined) return -Infinity;
  const timestamp = /^\d{4}-\d\d-\d\dT/.test(text) ? Date.parse(text) : NaN;
  if (!Number.isNaN(timestamp)) return timestamp;
  throw new BadUrlError(
    `since must be a time such as 2027-01-31T09:30:00Z, but is "${truncate(text, 80)}".`,
  );
}

function isJournalDisabled({ controller }: AdminRequest): boolean {
  return !controller.journal.getJournalStatus().isEnabled;
}

/** As in WireMock, `meta.total` includes the entries that `since` and `limit` exclude. */
function listExchanges({ controller, query }: AdminRequest): AdminResponse {
  const { exchanges, totalCount } = controller.journal.listExchanges(
    {
      stubId: query.has('matchingStub') ? parseId(query.get('matchingStub') ?? '') : undefined,
      unmatchedOnly: query.get('unmatched')?.toLowerCase() === 'true',
    },
    { since: parseSinceTimestamp(query), limit: parseCount(query, 'limit') },
  );
  return createListResponse('requests', mapLazily(exchanges, serializeExchange), {
    meta: { total: totalCount },
    requestJournalDisabled: false,
  });
}

function listRequests(
  request: AdminRequest,
  query: ExchangeQuery,
  order: 'newest first' | 'oldest first',
): AdminResponse {
  const requestJournalDisabled = isJournalDisabled(request);
  const exchanges = requestJournalDisabled
    ? []
    : request.controller.journal.listExchanges({
        ...query,
        requireComplete: request.requireCompleteJournal,
      }).exchanges;
  if (order === 'oldest first') exchanges.reverse();
  return createListResponse('requests', mapLazily(exchanges, serializeRequest), {
    requestJournalDisabled,
  });
}

function countRequests(request: AdminRequest): AdminResponse {
  const query = {
    pattern: parseRequestPattern(request),
    requireComplete: request.requireCompleteJournal,
  };
  const requestJournalDisabled = isJournalDisabled(request);
  const count = requestJournalDisabled ? -1 : request.controller.journal.countExchanges(query);
  return { json: { count, requestJournalDisabled } };
}

function getExchange({ controller, params }: AdminRequest): AdminResponse {
  const id = parseId(params['id']);
  const [exchange] = controller.journal.listExchanges({ id }).exchanges;
  if (exchange) return { json: serializeExchange(exchange) };
  throw new MockwrightError(`The journal has no request with the id "${id}".`, 'not-found');
}

function removeExchanges({ controller }: AdminRequest, query: ExchangeQuery): AdminResponse {
  return createListResponse(
    'serveEvents',
    mapLazily(controller.journal.removeExchanges(query), serializeExchange),
  );
}

function clearJournal({ controller }: AdminRequest): AdminResponse {
  controller.journal.clearJournal();
  return EMPTY_JSON_RESPONSE;
}

export const requestRoutes: readonly AdminRoute[] = [
  { route: 'GET /requests', handle: listExchanges },
  { route: 'DELETE /requests', handle: clearJournal },
  // WireMock 3 removed this route, but clients still call it.
  { route: 'POST /requests/reset', handle: clearJournal },
  { route: 'POST /requests/count', handle: countRequests },
  {
    route: 'POST /requests/find',
    handle: (request) =>
      listRequests(request, { pattern: parseRequestPattern(request) }, 'oldest first'),
  },
  {
    route: 'GET /requests/unmatched',
    handle: (request) => listRequests(request, { unmatchedOnly: true }, 'newest first'),
  },
  { route: 'GET /requests/{id}', handle: getExchange },
  {
    route: 'DELETE /requests/{id}',
    handle({ controller, params }) {
      controller.journal.removeExchanges({ id: parseId(params['id']) });
      return EMPTY_JSON_RESPONSE;
    },
  },
  {
    route: 'POST /requests/remove',
    handle: (request) => removeExchanges(request, { pattern: parseRequestPattern(request) }),
  },
  {
    route: 'POST /requests/remove-by-metadata',
    handle: (request) => removeExchanges(request, { stubMetadata: parseMetadataPattern(request) }),
  },
];
