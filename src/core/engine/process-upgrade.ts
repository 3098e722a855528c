import { formatRequestLine } from '../journal/describe-request.js';
import { Exchange } from '../journal/exchange.js';
import type { MockRequest } from '../match/mock-request.js';
import type { RequestContext, UpgradeResult } from '../request-context.js';
import { createResponse, createTextResponse } from '../respond/response.js';
import type { MockResponse } from '../respond/response.js';
import type { Upgrade, UpgradeDecision } from '../upgrade.js';
import type { Engine } from './engine.js';
import type { Scenario } from './scenario.js';

/** Any other upgrade, such as the `h2c` that Java's client offers, is an ordinary request. */
export function isWebSocketUpgrade(request: MockRequest): boolean {
  return request.getHeaderValues('upgrade').some((protocols) => /\bwebsocket\b/i.test(protocols));
}

/**
 * Whether an HTTP stub responds to the handshake: one that is a fault, or that has a condition on
 * the `Upgrade` header. Any other is for the ordinary requests to the path, such as long polling.
 */
export function isHandshakeStubbed(
  engine: Engine,
  request: MockRequest,
  scenario: Scenario,
): boolean {
  try {
    const mapping = engine.findStub(request, scenario)?.mapping;
    const headerNames = Object.keys(mapping?.request.headers ?? {});
    return (
      mapping?.response.fault !== undefined || headerNames.some((name) => /^upgrade$/i.test(name))
    );
  } catch {
    // A `where` predicate threw, and `processExchange` reports its error.
    return true;
  }
}

/** Accepts or rejects a WebSocket handshake, and journals it as a request. */
export function processUpgrade(
  engine: Engine,
  request: MockRequest,
  scenario: Scenario,
  context: RequestContext,
): UpgradeResult {
  const resolveUpgrade = 'canUpgrade' in context ? engine.upgradeResolver : undefined;
  const decision = resolveUpgrade
    ? resolveUpgrade(request, context.scenarioName === undefined ? undefined : scenario)
    : createUnsupportedDecision(request);
  const response = resolveUpgrade
    ? createHandshakeResponse(engine, request, decision)
    : createUnsupportedResponse(request);
  const exchange = new Exchange(request, scenario.name);
  exchange.stub = decision.type === 'accepted' ? decision.stub : undefined;
  exchange.isUnmatched = decision.type !== 'accepted';
  exchange.result = response;
  engine.journal.add(exchange);
  engine.events.emit('request', exchange);
  if (decision.type !== 'accepted') {
    const message = [decision.message, context.callerNote].filter(Boolean).join('\n\n');
    engine.reportFailure(decision.type === 'unmatched' ? 'unmatched' : 'error', message);
  }
  engine.events.emit('response', exchange);
  return decision.type === 'accepted'
    ? { type: 'upgrade', upgrade: decision.upgrade }
    : { type: 'response', response };
}

function createHandshakeResponse(
  engine: Engine,
  request: MockRequest,
  decision: UpgradeDecision,
): MockResponse {
  if (decision.type === 'accepted') return createSwitchingResponse(decision.upgrade);
  return createTextResponse(
    decision.type === 'rejected' ? decision.status : 404,
    engine.canExposeDiagnostics(request)
      ? decision.message
      : `The mock rejected the upgrade of ${formatRequestLine(request)}.`,
  );
}

/** Only the journal uses this response. The transport writes the handshake. */
function createSwitchingResponse({ protocol }: Upgrade): MockResponse {
  const protocolHeader = protocol === undefined ? [] : ['Sec-WebSocket-Protocol', protocol];
  return createResponse(101, ['Upgrade', 'websocket', ...protocolHeader], Buffer.alloc(0));
}

function describeUnsupportedUpgrade(request: MockRequest): string {
  return (
    `WebSockets are not mocked through mock.fetch or an MSW server, so the mock rejected the upgrade of ${formatRequestLine(request)}. ` +
    'Connect to mock.url, or list the origin in the option "intercept" without a server.'
  );
}

function createUnsupportedDecision(request: MockRequest): UpgradeDecision {
  return { type: 'unmatched', message: describeUnsupportedUpgrade(request) };
}

/** Most WebSocket clients show the status line and drop the body. */
function createUnsupportedResponse(request: MockRequest): MockResponse {
  const response = createTextResponse(501, describeUnsupportedUpgrade(request));
  return {
    ...response,
    statusMessage: 'WebSockets are not mocked',
    headers: [...response.headers, 'Connection', 'close'],
  };
}
