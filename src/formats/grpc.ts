import { getContentType, hasHeader } from '../support/headers.js';
import type { RawHeaders } from '../support/headers.js';

/** The gRPC status names. The index of each is its code. */
export const GRPC_STATUS_NAMES = [
  'OK',
  'CANCELLED',
  'UNKNOWN',
  'INVALID_ARGUMENT',
  'DEADLINE_EXCEEDED',
  'NOT_FOUND',
  'ALREADY_EXISTS',
  'PERMISSION_DENIED',
  'RESOURCE_EXHAUSTED',
  'FAILED_PRECONDITION',
  'ABORTED',
  'OUT_OF_RANGE',
  'UNIMPLEMENTED',
  'INTERNAL',
  'UNAVAILABLE',
  'DATA_LOSS',
  'UNAUTHENTICATED',
] as const;

export type GrpcStatusName = (typeof GRPC_STATUS_NAMES)[number];

/**
 * Marks a request whose body is one message as JSON, and names the protocol of its call. Such a
 * request is plain HTTP, so a drafted test can replay it from the journal.
 */
export const DECODED_PROTOCOL_HEADER = 'mockwright-protocol';

export function isDecodedMessage(headers: RawHeaders): boolean {
  return hasHeader(headers, DECODED_PROTOCOL_HEADER);
}

/** Whether `headers` identify a call in gRPC, gRPC-Web or the Connect protocol. */
export function hasGrpcHeaders(headers: RawHeaders): boolean {
  return (
    /^application\/(grpc|connect\+)/i.test(getContentType(headers)) ||
    hasHeader(headers, 'connect-protocol-version')
  );
}
