import * as v from 'valibot';
import type { MockController } from '../../control/controller.js';
import { millisecondsSchema } from '../../core/mapping/pattern-schema.js';
import {
  closeCodeSchema,
  closeReasonSchema,
  NORMAL_CLOSE_CODE,
} from '../../features/messages/close-frame.js';
import type { CloseFrame } from '../../features/messages/close-frame.js';
import type { WebSocketStubDefinition } from '../../features/messages/operations/test-stubs.js';
import type { ReplyStep } from '../../features/messages/reply-steps.js';
import type { RouteDefinition } from '../../features/messages/route.js';
import type { WebSocketConnection } from '../../features/messages/websocket-types.js';
import { assertOption } from '../../storage/settings/resolve.js';
import { captureCallSite } from '../../support/call-site.js';
import type { CallSite } from '../../support/call-site.js';
import { MockwrightError } from '../../support/errors.js';
import { mapMaybePromise } from '../../support/promises.js';
import {
  createStrictObjectSchema,
  describeFieldError,
  findFieldError,
} from '../../support/validation.js';
import type { MockBackendProvider } from '../mock-backend.js';
import { positiveCountSchema } from './message-assertions.js';
import { toFrame, toReplyMessages } from './to-frame.js';
import type { WebSocketReplyBuilder, WebSocketStub } from './websocket-builder-types.js';

type MessageOperations = MockController['messages'];

const streamOptionsSchema = createStrictObjectSchema({ interval: v.optional(millisecondsSchema) });

function assertArgument(name: string, schema: v.GenericSchema, value: unknown): void {
  const error = findFieldError(schema, value, [name]);
  if (error) throw new MockwrightError(`The argument ${describeFieldError(error)}`);
}

function toCloseFrame(code: number = NORMAL_CLOSE_CODE, reason: string = ''): CloseFrame {
  assertArgument('code', closeCodeSchema, code);
  assertArgument('reason', closeReasonSchema, reason);
  return { code, reason };
}

/** The builder that `onConnect()` and `onMessage()` return. Each call takes effect immediately. */
class ReplyBuilder implements WebSocketReplyBuilder<never> {
  readonly #operations: MessageOperations;
  readonly #definition: WebSocketStubDefinition;
  readonly #id: string;

  constructor(operations: MessageOperations, definition: WebSocketStubDefinition) {
    this.#operations = operations;
    this.#definition = definition;
    this.#id = operations.putWebSocketStub(definition);
  }

  reply(messageOrCallback: unknown): this {
    if (typeof messageOrCallback !== 'function')
      return this.#applyChange({ messages: [toFrame(messageOrCallback)] });
    const compute = messageOrCallback as (trigger: unknown) => unknown;
    return this.#applyChange({
      messages: (trigger) =>
        mapMaybePromise(compute(trigger), (message) =>
          message === undefined ? [] : [toFrame(message)],
        ),
    });
  }

  replyStream(messagesOrCallback: unknown, options: { interval?: number } = {}): this {
    assertArgument('options', streamOptionsSchema, options);
    const { interval } = options;
    if (Array.isArray(messagesOrCallback))
      return this.#applyChange({ messages: messagesOrCallback.map(toFrame), interval });
    if (typeof messagesOrCallback !== 'function') {
      throw new MockwrightError(
        'replyStream() needs an array of messages, or a function such as a generator that returns them for each trigger.',
      );
    }
    const compute = messagesOrCallback as (trigger: unknown) => unknown;
    return this.#applyChange({
      messages: (trigger) => mapMaybePromise(compute(trigger), toReplyMessages),
      interval,
    });
  }

  close(code?: number, reason?: string): this {
    return this.#applyChange({ close: toCloseFrame(code, reason) });
  }

  delay(milliseconds: number): this {
    assertArgument('milliseconds', millisecondsSchema, milliseconds);
    return this.#applyChange({ delay: milliseconds });
  }

  times(count: number): this {
    assertArgument('count', positiveCountSchema, count);
    return this.#applyChange({ times: count });
  }

  #applyChange(change: ReplyStep): this {
    this.#operations.putWebSocketStub(this.#definition, this.#id, change);
    return this;
  }
}

/** No method uses `this`, so each can be destructured or passed as a callback. */
export function createWebSocketStub(
  backendProvider: MockBackendProvider,
  route: RouteDefinition,
  callSite: CallSite,
  defaultTimeout: number,
): WebSocketStub {
  const getOperations = (): MessageOperations => backendProvider.getBackend().controller.messages;
  const getOperationsForMutation = (): MessageOperations => {
    backendProvider.assertMutationAllowed?.();
    return getOperations();
  };
  const waitForState = async (
    expectedState: 'open' | 'closed',
    { timeout = defaultTimeout }: { timeout?: number } = {},
  ): Promise<WebSocketConnection> => {
    assertOption('timeout', millisecondsSchema, timeout);
    return await getOperations().waitForConnection(route, expectedState, timeout);
  };
  const onConnect: WebSocketStub['onConnect'] = () =>
    new ReplyBuilder(getOperationsForMutation(), {
      route,
      kind: 'onConnect',
      callSite: captureCallSite(onConnect),
    });
  const onMessage: WebSocketStub['onMessage'] = (match) =>
    new ReplyBuilder(getOperationsForMutation(), {
      route,
      kind: 'onMessage',
      match,
      callSite: captureCallSite(onMessage),
    });
  getOperationsForMutation().putWebSocketStub({ route, kind: 'stubWebSocket', callSite });
  return {
    onConnect,
    onMessage,
    sendMessage: (message) => getOperations().sendToRoute(route, toFrame(message)),
    closeConnections: (code, reason) =>
      getOperations().closeRoute(route, toCloseFrame(code, reason)),
    listConnections: () => getOperations().listRouteConnections(route),
    waitForConnection: (options) => waitForState('open', options),
    waitForClose: (options) => waitForState('closed', options),
  };
}
