import type { Exchange } from '../../core/journal/exchange.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { WebSocketListener } from '../../core/upgrade.js';
import { ChannelStubs } from './channel-stubs.js';
import type { Connection, ConnectionOptions } from './connection.js';
import { describeConnection, describeError, describeTrigger } from './describe.js';
import { explainUnmatchedMessage } from './explain.js';
import type { MessageState } from './message-state.js';
import { Message } from './message.js';
import { runStub } from './run-stub.js';
import type { TriggerEvent } from './run-stub.js';

const MAX_POOLED_BYTES = 1024;

/** Runs the stubs for the events of one connection. */
class ConnectionListener implements WebSocketListener {
  readonly #state: MessageState;
  readonly #connection: Connection;
  #channelStubs: ChannelStubs | undefined;

  constructor(state: MessageState, connection: Connection) {
    this.#state = state;
    this.#connection = connection;
  }

  onOpen(): void {
    const state = this.#state;
    const connection = this.#connection;
    const event = {
      request: connection.request,
      scenario: state.getScenario(connection),
      connection,
    };
    try {
      const stub = this.#getChannelStubs(event.scenario).findConnectStub();
      if (stub) runStub(state, stub, event);
    } catch (error) {
      reportMatchError(state, event, error);
    }
  }

  onMessage(data: Buffer, isBinary: boolean): void {
    const state = this.#state;
    const connection = this.#connection;
    if (connection.isDiscarded) return;
    const scenario = state.getScenario(connection);
    // Each read allocates an `ArrayBuffer`, and thousands of those in the journal slow the garbage
    // collector. A small copy uses Node's shared pool.
    const pooledData = data.length < MAX_POOLED_BYTES ? Buffer.from(data) : data;
    const message = new Message(connection, { data: pooledData, isBinary });
    const event = { request: connection.request, scenario, connection, message };
    const entry = state.journal.add('received', message, scenario.name);
    try {
      entry.messageStub = this.#getChannelStubs(scenario).findMessageStub(message);
      if (!entry.messageStub)
        state.host.reportFailure(
          'unmatched',
          explainUnmatchedMessage(state.stubs, scenario, message),
        );
    } catch (error) {
      reportMatchError(state, event, error);
    }
    entry.isUnmatched = !entry.messageStub;
    state.events.emit('message', entry);
    if (entry.messageStub) runStub(state, entry.messageStub, event);
    message.clearParsedValues();
  }

  onRejection(reason: string): void {
    const { isDiscarded, request } = this.#connection;
    if (!isDiscarded)
      this.#state.host.reportFailure(
        'error',
        `The mock closed ${describeConnection(request)}. ${reason}`,
      );
  }

  onClose(code: number, reason: string): void {
    this.#state.connections.markDisconnected(this.#connection, { code, reason });
  }

  #getChannelStubs(scenario: ScenarioView): ChannelStubs {
    const { stubs } = this.#state;
    const activeStubs = stubs.listActive(scenario);
    if (this.#channelStubs?.activeStubs !== activeStubs)
      this.#channelStubs = new ChannelStubs(stubs, activeStubs, this.#connection.request);
    return this.#channelStubs;
  }
}

function reportMatchError({ host }: MessageState, event: TriggerEvent, error: unknown): void {
  host.reportFailure(
    'error',
    `The mock could not match ${describeTrigger(event)} against the WebSocket stubs:\n${describeError(error)}`,
  );
}

/** As in WireMock since 4.0.0-beta.39, only the first matching mapping runs. */
function runHttpTrigger(state: MessageState, exchange: Exchange): void {
  if (state.connections.socketCount === 0) return;
  const { request, result } = exchange;
  // Only a handshake has its result when it is announced.
  if (result) return;
  const event = { request, scenario: state.host.scenarios.get(exchange.scenario) };
  try {
    const stub = state.stubs
      .listActive(event.scenario)
      .find(({ trigger }) => trigger.type === 'http' && trigger.matches(exchange));
    if (stub) runStub(state, stub, event);
  } catch (error) {
    reportMatchError(state, event, error);
  }
}

export function serveConnection(
  state: MessageState,
  options: ConnectionOptions,
): WebSocketListener {
  const connection = state.connections.add(options);
  // An HTTP trigger has no effect without a connection, so requests pay for it only from now on.
  if (connection.sequenceNumber === 1)
    state.host.events.on('request', (exchange) => runHttpTrigger(state, exchange));
  const listener = new ConnectionListener(state, connection);
  state.scheduler.awaitClientReaction();
  listener.onOpen();
  return listener;
}
