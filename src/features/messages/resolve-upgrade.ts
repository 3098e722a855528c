import type { FeatureHost } from '../../control/feature-host.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import { getAllowedOrigin } from '../../core/respond/cors.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import type { UpgradeDecision } from '../../core/upgrade.js';
import { LIMITS } from '../../support/limits.js';
import { listOfferedProtocols } from './channel.js';
import { describeConnection, describeError } from './describe.js';
import { explainUnmatchedUpgrade } from './explain.js';
import { getMessageState } from './message-state.js';
import type { Channel, MessageStub } from './message-stub.js';
import { serveConnection } from './serve-connection.js';

/**
 * Browsers apply no CORS to WebSockets, so any page that the user visits could read the messages of
 * a long-running mock.
 */
function isForeignPage({ settings }: FeatureHost, request: MockRequest): boolean {
  const [origin] = request.getHeaderValues('origin');
  if (settings.runMode !== 'standalone' || origin === undefined) return false;
  if (URL.parse(origin)?.host === request.host) return false;
  return getAllowedOrigin(request, settings.cors === 'all' ? 'all' : 'loopback') === undefined;
}

/** Represents `stub` in the request journal. An OpenAPI document does not describe a handshake. */
function createHandshakeStub({ stubs }: FeatureHost, stub: MessageStub, channel: Channel): Stub {
  return stubs.compiler.createStub({
    mapping: { request: channel.pattern, response: { status: 101 }, metadata: { contract: false } },
    source: stub.source,
    statelessMatchers: channel.matchers,
    order: stubs.compiler.allocateOrder(),
    templating: 'never',
    createId: () => stub.id,
  });
}

function matchUpgrade(
  host: FeatureHost,
  request: MockRequest,
  pinnedScenario: ScenarioView | undefined,
): UpgradeDecision {
  const state = getMessageState(host);
  const scenario = pinnedScenario ?? host.scenarios.selected;
  const stubs = state.stubs.listActive(scenario);
  const matches = stubs.flatMap((stub) =>
    stub.channels
      .filter(({ matchers }) => matchesAll(matchers, request))
      .map((channel) => ({ stub, channel })),
  );
  const match = matches.find(({ channel }) => channel.protocol !== undefined) ?? matches[0];
  if (!match)
    return { type: 'unmatched', message: explainUnmatchedUpgrade(stubs, scenario, request) };
  // A browser fails the connection if it offers subprotocols and the server selects none.
  const protocol = match.channel.protocol ?? listOfferedProtocols(request)[0];
  return {
    type: 'accepted',
    stub: createHandshakeStub(host, match.stub, match.channel),
    upgrade: {
      protocol,
      open: (peer) => serveConnection(state, { request, protocol, pinnedScenario, peer }),
    },
  };
}

/** Accepts a handshake if a stub names its channel. */
export function resolveUpgrade(
  host: FeatureHost,
  request: MockRequest,
  pinnedScenario: ScenarioView | undefined,
): UpgradeDecision {
  const rejectUpgrade = (status: number, reason: string): UpgradeDecision => ({
    type: 'rejected',
    status,
    message: `The mock rejected ${describeConnection(request)}. ${reason}`,
  });
  if (isForeignPage(host, request))
    return rejectUpgrade(
      403,
      'Its Origin is not a page on this machine. To allow it, pass --enable-stub-cors.',
    );
  if (getMessageState(host).connections.socketCount >= LIMITS.webSocketConnections) {
    return rejectUpgrade(
      503,
      `The limit is ${LIMITS.webSocketConnections} open connections. Close the ones that are unused.`,
    );
  }
  try {
    return matchUpgrade(host, request, pinnedScenario);
  } catch (error) {
    return rejectUpgrade(500, `Its stubs cannot be evaluated:\n${describeError(error)}`);
  }
}
