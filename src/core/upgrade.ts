import type { MockRequest } from './match/mock-request.js';
import type { ScenarioView } from './stubs/scenario-view.js';
import type { Stub } from './stubs/stub.js';

/** The close code that a client reports for a connection that ended without a close frame. */
export const ABNORMAL_CLOSE_CODE = 1006;

/** The mock's end of a WebSocket, which a transport implements. */
export interface WebSocketPeer {
  /** The bytes that `send` has queued and the socket has not written. */
  readonly bufferedBytes: number;
  /** Calls `onWritten` once the socket has written the message, or has closed. */
  send(data: Buffer, isBinary: boolean, onWritten?: () => void): void;
  /** For `ABNORMAL_CLOSE_CODE`, ends the connection without a close frame. */
  close(code: number, reason: string): void;
  /** Destroys the socket, and discards what is queued. */
  destroy(): void;
}

/** Receives the events of one WebSocket from its transport. No method throws. */
export interface WebSocketListener {
  onMessage(data: Buffer, isBinary: boolean): void;
  /** The client violated the protocol or a limit, and the transport is closing the connection. */
  onRejection(reason: string): void;
  onClose(code: number, reason: string): void;
}

/** An accepted WebSocket handshake. The transport completes it, and then calls `open`. */
export interface Upgrade {
  /** The selected subprotocol. */
  readonly protocol: string | undefined;
  open(peer: WebSocketPeer): WebSocketListener;
}

export type UpgradeDecision =
  /** `stub` is recorded in the journal entry of the handshake. */
  | { readonly type: 'accepted'; readonly upgrade: Upgrade; readonly stub: Stub }
  /** `message` is masked. */
  | { readonly type: 'unmatched'; readonly message: string }
  | { readonly type: 'rejected'; readonly message: string; readonly status: number };

/**
 * Decides on a WebSocket handshake, and never throws. `pinnedScenario` is absent if the connection
 * follows the selected scenario.
 */
export type UpgradeResolver = (
  request: MockRequest,
  pinnedScenario: ScenarioView | undefined,
) => UpgradeDecision;
