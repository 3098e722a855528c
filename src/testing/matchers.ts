import { inspect } from 'node:util';
import * as v from 'valibot';
import type { MockController } from '../control/controller.js';
import type { TruncatedList, RouteQuery } from '../control/operations/assertions.js';
import { formatSection } from '../core/journal/describe-request.js';
import type { RequestMatch } from '../core/mapping/request-match.js';
import { assertOption } from '../storage/settings/resolve.js';
import { MockwrightError } from '../support/errors.js';
import { formatCount, truncate } from '../support/text.js';
import type { ExpectedRequest } from './matcher-types.js';
import { getBackendProvider } from './mock-backend.js';
import { loadWebSocketTesting } from './websocket/entry-points.js';
import type { ExpectedMessage } from './websocket/websocket-builder-types.js';

interface ExpectMatcherResult {
  pass: boolean;
  message(): string;
}

const MAX_LISTED_ITEMS = 20;
const timesSchema = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));

function getAssertions(subject: unknown, matcherName: string): MockController['assertions'] {
  return getController(subject, matcherName).assertions;
}

function getController(subject: unknown, matcherName: string): MockController {
  const backendProvider = getBackendProvider(subject);
  if (backendProvider) return backendProvider.getBackend().controller;
  throw new MockwrightError(
    `${matcherName}() needs a mock, as in expect(mock), but got ${truncate(inspect(subject, { depth: 0 }), 80)}.`,
  );
}

function formatList(heading: string, { items, totalCount }: TruncatedList): string {
  if (totalCount === 0) return '';
  const omittedCountLines =
    totalCount > items.length ? [`and ${totalCount - items.length} more`] : [];
  return formatSection(heading, [...items, ...omittedCountLines].join('\n'));
}

function formatNumberedList(heading: string, { items, totalCount }: TruncatedList): string {
  return formatList(heading, {
    totalCount,
    items: items.map((item, index) => `${index + 1}. ${item}`),
  });
}

function joinParagraphs(...paragraphs: string[]): string {
  return paragraphs.filter(Boolean).join('\n\n');
}

function toHaveReceived(
  subject: unknown,
  route: string,
  { times, ...match }: RequestMatch & { times?: number } = {},
): ExpectMatcherResult {
  assertOption('times', timesSchema, times);
  const assertions = getAssertions(subject, 'toHaveReceived');
  const query = { route, match };
  const matchCount = assertions.countRequests(query);
  const pass = times === undefined ? matchCount > 0 : matchCount === times;
  const expectation = `${pass ? 'not to' : 'to'} have received '${route}'${times === undefined ? '' : ` ${formatCount(times, 'time')}`}`;
  const hasTooFewMatches = !pass && matchCount < (times ?? 1);
  return {
    pass,
    message: () =>
      joinParagraphs(
        `Expected the mock ${expectation}, but ${matchCount === 0 ? 'no request' : formatCount(matchCount, 'request')} matched.`,
        formatNumberedList(
          'Matching requests',
          assertions.listRequestLines(MAX_LISTED_ITEMS, query),
        ),
        hasTooFewMatches ? assertions.explainMissingRequest(query) : '',
      ),
  };
}

function toRouteQuery(expectedRequest: ExpectedRequest): RouteQuery {
  return Array.isArray(expectedRequest)
    ? { route: expectedRequest[0], match: expectedRequest[1] }
    : { route: expectedRequest as string };
}

function toHaveReceivedInOrder(
  subject: unknown,
  expectedRequests: readonly ExpectedRequest[],
): ExpectMatcherResult {
  if (!Array.isArray(expectedRequests) || expectedRequests.length === 0) {
    throw new MockwrightError(
      "toHaveReceivedInOrder() needs a list of routes, as in ['POST /login', 'GET /me'].",
    );
  }
  const assertions = getAssertions(subject, 'toHaveReceivedInOrder');
  const queries = expectedRequests.map(toRouteQuery);
  const matchCount = assertions.countMatchesInOrder(queries);
  const missingQuery = queries[matchCount];
  const expectedOrder = queries.map(({ route }) => `'${route}'`).join(', then ');
  const formatMessage = (): string => {
    const requestList = formatNumberedList(
      'Received, in order',
      assertions.listRequestLines(MAX_LISTED_ITEMS),
    );
    if (!missingQuery)
      return joinParagraphs(
        `Expected the mock not to have received ${expectedOrder}, but it did.`,
        requestList,
      );
    const isNeverMatched = assertions.countRequests(missingQuery) === 0;
    const reason = isNeverMatched
      ? `no request matched '${missingQuery.route}'`
      : `no '${missingQuery.route}' came after '${queries[matchCount - 1]?.route}'`;
    return joinParagraphs(
      `Expected the mock to have received ${expectedOrder}, but ${reason}.`,
      requestList,
      isNeverMatched ? assertions.explainMissingRequest(missingQuery) : '',
    );
  };
  return { pass: !missingQuery, message: formatMessage };
}

function toHaveUsedAllStubs(subject: unknown): ExpectMatcherResult {
  const unusedStubs = getAssertions(subject, 'toHaveUsedAllStubs').listUnusedStubs(
    MAX_LISTED_ITEMS,
  );
  const { stubCount, totalCount: unusedCount } = unusedStubs;
  return {
    pass: unusedCount === 0,
    message: () =>
      unusedCount === 0
        ? `Expected a stub to be unused, but the mock has used all of its ${formatCount(stubCount, 'stub')}.`
        : formatList(
            `Expected the mock to have used all its stubs, but it has not used ${unusedCount} of ${stubCount}:`,
            unusedStubs,
          ),
  };
}

function toHaveReceivedMessage(
  subject: unknown,
  route: string,
  match?: ExpectedMessage,
): ExpectMatcherResult {
  const controller = getController(subject, 'toHaveReceivedMessage');
  return loadWebSocketTesting().evaluateReceivedMessage(controller, route, match);
}

/** The argument for `expect.extend` in Vitest and Jest. */
export const mockMatchers = {
  toHaveReceived,
  toHaveReceivedInOrder,
  toHaveUsedAllStubs,
  toHaveReceivedMessage,
};
