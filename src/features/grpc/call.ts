import type { FeatureHost } from '../../control/feature-host.js';
import { formatRequestLine } from '../../core/journal/describe-request.js';
import type { MatchedStub } from '../../core/journal/exchange.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import { MockRequest } from '../../core/match/mock-request.js';
import type { HandlerResult, RequestContext } from '../../core/request-context.js';
import type { MockResponse } from '../../core/respond/response.js';
import { DECODED_PROTOCOL_HEADER } from '../../formats/grpc.js';
import { getErrorMessage } from '../../support/errors.js';
import { maskText } from '../../support/mask.js';
import { mapMaybePromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import { escapeControlCharacters } from '../../support/text.js';
import { formatPath, isFieldError } from '../../support/validation.js';
import { CallInterruption, CallLifetime } from './call-lifetime.js';
import { decodeMessage } from './message-codec.js';
import { createReply } from './reply.js';
import type { CompleteReply, MessageStream, Reply } from './reply.js';
import { getTypeName } from './schema.js';
import type { GrpcMethod } from './schema.js';
import { CallError, createStatus } from './status.js';
import type { CallStatus } from './status.js';
import { getTimeoutMilliseconds } from './wire-format.js';
import type { WireFormat } from './wire-format.js';

export type FaultResult = Extract<HandlerResult, { type: 'fault' }>;
export type CallResult = Reply | FaultResult;

/** A static stub returns one response object, so it is encoded once for each method and format. */
const replyCaches = new WeakMap<GrpcMethod, Map<WireFormat, WeakMap<MockResponse, Reply>>>();

function createStubTracker({ events }: FeatureHost): { latestStub?: MatchedStub | undefined } {
  const tracker: ReturnType<typeof createStubTracker> = {};
  events.on('request', ({ stub }) => (tracker.latestStub = stub));
  return tracker;
}

export function createEmptyReply(status: CallStatus): CompleteReply {
  return { metadata: [], messages: [], status };
}

/** One call of a known method. It passes each message to the engine as a JSON request. */
export class Call {
  readonly host: FeatureHost;
  readonly method: GrpcMethod;
  readonly format: WireFormat;
  /** The request as the transport has received it. */
  readonly request: MockRequest;
  readonly context: RequestContext;
  #lifetime: CallLifetime | undefined;

  constructor(
    host: FeatureHost,
    method: GrpcMethod,
    format: WireFormat,
    request: MockRequest,
    context: RequestContext,
  ) {
    this.host = host;
    this.method = method;
    this.format = format;
    this.request = request;
    this.context = context;
  }

  /** Only a call whose result is a promise or a stream may read it. */
  get lifetime(): CallLifetime {
    return (this.#lifetime ??= new CallLifetime(
      this.context,
      getTimeoutMilliseconds(this.request),
    ));
  }

  /** Throws a `CallError` if `payload` is invalid. Without one, the request has no body. */
  createMessageRequest(payload?: Buffer): MockRequest {
    const { scheme, clientIp, rawHeaders } = this.request;
    // In this form, the request is valid for the upstream server of a proxy mapping or a recording.
    const isConnectUnary = this.format.protocol === 'connect-unary';
    const headers = isConnectUnary ? ['content-type', 'application/json'] : [];
    const omittedName = isConnectUnary ? /^content-/i : /^(content-(length|encoding)|te)$/i;
    for (let index = 0; index < rawHeaders.length; index += 2) {
      const name = rawHeaders[index] as string;
      if (!omittedName.test(name)) headers.push(name, rawHeaders[index + 1] as string);
    }
    headers.push(DECODED_PROTOCOL_HEADER, this.format.protocol);
    return new MockRequest({
      method: 'POST',
      url: this.method.path,
      rawHeaders: headers,
      rawBody: payload && Buffer.from(this.#decodePayload(payload)),
      scheme,
      clientIp,
    });
  }

  /** Matches and journals `request`. The result never rejects, and its stream only for a fault. */
  dispatchRequest(request: MockRequest): MaybePromise<CallResult> {
    const tracker = this.host.getFeatureState(createStubTracker);
    const result = this.host.handleRequest(request, {
      ...this.context,
      bodyStream: undefined,
      onClose: (listener) => void this.lifetime.onEnd(listener),
    });
    const { latestStub } = tracker;
    return mapMaybePromise(result, (resolved) =>
      resolved.type === 'response'
        ? this.#convertResponse(resolved.response, latestStub)
        : resolved,
    );
  }

  /** Returns the status for a `CallInterruption` or a `CallError`, and rethrows any other error. */
  toStatus(error: unknown): CallStatus {
    if (error instanceof CallInterruption) return error.status;
    if (!(error instanceof CallError)) throw error;
    const message = `The mock rejected the call of ${this.method.name}. ${error.message}`;
    this.host.reportFailure(error.code === 'INVALID_ARGUMENT' ? 'contract' : 'error', message);
    return createStatus(error.code, error.message);
  }

  #decodePayload(payload: Buffer): string {
    const { requestType } = this.method;
    try {
      return decodeMessage(requestType, payload, this.format.isJson);
    } catch (error) {
      // The message of a `SyntaxError` quotes a fragment, in which a secret cannot be recognized.
      const reason =
        (error as Error).name === 'SyntaxError' ? 'it is not JSON.' : describeError(error);
      throw new CallError(
        'INVALID_ARGUMENT',
        `Its message is not a valid ${getTypeName(requestType)}: ${reason} Check that the client and ${this.method.file.label} have the same definition.`,
      );
    }
  }

  #convertResponse(response: MockResponse, stub: MatchedStub | undefined): Reply {
    const { method, format } = this;
    const convert = (): Reply => createReply(method, response, format.isJson);
    try {
      const reply =
        response.isBodyShared && !response.chunks
          ? replyCaches
              .getOrInsertComputed(method, () => new Map())
              .getOrInsertComputed(format, () => new WeakMap())
              .getOrInsertComputed(response, convert)
          : convert();
      return 'stream' in reply
        ? { ...reply, stream: this.#guardStream(reply.stream, stub) }
        : reply;
    } catch (error) {
      return createEmptyReply(this.#reportInvalidResponse(error, stub));
    }
  }

  async *#guardStream(stream: MessageStream, stub: MatchedStub | undefined): MessageStream {
    try {
      return yield* stream;
    } catch (error) {
      if (!isFieldError(error)) throw error;
      return this.#reportInvalidResponse(error, stub);
    }
  }

  #reportInvalidResponse(error: unknown, stub: MatchedStub | undefined): CallStatus {
    const { responseType, file } = this.method;
    const source = stub ? ` from ${describeSource(stub.source)}` : '';
    this.host.reportFailure(
      'contract',
      `The response to ${formatRequestLine(this.createMessageRequest())}${source} is not a valid ${getTypeName(responseType)} (${file.label}): ${describeError(error)}`,
    );
    return createStatus('INTERNAL', "The stub's response does not match the .proto file.");
  }
}

function describeError(error: unknown): string {
  const text = isFieldError(error)
    ? `${formatPath(error.path) || 'it'} ${error.message}`
    : `${getErrorMessage(error)}.`;
  return escapeControlCharacters(maskText(text));
}
