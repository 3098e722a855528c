import type { AsymmetricMatcher, RequestMatch } from '../../core/mapping/request-match.js';

/** Conditions on a handshake in addition to its route. */
export interface HandshakeMatch extends Pick<
  RequestMatch,
  'query' | 'headers' | 'cookies' | 'where'
> {
  /** The subprotocol that the client must offer, and that the mock selects. */
  protocol?: string;
}

/** Conditions on a message. */
export interface MessageMatch {
  /** Like `toMatchObject`: objects match a subset, and arrays by exact length. */
  json?: unknown;
  /** `json` allows no other fields. */
  exact?: boolean;
  /** Matches the complete message. */
  body?: string | RegExp | AsymmetricMatcher | Uint8Array;
  where?: (message: WebSocketMessage) => boolean;
}

/** A connection as plain data. The request fields are those of its handshake. */
export interface WebSocketHandshake {
  connectionId: string;
  /** The path and query as they were sent. */
  url: string;
  path: string;
  /** The decoded values of the route's `{parameters}`. */
  params: Record<string, string>;
  query: Record<string, string | string[]>;
  /** Names are in lower case, and repeated values are joined. */
  headers: Record<string, string>;
  cookies: Record<string, string | string[]>;
  /** The selected subprotocol. */
  protocol: string | undefined;
}

export interface WebSocketConnection extends WebSocketHandshake {
  isOpen: boolean;
  /** Absent while the connection is open. The code 1006 means that there was no close frame. */
  close: { code: number; reason: string; initiator: 'client' | 'mock' } | undefined;
}

/** A message that the mock received, with the handshake of its connection. */
export interface WebSocketMessage extends WebSocketHandshake {
  isBinary: boolean;
  bytes: Uint8Array;
  text: string;
  /** The parsed message, or `undefined` if it is not JSON. Typed `any`, so tests need no cast. */
  // oxlint-disable-next-line typescript/no-explicit-any
  json: any;
}

export interface MessageJournalEntry extends WebSocketMessage {
  /** The scenario that served it. */
  scenario: string;
  /** False if no stub matched it. */
  matched: boolean;
}
