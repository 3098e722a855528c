import { isPromise, mapMaybePromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import { MockRequest } from '../match/mock-request.js';
import { matchesRoute } from '../match/request-matcher.js';
import type { HandlerResult, RequestContext, UpgradeResult } from '../request-context.js';
import {
  addCorsHeaders,
  EMPTY_PREFLIGHT_RESPONSE,
  getAllowedOrigin,
  isPreflight,
} from '../respond/cors.js';
import type { ResponseResult } from '../respond/response.js';
import type { Engine } from './engine.js';
import { processExchange } from './process-exchange.js';
import { isHandshakeStubbed, isWebSocketUpgrade, processUpgrade } from './process-upgrade.js';
import { isBodyTooLarge, rejectLargeBody } from './reject-request.js';
import type { Scenario } from './scenario.js';

/** The only entry for traffic. It throws only if `context.scenarioName` is unknown. */
export function handleRequest(
  engine: Engine,
  request: MockRequest,
  context: RequestContext,
): MaybePromise<UpgradeResult> {
  const scenario = engine.resolveScenario(context.scenarioName);
  if (isWebSocketUpgrade(request) && !isHandshakeStubbed(engine, request, scenario))
    return processUpgrade(engine, request, scenario, context);
  if (context.isBodyTruncated || isBodyTooLarge(request)) {
    const response = rejectLargeBody(engine, request);
    const origin = getAllowedOrigin(request, engine.options.cors);
    return toHandlerResult(
      origin === undefined ? response : addCorsHeaders(response, request, origin),
    );
  }
  const result = respondWithCors(engine, request, scenario, context.callerNote);
  if (isPromise(result) || (!result.fault && result.chunks))
    context.onClose(() => engine.inFlightTracker.abortRequestSignal(request));
  return mapMaybePromise(result, toHandlerResult);
}

/**
 * Whether a stub would respond to `request`, or to the request that it announces as a CORS
 * preflight. A transport that passes other requests through calls this before `handleRequest`.
 */
export function canHandleRequest(engine: Engine, request: MockRequest): boolean {
  if (isBodyTooLarge(request)) return false;
  const scenario = engine.selectedScenario;
  if (engine.hasMatchingStub(request, scenario)) return true;
  const { url, rawHeaders, scheme } = request;
  if (!isPreflight(request.method, rawHeaders)) return false;
  if (getAllowedOrigin(request, engine.options.cors) === undefined) return false;
  const method = request.getHeaderValues('access-control-request-method')[0] as string;
  const preflightedRequest = new MockRequest({ method, url, rawHeaders, scheme });
  return engine
    .listStubs(scenario)
    .some(({ matchers }) => matchesRoute(matchers, preflightedRequest));
}

function respondWithCors(
  engine: Engine,
  request: MockRequest,
  scenario: Scenario,
  callerNote: string | undefined,
): MaybePromise<ResponseResult> {
  const origin = getAllowedOrigin(request, engine.options.cors);
  if (origin === undefined) return processExchange(engine, request, scenario, callerNote);
  if (isPreflight(request.method, request.rawHeaders) && !engine.hasMatchingStub(request, scenario))
    return addCorsHeaders(EMPTY_PREFLIGHT_RESPONSE, request, origin);
  return mapMaybePromise(processExchange(engine, request, scenario, callerNote), (result) =>
    addCorsHeaders(result, request, origin),
  );
}

function toHandlerResult(result: ResponseResult): HandlerResult {
  return result.fault
    ? { type: 'fault', fault: result.fault }
    : { type: 'response', response: result };
}
