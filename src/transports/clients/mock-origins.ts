import type { Addresses, TrafficHandler } from '../../control/traffic-handler.js';
import { getGlobalState } from '../../support/global-state.js';
import { isLoopbackHost } from '../../support/loopback.js';
import type { OriginPattern } from '../intercept/origin-pattern.js';

export interface MswOrigin {
  pattern: OriginPattern;
  getHandler(): TrafficHandler | undefined;
}

/** The origins that a user's MSW server passes to a mock, by the text of their pattern. */
export function getMswOrigins(): Map<string, MswOrigin> {
  return getGlobalState('mswOrigins', () => new Map<string, MswOrigin>());
}

/** Returns the URLs that serve mappings: the mock's own, and those of its scenarios. */
export function listMockUrls(addresses: Addresses | undefined): URL[] {
  if (!addresses) return [];
  return [addresses.url, ...addresses.scenarioUrls.values()].map((url) => new URL(url));
}

/** Returns whether `url` is on the port of one of `mockUrls`, by any loopback name. */
export function matchesListenerUrl(mockUrls: readonly URL[], url: URL): boolean {
  return mockUrls.some(
    ({ port, hostname }) =>
      port === url.port && (hostname === url.hostname || isLoopbackHost(url.host)),
  );
}

/** Includes the management port. */
export function isMockUrl(addresses: Addresses | undefined, url: URL): boolean {
  if (!addresses) return false;
  return matchesListenerUrl([...listMockUrls(addresses), new URL(addresses.managementUrl)], url);
}
