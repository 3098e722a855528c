import type { FeatureHost } from '../../control/feature-host.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import type { SnapshotState } from '../../core/snapshot-state.js';
import { LIMITS } from '../../support/limits.js';
import { GOING_AWAY_CLOSE_CODE } from './close-frame.js';
import type { CloseFrame } from './close-frame.js';
import { Connection } from './connection.js';
import type { ConnectionOptions } from './connection.js';

/** The connections of one mock. A reset closes those that opened after its snapshot was taken. */
export class ConnectionRegistry {
  readonly #host: FeatureHost;
  readonly #onChange: () => void;
  /** The connections that have a socket, including those that are closing. */
  readonly #connected = new Set<Connection>();
  /** The most recent connections that have closed since the last reset. */
  #disconnected: Connection[] = [];
  readonly #snapshotSequenceNumber: SnapshotState<number>;
  #lastSequenceNumber = 0;

  constructor(host: FeatureHost, onChange: () => void) {
    this.#host = host;
    this.#onChange = onChange;
    this.#snapshotSequenceNumber = host.registerSnapshotState(0);
    host.events.on('reset', () => this.#discardTestConnections());
  }

  get socketCount(): number {
    return this.#connected.size;
  }

  add(options: ConnectionOptions): Connection {
    const connection = new Connection(options, ++this.#lastSequenceNumber);
    this.#snapshotSequenceNumber.value = connection.sequenceNumber;
    // Cleanups run in reverse order, so this one precedes that of the listener, which destroys the sockets.
    if (connection.sequenceNumber === 1) this.#host.onStop(() => this.#destroyAll());
    this.#connected.add(connection);
    this.#onChange();
    return connection;
  }

  /** The connections of the current test, open or closed, oldest first. */
  listAll(): Connection[] {
    return [...this.#disconnected, ...this.#connected]
      .filter(({ isDiscarded }) => !isDiscarded)
      .sort((left, right) => left.sequenceNumber - right.sequenceNumber);
  }

  listOpen(matchers: readonly RequestMatcher[] = []): Connection[] {
    return [...this.#connected].filter(
      ({ isOpen, request }) => isOpen && matchesAll(matchers, request),
    );
  }

  close(connection: Connection, { code, reason }: CloseFrame): void {
    if (!connection.isOpen) return;
    connection.closure = { code, reason, initiator: 'mock' };
    connection.peer.close(code, reason);
    this.#onChange();
  }

  markDisconnected(connection: Connection, { code, reason }: CloseFrame): void {
    connection.closure ??= { code, reason, initiator: 'client' };
    this.#connected.delete(connection);
    if (connection.isDiscarded) return;
    if (this.#disconnected.push(connection) > LIMITS.webSocketConnections)
      this.#disconnected.shift();
    this.#onChange();
  }

  #discardTestConnections(): void {
    this.#disconnected = [];
    for (const connection of this.#connected) {
      if (connection.isOpen && connection.sequenceNumber <= this.#snapshotSequenceNumber.value)
        continue;
      connection.isDiscarded = true;
      this.close(connection, { code: GOING_AWAY_CLOSE_CODE, reason: 'The mock was reset.' });
    }
  }

  #destroyAll(): void {
    for (const connection of this.#connected) {
      this.close(connection, { code: GOING_AWAY_CLOSE_CODE, reason: 'The mock has stopped.' });
      connection.peer.destroy();
    }
  }
}
