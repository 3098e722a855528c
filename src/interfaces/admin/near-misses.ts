import * as v from 'valibot';
import type { ExchangeRecord, NearMissRecord } from '../../control/records.js';
import { optionalStringSchema } from '../../core/mapping/pattern-schema.js';
import type { RequestData } from '../../core/match/mock-request.js';
import { getRealTimestamp } from '../../support/clock.js';
import { hasHeader, toRawHeaders } from '../../support/headers.js';
import { toArray } from '../../support/objects.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { parseBody, parseRequestPattern } from './input.js';
import { createListResponse } from './responses.js';
import { serializeMapping, serializeRequest } from './serializers.js';

const multiValueMapSchema = v.nullish(
  v.record(v.string(), v.union([v.string(), v.array(v.string())])),
);
/** Allows unknown fields, because clients post a complete journal entry. */
const loggedRequestSchema = v.looseObject({
  url: optionalStringSchema,
  absoluteUrl: optionalStringSchema,
  method: optionalStringSchema,
  headers: multiValueMapSchema,
  cookies: multiValueMapSchema,
  body: optionalStringSchema,
  bodyAsBase64: optionalStringSchema,
});

type LoggedRequest = v.InferInput<typeof loggedRequestSchema>;

/** WireMock's `distance` ranges from 0 (a match) to 1. */
function toMatchResult({ cost, differences }: NearMissRecord<unknown>): object {
  return {
    distance: cost / (1 + cost),
    diffDescriptions: differences.map(({ field, expected, received }) => ({
      expected,
      actual: received,
      errorMessage: `${field} does not match`,
    })),
    subEvents: [],
  };
}

function* listNearMisses(
  { controller }: AdminRequest,
  loggedRequests: readonly Pick<ExchangeRecord, 'request' | 'receivedAt'>[],
): Generator<object> {
  for (const loggedRequest of loggedRequests) {
    const request = serializeRequest(loggedRequest);
    for (const nearMiss of controller.mappings.findNearestMappings(loggedRequest.request))
      yield {
        request,
        stubMapping: serializeMapping(nearMiss.candidate),
        matchResult: toMatchResult(nearMiss),
      };
  }
}

function toRequestData(loggedRequest: LoggedRequest): RequestData {
  const [, scheme, host, url] =
    /^(https?):\/\/([^/?]+)(.*)$/s.exec(loggedRequest.absoluteUrl ?? '') ?? [];
  const rawHeaders = toRawHeaders(loggedRequest.headers ?? {});
  const cookie = Object.entries(loggedRequest.cookies ?? {})
    .flatMap(([name, values]) => toArray(values).map((value) => `${name}=${value}`))
    .join('; ');
  for (const [name, value] of Object.entries({ host, cookie })) {
    if (value && !hasHeader(rawHeaders, name)) rawHeaders.push(name, value);
  }
  return {
    method: loggedRequest.method ?? 'GET',
    url: loggedRequest.url ?? (url || '/'),
    rawHeaders,
    rawBody: loggedRequest.bodyAsBase64
      ? Buffer.from(loggedRequest.bodyAsBase64, 'base64')
      : Buffer.from(loggedRequest.body ?? ''),
    scheme: scheme === 'https' ? scheme : 'http',
  };
}

function listNearMissesForRequest(request: AdminRequest): AdminResponse {
  const requestData = toRequestData(parseBody<LoggedRequest>(request, loggedRequestSchema));
  return createListResponse(
    'nearMisses',
    listNearMisses(request, [{ request: requestData, receivedAt: getRealTimestamp() }]),
  );
}

function listNearMissesForPattern(request: AdminRequest): AdminResponse {
  const pattern = parseRequestPattern(request);
  const nearestExchanges = request.controller.journal.findNearestExchanges(pattern);
  const nearMisses = nearestExchanges.map((nearMiss) => ({
    request: serializeRequest(nearMiss.candidate),
    requestPattern: { method: 'ANY', ...pattern },
    matchResult: toMatchResult(nearMiss),
  }));
  return { json: { nearMisses } };
}

function listUnmatchedNearMisses(request: AdminRequest): AdminResponse {
  const { exchanges } = request.controller.journal.listExchanges({ unmatchedOnly: true });
  return createListResponse('nearMisses', listNearMisses(request, exchanges));
}

export const nearMissRoutes: readonly AdminRoute[] = [
  { route: 'GET /requests/unmatched/near-misses', handle: listUnmatchedNearMisses },
  { route: 'POST /near-misses/request', handle: listNearMissesForRequest },
  { route: 'POST /near-misses/request-pattern', handle: listNearMissesForPattern },
  // wiremock-rest-client calls these two routes under /requests.
  { route: 'POST /requests/near-misses/request', handle: listNearMissesForRequest },
  { route: 'POST /requests/near-misses/request-pattern', handle: listNearMissesForPattern },
];
