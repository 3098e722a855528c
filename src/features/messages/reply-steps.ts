import { waitForEventLoop } from '../../support/clock.js';
import { isPromise, mapMaybePromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import type { CloseFrame } from './close-frame.js';
import type { Connection } from './connection.js';
import type { Frame } from './frame.js';
import type { ActionContext } from './message-stub.js';
import type { WebSocketRoute } from './route.js';
import type { WebSocketHandshake } from './websocket-types.js';

export type ReplyMessages = readonly Frame[] | AsyncIterable<Frame>;

/** `trigger` is a `WebSocketMessage` for the stub of `onMessage()`. */
export type ComputeMessages = (trigger: WebSocketHandshake) => MaybePromise<ReplyMessages>;

/** What a builder's stub does for one trigger, in the order `delay`, `messages`, `close`. */
export interface ReplyStep {
  readonly delay?: number;
  readonly messages?: readonly Frame[] | ComputeMessages;
  /** The delay between two of `messages`, in milliseconds. */
  readonly interval?: number | undefined;
  readonly close?: CloseFrame;
  /** Defaults to 1, and to no limit for the last step. */
  readonly times?: number;
}

/** Applies `change` to the last of `steps`, or starts a step if that one already has such a reply. */
export function applyStepChange(steps: readonly ReplyStep[], change: ReplyStep): ReplyStep[] {
  const lastStep = steps.at(-1) ?? {};
  const startsStep = change.messages
    ? (lastStep.messages ?? lastStep.close) !== undefined
    : change.close !== undefined && lastStep.close !== undefined;
  return startsStep ? [...steps, change] : [...steps.slice(0, -1), { ...lastStep, ...change }];
}

/** Returns the number of triggers that use every step. */
export function countStepHits(steps: readonly ReplyStep[]): number {
  return steps.reduce((sum, { times = 1 }) => sum + times, 0);
}

export function selectStep(steps: readonly ReplyStep[], hitCount: number): ReplyStep {
  let remainingCount = hitCount;
  return steps.find(({ times = 1 }) => (remainingCount -= times) < 0) ?? steps.at(-1) ?? {};
}

/** Waits for the socket after each message, so that an infinite generator uses bounded memory. */
async function streamMessages(
  messages: ReplyMessages,
  interval: number,
  context: ActionContext,
  connection: Connection,
): Promise<void> {
  let isFirst = true;
  for await (const frame of messages) {
    if (!isFirst) await (interval > 0 ? context.sleep(interval) : waitForEventLoop());
    if (context.isCancelled || !connection.isOpen) return;
    isFirst = false;
    await new Promise<void>((resolve) => context.send(connection, frame, () => resolve()));
  }
}

function sendMessages(
  messages: ReplyMessages,
  interval: number,
  context: ActionContext,
  connection: Connection,
): MaybePromise<void> {
  if (interval > 0 || Symbol.asyncIterator in messages)
    return streamMessages(messages, interval, context, connection);
  for (const frame of messages) context.send(connection, frame);
  return undefined;
}

/** Runs synchronously unless `step` has a delay, an interval or an asynchronous callback. */
export function runStep(
  { delay = 0, messages = [], interval = 0, close }: ReplyStep,
  route: WebSocketRoute,
  context: ActionContext,
): MaybePromise<void> {
  const connection = context.connection as Connection;
  const { message } = context;
  const computedMessages =
    typeof messages === 'function'
      ? messages(message ? route.createMessageView(message) : route.getHandshakeView(connection))
      : messages;
  const pendingMessages =
    delay > 0
      ? Promise.all([computedMessages, context.sleep(delay)]).then(([result]) => result)
      : computedMessages;
  const sendResult = (result: ReplyMessages): MaybePromise<void> =>
    sendMessages(result, interval, context, connection);
  const sending = isPromise(pendingMessages)
    ? pendingMessages.then(sendResult)
    : sendResult(pendingMessages);
  return close ? mapMaybePromise(sending, () => context.close(connection, close)) : sending;
}
