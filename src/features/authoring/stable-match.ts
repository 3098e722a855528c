import { filterJsonSubset } from '../../core/match/json-subset.js';
import { MockRequest } from '../../core/match/mock-request.js';
import { suggestMatch, suggestRoute } from '../../core/stubs/suggest-stub.js';
import { UUID_PATTERN } from '../../support/ids.js';
import { isMaskedOrTruncated } from '../../support/mask.js';
import { REDACTED } from '../record/rewrite-capture.js';

/** An app generates new UUIDs and timestamps on each run. */
const UUID = new RegExp(UUID_PATTERN);
const TIMESTAMP = /\d{4}-\d\d-\d\dT\d\d:\d\d|^1\d{9}(?:\d{3})?$/;
/** The mock listens on a different port on each run. */
const LOCAL_PORT = /(?:127\.0\.0\.1|localhost):\d{5}/;

export interface StableMatch {
  query?: Record<string, string | string[]>;
  form?: Record<string, string | string[]>;
  json?: unknown;
  graphql?: { operationName?: string; variables?: Record<string, unknown> };
}

function isRedactedOrTruncated(text: string): boolean {
  return isMaskedOrTruncated(text) || text.includes(REDACTED);
}

/**
 * Returns the route of a masked request, with a path parameter for each redacted or UUID segment.
 */
export function createStableRoute({ method, path }: MockRequest): string {
  const segments = path.split('/');
  const escaped = suggestRoute(new MockRequest({ method, url: path, rawHeaders: [] })).split('/');
  let parameterCount = 0;
  const toPart = (part: string, index: number): string => {
    const segment = segments[index] ?? '';
    if (part !== '{secret}' && !isRedactedOrTruncated(segment) && !UUID.test(segment)) return part;
    return ++parameterCount === 1 ? '{id}' : `{id${parameterCount}}`;
  };
  return escaped.map(toPart).join('/');
}

/**
 * Returns a stub's match with only those values of the masked `request` that are the same on every
 * run.
 */
export function createStableMatch(request: MockRequest): StableMatch {
  const parts = Object.entries(
    filterJsonSubset(
      suggestMatch(request),
      (name) => !isRedactedOrTruncated(name),
      isStableValue,
    ) as object,
  );
  return Object.fromEntries(parts.filter(([, part]) => JSON.stringify(part) !== '{}'));
}

function isStableValue(value: unknown): boolean {
  // `JSON.parse` has rounded a number this large.
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) return false;
  const text = String(value);
  return (
    !isRedactedOrTruncated(text) &&
    ![UUID, TIMESTAMP, LOCAL_PORT].some((pattern) => pattern.test(text))
  );
}
