import type { Engine } from '../core/engine/engine.js';
import type { MockEvents } from '../core/events.js';
import type { FailureKind, VerificationFailure } from '../core/journal/verification-failures.js';
import { collectFailures } from './collect-failures.js';
import { toExchangeRecord } from './records.js';
import type { ExchangeRecord } from './records.js';

/** The serializable form of the engine's events. */
export interface ControllerEvents {
  request: ExchangeRecord;
  response: ExchangeRecord;
  /** The response to the request, as in `GET /a?b`, is delayed or asynchronous. */
  defer: { requestLine: string };
  failure: { kind: FailureKind; message: string };
  /** `failures` are about to be cleared. */
  beforeReset: { failures: VerificationFailure[] };
}

/** Adds a listener, and returns the function that removes it. */
export type Subscribe = <Name extends keyof ControllerEvents>(
  name: Name,
  listener: (event: ControllerEvents[Name]) => void,
) => () => void;

type EventSerializers = {
  [Name in keyof ControllerEvents]: (...args: MockEvents[Name]) => ControllerEvents[Name];
};

export function createSubscribe(engine: Engine): Subscribe {
  const serializers: EventSerializers = {
    request: toExchangeRecord,
    response: toExchangeRecord,
    defer: ({ request }) => ({ requestLine: `${request.method} ${request.url}` }),
    failure: (kind, message) => ({ kind, message }),
    beforeReset: () => ({ failures: collectFailures(engine).map((failure) => ({ ...failure })) }),
  };
  return (name, listener) => {
    const forwardEvent = (...args: unknown[]): void =>
      listener(serializers[name](...(args as MockEvents[typeof name])));
    engine.events.on(name, forwardEvent);
    return () => void engine.events.off(name, forwardEvent);
  };
}
