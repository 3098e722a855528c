/** One server-sent event. A string is shorthand for `{ data: string }`. */
export interface ServerSentEvent {
  /** A string is sent unchanged, and any other value as JSON. */
  data?: unknown;
  event?: string;
  id?: string | number;
  /** The milliseconds that the client waits before it reconnects. */
  retry?: number;
  /** Clients ignore it; servers send one to keep a connection open. */
  comment?: string;
  /** The delay before this event, in milliseconds. Overrides the stream's `interval`. */
  delay?: number;
}

/** One chunk of a chunked body. A string is shorthand for `{ body: string }`. */
export interface StreamChunk {
  body?: string;
  /** Sent as one line of JSON. */
  jsonBody?: unknown;
  base64Body?: string;
  /** The delay before this chunk, in milliseconds. Overrides the stream's `interval`. */
  delay?: number;
}

export interface StreamPacing {
  /** The delay between two events or chunks, in milliseconds. */
  interval?: number;
  /**
   * After the last event or chunk, `close` (the default) ends the response, `break` aborts the
   * connection, and `hold` leaves it open.
   */
  end?: 'close' | 'break' | 'hold';
}

/** A body that is sent incrementally. It has either `events` or `chunks`. */
export interface StreamDefinition extends StreamPacing {
  events?: readonly (string | ServerSentEvent)[];
  chunks?: readonly (string | StreamChunk)[];
}
