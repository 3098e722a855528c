import * as v from 'valibot';
import type { FeatureHost } from '../../control/feature-host.js';
import type { InterceptOrigins, MswServer } from '../../storage/settings/intercept-option.js';
import { assertOption } from '../../storage/settings/resolve.js';
import { MockwrightError } from '../../support/errors.js';
import { isRecord, toArray } from '../../support/objects.js';
import { getLastTestId } from '../../support/test-context.js';
import { createStrictObjectSchema } from '../../support/validation.js';
import { installGrpcResolver } from '../http2/grpc-resolver.js';
import { loadInProcessTransports } from '../lazy-modules.js';
import { replaceGlobals } from './replace-globals.js';
import { getNetwork } from './network.js';
import type { Network, NetworkMember } from './network.js';
import {
  getDocumentUrl,
  originsSchema,
  PAGE_PATTERN,
  parseOriginPatterns,
} from './origin-pattern.js';
import { routeConnection, routeTlsHandshake } from './route-connection.js';
import { installSocketHooks } from './socket-hooks.js';
import { watchClientRequests } from './watch-client-requests.js';

export interface NetworkOptions {
  /** A fixture or a preset runs the mock, which then blocks other hosts even with no `intercept`. */
  isRunnerManaged?: boolean;
  /** The one test to which the mock belongs. */
  testId?: number | undefined;
}

const serverSchema = v.custom(
  (value) => isRecord(value) && typeof value['resetHandlers'] === 'function',
  'must be what setupServer() from "msw/node" returns.',
);
const interceptSchema = v.optional(
  v.lazy((value) =>
    isRecord(value)
      ? createStrictObjectSchema({ origin: originsSchema, server: v.optional(serverSchema) })
      : originsSchema,
  ),
);

/** Until the mock stops, intercepts the origins in its option `intercept` and blocks other hosts. */
export function joinNetwork(host: FeatureHost, { isRunnerManaged, testId }: NetworkOptions): void {
  const { intercept, allowedHosts } = host.settings;
  assertOption('intercept', interceptSchema, intercept);
  const { origin = [], server } = (isRecord(intercept) ? intercept : { origin: intercept }) as {
    origin?: InterceptOrigins;
    server?: MswServer;
  };
  // A preset's options also apply to the test files that have no DOM environment.
  const skipsPage = isRunnerManaged && !getDocumentUrl();
  const patterns = parseOriginPatterns(
    toArray(origin).filter((text) => !(skipsPage && PAGE_PATTERN.test(text))),
  );
  const member: NetworkMember = {
    host,
    origins: server ? [] : patterns,
    allowedHosts: allowedHosts ?? (isRunnerManaged || intercept ? [] : undefined),
    testId,
  };
  const network = getNetwork();
  assertNoConflict(network, member);
  network.uninstall ??= installHooks(network);
  network.members.push(member);
  host.onStop(() => leaveNetwork(network, member, isRunnerManaged === true));
  if (member.allowedHosts) replaceGlobals(network, member);
  if (server) host.onStop(loadInProcessTransports().attachToMswServer(server, patterns, host));
  else if (patterns.length > 0 && getDocumentUrl()) loadInProcessTransports().attachPage(member);
}

function assertNoConflict({ members }: Network, { origins, testId }: NetworkMember): void {
  const otherPatterns = members.flatMap((other) => (other.testId === testId ? other.origins : []));
  const conflict = origins.find(({ text, pathPrefix }) =>
    otherPatterns.some((other) => other.text === text && other.pathPrefix === pathPrefix),
  );
  if (!conflict) return;
  throw new MockwrightError(
    `Another mock already intercepts ${conflict.text}. Stop that one first, or put these mappings into it. Concurrent tests can each have a mock for one origin with mockFixtures().`,
    'conflict',
  );
}

export function installHooks(network: Network): () => void {
  const stopWatching = watchClientRequests(network);
  const removeResolver = installGrpcResolver(() => network.listGuards(undefined).length > 0);
  const removeSocketHooks = installSocketHooks({
    connect: (socket, options) => routeConnection(network, socket, options),
    startTls: (socket) => routeTlsHandshake(network, socket),
    onReplaced: () => network.uninstall?.(),
  });
  return () => {
    network.uninstall = undefined;
    stopWatching();
    removeResolver();
    removeSocketHooks();
  };
}

/** A timer that a test left running must not reach the real origin after its fixture has stopped. */
function leaveNetwork(network: Network, member: NetworkMember, closesOrigins: boolean): void {
  const { members, closedOrigins } = network;
  members.splice(members.indexOf(member), 1);
  for (const pattern of closesOrigins ? member.origins : [])
    closedOrigins.set(pattern.text, { pattern, lastTestId: getLastTestId() });
  if (members.length === 0 && closedOrigins.size === 0) network.uninstall?.();
}
