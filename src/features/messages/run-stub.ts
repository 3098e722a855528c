import { describeSource } from '../../core/mapping/mapping-source.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import { isPromise } from '../../support/promises.js';
import type { CloseFrame } from './close-frame.js';
import type { Connection } from './connection.js';
import { describeError, describeTrigger } from './describe.js';
import type { Frame } from './frame.js';
import type { MessageState } from './message-state.js';
import type { ActionContext, Channel, MessageStub } from './message-stub.js';
import type { Message } from './message.js';

export interface TriggerEvent {
  /** The handshake of `connection`, or else the HTTP request. */
  readonly request: MockRequest;
  readonly scenario: ScenarioView;
  readonly connection?: Connection;
  readonly message?: Message;
}

/** Templates take a `ResponderContext`, and never read its signals. */
const UNUSED_SIGNAL = new AbortController().signal;

class StubRun implements ActionContext {
  readonly request: MockRequest;
  readonly connection: Connection | undefined;
  readonly message: Message | undefined;
  readonly bodyFiles: ScenarioView;
  readonly signal: AbortSignal = UNUSED_SIGNAL;
  readonly resetSignal: AbortSignal = UNUSED_SIGNAL;
  readonly #state: MessageState;
  readonly #stub: MessageStub;
  readonly #generation: number;

  constructor(state: MessageState, stub: MessageStub, event: TriggerEvent) {
    this.request = event.request;
    this.connection = event.connection;
    this.message = event.message;
    this.bodyFiles = event.scenario;
    this.#state = state;
    this.#stub = stub;
    this.#generation = state.scheduler.generation;
  }

  get isCancelled(): boolean {
    return this.#generation !== this.#state.scheduler.generation;
  }

  get permittedSystemKeys(): readonly string[] {
    return this.#state.host.settings.permittedSystemKeys;
  }

  listOpenConnections({ matchers }: Channel): Connection[] {
    // A scenario with a dedicated port is a separate server, so a broadcast stays within a scenario.
    return this.#state.connections
      .listOpen(matchers)
      .filter((connection) => this.#state.getScenario(connection) === this.bodyFiles);
  }

  send(connection: Connection, frame: Frame, onWritten?: () => void): void {
    if (this.isCancelled) onWritten?.();
    else this.#state.send(connection, frame, onWritten);
  }

  close(connection: Connection, closeFrame: CloseFrame): void {
    if (!this.isCancelled) this.#state.connections.close(connection, closeFrame);
  }

  sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.isCancelled) resolve();
      else this.#state.scheduler.schedule(milliseconds, () => resolve());
    });
  }

  reportError(error: unknown): void {
    if (this.isCancelled) return;
    this.#state.host.reportFailure(
      'error',
      `The mock could not respond to ${describeTrigger(this)} from ${describeSource(this.#stub.source)}:\n${describeError(error)}`,
    );
  }

  addJournalBytes(): void {
    // `MessageState.send` journals each message with its size.
  }
}

/** Runs the actions of `stub`. An error fails the test, and is not thrown. */
export function runStub(state: MessageState, stub: MessageStub, event: TriggerEvent): void {
  const context = new StubRun(state, stub, event);
  try {
    const result = stub.run(context, state.stubs.recordHit(stub));
    if (isPromise(result)) result.catch((error: unknown) => context.reportError(error));
  } catch (error) {
    context.reportError(error);
  }
}
