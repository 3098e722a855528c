import type { RequestMatch, RequestView } from '../core/mapping/request-match.js';
import type { GrpcStatusName } from '../formats/grpc.js';
import type { StreamPacing } from '../formats/wiremock/stream.js';
import type { Fault } from '../formats/wiremock/types.js';

export type { GrpcStatusName };

/** `json` matches the request message, and `headers` the metadata. */
export type GrpcMatch = Pick<RequestMatch, 'json' | 'headers' | 'where'>;

/** Bytes need a name that ends in `-bin`. */
export type GrpcMetadata = Record<
  string,
  string | number | Uint8Array | readonly (string | Uint8Array)[]
>;

/** `json` is the message that the stub has matched, and `headers` is the metadata. */
export interface GrpcRequest extends RequestView {
  /** Every message of a client stream. For any other kind of method, only `json`. */
  // oxlint-disable-next-line typescript/no-explicit-any
  messages: any[];
}

export interface GrpcReplyOptions {
  /** The metadata before the first message. */
  headers?: GrpcMetadata;
  /** The metadata that is sent with the status. */
  trailers?: GrpcMetadata;
}

export interface GrpcErrorOptions extends GrpcReplyOptions {
  /** Messages in the JSON of `google.protobuf.Any`: each has its type URL in `@type`. */
  details?: readonly object[];
}

export interface GrpcStreamOptions extends GrpcReplyOptions, StreamPacing {
  /** The status after the last message, instead of OK. */
  error?: { status: Exclude<GrpcStatusName, 'OK'>; message?: string } & Pick<
    GrpcErrorOptions,
    'details'
  >;
}

export type GrpcMessages = readonly unknown[] | AsyncIterable<unknown>;

/** To respond with an error, it throws one whose `code` is a status name such as `NOT_FOUND`. */
export type ComputeGrpcReply<Result> = (request: GrpcRequest) => Result | Promise<Result>;

/** Messages are proto3 JSON. Sequences, delays and faults work as in `StubBuilder`. */
export interface GrpcStubBuilder {
  /** Calls `compute` for each call to create the message. */
  reply(compute: ComputeGrpcReply<unknown>, options?: GrpcReplyOptions): this;
  /** Responds with one message, which is empty by default. */
  reply(message?: unknown, options?: GrpcReplyOptions): this;
  /** Responds with any number of messages. The method must stream its responses. */
  replyStream(
    messages: readonly unknown[] | ComputeGrpcReply<GrpcMessages>,
    options?: GrpcStreamOptions,
  ): this;
  /** Ends the call with `status`. */
  replyError(
    status: Exclude<GrpcStatusName, 'OK'>,
    message?: string,
    options?: GrpcErrorOptions,
  ): this;
  times(count: number): this;
  delay(milliseconds: number): this;
  delayUntil(promise: PromiseLike<unknown>): this;
  fault(kind: Fault): this;
}
