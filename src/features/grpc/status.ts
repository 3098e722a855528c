import { Root } from 'protobufjs';
import type { Type } from 'protobufjs';
import { GRPC_STATUS_NAMES } from '../../formats/grpc.js';
import type { GrpcStatusName } from '../../formats/grpc.js';
import type { RawHeaders } from '../../support/headers.js';
import { formatQuotedList, suggestNearestName } from '../../support/text.js';
import { FieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';

/** How a call ends. */
export interface CallStatus {
  readonly name: GrpcStatusName;
  readonly message: string;
  /** The trailing metadata, without the status. */
  readonly trailers: RawHeaders;
}

/** A `google.protobuf.Any` in a `google.rpc.Status`. */
export interface StatusDetail {
  typeUrl: string;
  value: Uint8Array;
}

/** The response headers in which a mapping states its status. The first two are WireMock's. */
export const STATUS_NAME_HEADER = 'grpc-status-name';
export const STATUS_REASON_HEADER = 'grpc-status-reason';
export const STATUS_MESSAGE_HEADER = 'grpc-message';
export const STATUS_DETAILS_HEADER = 'grpc-status-details-bin';

/** From gRPC's "HTTP to gRPC Status Code Mapping", with the 413 of the mock's size limit. */
const NAMES_BY_HTTP_STATUS: Record<number, GrpcStatusName> = {
  400: 'INTERNAL',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'UNIMPLEMENTED',
  413: 'RESOURCE_EXHAUSTED',
  429: 'UNAVAILABLE',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'UNAVAILABLE',
};

/** Ends the call with `status`. The message must be masked, and complete "The mock rejected X." */
export class CallError extends Error {
  readonly code: GrpcStatusName;

  constructor(code: GrpcStatusName, message: string) {
    super(message);
    this.code = code;
  }
}

export function createStatus(name: GrpcStatusName, message: string = ''): CallStatus {
  return { name, message, trailers: [] };
}

export function isStatusName(value: unknown): value is GrpcStatusName {
  return GRPC_STATUS_NAMES.includes(value as GrpcStatusName);
}

export function assertStatusName(value: unknown, path: FieldPath): asserts value is GrpcStatusName {
  if (isStatusName(value)) return;
  const name = GRPC_STATUS_NAMES[Number(value)] ?? String(value);
  throw new FieldError(
    path,
    `is not the name of a gRPC status.${suggestNearestName(name, GRPC_STATUS_NAMES) || ` Use one of: ${formatQuotedList(GRPC_STATUS_NAMES)}.`}`,
  );
}

export function toStatusName(httpStatus: number): GrpcStatusName {
  return NAMES_BY_HTTP_STATUS[httpStatus] ?? (httpStatus < 300 ? 'OK' : 'UNKNOWN');
}

/** Percent-encodes `message` for `grpc-message`. */
export function encodeStatusMessage(message: string): string {
  return message.toWellFormed().replace(/[^ -$&-~]|^ | $/gu, encodeURIComponent);
}

let statusType: Type | undefined;

function getStatusType(): Type {
  return (statusType ??= Root.fromJSON({
    nested: {
      Any: { fields: { typeUrl: { type: 'string', id: 1 }, value: { type: 'bytes', id: 2 } } },
      Status: {
        fields: {
          code: { type: 'int32', id: 1 },
          message: { type: 'string', id: 2 },
          details: { rule: 'repeated', type: 'Any', id: 3 },
        },
      },
    },
  }).lookupType('Status'));
}

/** Returns the value of `grpc-status-details-bin`. */
export function encodeStatusDetails(
  name: GrpcStatusName,
  message: string,
  details: readonly StatusDetail[],
): string {
  const status = { code: GRPC_STATUS_NAMES.indexOf(name), message, details };
  return Buffer.from(getStatusType().encode(status).finish()).toString('base64');
}

export function decodeStatusDetails(headerValue: string): StatusDetail[] {
  const status = getStatusType().decode(Buffer.from(headerValue, 'base64'));
  return (status as unknown as { details: StatusDetail[] }).details;
}
