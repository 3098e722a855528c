import * as v from 'valibot';
import type { MockController } from '../control/controller.js';
import { withSourceLocation } from '../core/mapping/mapping-source.js';
import type { ReplyEnvelope } from '../features/grpc/operations.js';
import { GRPC_STATUS_NAMES } from '../formats/grpc.js';
import type { Fault } from '../formats/wiremock/types.js';
import type { CallSite } from '../support/call-site.js';
import { getErrorCode, getErrorMessage, MockwrightError } from '../support/errors.js';
import { isPromise } from '../support/promises.js';
import {
  assertShape,
  createStrictObjectSchema,
  describeFieldError,
  FieldError,
  isFieldError,
  rejectArrays,
} from '../support/validation.js';
import type {
  ComputeGrpcReply,
  GrpcErrorOptions,
  GrpcMatch,
  GrpcMessages,
  GrpcReplyOptions,
  GrpcStreamOptions,
  GrpcStubBuilder,
} from './grpc-stub.js';
import { RouteStubBuilder } from './route-stub-builder.js';
import type { ComputedReply, ComputeReply, StubBuilder } from './stub-builder.js';

function createOptionsSchema(names: string, entries: v.ObjectEntries = {}): v.GenericSchema {
  const unknownEntries = names.split(' ').map((name) => [name, v.optional(v.unknown())] as const);
  return rejectArrays(
    createStrictObjectSchema({ ...Object.fromEntries(unknownEntries), ...entries }),
  );
}

const errorSchema = v.optional(createOptionsSchema('status message details'));
const SCHEMAS = {
  match: createOptionsSchema('json headers where'),
  reply: createOptionsSchema('headers trailers'),
  error: createOptionsSchema('headers trailers details'),
  stream: createOptionsSchema('headers trailers interval end', { error: errorSchema }),
  computedStream: createOptionsSchema('headers trailers', { error: errorSchema }),
};

/** The builder that `mock.stubGrpc()` returns. It builds the HTTP stub that a mapping file would. */
export class MethodStubBuilder implements GrpcStubBuilder {
  readonly #grpc: MockController['grpc'];
  readonly #callSite: CallSite;
  readonly #method: { name: string; isServerStreaming: boolean };
  readonly #routeBuilder: StubBuilder;

  constructor(controller: MockController, callSite: CallSite, name: string, match: GrpcMatch = {}) {
    this.#grpc = controller.grpc;
    this.#callSite = callSite;
    this.#convert(() => assertShape(SCHEMAS.match, match, ['match']));
    const method = (this.#method = this.#grpc.resolveMethod(name, match));
    const routeDefinition = { route: method.route, match: method.match, callSite };
    this.#routeBuilder = new RouteStubBuilder(controller, routeDefinition);
  }

  reply(message: unknown = {}, options: GrpcReplyOptions = {}): this {
    const headers = this.#convertOptions(SCHEMAS.reply, options);
    const normalize = (value: unknown = {}): unknown =>
      this.#grpc.normalizeResponse(this.#method.name, value, ['message']);
    if (typeof message === 'function') {
      const compute = message as ComputeGrpcReply<unknown>;
      this.#routeBuilder.reply(
        this.#wrapCallback(compute, options, (result) => ({ json: normalize(result), headers })),
      );
    } else {
      const text = JSON.stringify(this.#convert(() => normalize(message)));
      // The JSON of a well-known type may be a string, which `reply` would send as text.
      this.#routeBuilder.reply(200, text, { 'content-type': 'application/json', ...headers });
    }
    return this;
  }

  replyStream(
    messages: readonly unknown[] | ComputeGrpcReply<GrpcMessages>,
    options: GrpcStreamOptions = {},
  ): this {
    const { name, isServerStreaming } = this.#method;
    if (!isServerStreaming)
      throw new MockwrightError(`${name} does not stream its responses. Use reply().`);
    const normalize = (values: unknown): unknown[] => {
      if (!Array.isArray(values)) throw new FieldError(['messages'], 'must be an array.');
      return values.map((value, index) =>
        this.#grpc.normalizeResponse(name, value, ['messages', index]),
      );
    };
    if (typeof messages === 'function') {
      const headers = this.#convertOptions(SCHEMAS.computedStream, options);
      async function* streamLines(values: AsyncIterable<unknown>): AsyncGenerator<string> {
        for await (const value of values)
          yield `${JSON.stringify(convertResult(() => normalize([value]))[0])}\n`;
      }
      const toReply = (result: unknown): ComputedReply =>
        Symbol.asyncIterator in Object(result)
          ? { body: streamLines(result as AsyncIterable<unknown>), headers }
          : { json: normalize(result), headers };
      this.#routeBuilder.reply(this.#wrapCallback(messages, options, toReply));
      return this;
    }
    const headers = this.#convertOptions(SCHEMAS.stream, options);
    const chunks = this.#convert(() => normalize(messages)).map((jsonBody) => ({ jsonBody }));
    const { headers: _headers, trailers: _trailers, error: _error, ...pacing } = options;
    this.#routeBuilder.stream(chunks, { ...pacing, headers });
    return this;
  }

  replyError(status: string, message?: string, options: GrpcErrorOptions = {}): this {
    const error = { status, message, details: options?.details };
    this.#routeBuilder.reply(
      200,
      undefined,
      this.#convertOptions(SCHEMAS.error, options, { error }),
    );
    return this;
  }

  times(count: number): this {
    this.#routeBuilder.times(count);
    return this;
  }

  delay(milliseconds: number): this {
    this.#routeBuilder.delay(milliseconds);
    return this;
  }

  delayUntil(promise: PromiseLike<unknown>): this {
    this.#routeBuilder.delayUntil(promise);
    return this;
  }

  fault(kind: Fault): this {
    this.#routeBuilder.fault(kind);
    return this;
  }

  #convert<Result>(convertArguments: () => Result): Result {
    return withSourceLocation({ kind: 'code', callSite: this.#callSite }, convertArguments);
  }

  #convertOptions(
    schema: v.GenericSchema,
    options: ReplyEnvelope,
    overrides?: ReplyEnvelope,
  ): Record<string, string[]> {
    return this.#convert(() => {
      assertShape(schema, options, ['options']);
      return this.#grpc.createResponseHeaders(this.#method.name, { ...options, ...overrides });
    });
  }

  /** The result is synchronous if `compute` is, so that a test need not wait for it. */
  #wrapCallback(
    compute: ComputeGrpcReply<unknown>,
    options: ReplyEnvelope,
    createReply: (result: unknown) => ComputedReply,
  ): ComputeReply {
    const toReply = (result: unknown): ComputedReply => convertResult(() => createReply(result));
    const toErrorReply = (thrown: unknown): ComputedReply => {
      const status = GRPC_STATUS_NAMES.find((name) => name === getErrorCode(thrown));
      if (status === undefined) throw thrown;
      const error = { status, message: getErrorMessage(thrown) };
      return {
        headers: this.#grpc.createResponseHeaders(this.#method.name, { ...options, error }),
      };
    };
    return (request) => {
      let result: unknown;
      try {
        result = compute({ ...request, messages: this.#grpc.listCallMessages(request) });
      } catch (error) {
        return toErrorReply(error);
      }
      return isPromise(result) ? result.then(toReply, toErrorReply) : toReply(result);
    };
  }
}

function convertResult<Result>(convert: () => Result): Result {
  try {
    return convert();
  } catch (error) {
    if (!isFieldError(error)) throw error;
    throw new MockwrightError(`The callback's result is invalid: ${describeFieldError(error)}`);
  }
}
