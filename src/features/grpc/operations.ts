import { types } from 'node:util';
import type { OperationContext } from '../../control/operation-context.js';
import type { RouteQuery } from '../../control/operations/assertions.js';
import type { RequestView } from '../../core/mapping/request-match.js';
import { isRecord, mapValues, toArray } from '../../support/objects.js';
import { FieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import { attachSchema } from './attach-schema.js';
import { listStreamMessages } from './client-stream.js';
import { createMessage } from './message-codec.js';
import { normalizeMessage } from './message-json.js';
import { parseMethodName, resolveQuery } from './resolve-query.js';
import { getSchema, reloadSchema } from './schema-state.js';
import type { GrpcMethod } from './schema.js';
import {
  assertStatusName,
  encodeStatusDetails,
  encodeStatusMessage,
  STATUS_DETAILS_HEADER,
  STATUS_MESSAGE_HEADER,
  STATUS_NAME_HEADER,
  STATUS_REASON_HEADER,
} from './status.js';
import type { StatusDetail } from './status.js';

// The operations behind `mock.stubGrpc()`. Those that convert an argument throw a `FieldError`.

/** The unvalidated parts of a reply besides its messages. */
export interface ReplyEnvelope {
  headers?: unknown;
  trailers?: unknown;
  error?: { status?: unknown; message?: unknown; details?: unknown } | undefined;
}

/** Throws if the method or a field in `match.json` is not in `<root>/grpc`. */
export function resolveMethod(
  { host }: OperationContext,
  name: string,
  match: RouteQuery['match'],
): RouteQuery & Pick<GrpcMethod, 'name' | 'isServerStreaming'> {
  const schema = getSchema(host);
  const { method, route } = parseMethodName(schema, name);
  const { isServerStreaming } = method;
  return { ...resolveQuery(schema, { route, match }), name: method.name, isServerStreaming };
}

/** Returns `message` as canonical JSON. */
export function normalizeResponse(
  { host }: OperationContext,
  methodName: string,
  message: unknown,
  path: FieldPath,
): unknown {
  return normalizeMessage(getSchema(host).requireMethod(methodName).responseType, message, path);
}

/** Returns the headers of the mapping that has this metadata and status. */
export function createResponseHeaders(
  { host }: OperationContext,
  methodName: string,
  { headers, trailers, error }: ReplyEnvelope,
): Record<string, string[]> {
  const trailerFields = toMetadata(trailers, 'trailers');
  const headerFields = toMetadata(headers, 'headers');
  const trailerNames = Object.keys(trailerFields);
  const sharedName = trailerNames.find((name) => Object.hasOwn(headerFields, name));
  if (sharedName !== undefined)
    throw new FieldError(['trailers', sharedName], 'is also in headers. Remove one of them.');
  return {
    ...headerFields,
    ...(trailerNames.length > 0 && { trailer: [trailerNames.join(', ')], ...trailerFields }),
    ...(error && toStatusHeaders(getSchema(host).requireMethod(methodName), error)),
  };
}

/** Returns every message of the client stream that `request` is from, or else its one message. */
export function listCallMessages(_context: OperationContext, request: RequestView): unknown[] {
  return listStreamMessages(request.bytes) ?? (request.text ? [request.json] : []);
}

/** Reads `<root>/grpc` again. If a file is invalid, it throws and the previous schema stays. */
export function reloadFiles({ host }: OperationContext): void {
  reloadSchema(host);
  attachSchema(host);
}

function toMetadata(metadata: unknown = {}, field: string): Record<string, string[]> {
  if (!isRecord(metadata) || Symbol.iterator in metadata)
    throw new FieldError([field], 'must be a plain object of names and values.');
  const entries = Object.entries(metadata).map(([name, value]) => [name.toLowerCase(), value]);
  return mapValues(Object.fromEntries(entries) as Record<string, unknown>, (values, name) =>
    toArray(values).map((value) => {
      if (types.isUint8Array(value) && name.endsWith('-bin'))
        return Buffer.from(value).toString('base64');
      if (typeof value === 'number') return String(value);
      if (typeof value === 'string' && /^[ -~]*$/.test(value)) return value;
      throw new FieldError(
        [field, name],
        'must be printable ASCII text, or bytes under a name that ends in "-bin".',
      );
    }),
  );
}

function toStatusHeaders(
  { responseType }: GrpcMethod,
  { status, message = '', details = [] }: NonNullable<ReplyEnvelope['error']>,
): Record<string, string[]> {
  assertStatusName(status, ['status']);
  if (status === 'OK') throw new FieldError(['status'], 'must be an error. For OK, use reply().');
  if (typeof message !== 'string') throw new FieldError(['message'], 'must be a string.');
  if (!Array.isArray(details)) throw new FieldError(['details'], 'must be an array.');
  const anyType = responseType.root.lookupType('.google.protobuf.Any');
  const encodedDetails = details.map((detail, index): StatusDetail => {
    const any = createMessage(anyType, detail, ['details', index]) as unknown as Record<
      string,
      never
    >;
    const [typeUrl, value] = anyType.fieldsArray.map(({ name }) => any[name]);
    return { typeUrl, value } as unknown as StatusDetail;
  });
  const encodedMessage = encodeStatusMessage(message);
  // WireMock's header is not percent-encoded, so it cannot contain every text.
  const messageHeader = encodedMessage === message ? STATUS_REASON_HEADER : STATUS_MESSAGE_HEADER;
  return {
    [STATUS_NAME_HEADER]: [status],
    ...(message !== '' && { [messageHeader]: [encodedMessage] }),
    ...(details.length > 0 && {
      [STATUS_DETAILS_HEADER]: [encodeStatusDetails(status, message, encodedDetails)],
    }),
  };
}
