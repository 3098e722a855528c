import type { Engine } from '../../core/engine/engine.js';
import type { MappingSource } from '../../core/mapping/mapping-source.js';
import { parseRoute } from '../../core/mapping/parse-route.js';
import type { RequestMatch } from '../../core/mapping/request-match.js';
import { compileRouteMatch } from '../../core/match/compile-route-match.js';
import { createComputedResponder } from '../../core/respond/computed-response.js';
import type { ComputeResponse } from '../../core/respond/computed-response.js';
import { withRelease } from '../../core/respond/delay.js';
import { compileResponder } from '../../core/respond/responder.js';
import type { Responder } from '../../core/respond/response.js';
import { getDeclaredId, getStepOrder } from '../../core/stubs/stub.js';
import type { Stub } from '../../core/stubs/stub.js';
import type { ResponseDefinition, StubMapping } from '../../formats/wiremock/types.js';
import { copyMapping } from '../../storage/mapping-file.js';
import type { CallSite } from '../../support/call-site.js';
import { MockwrightError } from '../../support/errors.js';
import type { EngineContext } from '../engine-context.js';
import { createExampleProvider } from '../example-provider.js';
import type { ExampleRequest } from '../example-provider.js';

// A builder is a sequence of steps. Each step is a `Stub`, which ranks just below the previous one.

/** What the calls on a `mock.stub()` builder have set for one step. */
export interface BuilderState {
  /** Defaults to 0. */
  stepIndex?: number | undefined;
  /** Absent until a call sets a response or a fault. */
  response?: ResponseDefinition | undefined;
  computeResponse?: ComputeResponse | undefined;
  example?: ExampleRequest | undefined;
  delayFields?: ResponseDefinition | undefined;
  /** Set by `delay(Infinity)`. */
  neverResponds?: boolean | undefined;
  /** Set by `delayUntil()`. Its promise must not reject. */
  waitForRelease?: (() => Promise<unknown>) | undefined;
  skipsContract?: boolean | undefined;
  times?: number | undefined;
}

export interface BuilderStubDefinition extends BuilderState {
  /** The result of the builder's previous `putBuilderStub` call. Absent in the first call. */
  order?: number | undefined;
  /** A route, or a WireMock mapping whose `response` is that of step 0. */
  route: string | Partial<StubMapping>;
  match?: RequestMatch | undefined;
  callSite: CallSite;
}

/** What all the steps of a builder share. */
interface BuilderBase extends Pick<Stub, 'mapping' | 'statelessMatchers' | 'templating'> {
  origin?: string | undefined;
  hasResponse: boolean;
}

const builderSteps = new WeakMap<Stub, { base: BuilderBase; state: BuilderState }>();

/**
 * Returns the last step of the builder `order`, up to `maxStepIndex`. A reset may have restored an
 * earlier state. Absent if the builder's stubs are removed.
 */
export function getBuilderState(
  { engine }: EngineContext,
  order: number,
  maxStepIndex: number = 0,
): BuilderState | undefined {
  for (let stepIndex = maxStepIndex; stepIndex >= 0; stepIndex--) {
    const stub = engine.testStubs.getByOrder(getStepOrder(order, stepIndex));
    if (stub) return builderSteps.get(stub)?.state;
  }
  return undefined;
}

/**
 * Adds a step of a builder, or replaces it with a new object so that snapshots keep the previous
 * one. Returns the builder's `order`.
 */
export function putBuilderStub(context: EngineContext, definition: BuilderStubDefinition): number {
  const { engine } = context;
  const { compiler, testStubs } = engine;
  const { order = compiler.allocateOrder(), route, match, callSite, ...state } = definition;
  const { stepIndex = 0, neverResponds = false, waitForRelease } = state;
  const source = { kind: 'code', callSite } as const;
  const previous = testStubs.getByOrder(getStepOrder(order, stepIndex));
  const sibling = previous ?? testStubs.getByOrder(order);
  const base =
    (sibling && builderSteps.get(sibling)?.base) ?? compileBase(engine, route, match, source);
  const example = state.example && createExampleResponder(context, route, base, state.example);
  const mapping = createStepMapping(base, state, example?.status);
  const respond = example?.respond ?? createStepResponder(route, base, state, mapping);
  const stub = compiler.createStub({
    mapping,
    source,
    statelessMatchers: base.statelessMatchers,
    order: getStepOrder(order, stepIndex),
    templating: base.templating,
    createId: previous && (() => previous.id),
    respond:
      neverResponds || waitForRelease
        ? withRelease(respond, waitForRelease ?? (() => new Promise(() => undefined)))
        : respond,
    times: state.times,
    origin: base.origin,
    stepIndex,
    hasResponse: state.response !== undefined || base.hasResponse || neverResponds,
  });
  builderSteps.set(stub, { base, state });
  if (!previous) removeStubWithSameId(engine, stub);
  testStubs.put(stub);
  return order;
}

