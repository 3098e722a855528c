import type { OperationContext } from '../../../control/operation-context.js';
import { matchesAll } from '../../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../../core/match/request-matcher.js';
import { MockwrightError } from '../../../support/errors.js';
import { formatCount } from '../../../support/text.js';
import type { Connection } from '../connection.js';
import {
  bindToHandshake,
  describeMessageLine,
  describeNearestConnections,
  describeNearestMessages,
} from '../explain.js';
import type { MessageEntry } from '../message-journal.js';
import { getMessageState } from '../message-state.js';
import type { MessageState } from '../message-state.js';
import { compileRoute } from '../route.js';
import type { RouteDefinition, WebSocketRoute } from '../route.js';
import { waitUntil } from '../wait-until.js';
import type { MessageJournalEntry, MessageMatch, WebSocketConnection } from '../websocket-types.js';

// The queries of tests. Each that reads messages throws if the journal has evicted some.

export interface MessageQuery extends RouteDefinition {
  readonly match?: MessageMatch | undefined;
}

interface Selection {
  state: MessageState;
  route: WebSocketRoute;
  matchers: RequestMatcher[];
  entries: MessageEntry[];
}

function selectEntries({ host }: OperationContext, query: MessageQuery): Selection {
  const state = getMessageState(host);
  const route = compileRoute(query);
  const matchers = [
    ...bindToHandshake(route.channel.matchers),
    ...route.compileMessageMatch(query.match),
  ];
  const entries = state.journal
    .list('received', true)
    .filter(({ message }) => matchesAll(matchers, message));
  return { state, route, matchers, entries };
}

function toJournalEntry(route: WebSocketRoute, entry: MessageEntry): MessageJournalEntry {
  const { message, scenario, isUnmatched } = entry;
  return { ...route.createMessageView(message), scenario, matched: !isUnmatched };
}

function explainSelection({ state, route, matchers }: Selection): string {
  const messages = state.journal.list('received', false).map(({ message }) => message);
  if (messages.length > 0) return describeNearestMessages(messages, matchers);
  const connections = describeNearestConnections(
    state.connections.listAll(),
    route.channel.matchers,
  );
  return `The mock received no messages.\n\n${connections}`;
}

/** The received messages that match `query`, oldest first. */
export function listReceivedMessages(
  context: OperationContext,
  query: MessageQuery,
): MessageJournalEntry[] {
  const { route, entries } = selectEntries(context, query);
  return entries.map((entry) => toJournalEntry(route, entry));
}

export function countReceivedMessages(context: OperationContext, query: MessageQuery): number {
  return selectEntries(context, query).entries.length;
}

/** Masked summaries of the first `maxCount` received messages that match `query`. */
export function listMessageLines(
  context: OperationContext,
  query: MessageQuery,
  maxCount: number,
): string[] {
  const { entries } = selectEntries(context, query);
  return entries.slice(0, maxCount).map(({ message }) => describeMessageLine(message));
}

/** Describes the messages that came closest to matching `query`. */
export function explainMissingMessage(context: OperationContext, query: MessageQuery): string {
  return explainSelection(selectEntries(context, query));
}

/** Resolves with the message that is the `times`-th to match `query`, whether it has arrived or not. */
export async function waitForMessage(
  context: OperationContext,
  query: MessageQuery,
  timeout: number,
  times: number,
): Promise<MessageJournalEntry> {
  const selection = selectEntries(context, query);
  const { state, route, matchers, entries } = selection;
  const label = `waitForMessage('${query.route}')`;
  if (entries.length < times) {
    await waitUntil(
      state,
      { eventName: 'message', timeout, label },
      (entry) =>
        entry?.direction === 'received' &&
        matchesAll(matchers, entry.message) &&
        entries.push(entry) >= times,
    );
  }
  const entry = entries[times - 1];
  if (entry) return toJournalEntry(route, entry);
  const count =
    entries.length === 0
      ? 'No message'
      : `Only ${entries.length} of ${formatCount(times, 'message')}`;
  throw new MockwrightError(
    `${count} matched '${query.route}' within ${timeout} ms.\n\n${explainSelection(selection)}`.trimEnd(),
    'not-found',
  );
}

function toConnectionView(route: WebSocketRoute, connection: Connection): WebSocketConnection {
  return {
    ...route.getHandshakeView(connection),
    isOpen: connection.isOpen,
    close: connection.closure,
  };
}

/** The connections to a route since the last reset, open or closed, oldest first. */
export function listRouteConnections(
  { host }: OperationContext,
  definition: RouteDefinition,
): WebSocketConnection[] {
  const route = compileRoute(definition);
  return getMessageState(host)
    .connections.listAll()
    .filter(({ request }) => matchesAll(route.channel.matchers, request))
    .map((connection) => toConnectionView(route, connection));
}

/** Resolves with the newest connection to a route that is in `expectedState`, now or later. */
export async function waitForConnection(
  context: OperationContext,
  definition: RouteDefinition,
  expectedState: 'open' | 'closed',
  timeout: number,
): Promise<WebSocketConnection> {
  const state = getMessageState(context.host);
  const expectsOpen = expectedState === 'open';
  let connection: WebSocketConnection | undefined;
  const findConnection = (): boolean => {
    connection = listRouteConnections(context, definition).findLast(
      ({ isOpen }) => isOpen === expectsOpen,
    );
    return connection !== undefined;
  };
  const label = `${expectsOpen ? 'waitForConnection' : 'waitForClose'}() on '${definition.route}'`;
  if (!findConnection())
    await waitUntil(state, { eventName: 'connection', timeout, label }, findConnection);
  if (connection) return connection;
  const { matchers } = compileRoute(definition).channel;
  throw new MockwrightError(
    `No connection to '${definition.route}' was ${expectedState} within ${timeout} ms.\n\n${describeNearestConnections(state.connections.listAll(), matchers)}`,
    'not-found',
  );
}
