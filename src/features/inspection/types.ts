// The inspector's page imports these types, so this file imports nothing from Node.
// Every string in them is masked.

/** One request or WebSocket message of the journal. */
export interface TrafficRow {
  id: string;
  /** Increases in order of arrival. */
  sequenceNumber: number;
  /** Milliseconds since the epoch. */
  receivedAt: number;
  /** Set for a WebSocket message, whose `method` and `url` are those of its handshake. */
  direction?: 'received' | 'sent' | undefined;
  method: string;
  /** Includes the origin, unless that is loopback. */
  url: string;
  /** The name of a GraphQL operation, or the start of a message. */
  summary?: string | undefined;
  status?: number | undefined;
  /** The name of a gRPC status other than `OK`. */
  grpcError?: string | undefined;
  fault?: string | undefined;
  /** In milliseconds. If it is set without `status` or `fault`, the request was cancelled. */
  duration?: number | undefined;
  scenario: string;
  /** The name or the route of the mapping that matched. */
  mappingLabel?: string | undefined;
  isUnmatched: boolean;
  hasViolation: boolean;
}

export interface TrafficCursor {
  /** Differs after a restart, which invalidates `revision`. */
  feedId: string;
  revision: number;
}

export interface TrafficChanges {
  cursor: TrafficCursor;
  /** The entries that were added or changed after the caller's cursor. */
  rows: TrafficRow[];
  /** The sequence numbers of all entries in the journal, as ascending inclusive ranges. */
  retainedRanges: [first: number, last: number][];
  evictedCount: number;
}

export type NameValuePair = [name: string, value: string];

export interface FormattedText {
  format: 'json' | 'text';
  text: string;
}

export interface StreamEvent {
  name?: string | undefined;
  id?: string | undefined;
  data: FormattedText;
}

export type FormattedBody = { byteCount: number; isTruncated: boolean } & (
  | FormattedText
  | { format: 'form'; fields: NameValuePair[] }
  | { format: 'events'; events: StreamEvent[] }
  | { format: 'binary' }
);

export interface HttpMessageDetails {
  headers: NameValuePair[];
  body: FormattedBody | undefined;
}

export interface MappingReference {
  id: string;
  /** A scenario that serves the mapping. */
  scenario: string;
  label: string;
  source: string;
}

export interface FieldDifference {
  field: string;
  expected: string;
  received: string;
}

export interface NearestMapping extends MappingReference {
  differences: FieldDifference[];
  /** The fields that cannot be compared, because of a predicate or a value that was saved masked. */
  unverifiableFields: string[];
}

export interface MessageDetails extends Pick<TrafficRow, 'id' | 'receivedAt' | 'isUnmatched'> {
  direction: 'received' | 'sent';
  body: FormattedBody | undefined;
}

export interface EntryDetails {
  row: TrafficRow;
  query: NameValuePair[];
  request: HttpMessageDetails;
  response: HttpMessageDetails | undefined;
  mapping: MappingReference | undefined;
  violation: string | undefined;
  /** Set for an unmatched request. It is compared with the current mappings. */
  explanation?: { matchedBy: MappingReference | undefined; nearest: NearestMapping[] } | undefined;
  /** Set for a WebSocket handshake or message. */
  webSocket?: WebSocketDetails | undefined;
  /** Why the request cannot be replayed. */
  replayObstacle: string | undefined;
}

export interface WebSocketDetails {
  /** Why the handshake or the message is unmatched. */
  explanation: string | undefined;
  /** The latest messages of the connection, oldest first. */
  messages: MessageDetails[];
  messageCount: number;
}

export interface Snippet {
  text: string;
  warnings: string[];
}