function compileBase(
  { compiler }: Engine,
  route: BuilderStubDefinition['route'],
  match: RequestMatch | undefined,
  source: MappingSource,
): BuilderBase {
  if (typeof route !== 'object' || route === null) {
    const { pattern, matchers: statelessMatchers, origin } = compileRouteMatch(route, match);
    const mapping = { request: pattern, response: {} };
    return { mapping, statelessMatchers, templating: 'never', origin, hasResponse: false };
  }
  const { mapping, statelessMatchers, templating } = compiler.compile(
    copyMapping({ ...route, response: route.response ?? {} }, 'stub()'),
    source,
  );
  return { mapping, statelessMatchers, templating, hasResponse: route.response !== undefined };
}

function createStepMapping(
  { mapping }: BuilderBase,
  { stepIndex, response = mapping.response, delayFields, skipsContract }: BuilderState,
  exampleStatus: number | undefined,
): StubMapping {
  const stepMapping = { ...mapping, response: { ...response, ...delayFields } };
  if (exampleStatus !== undefined) stepMapping.response.status = exampleStatus;
  if (skipsContract) stepMapping.metadata = { ...mapping.metadata, contract: false };
  if (!stepIndex) return stepMapping;
  const { id: _id, uuid: _uuid, ...fieldsWithoutId } = stepMapping;
  return fieldsWithoutId;
}

function createStepResponder(
  route: BuilderStubDefinition['route'],
  base: BuilderBase,
  { response, computeResponse }: BuilderState,
  mapping: StubMapping,
): Responder {
  if (computeResponse)
    return createComputedResponder(getMethodAndPath(route, base).path, computeResponse);
  // A builder's body is never a template, even after the response of a templated mapping.
  const templating = response ? 'never' : base.templating;
  let respond: Responder | undefined;
  return (context) => (respond ??= compileResponder(mapping, templating))(context);
}

function createExampleResponder(
  { host }: EngineContext,
  route: BuilderStubDefinition['route'],
  base: BuilderBase,
  example: ExampleRequest,
): { status: number | undefined; respond: Responder } {
  const { createResponder } = host.getFeatureState(createExampleProvider);
  if (createResponder) return createResponder(getMethodAndPath(route, base), example);
  throw new MockwrightError(
    'replyWithExample() needs an OpenAPI document. Put one in the openapi directory of the root, or set the option "openapi".',
    'not-found',
  );
}

/** The `path` of a mapping that has a URL regex is `/**`. */
function getMethodAndPath(
  route: BuilderStubDefinition['route'],
  { mapping }: BuilderBase,
): { method: string; path: string } {
  if (typeof route === 'string') return parseRoute(route);
  const { url, urlPath, urlPathTemplate } = mapping.request;
  // A list of methods may cover several operations, as `ANY` does.
  const method = typeof mapping.request.method === 'string' ? mapping.request.method : 'ANY';
  return { method, path: url?.split('?')[0] ?? urlPath ?? urlPathTemplate ?? '/**' };
}

/** Removes the test stub that has the ID that `stub` declares, with its later steps. */
function removeStubWithSameId({ testStubs }: Engine, stub: Stub): void {
  const replaced = getDeclaredId(stub.mapping) && testStubs.getById(stub.id);
  if (!replaced) return;
  for (let stepIndex = 0; ; stepIndex++) {
    const step = testStubs.getByOrder(getStepOrder(replaced.order, stepIndex));
    if (!step) return;
    testStubs.remove(step);
  }
}
