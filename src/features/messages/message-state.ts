import { EventEmitter } from 'node:events';
import type { FeatureHost } from '../../control/feature-host.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import { ABNORMAL_CLOSE_CODE } from '../../core/upgrade.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { ConnectionRegistry } from './connection-registry.js';
import type { Connection } from './connection.js';
import { describeConnection } from './describe.js';
import type { Frame } from './frame.js';
import { MessageJournal } from './message-journal.js';
import type { MessageEntry } from './message-journal.js';
import { Message } from './message.js';
import { MessageStubStore } from './stub-store.js';
import { TaskScheduler } from './task-scheduler.js';
import { formatMessageTranscript } from './transcript.js';

interface MessageEvents {
  /** A message was received or sent. Emitted also if the journal is disabled. */
  message: [entry: MessageEntry];
  /** A connection opened or closed. */
  connection: [];
}

/** The WebSocket state of one mock. */
export class MessageState {
  readonly host: FeatureHost;
  readonly events: EventEmitter<MessageEvents> = new EventEmitter<MessageEvents>().setMaxListeners(
    0,
  );
  readonly scheduler: TaskScheduler;
  readonly stubs: MessageStubStore;
  readonly connections: ConnectionRegistry;
  readonly journal: MessageJournal;

  constructor(host: FeatureHost) {
    this.host = host;
    this.scheduler = new TaskScheduler(host);
    this.stubs = new MessageStubStore(host);
    this.connections = new ConnectionRegistry(host, () => this.events.emit('connection'));
    this.journal = new MessageJournal(host.settings.journalLimit);
    host.events.on('reset', () => this.journal.clear());
    host.events.on('collectTranscript', (blocks) =>
      blocks.push(...formatMessageTranscript(this.journal.listAll(true))),
    );
  }

  getScenario({ pinnedScenario }: Connection): ScenarioView {
    return pinnedScenario ?? this.host.scenarios.selected;
  }

  /** Sends and journals `frame`, unless `connection` has closed. */
  send(connection: Connection, frame: Frame, onWritten?: () => void): void {
    const { peer } = connection;
    if (connection.isOpen && peer.bufferedBytes > LIMITS.webSocketBufferedBytes) {
      this.host.reportFailure(
        'error',
        `The mock dropped ${describeConnection(connection.request)}, because the unread messages exceed the limit of ${formatBytes(LIMITS.webSocketBufferedBytes)}. Send fewer at once, or use replyStream() with a generator, which waits for the client.`,
      );
      this.connections.close(connection, { code: ABNORMAL_CLOSE_CODE, reason: '' });
      peer.destroy();
    }
    if (!connection.isOpen) return onWritten?.();
    peer.send(frame.data, frame.isBinary, onWritten);
    this.scheduler.awaitClientReaction();
    const message = new Message(connection, frame);
    this.events.emit(
      'message',
      this.journal.add('sent', message, this.getScenario(connection).name),
    );
  }
}

function createMessageState(host: FeatureHost): MessageState {
  return new MessageState(host);
}

export function getMessageState(host: FeatureHost): MessageState {
  return host.getFeatureState(createMessageState);
}
