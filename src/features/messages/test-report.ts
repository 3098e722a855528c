import type { FeatureHost } from '../../control/feature-host.js';
import { formatSection } from '../../core/journal/describe-request.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import { formatCount } from '../../support/text.js';
import { describeStub } from './describe.js';
import { getMessageState } from './message-state.js';
import type { MessageState } from './message-state.js';
import type { MessageStub } from './message-stub.js';

function describeIfUnused(state: MessageState, stub: MessageStub): string | undefined {
  const { trigger, maxCountedHits = 1 } = stub;
  if (trigger.type === 'handshake') {
    const isUsed = state.connections
      .listAll()
      .some(({ request }) => matchesAll(trigger.channel.matchers, request));
    return isUsed ? undefined : `${describeStub(stub)}\n  had no connection`;
  }
  const hitCount = state.stubs.getHitCount(stub);
  if (hitCount >= maxCountedHits) return undefined;
  return `${describeStub(stub)}\n  ran ${hitCount} of ${formatCount(maxCountedHits, 'time')}`;
}

function createTestReport(host: FeatureHost): { undeliveredCalls: Set<string> } {
  const state = getMessageState(host);
  const undeliveredCalls = new Set<string>();
  host.events.on('reset', () => undeliveredCalls.clear());
  host.events.on('collectStubUsage', (stubs) => {
    for (const stub of state.stubs.testStubs.values())
      stubs.push({ unusedDescription: describeIfUnused(state, stub) });
  });
  host.events.on('collectFailureHints', (hints) => {
    if (undeliveredCalls.size === 0) return;
    hints.push(
      formatSection(
        'Calls that found no open connection, which may be why this test failed. Await waitForConnection() first',
        [...undeliveredCalls].join('\n'),
      ),
    );
  });
  return { undeliveredCalls };
}

/** The first call adds the WebSocket stubs to `toHaveUsedAllStubs` and to the error of a failed test. */
export function getTestReport(host: FeatureHost): { undeliveredCalls: Set<string> } {
  return host.getFeatureState(createTestReport);
}
