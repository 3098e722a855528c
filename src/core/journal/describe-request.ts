import { toHeaderPairs } from '../../support/headers.js';
import { isLoopbackHost } from '../../support/loopback.js';
import { maskAndTruncate, maskHeader } from '../../support/mask.js';
import { escapeControlCharacters, indent } from '../../support/text.js';
import { DIFFERENCE_COST, formatContent, isBinary, maskDifference } from '../match/difference.js';
import type { MockRequest } from '../match/mock-request.js';
import type { Difference } from '../match/request-matcher.js';

/** Headers that HTTP clients add automatically, which rarely explain an unmatched request. */
const AUTOMATIC_HEADER_PATTERN =
  /^(host|connection|content-length|transfer-encoding|(grpc-|connect-)?accept-encoding|accept-language|user-agent|sec-.*)$/i;
const ROUTE_FIELDS = new Set(['method', 'origin', 'url', 'path']);
const MAX_DISPLAYED_BODY_LENGTH = 1000;

export function isAutomaticHeader(name: string, value: string): boolean {
  return AUTOMATIC_HEADER_PATTERN.test(name) || value === '*/*';
}

/** Returns `''` for a loopback host, which is the mock's own and has another port in each run. */
export function getDisplayedOrigin(request: MockRequest): string {
  return isLoopbackHost(request.host) ? '' : request.origin;
}

/** Returns the masked method and URL, as in `GET /orders?page=2` or `GET https://shop.test/me`. */
export function formatRequestLine(
  request: MockRequest,
  origin: string = getDisplayedOrigin(request),
): string {
  const url = origin + request.url;
  return escapeControlCharacters(`${request.method} ${maskAndTruncate(url, 300)}`);
}

/** Returns the masked request line, the non-automatic headers and the truncated body. */
export function describeRequest(request: MockRequest): string {
  const headers = toHeaderPairs(request.rawHeaders)
    .filter(([name, value]) => !isAutomaticHeader(name, value))
    .map(([name, value]) => `${name.toLowerCase()}: ${maskHeader(name, value, 200)}`);
  const lines = [formatRequestLine(request), ...headers];
  const { body } = request;
  if (body)
    lines.push(
      '',
      isBinary(body) ? formatContent(body) : maskAndTruncate(body.text, MAX_DISPLAYED_BODY_LENGTH),
    );
  return escapeControlCharacters(lines.join('\n').replaceAll('\r\n', '\n'));
}

export function describeDifferences(
  differences: readonly Difference[],
  mask: typeof maskDifference = maskDifference,
): string {
  return differences
    .map(mask)
    .map(
      ({ field, expected, received }) =>
        `${field}\n  expected: ${expected}\n  received: ${received}`,
    )
    .join('\n');
}

/**
 * If the URL is unrelated, returns only the route differences for `rank` 0, and none for other
 * ranks.
 */
function selectRelevantDifferences(
  differences: readonly Difference[],
  rank: number,
): readonly Difference[] {
  const routeDifferences = differences.filter(({ field }) => ROUTE_FIELDS.has(field));
  if (routeDifferences.every(({ cost }) => cost < DIFFERENCE_COST.unrelatedUrl)) return differences;
  return rank === 0 ? routeDifferences : [];
}

/** Formats `nearMisses` as a numbered list, each with its differing fields. */
export function describeNearMisses(
  nearMisses: readonly { title: string; differences: readonly Difference[] }[],
): string {
  return nearMisses
    .map(({ title, differences }, index) =>
      `${index + 1}. ${title}\n${indent(describeDifferences(selectRelevantDifferences(differences, index)), 3)}`.trimEnd(),
    )
    .join('\n');
}

export function formatSection(heading: string, body: string): string {
  return `${heading}\n${indent(body)}`;
}
