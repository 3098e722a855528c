import type { MockOptions } from '../../storage/settings/options.js';
import { splitPageEntries } from '../../transports/browser-proxy/page-entries.js';
import type { NetworkMember } from '../../transports/intercept/network.js';
import { getSpecificity, parseOriginPatterns } from '../../transports/intercept/origin-pattern.js';
import { startControlledMock } from '../startup/start-mock.js';
import { listPlaceholderOrigins } from './placeholder-origins.js';
import type { HostRules } from './test-route.js';

function listOrigins(name: string, options: MockOptions): string[] {
  return splitPageEntries(options, listPlaceholderOrigins(name, options)).origins;
}

export function getHostRules(mocks: Record<string, MockOptions>): HostRules {
  return {
    origins: Object.entries(mocks).flatMap(([name, options]) => listOrigins(name, options)),
    allowedHosts: Object.values(mocks).flatMap(({ allowedHosts = [] }) => allowedHosts),
  };
}

/** Serves the mappings, in an app server, to the calls that no running test owns. */
export class FallbackMocks {
  readonly #mocks: Record<string, MockOptions>;
  readonly #onFailure: (message: string) => void;
  readonly #membersByName = new Map<string, Promise<NetworkMember>>();

  constructor(mocks: Record<string, MockOptions>, onFailure: (message: string) => void) {
    this.#mocks = mocks;
    this.#onFailure = onFailure;
  }

  /** Starts the mock for `origin` on first use. */
  async findMember(origin: URL): Promise<NetworkMember | undefined> {
    const bestMatch = Object.entries(this.#mocks)
      .flatMap(([name, options]) =>
        parseOriginPatterns(listOrigins(name, options)).map((pattern) => ({ name, pattern })),
      )
      .filter(({ pattern }) => pattern.matchesOrigin(origin))
      .toSorted((left, right) => getSpecificity(right.pattern) - getSpecificity(left.pattern))[0];
    return (
      bestMatch &&
      this.#membersByName.getOrInsertComputed(bestMatch.name, (name) => this.#startMock(name))
    );
  }

  async #startMock(name: string): Promise<NetworkMember> {
    const options = {
      ...this.#mocks[name],
      intercept: undefined,
      allowedHosts: undefined,
      env: undefined,
      record: undefined,
      coverage: undefined,
    };
    const { host } = await startControlledMock(options, { runMode: 'test', sockets: 'none' });
    host.events.on('failure', (kind, message) => {
      if (kind !== 'unmatched' || options.onUnmatched !== 'allow') this.#onFailure(message);
    });
    return { host, origins: [], allowedHosts: undefined, testId: undefined };
  }
}
