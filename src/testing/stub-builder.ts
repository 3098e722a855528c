import type { StubRequest } from '../core/mapping/request-match.js';
import type { ServerSentEvent, StreamChunk, StreamPacing } from '../formats/wiremock/stream.js';
import type { Fault } from '../formats/wiremock/types.js';
import type {
  ComputedReply,
  ReplyHeaders,
  TypedComputedReply,
  TypedExampleOverrides,
  TypedExampleStatus,
  TypedStubRequest,
} from './typed-replies.js';
import type { TypedReplyBody } from './typed-routes.js';

export type { ComputedReply, ReplyHeaders };

export interface FaultReply {
  fault: Fault;
}

type OptionalPromise<Value> = Value | Promise<Value>;

export type ComputeReply<Request = StubRequest, Reply = ComputedReply> = (
  request: Request,
) => OptionalPromise<Reply | FaultReply | Response>;

export type ComputeStream<Item, Request = StubRequest> = (
  request: Request,
) => OptionalPromise<readonly Item[] | AsyncIterable<Item>>;

type StreamItems<Item, Request> = readonly Item[] | ComputeStream<Item, Request>;

export interface StreamOptions extends StreamPacing {
  /** Defaults to 200. */
  status?: number;
  headers?: ReplyHeaders;
}

/**
 * Each call takes effect immediately. A second response starts the next step of a sequence, and a
 * modifier applies to the step before it, or to the first.
 */
export interface StubBuilder<Paths = unknown, Route = string> {
  /**
   * A string `body` is sent as text, bytes unchanged, a stream or an async iterable in chunks, and
   * any other value as JSON.
   */
  reply<Status extends number>(
    status: Status,
    body: TypedReplyBody<Paths, Route, Status> | undefined,
    headers?: ReplyHeaders,
  ): this;
  /** Responds with a status and no body, or calls a function for each request's response. */
  reply(
    statusOrCompute:
      | number
      | ComputeReply<TypedStubRequest<Paths, Route>, TypedComputedReply<Paths, Route>>,
  ): this;
  /**
   * Responds with a valid body from the OpenAPI document, deep-merged with `overrides`. `status`
   * defaults to the operation's first success.
   */
  replyWithExample<Status extends TypedExampleStatus<Paths, Route>>(
    status?: Status,
    overrides?: TypedExampleOverrides<Paths, Route, Status>,
  ): this;
  /** Responds with server-sent events, and flushes after each event. */
  sse(
    events: StreamItems<string | ServerSentEvent, TypedStubRequest<Paths, Route>>,
    options?: StreamOptions,
  ): this;
  /** Responds with a chunked body, and flushes after each chunk. */
  stream(
    chunks: StreamItems<string | Uint8Array | StreamChunk, TypedStubRequest<Paths, Route>>,
    options?: StreamOptions,
  ): this;
  /** Simulates the network fault `kind` instead of sending a response. */
  fault(kind: Fault): this;
  /**
   * Responds to `count` requests. The default is 1, and no limit for the last step. After the last
   * step, requests fall through to the next matching stub.
   */
  times(count: number): this;
  /**
   * Delays the response by `milliseconds` of real time, also under fake timers. With `Infinity`, the
   * step never responds.
   */
  delay(milliseconds: number): this;
  /** Delays the response until `promise` resolves or rejects. */
  delayUntil(promise: PromiseLike<unknown>): this;
  /** Exempts the step's requests and responses from contract checks. */
  skipContract(): this;
}
