import type { MockRequest } from '../../core/match/mock-request.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { WebSocketPeer } from '../../core/upgrade.js';
import { getRealTimestamp } from '../../support/clock.js';
import { createRandomId } from '../../support/ids.js';
import type { WebSocketConnection } from './websocket-types.js';

export interface ConnectionOptions {
  /** The handshake. */
  readonly request: MockRequest;
  readonly protocol: string | undefined;
  /** Absent if the connection follows the selected scenario. */
  readonly pinnedScenario: ScenarioView | undefined;
  readonly peer: WebSocketPeer;
}

/** One accepted WebSocket. */
export class Connection implements ConnectionOptions {
  readonly id: string = createRandomId();
  /** Milliseconds since the epoch. */
  readonly openedAt: number = getRealTimestamp();
  /** Increases with each connection of the mock. */
  readonly sequenceNumber: number;
  readonly request: MockRequest;
  readonly protocol: string | undefined;
  readonly pinnedScenario: ScenarioView | undefined;
  readonly peer: WebSocketPeer;
  /** Set as soon as either end starts to close the connection. */
  closure: WebSocketConnection['close'];
  /** A reset has ended the connection's test, so its remaining events are ignored. */
  isDiscarded: boolean = false;

  constructor(options: ConnectionOptions, sequenceNumber: number) {
    this.sequenceNumber = sequenceNumber;
    this.request = options.request;
    this.protocol = options.protocol;
    this.pinnedScenario = options.pinnedScenario;
    this.peer = options.peer;
  }

  get isOpen(): boolean {
    return this.closure === undefined;
  }
}
