import type {
  HandshakeMatch,
  MessageJournalEntry,
  MessageMatch,
  WebSocketConnection,
  WebSocketHandshake,
  WebSocketMessage,
} from '../../features/messages/websocket-types.js';

/** A string is sent as text, bytes as a binary message, and any other value as JSON text. */
export type OutgoingMessage = string | number | boolean | object | null;

export type MessageStream = Iterable<unknown> | AsyncIterable<unknown>;

/** Conditions on a message, and on the handshake of its connection. */
export type MessageQueryMatch = MessageMatch & Omit<HandshakeMatch, 'where'>;

export type ExpectedMessage = MessageQueryMatch & { times?: number };

/**
 * Defines what the mock does for each `Trigger`. With no call, it only accepts. A second `reply`,
 * `replyStream` or `close` starts the next step of a sequence, which handles the next trigger.
 */
export interface WebSocketReplyBuilder<Trigger> {
  /** Sends the result of `compute`, which may be a promise. `undefined` sends nothing. */
  reply(compute: (trigger: Trigger) => unknown): this;
  reply(message: OutgoingMessage): this;
  /** Sends several messages, with `interval` milliseconds between two. */
  replyStream(
    messages: readonly unknown[] | ((trigger: Trigger) => MessageStream | Promise<MessageStream>),
    options?: { interval?: number },
  ): this;
  /** Closes the connection after the step's reply. `code` defaults to 1000, and 1006 drops it. */
  close(code?: number, reason?: string): this;
  /** Delays the step by `milliseconds` of real time, also under fake timers. */
  delay(milliseconds: number): this;
  /** The step handles `count` triggers. After the last step, the next matching stub applies. */
  times(count: number): this;
}

export interface WebSocketStub {
  /** Adds a stub for the opening of a connection. The newest one runs. */
  onConnect(): WebSocketReplyBuilder<WebSocketHandshake>;
  /** Adds a stub for the messages that satisfy `match`. The newest matching one runs. */
  onMessage(match?: MessageMatch): WebSocketReplyBuilder<WebSocketMessage>;
  /** Sends `message` to each open connection. */
  sendMessage(message: OutgoingMessage): void;
  /** Closes each open connection. `code` defaults to 1000, and 1006 drops it with no close frame. */
  closeConnections(code?: number, reason?: string): void;
  /** Returns the connections since the last reset, open or closed, oldest first. */
  listConnections(): WebSocketConnection[];
  /** Resolves with the newest open connection. Rejects after `timeout`, which defaults to 2000 ms. */
  waitForConnection(options?: { timeout?: number }): Promise<WebSocketConnection>;
  /** Resolves with the newest closed connection. Rejects after `timeout`, which defaults to 2000 ms. */
  waitForClose(options?: { timeout?: number }): Promise<WebSocketConnection>;
}

export interface WebSocketMethods {
  /** Accepts WebSocket connections to `route`, such as `/rooms/{id}` or `wss://feed.shop.test/prices`. */
  stubWebSocket(route: string, match?: HandshakeMatch): WebSocketStub;
  /** Returns the received WebSocket messages that match `route` and `match`, oldest first. */
  listMessages(route?: string, match?: MessageQueryMatch): MessageJournalEntry[];
  /**
   * Resolves with the first matching message, or the `times`-th, including those received before
   * this call. Rejects after `timeout`, which defaults to 2000 ms.
   */
  waitForMessage(
    route: string,
    match?: ExpectedMessage & { timeout?: number },
  ): Promise<MessageJournalEntry>;
}
