import * as v from 'valibot';
import type { MockController } from '../control/controller.js';
import type { BuilderState, BuilderStubDefinition } from '../control/operations/test-stubs.js';
import { withSourceLocation } from '../core/mapping/mapping-source.js';
import { createReplayingReaders, isStreamSource } from '../core/respond/stream-reader.js';
import type { Fault } from '../formats/wiremock/types.js';
import { isPromise, mapMaybePromise } from '../support/promises.js';
import { assertShape, FieldError } from '../support/validation.js';
import { parseComputedReply } from './computed-reply.js';
import {
  cloneJsonValue,
  toResponseDefinition,
  validateResponseDefinition,
} from './response-definition.js';
import { parseComputedStream, toStreamDefinition } from './stream-definition.js';
import type { StreamKind } from './stream-definition.js';
import type {
  ComputeReply,
  ComputeStream,
  ReplyHeaders,
  StreamOptions,
  StubBuilder,
} from './stub-builder.js';

const timesSchema = v.pipe(v.number(), v.integer(), v.minValue(1));

type StubRouteDefinition = Pick<BuilderStubDefinition, 'route' | 'match' | 'callSite'>;
type StreamItems = readonly unknown[] | ComputeStream<unknown>;

/** The builder that `mock.stub()` returns. Each call replaces or adds a step in the mock. */
export class RouteStubBuilder implements StubBuilder {
  readonly #controller: MockController;
  readonly #routeDefinition: StubRouteDefinition;
  readonly #insertionOrder: number;
  #lastState: BuilderState = {};

  constructor(controller: MockController, routeDefinition: StubRouteDefinition) {
    this.#controller = controller;
    this.#routeDefinition = routeDefinition;
    this.#insertionOrder = controller.testStubs.putBuilderStub(routeDefinition);
  }

  reply(statusOrCallback: number | ComputeReply, body?: unknown, headers?: ReplyHeaders): this {
    return this.#addResponse(() => {
      if (typeof statusOrCallback === 'function') {
        return {
          response: {},
          computeResponse: (request) =>
            mapMaybePromise(statusOrCallback(request), parseComputedReply),
        };
      }
      const response = toResponseDefinition({ status: statusOrCallback, body, headers });
      if (!isStreamSource(body)) return { response };
      const createReader = createReplayingReaders(body);
      return { response, computeResponse: () => ({ ...response, bodyReader: createReader() }) };
    });
  }

  replyWithExample(status?: number, overrides?: unknown): this {
    return this.#addResponse(() => ({
      response: validateResponseDefinition({ status }),
      example: {
        status,
        overrides: overrides === undefined ? undefined : cloneJsonValue(overrides),
      },
    }));
  }

  sse(events: StreamItems, options: StreamOptions = {}): this {
    return this.#addStream('events', events, options);
  }

  stream(chunks: StreamItems, options: StreamOptions = {}): this {
    return this.#addStream('chunks', chunks, options);
  }

  fault(kind: Fault): this {
    return this.#addResponse(() => ({
      response: validateResponseDefinition({ fault: kind ?? '' }),
    }));
  }

  times(count: number): this {
    return this.#updateStep(() => {
      assertShape(timesSchema, count, ['times']);
      return { times: count };
    });
  }

  delay(milliseconds: number): this {
    return this.#updateStep(() =>
      milliseconds === Infinity
        ? { neverResponds: true, waitForRelease: undefined }
        : {
            neverResponds: false,
            delayFields: validateResponseDefinition({ fixedDelayMilliseconds: milliseconds }),
          },
    );
  }

  delayUntil(promise: PromiseLike<unknown>): this {
    return this.#updateStep(() => {
      if (!isPromise(promise)) throw new FieldError(['delayUntil'], 'must be given a promise.');
      const settledPromise = Promise.allSettled([promise]).then(() => undefined);
      return { neverResponds: false, waitForRelease: () => settledPromise };
    });
  }

  skipContract(): this {
    return this.#updateStep(() => ({ skipsContract: true }));
  }

  #addStream(streamKind: StreamKind, items: StreamItems, options: StreamOptions): this {
    return this.#addResponse(() => {
      if (typeof items !== 'function')
        return { response: toStreamDefinition(streamKind, items, options) };
      const optionsCopy = { ...options };
      return {
        response: { status: toStreamDefinition(streamKind, [], options).status },
        computeResponse: (request) =>
          mapMaybePromise(items(request), (result) =>
            parseComputedStream(streamKind, result, optionsCopy),
          ),
      };
    });
  }

  /** A builder from `beforeAll` must not retain the changes of a test that has ended. */
  #getState(): BuilderState {
    const { testStubs } = this.#controller;
    return (
      testStubs.getBuilderState(this.#insertionOrder, this.#lastState.stepIndex) ?? this.#lastState
    );
  }

  /** Sets the response of the current step, or starts the next step if it has one. */
  #addResponse(parseArguments: () => BuilderState): this {
    const state = this.#getState();
    const { route } = this.#routeDefinition;
    const hasMappingResponse =
      typeof route !== 'string' && Object.keys(route.response ?? {}).length > 0;
    if (!state.response && !hasMappingResponse) return this.#updateStep(parseArguments);
    // The new step is added first, so that an invalid argument leaves the sequence unchanged.
    const stepIndex = (state.stepIndex ?? 0) + 1;
    const nextState = { ...this.#parseWithLocation(parseArguments), stepIndex };
    this.#putStep(nextState);
    if (state.times === undefined) this.#putStep({ ...state, times: 1 });
    this.#lastState = nextState;
    return this;
  }

  #updateStep(parseArguments: () => BuilderState): this {
    const state = { ...this.#getState(), ...this.#parseWithLocation(parseArguments) };
    this.#putStep(state);
    this.#lastState = state;
    return this;
  }

  #parseWithLocation(parseArguments: () => BuilderState): BuilderState {
    const { callSite } = this.#routeDefinition;
    return withSourceLocation({ kind: 'code', callSite }, parseArguments);
  }

  #putStep(state: BuilderState): void {
    this.#controller.testStubs.putBuilderStub({
      ...this.#routeDefinition,
      ...state,
      order: this.#insertionOrder,
    });
  }
}
