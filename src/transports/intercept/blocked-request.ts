import { maskAndTruncate } from '../../support/mask.js';
import { computeDissimilarity, escapeControlCharacters } from '../../support/text.js';
import { getMswOrigins } from '../clients/mock-origins.js';
import { getAuthority } from './network.js';
import type { Network, NetworkMember } from './network.js';

export const BLOCKED_ERROR_CODE = 'ERR_MOCKWRIGHT_BLOCKED';

/** Marks the host of `url` as an HTTP server, and keeps the request for the failure message. */
export function recordBlockedRequest(network: Network, method: string, url: URL): void {
  network.blockedRequests.set(
    getAuthority(url),
    `${method} ${url.origin}${url.pathname}${url.search}`,
  );
}

/** Fails the test `testId`, and returns the error for its client. */
export function reportBlockedRequest(
  network: Network,
  url: URL,
  testId: number | undefined,
): Error {
  const request = network.blockedRequests.get(getAuthority(url)) ?? `a request to ${url.origin}`;
  const [reason, members] = explainBlock(network, url, testId);
  const message = `Blocked ${escapeControlCharacters(maskAndTruncate(request, 300))}: ${reason}`;
  for (const { host } of members) host.reportFailure('error', message);
  return createBlockedError(message);
}

/** As `reportBlockedRequest`, for a caller that knows the request and not only its connection. */
export function blockRequest(
  network: Network,
  method: string,
  url: URL,
  testId: number | undefined,
): Error {
  recordBlockedRequest(network, method, url);
  return reportBlockedRequest(network, url, testId);
}

/** It is no `MockwrightError`, because clients assign to the `code` of a socket's error. */
export function createBlockedError(message: string): Error {
  return Object.assign(new Error(message), { code: BLOCKED_ERROR_CODE });
}

/** Returns the reason, and the mocks whose tests must fail. */
function explainBlock(
  network: Network,
  url: URL,
  testId: number | undefined,
): [reason: string, members: NetworkMember[]] {
  const testMembers = network.listTestMembers(url);
  if (testMembers.length > 1) {
    return [
      `${testMembers.length} concurrent tests each have a mock for ${url.origin}, and none of them sent this request. It may come from a queue or a timer that they share. Give each test its own client, or run them in sequence.`,
      testMembers,
    ];
  }
  const guards = network.listGuards(testId);
  if (network.isClosedOrigin(url, testId)) {
    return [
      `the mock for ${url.origin} has stopped, and work that one of its tests started is still running. Await or cancel that work in the test.`,
      [],
    ];
  }
  return [describeUnmockedHost(url, guards), guards.slice(0, 1)];
}

export function describeUnmockedHost(url: URL, members: readonly NetworkMember[]): string {
  const origins = [
    ...members.flatMap(({ origins: patterns }) => patterns.map(({ text }) => text)),
    ...getMswOrigins().keys(),
  ];
  const score = (origin: string): number => computeDissimilarity(origin, url.origin);
  const nearestOrigin =
    origins.toSorted((left, right) => score(left) - score(right))[0] ??
    members[0]?.host.addresses?.url;
  return [
    `the host ${url.hostname} is not mocked.`,
    ...(nearestOrigin ? [`The nearest mocked origin is ${nearestOrigin}.`] : []),
    `To mock it, add '${url.origin}' to the option "intercept". To call the real host, set allowedHosts: ['${url.hostname}'].`,
  ].join(' ');
}
