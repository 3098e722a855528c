import { STATUS_CODES } from 'node:http';
import type { Variant } from '../run-types.js';

export const RETRY_AFTER_SECONDS = 1;

const GATEWAY_PAGE =
  '<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>';

/** What an OpenAPI document declares for the errors of one operation. */
export interface DocumentedErrors {
  statuses: readonly number[];
  /** Returns a valid JSON body for `status`, or `undefined` if the document has none. */
  createBody(status: number): unknown;
  /** Whether a response with `status`, the body from `createBody` and `headers` is valid. */
  isValid(status: number, jsonBody: unknown, headers: Record<string, string>): boolean;
}

function createStatusVariant(status: number, documentedErrors?: DocumentedErrors): Variant {
  const jsonBody = documentedErrors?.createBody(status) ?? {
    message: STATUS_CODES[status] ?? 'Error',
  };
  const headers = {
    'Content-Type': 'application/json',
    ...(status === 429 && { 'Retry-After': String(RETRY_AFTER_SECONDS) }),
  };
  return {
    name: status === 429 ? '429 with Retry-After' : String(status),
    type: 'status',
    response: { status, headers, jsonBody },
    breaksContract: status < 500 && documentedErrors?.isValid(status, jsonBody, headers) === false,
  };
}

/** Returns the failures of an operation, those that find the most bugs first. */
export function listFailureVariants(
  canTruncate: boolean,
  documentedErrors?: DocumentedErrors,
): Variant[] {
  const otherStatuses = (documentedErrors?.statuses ?? []).filter(
    (status) => status !== 500 && status !== 429,
  );
  const breaksContract = documentedErrors !== undefined;
  return [
    createStatusVariant(500, documentedErrors),
    { name: 'connection reset', type: 'reset' },
    createStatusVariant(429, documentedErrors),
    ...(canTruncate
      ? [{ name: 'truncated body', type: 'truncated', breaksContract } as const]
      : []),
    {
      name: '502 with HTML',
      type: 'status',
      response: { status: 502, headers: { 'Content-Type': 'text/html' }, body: GATEWAY_PAGE },
      breaksContract: false,
    },
    ...otherStatuses.map((status) => createStatusVariant(status, documentedErrors)),
  ];
}
