import type { OperationContext } from '../../../control/operation-context.js';
import type { MappingSource } from '../../../core/mapping/mapping-source.js';
import { describeCallSite } from '../../../support/call-site.js';
import type { CallSite } from '../../../support/call-site.js';
import { createRandomId } from '../../../support/ids.js';
import { maskText } from '../../../support/mask.js';
import type { CloseFrame } from '../close-frame.js';
import type { Connection } from '../connection.js';
import type { Frame } from '../frame.js';
import { getMessageState } from '../message-state.js';
import type { CompiledTrigger, MessageStub } from '../message-stub.js';
import { applyStepChange, countStepHits, runStep, selectStep } from '../reply-steps.js';
import type { ReplyStep } from '../reply-steps.js';
import { compileRoute } from '../route.js';
import type { RouteDefinition } from '../route.js';
import { getTestReport } from '../test-report.js';
import type { MessageMatch } from '../websocket-types.js';

// The commands behind `mock.stubWebSocket()`.

export interface WebSocketStubDefinition {
  readonly route: RouteDefinition;
  /** The method that created the stub. */
  readonly kind: 'stubWebSocket' | 'onConnect' | 'onMessage';
  readonly match?: MessageMatch | undefined;
  readonly callSite: CallSite;
}

const stepsByStub = new WeakMap<MessageStub, readonly ReplyStep[]>();

function compileTrigger({ route, kind, match }: WebSocketStubDefinition): CompiledTrigger {
  const compiledRoute = compileRoute(route);
  const { channel } = compiledRoute;
  if (kind === 'onMessage')
    return { type: 'message', channel, matchers: compiledRoute.compileMessageMatch(match) };
  return { type: kind === 'onConnect' ? 'connect' : 'handshake', channel };
}

function createSource({ kind, callSite }: WebSocketStubDefinition): MappingSource {
  return {
    kind: 'memory',
    // A getter, because formatting a stack trace is slow.
    get label() {
      return `${kind}() at ${describeCallSite(callSite)}`;
    },
  };
}

/**
 * Adds a builder's stub and returns its ID, or applies `change` to the stub `id`. The change applies
 * to the stub as a reset has restored it, so that a builder from `beforeAll` forgets earlier tests.
 */
export function putWebSocketStub(
  { host }: OperationContext,
  definition: WebSocketStubDefinition,
  id: string = createRandomId(),
  change: ReplyStep = {},
): string {
  const { stubs } = getMessageState(host);
  const route = compileRoute(definition.route);
  const previous = stubs.testStubs.get(id);
  const steps = applyStepChange((previous && stepsByStub.get(previous)) ?? [], change);
  const maxCountedHits = countStepHits(steps);
  const stub: MessageStub = {
    id,
    source: createSource(definition),
    trigger: previous?.trigger ?? compileTrigger(definition),
    channels: [route.channel],
    times: steps.at(-1)?.times === undefined ? undefined : maxCountedHits,
    maxCountedHits,
    run: (context, hitCount) => runStep(selectStep(steps, hitCount), route, context),
  };
  stepsByStub.set(stub, steps);
  stubs.putTestStub(stub);
  getTestReport(host);
  return id;
}

function listRecipients(
  { host }: OperationContext,
  route: RouteDefinition,
  methodName: string,
): Connection[] {
  const recipients = getMessageState(host).connections.listOpen(
    compileRoute(route).channel.matchers,
  );
  if (recipients.length === 0)
    getTestReport(host).undeliveredCalls.add(`${methodName}() on '${maskText(route.route)}'`);
  return recipients;
}

export function sendToRoute(context: OperationContext, route: RouteDefinition, frame: Frame): void {
  const state = getMessageState(context.host);
  for (const connection of listRecipients(context, route, 'sendMessage'))
    state.send(connection, frame);
}

export function closeRoute(
  context: OperationContext,
  route: RouteDefinition,
  closeFrame: CloseFrame,
): void {
  const { connections } = getMessageState(context.host);
  for (const connection of listRecipients(context, route, 'closeConnections'))
    connections.close(connection, closeFrame);
}
