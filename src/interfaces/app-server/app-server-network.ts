import type { FeatureHost } from '../../control/feature-host.js';
import type { HandlerResult } from '../../core/request-context.js';
import { Network } from '../../transports/intercept/network.js';
import type { NetworkMember } from '../../transports/intercept/network.js';
import { parseOriginPatterns } from '../../transports/intercept/origin-pattern.js';
import type { RedirectTarget } from '../../transports/intercept/redirect-target.js';
import type { RunDirectory } from './run-directory.js';
import { parseRouteHeader } from './test-route.js';
import type { HostRules, TestRoute } from './test-route.js';

/** The ID of the work that belongs to no test. */
export const NO_TEST_ID = 0;

const PROXY_REQUEST_MESSAGE =
  'A client in the app server sent a request for an intercepted origin to an HTTP proxy without CONNECT. Make it honor NO_PROXY, or configure it with no proxy in tests.';

/** Stands for the mocks of one test, which run in another process, or for the fallback mocks. */
export interface RemoteMember extends NetworkMember {
  /** Absent for the work that belongs to no test. */
  readonly test?: { route: TestRoute; header: string };
}

/** The part of a `FeatureHost` that interception uses of a mock with its own `gateway`. */
export function createRemoteHost(reportFailure: (message: string) => void): FeatureHost {
  const states = new Map<unknown, unknown>();
  const host = {
    reportFailure: (_kind: unknown, message: string) => reportFailure(message),
    announceRequest: () => undefined,
    onStop() {},
    getFeatureState: (create: (host: unknown) => unknown): unknown =>
      states.getOrInsertComputed(create, () => create(host)),
    handleRequest(): HandlerResult {
      reportFailure(PROXY_REQUEST_MESSAGE);
      return { type: 'fault', fault: 'CONNECTION_RESET_BY_PEER' };
    },
  };
  return host as unknown as FeatureHost;
}

/** In an app server, only the asynchronous context decides which test owns a call. */
export class AppServerNetwork extends Network {
  readonly #runDirectory: RunDirectory;
  readonly #getGateway: () => RedirectTarget;
  /** By test ID. */
  readonly #remoteMembers: RemoteMember[] = [];
  readonly #testIdsByHeader = new Map<string, number>();

  constructor(runDirectory: RunDirectory, runRules: HostRules, getGateway: () => RedirectTarget) {
    super();
    this.#runDirectory = runDirectory;
    this.#getGateway = getGateway;
    this.#addMember(runRules, undefined);
  }

  /** Returns `NO_TEST_ID` unless `header` has the token of the run. */
  getTestId(header: string | undefined): number {
    const route = header && parseRouteHeader(header, this.#runDirectory.token);
    if (!header || !route) return NO_TEST_ID;
    return this.#testIdsByHeader.getOrInsertComputed(header, () =>
      this.#addMember(route, { route, header }),
    );
  }

  getMember(testId: number | undefined): RemoteMember {
    return this.#remoteMembers[testId ?? NO_TEST_ID] as RemoteMember;
  }

  override findMember(url: URL, testId: number | undefined): NetworkMember | undefined {
    const member = this.getMember(testId);
    return member.origins.some((pattern) => pattern.matchesOrigin(url)) ? member : undefined;
  }

  override findOriginMember(url: URL, testId: number | undefined): NetworkMember | undefined {
    return this.findMember(url, testId);
  }

  override listGuards(testId: number | undefined): NetworkMember[] {
    return [this.getMember(testId)];
  }

  #addMember({ origins, allowedHosts }: HostRules, test: RemoteMember['test']): number {
    const testId = this.#remoteMembers.length;
    this.#remoteMembers.push({
      host: createRemoteHost((message) =>
        this.#runDirectory.addFailure(message, test?.route.attemptId),
      ),
      origins: parseOriginPatterns(origins),
      getGateway: this.#getGateway,
      allowedHosts,
      testId,
      ...(test && { test }),
    });
    return testId;
  }
}
