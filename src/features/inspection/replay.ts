import type { FeatureHost } from '../../control/feature-host.js';
import type { Exchange } from '../../core/journal/exchange.js';
import { MockRequest } from '../../core/match/mock-request.js';
import { startTimer, stopTimer, waitForEventLoop } from '../../support/clock.js';
import { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { isMaskedOrTruncated } from '../../support/mask.js';
import { getServingScenario } from '../authoring/select-exchange.js';
import { isWebSocketEntry } from './websocket-details.js';

/** Returns why the request of `exchange` cannot be replayed, or `undefined` if it can. */
export function findReplayObstacle(exchange: Exchange): string | undefined {
  const { url, rawHeaders, rawBody } = exchange.request;
  if (isWebSocketEntry(exchange))
    return 'A WebSocket cannot be replayed, because it needs a client.';
  const bodyPrefix = rawBody.toString('utf8', 0, 2 * LIMITS.savedBodyBytes);
  if ([url, ...rawHeaders, bodyPrefix].some(isMaskedOrTruncated))
    return 'This request was saved with masked or truncated values, so it cannot be replayed. Run its test again.';
  return undefined;
}

/**
 * Passes the original bytes of the request to the mock again, and returns the ID of the new journal
 * entry without waiting for its response.
 */
export function replayExchange(host: FeatureHost, exchange: Exchange): string | undefined {
  const obstacle = findReplayObstacle(exchange);
  if (obstacle) throw new MockwrightError(obstacle, 'unsupported');
  let replayId: string | undefined;
  const recordId = ({ id }: Exchange): void => void (replayId ??= id);
  const scenarioName = getServingScenario(host, exchange).name;
  host.events.on('request', recordId);
  void sendRequest(host, new MockRequest(exchange.request), scenarioName);
  host.events.off('request', recordId);
  return replayId;
}

/** Acts as the client: reads the response, and disconnects at its end or after a timeout. */
async function sendRequest(
  host: FeatureHost,
  request: MockRequest,
  scenarioName: string,
): Promise<void> {
  const closeListeners: (() => void)[] = [];
  const disconnect = (): void => closeListeners.splice(0).forEach((listener) => listener());
  const timer = startTimer(disconnect, LIMITS.inspectorReplayMilliseconds).unref();
  try {
    const onClose = (listener: () => void): void => void closeListeners.push(listener);
    const result = await host.handleRequest(request, { scenarioName, onClose });
    if (result.type !== 'response' || !result.response.chunks) return;
    // A stream from a test's code may yield without ever waiting, which would starve the timer.
    for await (const _chunk of result.response.chunks) await waitForEventLoop();
  } catch {
    // The stream was aborted, as its mapping or `disconnect` requires.
  } finally {
    stopTimer(timer);
    disconnect();
  }
}
