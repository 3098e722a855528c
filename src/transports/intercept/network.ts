import type { Socket } from 'node:net';
import type { FeatureHost } from '../../control/feature-host.js';
import { getGlobalState } from '../../support/global-state.js';
import { compileHostPattern } from '../../support/host-pattern.js';
import { isLoopbackHost } from '../../support/loopback.js';
import { getTestContext } from '../../support/test-context.js';
import { getPort, getUnbracketedHost } from '../../support/urls.js';
import { isMockUrl } from '../clients/mock-origins.js';
import { getSpecificity, matchesUrl } from './origin-pattern.js';
import type { OriginPattern } from './origin-pattern.js';

/** A running mock, as the clients in this process see it. */
export interface NetworkMember {
  readonly host: FeatureHost;
  readonly origins: readonly OriginPattern[];
  /** `undefined` if the mock blocks no host. */
  readonly allowedHosts: readonly string[] | undefined;
  /** Defined if the mock belongs to one test, which may run concurrently with others. */
  readonly testId: number | undefined;
  /** Defined if the mock runs in another process. Returns the `RedirectTarget` for its origins. */
  readonly getGateway?: () => unknown;
}

/** A client's socket that is connected to a server of `member` instead of its destination. */
export interface RedirectedConnection {
  member: NetworkMember;
  /** Absent for a connection to a proxy, until it becomes a tunnel to an intercepted origin. */
  origin?: URL;
  /** The proxy to which the client meant to connect. */
  readonly proxy?: URL;
}

/** The state that all mocks in a realm share. */
export class Network {
  /** In the order in which they started. */
  readonly members: NetworkMember[] = [];
  readonly connections: WeakMap<Socket, RedirectedConnection> = new WeakMap();
  /** The latest request to each blocked host and port. An entry shows that it is an HTTP server. */
  readonly blockedRequests: Map<string, string> = new Map();
  /** The origins of stopped fixtures, which stay closed to the work of the tests that used them. */
  readonly closedOrigins: Map<string, { pattern: OriginPattern; lastTestId: number }> = new Map();
  /** The address that undici is about to connect to, under the name in a `Host` header. */
  undiciAddress: { address: string; servername: string } | undefined;
  /** Removes the socket hooks. Defined while they are installed. */
  uninstall: (() => void) | undefined;

  /** Returns the mock for a request to `url` that the test `testId` sends. */
  findMember(url: URL, testId: number | undefined): NetworkMember | undefined {
    return this.#selectMember((pattern) => matchesUrl(pattern, url), testId);
  }

  /** As `findMember`, for a connection, whose requests may have any path. */
  findOriginMember(url: URL, testId: number | undefined): NetworkMember | undefined {
    return this.#selectMember((pattern) => pattern.matchesOrigin(url), testId);
  }

  /** Returns the mocks that intercept `url`, each for its own test. */
  listTestMembers(url: URL): NetworkMember[] {
    return this.members.filter(
      ({ testId, origins }) =>
        testId !== undefined && origins.some((pattern) => matchesUrl(pattern, url)),
    );
  }

  /** Returns the mocks whose `allowedHosts` apply to the test `testId`, its own mocks first. */
  listGuards(testId: number | undefined): NetworkMember[] {
    const guards = this.members.filter(({ allowedHosts }) => allowedHosts).reverse();
    const ownGuards = guards.filter((guard) => testId !== undefined && guard.testId === testId);
    if (ownGuards.length === 0) return guards;
    return [...ownGuards, ...guards.filter((guard) => guard.testId === undefined)];
  }

  isMockUrl(url: URL): boolean {
    return this.members.some(({ host }) => isMockUrl(host.addresses, url));
  }

  /** Whether an HTTP request to `url`, for which `findMember` has found no mock, must not be sent. */
  isBlocked(url: URL, testId: number | undefined): boolean {
    if (this.listTestMembers(url).length > 0 || this.isClosedOrigin(url, testId)) return true;
    if (isLocalHost(url) || this.isMockUrl(url)) return false;
    const guards = this.listGuards(testId);
    return guards.length > 0 && !guards.some((guard) => isAllowedHost(guard, url));
  }

  isClosedOrigin(url: URL, testId: number | undefined): boolean {
    if (testId === undefined || this.closedOrigins.size === 0) return false;
    return this.closedOrigins
      .values()
      .some(({ pattern, lastTestId }) => testId <= lastTestId && pattern.matchesOrigin(url));
  }

  /**
   * The async context only separates concurrent tests. With one test's mock running, that mock gets
   * the request whatever the context is, since a queue from an earlier test may have sent it.
   */
  #selectMember(
    isMatch: (pattern: OriginPattern) => boolean,
    testId: number | undefined,
  ): NetworkMember | undefined {
    const candidates = this.members.filter(({ origins }) => origins.some(isMatch));
    if (candidates.length <= 1) return candidates[0];
    const membersByTest = Map.groupBy(candidates, (member) => member.testId);
    const testIds = [...membersByTest.keys()].filter((id) => id !== undefined);
    if (testIds.length > 1 && !testIds.includes(testId as number)) return undefined;
    const rank = ({ origins }: NetworkMember): number =>
      Math.max(...origins.filter(isMatch).map(getSpecificity));
    return membersByTest
      .get(testIds.length > 1 ? testId : testIds[0])
      ?.toSorted((left, right) => rank(right) - rank(left))[0];
  }
}

function createNetwork(): Network {
  return new Network();
}

export function getNetwork(): Network {
  return getGlobalState('network', createNetwork);
}

export function getCurrentTestId(): number | undefined {
  return getTestContext()?.id;
}

/** A connection to the unspecified address also stays on this machine. */
export function isLocalHost({ hostname }: URL): boolean {
  return (
    isLoopbackHost(hostname.replace(/\.$/, '')) ||
    /^(0\.0\.0\.0|\[::\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/.test(hostname)
  );
}

export function isAllowedHost({ allowedHosts = [] }: NetworkMember, url: URL): boolean {
  const names = [url.hostname, getUnbracketedHost(url), getAuthority(url)];
  return allowedHosts
    .map(compileHostPattern)
    .some((pattern) => names.some((name) => pattern.test(name)));
}

/** Returns the host and the port, even a default one. */
export function getAuthority(url: URL): string {
  return `${url.hostname}:${getPort(url)}`;
}

/** Returns `null` if `host` or `port` is invalid, which the client then reports itself. */
export function toOriginUrl(protocol: string, host: string, port: number | string): URL | null {
  return URL.parse(`${protocol}//${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}:${port}`);
}
