import type { RequestPattern } from '../../../formats/wiremock/types.js';
import { escapeRegex } from '../../../support/text.js';
import { percentEncode } from '../../../support/urls.js';
import { getStatusKey } from '../operation.js';
import type { Operation } from '../operation.js';

const SELECT_STATUS_HEADER = 'x-traffic-parrot-select-response-status';

export interface DocumentedStatus {
  /** The response key in the document: `200`, `4XX` or `default`. */
  key: string;
  status: number;
}

/**
 * Returns a status code for each response of `operation`. The first is the one served by default.
 */
export function listDocumentedStatuses(operation: Operation): DocumentedStatus[] {
  const keys = operation.statuses.length > 0 ? operation.statuses : ['200'];
  const statuses = keys.flatMap((key) => {
    const status = /^\d+$/.test(key) ? Number(key) : findStatusCode(operation, key);
    return status === undefined ? [] : [{ key, status }];
  });
  const defaultStatus =
    statuses.find(({ status }) => status >= 200 && status < 300) ??
    statuses.find(({ status }) => status >= 300);
  return defaultStatus
    ? [defaultStatus, ...statuses.filter((other) => other !== defaultStatus)]
    : statuses;
}

/**
 * Returns the first status code that resolves to `key`, which is a range such as `4XX` or
 * `default`.
 */
function findStatusCode(operation: Operation, key: string): number | undefined {
  const hasSuccess = operation.statuses.some((other) => /^[23]/.test(other));
  const classes = key === 'default' ? [...(hasSuccess ? [] : [2]), 5, 4, 3] : [Number(key[0])];
  const codes = classes.flatMap((digit) => Array.from({ length: 100 }, (_, n) => digit * 100 + n));
  return codes.find((code) => getStatusKey(operation, code) === key);
}

/**
 * A request pattern cannot express OR across two headers. So each mapping matches any request that
 * selects no other status, and `priority` decides if the request selects none. `conditions`
 * distinguish it from the other mappings of the same route and status. With `operationName`, it
 * also requires `Prefer: operation=<operationName>`.
 */
export function createRequestPattern(
  operation: Operation,
  status: number,
  conditions: RequestPattern = {},
  operationName?: string,
): RequestPattern {
  const preferred = [{ contains: `code=${status}` }, { contains: `code="${status}"` }];
  const statusPattern = { or: [{ doesNotContain: 'code=' }, ...preferred] };
  return {
    method: operation.method,
    ...createUrlPattern(operation),
    ...conditions,
    headers: {
      ...conditions.headers,
      Prefer:
        operationName === undefined
          ? statusPattern
          : {
              and: [
                statusPattern,
                { matches: `.*operation="?${escapeRegex(operationName)}([", ;].*)?` },
              ],
            },
      [SELECT_STATUS_HEADER]: { or: [{ absent: true }, { equalTo: String(status) }] },
    },
  };
}

function createUrlPattern({ basePath, fullPath }: Operation): RequestPattern {
  const path = fullPath.replace(/\{[^{}/]+\}|([^\x21-\x7e]+|["<>`])/gu, (text, unsafe?: string) =>
    unsafe === undefined ? text : percentEncode(unsafe),
  );
  if (path.includes('{')) return { urlPathTemplate: path };
  // Clients request the root of an API both as `/v2` and as `/v2/`.
  const isRoot = basePath !== '' && fullPath === `${basePath}/`;
  return isRoot ? { urlPathPattern: `${escapeRegex(path)}?` } : { urlPath: path };
}
