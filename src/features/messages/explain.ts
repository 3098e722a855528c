import {
  describeNearMisses,
  describeRequest,
  formatSection,
} from '../../core/journal/describe-request.js';
import { createDifference, isBinary } from '../../core/match/difference.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import {
  compareRequest,
  findNearMisses,
  omitHighCostNearMisses,
} from '../../core/match/near-misses.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import { suggestMatch, suggestRoute, toJavaScriptSource } from '../../core/stubs/suggest-stub.js';
import { maskText } from '../../support/mask.js';
import { formatCount } from '../../support/text.js';
import {
  describeConnection,
  describeMessage,
  describeStub,
  summarizeMessage,
  toWebSocketRoute,
} from './describe.js';
import type { MessageStub } from './message-stub.js';
import type { Message } from './message.js';
import type { MessageStubStore } from './stub-store.js';

const MAX_DISPLAYED_MESSAGE_LENGTH = 1000;
const COMPLETE_BODY_COST = 0.7;
const MAX_SUGGESTED_TEXT_BYTES = 100;

interface Comparison {
  matchers: readonly RequestMatcher[];
  request: MockRequest;
  /** Called only for the nearest ones, because finding a source line is slow. */
  getTitle(): string;
}

/** One route has messages of many kinds, so a few differing fields rank before a different kind. */
function compareCandidate(
  { matchers, request }: Comparison,
  maxCost: number,
): ReturnType<typeof compareRequest> {
  const comparison = compareRequest(matchers, request, maxCost);
  return comparison.differences.some(({ field }) => field === 'body')
    ? { ...comparison, cost: comparison.cost + COMPLETE_BODY_COST }
    : comparison;
}

/** Returns a section with the nearest of `comparisons` and their differing fields, or `''` for none. */
function describeNearest(heading: string, comparisons: readonly Comparison[]): string {
  const nearMisses = omitHighCostNearMisses(findNearMisses(comparisons, compareCandidate)).map(
    ({ candidate, differences }) => ({ title: candidate.getTitle(), differences }),
  );
  return nearMisses.length === 0 ? '' : formatSection(heading, describeNearMisses(nearMisses));
}

function suggestWebSocketStub(handshake: MockRequest): string {
  const route = toWebSocketRoute(suggestRoute(handshake));
  return `mock.stubWebSocket(${toJavaScriptSource(route)})`;
}

function suggestMessageMatch(message: Message): string {
  const { json } = suggestMatch(message);
  if (json !== undefined) return toJavaScriptSource({ json });
  const { content, rawBody } = message;
  if (rawBody.length > MAX_SUGGESTED_TEXT_BYTES || isBinary(content)) return '';
  return maskText(content.text) === content.text ? toJavaScriptSource({ body: content.text }) : '';
}

export function explainUnmatchedUpgrade(
  stubs: readonly MessageStub[],
  scenario: ScenarioView,
  request: MockRequest,
): string {
  // The stubs of one builder share their channel, and the oldest is the `stubWebSocket()` call.
  const stubsByChannel = new Map(
    stubs.flatMap((stub) => stub.channels.map((channel) => [channel, stub] as const)),
  );
  const comparisons = [...stubsByChannel].map(([channel, stub]) => ({
    matchers: channel.matchers,
    request,
    getTitle: () => describeStub(stub, channel),
  }));
  return [
    `No stub matches ${describeConnection(request)} (scenario "${scenario.name}").`,
    formatSection('Handshake', describeRequest(request)),
    describeNearest('Nearest WebSocket stubs', comparisons) ||
      'This scenario has no WebSocket stubs.',
    formatSection('To accept it, add', `${suggestWebSocketStub(request)};`),
  ].join('\n\n');
}

function createExhaustedMatcher(times: number): RequestMatcher {
  return {
    test: () => false,
    explainMismatch: () => [
      createDifference('times', `at most ${formatCount(times, 'message')}`, 'one more'),
    ],
  };
}

export function explainUnmatchedMessage(
  store: MessageStubStore,
  scenario: ScenarioView,
  message: Message,
): string {
  const comparisons = store.listActive(scenario).flatMap((stub): Comparison[] => {
    const { trigger, times = 0 } = stub;
    if (trigger.type !== 'message') return [];
    const matchers = [
      ...bindToHandshake(trigger.channel.matchers),
      ...trigger.matchers,
      ...(store.isExhausted(stub) ? [createExhaustedMatcher(times)] : []),
    ];
    return [{ matchers, request: message, getTitle: () => describeStub(stub) }];
  });
  const { request } = message.connection;
  return [
    `No stub matches the message ${summarizeMessage(message)} on ${describeConnection(request)} (scenario "${scenario.name}").`,
    ...(message.rawBody.length > 100
      ? [formatSection('Message', describeMessage(message, MAX_DISPLAYED_MESSAGE_LENGTH))]
      : []),
    describeNearest('Nearest message stubs', comparisons) || 'This scenario has no message stubs.',
    formatSection(
      'To accept it, add',
      `${suggestWebSocketStub(request)}.onMessage(${suggestMessageMatch(message)});`,
    ),
  ].join('\n\n');
}

/** Returns matchers that take a `Message`, and apply `matchers` to the handshake of its connection. */
export function bindToHandshake(matchers: readonly RequestMatcher[]): RequestMatcher[] {
  const getHandshake = (message: MockRequest): MockRequest =>
    (message as Message).connection.request;
  return matchers.map((matcher) => ({
    isRoute: matcher.isRoute === true,
    test: (message) => matcher.test(getHandshake(message)),
    explainMismatch: (message) => matcher.explainMismatch(getHandshake(message)),
  }));
}

export function describeMessageLine(message: Message): string {
  return `${summarizeMessage(message)} on ${describeConnection(message.connection.request)}`;
}

/** Describes the `messages` that came closest to satisfying `matchers`, and did not. */
export function describeNearestMessages(
  messages: readonly Message[],
  matchers: readonly RequestMatcher[],
): string {
  const comparisons = messages
    .filter((message) => !matchesAll(matchers, message))
    .map((message) => ({
      matchers,
      request: message,
      getTitle: () => describeMessageLine(message),
    }));
  return describeNearest(`Nearest messages (of ${messages.length} received)`, comparisons);
}

/** Describes the `handshakes` that came closest to satisfying `matchers`. */
export function describeNearestConnections(
  connections: readonly { request: MockRequest; isOpen: boolean }[],
  matchers: readonly RequestMatcher[],
): string {
  const comparisons = connections.map(({ request, isOpen }) => ({
    matchers,
    request,
    getTitle: () => `${describeConnection(request)}, which is ${isOpen ? 'open' : 'closed'}`,
  }));
  return (
    describeNearest('Nearest connections', comparisons) ||
    'The mock accepted no WebSocket connection. Does the app connect to mock.url?'
  );
}
