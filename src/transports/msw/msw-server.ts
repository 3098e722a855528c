import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { MswServer } from '../../storage/settings/intercept-option.js';
import { MockwrightError } from '../../support/errors.js';
import { getGlobalState } from '../../support/global-state.js';
import { getMswOrigins } from '../clients/mock-origins.js';
import type { MswOrigin } from '../clients/mock-origins.js';
import type { OriginPattern } from '../intercept/origin-pattern.js';
import { blockUnparsableTraffic } from './block-unparsable-traffic.js';
import { loadMsw } from './load-msw.js';
import { createOriginHandler } from './msw-handler.js';

/** The origins that the mocks serve on one MSW server. */
interface Attachment {
  origins: Set<MswOrigin>;
  detach(): void;
}

/** Makes the user's `server` pass the requests for `patterns` to `handler`. Returns a disposer. */
export function attachToMswServer(
  server: MswServer,
  patterns: readonly OriginPattern[],
  handler: TrafficHandler,
): () => void {
  const attachments = getGlobalState('mswAttachments', () => new Map<MswServer, Attachment>());
  const attachment = attachments.getOrInsertComputed(server, addHandler);
  const conflict = patterns.find(({ text }) =>
    attachment.origins.values().some(({ pattern }) => pattern.text === text),
  );
  if (conflict) {
    throw new MockwrightError(
      `Another mock already intercepts ${conflict.text}. Stop that one first, or put these mappings into it.`,
      'conflict',
    );
  }
  const origins = patterns.map((pattern) => ({ pattern, getHandler: () => handler }));
  for (const origin of origins) {
    attachment.origins.add(origin);
    getMswOrigins().set(origin.pattern.text, origin);
  }
  return () => {
    for (const origin of origins) {
      attachment.origins.delete(origin);
      getMswOrigins().delete(origin.pattern.text);
    }
    if (attachment.origins.size > 0) return;
    attachments.delete(server);
    attachment.detach();
  };
}

function addHandler(server: MswServer): Attachment {
  const origins = new Set<MswOrigin>();
  const handler = createOriginHandler(loadMsw().http, origins) as never;
  const originalResetHandlers = Reflect.get(server, 'resetHandlers');
  const originalListen = Reflect.get(server, 'listen') as (...args: unknown[]) => void;
  server.use(handler);
  blockUnparsableTraffic(origins);
  // The server may start to listen after the mock has started.
  Reflect.set(server, 'listen', (...args: unknown[]) => {
    originalListen.apply(server, args);
    blockUnparsableTraffic(origins);
  });
  // `resetHandlers()` in an `afterEach` would remove the handler, and the next test would call the
  // real API.
  server.resetHandlers = (...handlers) => {
    originalResetHandlers.apply(server, handlers);
    server.use(handler);
  };
  // MSW cannot remove one handler. With no origins it matches nothing, and the next reset removes
  // it.
  const detach = (): void => {
    server.resetHandlers = originalResetHandlers;
    Reflect.set(server, 'listen', originalListen);
  };
  return { origins, detach };
}
