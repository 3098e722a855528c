import { parseRequestData } from '../../control/records.js';
import type { ExchangeRecord, StubRecord } from '../../control/records.js';
import { maskDifference } from '../../core/match/difference.js';
import type { Difference } from '../../core/match/request-matcher.js';
import { describeRoute } from '../../formats/wiremock/describe-route.js';
import { toHeaderRecord } from '../../support/headers.js';
import { LIMITS } from '../../support/limits.js';
import { maskAndTruncate, maskHeader, maskText } from '../../support/mask.js';
import { mapValues } from '../../support/objects.js';
import { summarizeBody } from './masked-values.js';

/** Returns the fields that identify a mapping in an MCP result. */
export function summarizeMapping({ id, mapping }: Pick<StubRecord, 'id' | 'mapping'>): object {
  return { id, name: mapping.name, route: maskText(describeRoute(mapping.request)) };
}

/** Returns a journal entry for an MCP result, masked and truncated. */
export function summarizeExchange(exchange: ExchangeRecord): object {
  const { id, receivedAt, scenario, isUnmatched, stub, result } = exchange;
  const request = parseRequestData(exchange.request);
  const maxLength = LIMITS.mcpListedCharacters;
  return {
    id,
    receivedAt: new Date(receivedAt).toISOString(),
    scenario,
    method: request.method,
    url: maskAndTruncate(request.url, maxLength),
    headers: mapValues(toHeaderRecord(request.rawHeaders), (value, name) =>
      maskHeader(name, value, maxLength),
    ),
    ...summarizeBody(request.body, maxLength),
    matched: !isUnmatched,
    mappingId: stub?.id,
    ...(result?.fault ? { fault: result.fault } : { status: result?.status }),
  };
}

/** A masked difference as MCP results show it, where the expected value is called `wanted`. */
export type DifferenceResult = Record<'field' | 'wanted' | 'received', string>;

export function toDifferenceResult(difference: Difference): DifferenceResult {
  const { field, expected, received } = maskDifference(difference);
  return { field, wanted: expected, received };
}
