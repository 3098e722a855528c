import { describeRoute } from '../../formats/wiremock/describe-route.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { createRandomId } from '../../support/ids.js';
import { maskText } from '../../support/mask.js';
import type { MatchedStub } from '../journal/exchange.js';
import { DEFAULT_PRIORITY } from '../mapping/defaults.js';
import { describeSource, withSourceLocation } from '../mapping/mapping-source.js';
import type { MappingSource } from '../mapping/mapping-source.js';
import { validateAndNormalizeMapping } from '../mapping/schema.js';
import type { MockRequest } from '../match/mock-request.js';
import { matchesAll } from '../match/request-matcher.js';
import type { RequestMatcher } from '../match/request-matcher.js';
import { compileRequestPattern } from '../match/request-pattern.js';
import type { RankedItem } from '../match/route-index.js';
import { getDelays } from '../respond/delay.js';
import type { DelaySettings } from '../respond/delay.js';
import { compileResponder } from '../respond/responder.js';
import type { TemplatingMode } from '../respond/responder.js';
import type { Responder, ResponderContext, ResponseResult } from '../respond/response.js';
import type { StubSchema } from './stub-schema.js';
import type { StubState } from './stub-state.js';

export interface StubOptions {
  mapping: StubMapping;
  source: MappingSource;
  statelessMatchers: readonly RequestMatcher[];
  order: number;
  templating: TemplatingMode;
  /** Returns the ID of a mapping that declares none. Defaults to a random ID. */
  createId?: (() => string) | undefined;
  respond?: Responder | undefined;
  times?: number | undefined;
  /** The origin that a builder's route names, for `title`. */
  origin?: string | undefined;
  /** The index in a builder's sequence of responses. Defaults to 0. */
  stepIndex?: number;
  /** False for a builder that has no response yet. Defaults to true. */
  hasResponse?: boolean;
  /** The statuses that `respond` may return besides that of `mapping`, for coverage. */
  otherStatuses?: readonly number[] | undefined;
}

/** An immutable compiled mapping. An edit creates a new stub with the same `id` and `order`. */
export class Stub implements RankedItem, MatchedStub {
  readonly mapping: StubMapping;
  readonly source: MappingSource;
  readonly priority: number;
  readonly order: number;
  readonly times: number | undefined;
  readonly origin: string | undefined;
  readonly stepIndex: number;
  readonly hasResponse: boolean;
  readonly otherStatuses: readonly number[] | undefined;
  readonly templating: TemplatingMode;
  /**
   * Precomputed from `mapping`, so that handling a request does not have to dereference the
   * mapping.
   */
  readonly delays: DelaySettings;
  readonly stateTransition: { machine: string; state: string } | undefined;
  /** The matchers that depend only on the request. */
  readonly statelessMatchers: readonly RequestMatcher[];
  /** `statelessMatchers`, plus the matchers for `requiredScenarioState` and `times`. */
  readonly matchers: readonly RequestMatcher[];
  readonly #createId: () => string;
  #id: string | undefined;
  #respond: Responder | undefined;

  constructor(options: StubOptions, stubState: StubState) {
    const { mapping, statelessMatchers, order, times } = options;
    const { scenarioName, requiredScenarioState, newScenarioState } = mapping;
    this.mapping = mapping;
    this.source = options.source;
    this.priority = mapping.priority ?? DEFAULT_PRIORITY;
    this.order = order;
    this.times = times;
    this.origin = options.origin;
    this.stepIndex = options.stepIndex ?? 0;
    this.hasResponse = options.hasResponse ?? true;
    this.otherStatuses = options.otherStatuses;
    this.templating = options.templating;
    this.delays = getDelays(mapping.response);
    this.stateTransition =
      scenarioName === undefined || newScenarioState === undefined
        ? undefined
        : { machine: scenarioName, state: newScenarioState };
    this.statelessMatchers = statelessMatchers;
    let matchers = statelessMatchers;
    if (scenarioName !== undefined && requiredScenarioState !== undefined)
      matchers = [...matchers, stubState.createStateMatcher(scenarioName, requiredScenarioState)];
    if (times !== undefined)
      matchers = [...matchers, stubState.createHitLimitMatcher(order, times)];
    this.matchers = matchers;
    this.#createId = options.createId ?? createRandomId;
    this.#respond = options.respond;
  }

  get id(): string {
    return (this.#id ??= getDeclaredId(this.mapping) ?? this.#createId());
  }

  /** The masked route and the source, as in `GET /orders/{id}  (mocks/mappings/orders.json:3)`. */
  get title(): string {
    const route = describeRoute(this.mapping.request).replace(' ', ` ${this.origin ?? ''}`);
    const step = this.stepIndex > 0 ? `, step ${this.stepIndex + 1}` : '';
    return `${maskText(route)}  (${describeSource(this.source)}${step})`;
  }

  respond(context: ResponderContext): ResponseResult | Promise<ResponseResult> {
    this.#respond ??= compileResponder(this.mapping, this.templating);
    return this.#respond(context);
  }
}

/**
 * Returns the `order` of a step of the builder `order`: below that of the previous step, and above
 * that of every older stub.
 */
export function getStepOrder(order: number, stepIndex: number): number {
  return order - stepIndex / 2 ** 24;
}

export function getDeclaredId({ id, uuid }: StubMapping): string | undefined {
  return (id ?? uuid)?.trim().toLowerCase();
}

/** Creates the stubs of one mock, and allocates an increasing `order` to each. */
export class StubCompiler {
  schema: StubSchema | undefined;
  readonly #stubState: StubState;
  readonly #templating: TemplatingMode;
  #lastOrder = 0;

  constructor(stubState: StubState, templating: TemplatingMode) {
    this.#stubState = stubState;
    this.#templating = templating;
  }

  /** Returns the first of `count` consecutive orders. */
  allocateOrder(count: number = 1): number {
    this.#lastOrder += count;
    return this.#lastOrder - count + 1;
  }

  /** Validates and compiles a WireMock mapping. An error names `source` and the invalid field. */
  compile(
    value: unknown,
    source: MappingSource,
    { order, createId }: { order?: number | undefined; createId?: StubOptions['createId'] } = {},
  ): Stub {
    return withSourceLocation(source, () => {
      const mapping = validateAndNormalizeMapping(value);
      this.schema?.validateMapping(mapping);
      const statelessMatchers = compileRequestPattern(mapping.request);
      return this.createStub({
        mapping,
        source,
        statelessMatchers,
        order: order ?? this.allocateOrder(),
        templating: this.#templating,
        createId,
      });
    });
  }

  createStub(options: StubOptions): Stub {
    return new Stub(options, this.#stubState);
  }
}

export function matchesRequest(stub: Stub, request: MockRequest): boolean {
  return stub.hasResponse && matchesAll(stub.matchers, request);
}
