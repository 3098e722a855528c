import * as v from 'valibot';
import type { MockController } from '../../control/controller.js';
import { formatSection } from '../../core/journal/describe-request.js';
import { millisecondsSchema } from '../../core/mapping/pattern-schema.js';
import type { MessageQuery } from '../../features/messages/operations/assertions.js';
import type { MessageJournalEntry } from '../../features/messages/websocket-types.js';
import { assertOption } from '../../storage/settings/resolve.js';
import { MockwrightError } from '../../support/errors.js';
import { formatCount } from '../../support/text.js';
import type { ExpectedMessage, MessageQueryMatch } from './websocket-builder-types.js';

const MAX_LISTED_MESSAGES = 20;

export const positiveCountSchema: v.GenericSchema = v.pipe(v.number(), v.integer(), v.minValue(1));
const expectedCountSchema = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));

/** Destructuring a RegExp or a number would otherwise yield a match that accepts every message. */
function requireMatchObject<Match>(route: string, match: Match): Match {
  if (Object.prototype.toString.call(match) === '[object Object]') return match;
  throw new MockwrightError(
    `The match for '${route}' must be an object, as in { json: { type: 'ping' } } or { body: 'ping' }.`,
  );
}

function toQuery(
  route: string,
  { query, headers, cookies, protocol, ...match }: MessageQueryMatch,
): MessageQuery {
  return { route, handshake: { query, headers, cookies, protocol }, match };
}

export function listMessages(
  { messages }: MockController,
  route: string,
  match: MessageQueryMatch,
): MessageJournalEntry[] {
  return messages.listReceivedMessages(toQuery(route, requireMatchObject(route, match)));
}

export function waitForMessage(
  { messages }: MockController,
  route: string,
  expected: ExpectedMessage & { timeout?: number },
  defaultTimeout: number,
): Promise<MessageJournalEntry> {
  const { timeout = defaultTimeout, times = 1, ...match } = requireMatchObject(route, expected);
  assertOption('timeout', millisecondsSchema, timeout);
  assertOption('times', positiveCountSchema, times);
  return messages.waitForMessage(toQuery(route, match), timeout, times);
}

/** Returns the result of the matcher `toHaveReceivedMessage`. */
export function evaluateReceivedMessage(
  { messages }: MockController,
  route: string,
  expected: ExpectedMessage = {},
): { pass: boolean; message(): string } {
  const { times, ...match } = requireMatchObject(route, expected);
  assertOption('times', expectedCountSchema, times);
  const query = toQuery(route, match);
  const matchCount = messages.countReceivedMessages(query);
  const pass = times === undefined ? matchCount > 0 : matchCount === times;
  const formatMessage = (): string => {
    const expectedCount =
      times === undefined ? 'a matching message' : formatCount(times, 'matching message');
    const lines = messages
      .listMessageLines(query, MAX_LISTED_MESSAGES)
      .map((line, index) => `${index + 1}. ${line}`);
    return [
      `Expected the mock ${pass ? 'not to' : 'to'} have received ${expectedCount} on '${route}', but ${matchCount === 0 ? 'none' : matchCount} matched.`,
      lines.length > 0 && formatSection('Matching messages', lines.join('\n')),
      !pass && matchCount < (times ?? 1) && messages.explainMissingMessage(query),
    ]
      .filter(Boolean)
      .join('\n\n');
  };
  return { pass, message: formatMessage };
}
