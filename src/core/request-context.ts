import type { Fault } from '../formats/wiremock/types.js';
import type { MockResponse } from './respond/response.js';
import type { Upgrade } from './upgrade.js';

/** What a transport tells `handleRequest` besides the request. */
export interface RequestContext {
  /** The scenario that serves the request. Defaults to the selected one. */
  readonly scenarioName?: string | undefined;
  /** The transport stopped reading at `LIMITS.bodyBytes`, so `rawBody` is incomplete. */
  readonly isBodyTruncated?: boolean;
  /** The body, instead of `rawBody`, if `TrafficHandler.needsBodyStream` asked for it. */
  readonly bodyStream?: AsyncIterable<Buffer> | undefined;
  /** Appended to the failure message if no stub matches the request. */
  readonly callerNote?: string;
  /**
   * Called only if the result is a promise or has `chunks`. The transport must call `listener` once
   * the response is sent or the client has disconnected.
   */
  onClose(listener: () => void): void;
}

export type HandlerResult =
  | { readonly type: 'response'; readonly response: MockResponse }
  | { readonly type: 'fault'; readonly fault: Fault };

/** The context of a transport that can complete a WebSocket handshake. */
export interface UpgradeContext extends RequestContext {
  readonly canUpgrade: true;
}

/** The result for an `UpgradeContext`. No other context gets the tag `upgrade`. */
export type UpgradeResult = HandlerResult | { readonly type: 'upgrade'; readonly upgrade: Upgrade };
