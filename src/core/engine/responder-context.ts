import { getErrorMessage } from '../../support/errors.js';
import { maskText } from '../../support/mask.js';
import { escapeControlCharacters, indent } from '../../support/text.js';
import { formatRequestLine } from '../journal/describe-request.js';
import type { Exchange } from '../journal/exchange.js';
import { describeSource } from '../mapping/mapping-source.js';
import type { MockRequest } from '../match/mock-request.js';
import type { BodyFileReader, ResponderContext } from '../respond/response.js';
import type { Engine } from './engine.js';

export class EngineResponderContext implements ResponderContext {
  readonly exchange: Exchange;
  readonly bodyFiles: BodyFileReader;
  readonly #engine: Engine;
  #signal: AbortSignal | undefined;

  constructor(engine: Engine, exchange: Exchange, bodyFiles: BodyFileReader) {
    this.#engine = engine;
    this.exchange = exchange;
    this.bodyFiles = bodyFiles;
  }

  get request(): MockRequest {
    return this.exchange.request;
  }

  get scenarioName(): string {
    return this.exchange.scenario;
  }

  get requestId(): string {
    return this.exchange.id;
  }

  get permittedSystemKeys(): readonly string[] {
    return this.#engine.options.permittedSystemKeys;
  }

  get signal(): AbortSignal {
    return (this.#signal ??= this.#engine.inFlightTracker.getRequestSignal(this.request));
  }

  get resetSignal(): AbortSignal {
    return this.#engine.inFlightTracker.resetSignal;
  }

  reportError(error: unknown): void {
    this.#engine.reportFailure('error', this.describeError(error));
  }

  addJournalBytes(bytes: number): void {
    this.#engine.journal.addRetainedBytes(this.exchange, bytes);
  }

  completeStream(): void {
    this.#engine.events.emit('streamComplete', this.exchange);
  }

  describeError(error: unknown): string {
    const { stub } = this.exchange;
    const sourceSuffix = stub ? ` from ${describeSource(stub.source)}` : '';
    return `The mock could not respond to ${formatRequestLine(this.request)}${sourceSuffix}:\n${indent(escapeControlCharacters(maskText(getErrorMessage(error))))}`;
  }
}
