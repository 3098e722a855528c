import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { WebSocket } from 'ws';
import type { FeatureHost } from '../../../control/feature-host.js';
import { isMockwrightError } from '../../../support/errors.js';
import { LIMITS } from '../../../support/limits.js';
import type { CommentChange, CommentRepository } from '../feedback/comment-repository.js';
import type { ErrorGroups } from '../feedback/error-groups.js';
import { takeTrafficSnapshot } from '../feedback/traffic-snapshot.js';
import type { Visitor } from '../gateway/gateway-authorizer.js';
import { ActionHandler } from './action-handler.js';
import { frameSchema, parseInput } from './input.js';
import { createPerson, toThread } from './people.js';
import { SHARE_ENDED_CLOSE_CODE, SHARE_FULL_CLOSE_CODE } from './protocol.js';
import type { PageError, Person, ServerFrame } from './protocol.js';
import { createVisitorRateLimiter } from './rate-limiter.js';

/** Tunnels close idle sockets, and a phone can disconnect without a close frame. */
const PING_INTERVAL_MILLISECONDS = 25_000;
const PRESENCE_DELAY_MILLISECONDS = 50;
const MAX_BUFFERED_BYTES = 32 * 1024 * 1024;
const MAX_FRAMES_PER_PING = 1000;

interface ClientConnection {
  visitor: Visitor;
  /** Set by the `hello` frame. */
  person?: Person;
  isAlive: boolean;
  frameCount: number;
}

/**
 * The overlay WebSockets of one running share. Tracks presence, broadcasts comment changes and
 * collects page errors.
 */
export class OverlaySocketServer {
  readonly actionHandler: ActionHandler;
  readonly #repository: CommentRepository;
  readonly #errors: ErrorGroups;
  readonly #featureHost: FeatureHost;
  readonly #connections = new Map<WebSocket, ClientConnection>();
  readonly #tryAcquireErrorReport = createVisitorRateLimiter();
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.shareFrameBytes });
  readonly #pingTimer = setInterval(
    () => this.#pingConnections(),
    PING_INTERVAL_MILLISECONDS,
  ).unref();
  #presenceTimer: NodeJS.Timeout | undefined;

  constructor(repository: CommentRepository, errors: ErrorGroups, featureHost: FeatureHost) {
    this.#repository = repository;
    this.#errors = errors;
    this.#featureHost = featureHost;
    this.actionHandler = new ActionHandler(repository, featureHost);
    repository.listeners.add(this.#onChange);
  }

  listPeople(): Person[] {
    return [...this.#connections.values()].flatMap(({ person }) => person ?? []);
  }

  acceptUpgrade(request: IncomingMessage, stream: Duplex, head: Buffer, visitor: Visitor): void {
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => socket.terminate());
      if (this.#connections.size >= LIMITS.shareConnections)
        return socket.close(SHARE_FULL_CLOSE_CODE);
      const connection: ClientConnection = { visitor, isAlive: true, frameCount: 0 };
      this.#connections.set(socket, connection);
      socket.on('pong', () => (connection.isAlive = true));
      socket.on('message', (data: Buffer) => this.#onFrame(socket, connection, data));
      socket.on('close', () => {
        this.#connections.delete(socket);
        this.#schedulePresenceBroadcast();
      });
    });
  }

  /** Tells each open page that its link has expired. Call it while the tunnel is still open. */
  announceEnd(): void {
    for (const socket of this.#connections.keys()) socket.close(SHARE_ENDED_CLOSE_CODE);
  }

  /** Does not close the sockets; closing the gateway's listener does. */
  close(): void {
    this.#repository.listeners.delete(this.#onChange);
    clearInterval(this.#pingTimer);
    clearTimeout(this.#presenceTimer);
  }

  #onFrame(socket: WebSocket, connection: ClientConnection, data: Buffer): void {
    if (++connection.frameCount > MAX_FRAMES_PER_PING) return socket.terminate();
    try {
      const frame = parseInput(frameSchema, data);
      if (frame.type === 'error') return this.#onError(connection.visitor, frame.error);
      if (!connection.person) {
        const threads = this.#repository.list().map(toThread);
        socket.send(
          JSON.stringify({
            type: 'welcome',
            you: connection.visitor.id,
            threads,
          } satisfies ServerFrame),
        );
      }
      connection.person = createPerson(connection.visitor, frame.name, frame.path);
      this.#schedulePresenceBroadcast();
    } catch (error) {
      socket.close(isMockwrightError(error) ? 1008 : 1011);
    }
  }

  #onError({ id }: Visitor, error: PageError): void {
    if (this.#tryAcquireErrorReport(id))
      this.#errors.add(
        { ...error, at: new Date().toISOString() },
        takeTrafficSnapshot(this.#featureHost, id),
      );
  }

  readonly #onChange = ({ type, comment }: CommentChange): void => {
    this.#broadcast(
      type === 'comment.deleted'
        ? { type: 'deleted', id: comment.id }
        : { type: 'thread', thread: toThread(comment) },
    );
  };

  /**
   * Coalesces presence changes, so that each `hello` frame does not cause a broadcast to every
   * connection.
   */
  #schedulePresenceBroadcast(): void {
    this.#presenceTimer ??= setTimeout(() => {
      this.#presenceTimer = undefined;
      this.#broadcast({ type: 'people', listPeople: this.listPeople() });
    }, PRESENCE_DELAY_MILLISECONDS).unref();
  }

  #broadcast(message: ServerFrame): void {
    const text = JSON.stringify(message);
    for (const [socket, { person }] of this.#connections) {
      if (socket.bufferedAmount > MAX_BUFFERED_BYTES) socket.terminate();
      else if (person) socket.send(text);
    }
  }

  #pingConnections(): void {
    for (const [socket, connection] of this.#connections) {
      if (connection.isAlive) socket.ping();
      else socket.terminate();
      Object.assign(connection, { isAlive: false, frameCount: 0 });
    }
  }
}
