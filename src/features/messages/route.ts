import * as v from 'valibot';
import { optionalUnknownSchema } from '../../core/mapping/pattern-schema.js';
import { parseRoute } from '../../core/mapping/parse-route.js';
import { compileRouteMatch } from '../../core/match/compile-route-match.js';
import { createDifference } from '../../core/match/difference.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { createStubRequestFactory } from '../../core/match/request-view.js';
import { MockwrightError } from '../../support/errors.js';
import { isPromise } from '../../support/promises.js';
import { truncate } from '../../support/text.js';
import {
  createStrictObjectSchema,
  findFieldError,
  formatPath,
  rejectArrays,
} from '../../support/validation.js';
import { protocolSchema, requireProtocol } from './channel.js';
import type { Connection } from './connection.js';
import type { Channel } from './message-stub.js';
import type { Message } from './message.js';
import type {
  HandshakeMatch,
  MessageMatch,
  WebSocketHandshake,
  WebSocketMessage,
} from './websocket-types.js';

/** A route such as `/rooms/{id}` or `wss://feed.shop.test/prices`, and conditions on the handshake. */
export interface RouteDefinition {
  readonly route: string;
  readonly handshake?: HandshakeMatch | undefined;
}

const handshakeMatchSchema = rejectArrays(
  createStrictObjectSchema({
    query: optionalUnknownSchema,
    headers: optionalUnknownSchema,
    cookies: optionalUnknownSchema,
    where: optionalUnknownSchema,
    protocol: v.optional(protocolSchema),
  }),
);
const messageMatchSchema = v.pipe(
  v.custom(
    (match) => Object.prototype.toString.call(match) === '[object Object]',
    "must be an object, as in { json: { type: 'ping' } } or { body: 'ping' }.",
  ),
  createStrictObjectSchema({
    json: optionalUnknownSchema,
    exact: optionalUnknownSchema,
    body: optionalUnknownSchema,
    where: v.optional(v.function()),
  }),
);

function toHttpRoute(route: unknown): string {
  if (typeof route === 'string' && /^(\/|(ws|http)s?:\/\/)/i.test(route))
    return `GET ${route.replace(/^ws/i, 'http')}`;
  throw new MockwrightError(
    `${JSON.stringify(route)} is not a WebSocket route. Use a path or a URL with no method, as in '/feed' or 'wss://feed.shop.test/prices'.`,
  );
}

/** A compiled `RouteDefinition`. It also presents connections and messages with its `{parameters}`. */
export class WebSocketRoute {
  readonly route: string;
  readonly channel: Channel;
  readonly #path: string;
  readonly #createRequestView: ReturnType<typeof createStubRequestFactory>;
  readonly #handshakeViews = new WeakMap<Connection, WebSocketHandshake>();

  constructor({ route, handshake = {} }: RouteDefinition) {
    const httpRoute = toHttpRoute(route);
    this.route = route;
    this.#assertMatch(handshakeMatchSchema, handshake);
    const { protocol, ...requestMatch } = handshake;
    this.channel = requireProtocol(compileRouteMatch(httpRoute, requestMatch), protocol);
    this.#path = parseRoute(httpRoute).path;
    this.#createRequestView = createStubRequestFactory(this.#path);
  }

  /** Returns matchers for a `Message`, which do not test its connection. */
  compileMessageMatch(match: MessageMatch = {}): RequestMatcher[] {
    this.#assertMatch(messageMatchSchema, match);
    const { where, ...bodyMatch } = match;
    const { matchers } = compileRouteMatch(`GET ${this.#path}`, bodyMatch);
    return [
      ...matchers.filter(({ isRoute }) => !isRoute),
      ...(where ? [this.#createWhereMatcher(where)] : []),
    ];
  }

  getHandshakeView(connection: Connection): WebSocketHandshake {
    return this.#handshakeViews.getOrInsertComputed(connection, ({ id, request, protocol }) => {
      const { url, path, params, query, headers, cookies } = this.#createRequestView(request);
      return { connectionId: id, url, path, params, query, headers, cookies, protocol };
    });
  }

  createMessageView({ connection, content, isBinary, rawBody }: Message): WebSocketMessage {
    const { connectionId, url, path, params, query, headers, cookies, protocol } =
      this.getHandshakeView(connection);
    const { text } = content;
    // A failed parse throws internally, which costs more than the rest of a round trip.
    const mayBeJson = /^\s*([{["]|-?\d|true|false|null)/.test(text);
    const json = mayBeJson ? content.json.value : undefined;
    return {
      connectionId,
      url,
      path,
      params,
      query,
      headers,
      cookies,
      protocol,
      isBinary,
      bytes: rawBody,
      text,
      json,
    };
  }

  #assertMatch(schema: v.GenericSchema, match: unknown): void {
    const error = findFieldError(schema, match);
    if (!error) return;
    throw new MockwrightError(
      `In the match for '${this.route}': ${formatPath(error.path) || 'the match'} ${error.message}`,
    );
  }

  #createWhereMatcher(where: NonNullable<MessageMatch['where']>): RequestMatcher {
    const source = truncate(String(where).replace(/\s+/g, ' '), 200);
    return {
      test: (message) => {
        const result: unknown = where(this.createMessageView(message as Message));
        if (!isPromise(result)) return Boolean(result);
        throw new MockwrightError(
          `match.where for '${this.route}' returned a Promise. It must return a boolean synchronously.`,
        );
      },
      explainMismatch: () => [createDifference('where', `true from ${source}`, 'false')],
    };
  }
}

const routesByDefinition = new WeakMap<RouteDefinition, WebSocketRoute>();

/** A builder passes the same `definition` to each operation, so its route compiles once. */
export function compileRoute(definition: RouteDefinition): WebSocketRoute {
  return routesByDefinition.getOrInsertComputed(definition, () => new WebSocketRoute(definition));
}
