import { getRealTimestamp, sleep } from '../../support/clock.js';
import { isMockwrightError } from '../../support/errors.js';
import { isPromise, mapMaybePromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import { formatRequestLine } from '../journal/describe-request.js';
import { Exchange } from '../journal/exchange.js';
import type { MockRequest } from '../match/mock-request.js';
import { sampleResponseDelay } from '../respond/delay.js';
import { countUnsharedBytes, createTextResponse } from '../respond/response.js';
import type { MockResponse, ResponseResult } from '../respond/response.js';
import { explainUnmatchedRequest } from '../stubs/explain-unmatched.js';
import type { ResponseInterceptor } from '../stubs/response-interceptor.js';
import type { Stub } from '../stubs/stub.js';
import type { Engine } from './engine.js';
import { EngineResponderContext } from './responder-context.js';
import type { Scenario } from './scenario.js';
import { createStaticFileStub } from './static-file-stub.js';

/** The connection of a cancelled request is closed, so that no later test sees its response. */
const CANCELLED_RESULT: ResponseResult = { fault: 'EMPTY_RESPONSE' };

/** Selects a stub, journals the request, and produces the response after any delay. */
export function processExchange(
  engine: Engine,
  request: MockRequest,
  scenario: Scenario,
  callerNote: string | undefined,
): MaybePromise<ResponseResult> {
  const exchange = new Exchange(request, scenario.name);
  const context = new EngineResponderContext(engine, exchange, scenario);
  let stub: Stub | undefined;
  let result: MaybePromise<ResponseResult>;
  try {
    stub = selectStub(engine, exchange, scenario);
    result = stub
      ? stub.respond(context)
      : (engine.fallbackResponder?.(context) ??
        respondToUnmatched(engine, exchange, scenario, callerNote));
    if (engine.responseInterceptor)
      result = interceptResult(engine.responseInterceptor, context, result);
  } catch (error) {
    result = respondWithError(engine, context, error);
  }
  const delay = stub ? sampleResponseDelay(stub.delays, engine.globalDelays) : 0;
  return delay > 0 || isPromise(result)
    ? completeExchangeAsync(engine, context, result, delay)
    : completeExchange(engine, exchange, result);
}

/** Journals the exchange even if a matcher throws. */
function selectStub(engine: Engine, exchange: Exchange, scenario: Scenario): Stub | undefined {
  const { request } = exchange;
  try {
    request.decodeBody();
    const matchedStub =
      engine.findStub(request, scenario) ??
      (engine.fallbackResponder ? undefined : createStaticFileStub(engine, request, scenario));
    const stub = engine.responseInterceptor?.replaceStub(request, matchedStub) ?? matchedStub;
    exchange.stub = stub;
    exchange.isUnmatched = !stub && !engine.fallbackResponder;
    if (stub) recordStubHit(engine, stub);
    return stub;
  } finally {
    engine.journal.add(exchange);
    engine.events.emit('request', exchange);
  }
}

function interceptResult(
  interceptor: ResponseInterceptor,
  context: EngineResponderContext,
  pendingResult: MaybePromise<ResponseResult>,
): MaybePromise<ResponseResult> {
  return mapMaybePromise(pendingResult, (result) => interceptor.replaceResult(context, result));
}

function recordStubHit({ stubState, testStubs }: Engine, stub: Stub): void {
  const { order, stateTransition } = stub;
  const hitCount = stubState.getHitCount(order) + 1;
  stubState.hitCounts.set(order, hitCount);
  if (hitCount === stub.times) testStubs.markExhausted(stub);
  if (stateTransition) stubState.machineStates.set(stateTransition.machine, stateTransition.state);
}

function respondToUnmatched(
  engine: Engine,
  exchange: Exchange,
  scenario: Scenario,
  callerNote: string | undefined,
): MockResponse {
  const { request } = exchange;
  const suggestion = {};
  engine.events.emit('suggest', exchange, suggestion);
  const explanation = explainUnmatchedRequest(
    engine.listStubs(scenario),
    request,
    scenario.name,
    suggestion,
  );
  engine.reportFailure('unmatched', callerNote ? `${explanation}\n\n${callerNote}` : explanation);
  return createTextResponse(
    404,
    engine.canExposeDiagnostics(request)
      ? explanation
      : `No mapping matches ${formatRequestLine(request, '')}.`,
  );
}

function respondWithError(
  engine: Engine,
  context: EngineResponderContext,
  error: unknown,
): MockResponse {
  context.reportError(error);
  const isRequestTooLarge =
    isMockwrightError(error) && error.code === 'too-large' && !context.exchange.stub;
  return createTextResponse(
    isRequestTooLarge ? 413 : 500,
    engine.canExposeDiagnostics(context.request)
      ? context.describeError(error)
      : 'The mock could not respond.',
  );
}

function completeExchange(
  engine: Engine,
  exchange: Exchange,
  result: ResponseResult,
): ResponseResult {
  exchange.result = result;
  exchange.duration = getRealTimestamp() - exchange.receivedAt;
  engine.journal.addRetainedBytes(exchange, countUnsharedBytes(result));
  engine.events.emit('response', exchange);
  engine.journal.compactEntry(exchange);
  return result;
}

function completeExchangeAsync(
  engine: Engine,
  context: EngineResponderContext,
  pendingResult: MaybePromise<ResponseResult>,
  delay: number,
): Promise<ResponseResult> {
  const { signal } = context;
  engine.events.emit('defer', context.exchange, pendingResult, signal);
  return new Promise((resolve) => {
    const cancelExchange = (): void => {
      context.exchange.duration ??= getRealTimestamp() - context.exchange.receivedAt;
      resolve(CANCELLED_RESULT);
    };
    signal.addEventListener('abort', cancelExchange, { once: true });
    const resultPromise = Promise.resolve(pendingResult).catch((error: unknown) =>
      signal.aborted ? CANCELLED_RESULT : respondWithError(engine, context, error),
    );
    // `delay` is added to the time that an upstream server takes.
    const delayPromise = delay > 0 ? resultPromise.then(() => sleep(delay, signal)) : undefined;
    Promise.all([resultPromise, delayPromise]).then(([result]) => {
      if (!signal.aborted) resolve(completeExchange(engine, context.exchange, result));
    }, cancelExchange);
  });
}
