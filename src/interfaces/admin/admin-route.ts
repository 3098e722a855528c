import type { MockController } from '../../control/controller.js';

export interface AdminRequest {
  /** On a scenario's dedicated port, it is pinned to that scenario. */
  controller: MockController;
  /** Whether a query that clients assert on must fail once the journal has evicted entries. */
  requireCompleteJournal: boolean;
  /** The decoded values of the path's `{parameters}` and its `**`. */
  params: Record<string, string>;
  query: URLSearchParams;
  body: Buffer;
  /** Parses `body` with WireMock's lenient JSON syntax. Returns `{}` for an empty body. */
  parseJson(): unknown;
}

export interface AdminResponse {
  /** 200 by default. */
  status?: number;
  json?: unknown;
  bytes?: Buffer;
  /** JSON text that is generated while it is sent, for a response that may be too large to buffer. */
  chunks?: Iterable<string>;
  /** Called on the `close` event of the HTTP response. */
  onSent?(): void;
}

/** An endpoint of the admin API. A `MockwrightError` that it throws becomes WireMock's error body. */
export interface AdminRoute {
  /** The method and the path after `/__admin`, such as `GET /mappings/{id}`. */
  route: string;
  handle(request: AdminRequest): AdminResponse | Promise<AdminResponse>;
}
