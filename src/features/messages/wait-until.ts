import { MockwrightError } from '../../support/errors.js';
import type { MessageEntry } from './message-journal.js';
import type { MessageState } from './message-state.js';

export interface WaitOptions {
  eventName: 'message' | 'connection';
  timeout: number;
  /** Names the call in the error for a reset, as in `waitForMessage('/feed')`. */
  label: string;
}

/** Resolves with true once `isDone` returns true for an event, or with false after `timeout` ms. */
export async function waitUntil(
  { host, events, scheduler }: MessageState,
  { eventName, timeout, label }: WaitOptions,
  isDone: (entry?: MessageEntry) => boolean,
): Promise<boolean> {
  if (host.isStopped) return false;
  const { promise, resolve, reject } = Promise.withResolvers<boolean>();
  const onEvent = (entry?: MessageEntry): void => {
    try {
      if (!isDone(entry)) return;
      resolve(true);
    } catch (error) {
      reject(error);
    }
    events.off(eventName, onEvent);
  };
  const unschedule = scheduler.schedule(timeout, (isCancelled) => {
    if (!isCancelled) return resolve(false);
    reject(
      new MockwrightError(`The mock was reset or stopped during ${label}. Is an await missing?`),
    );
  });
  events.on(eventName, onEvent);
  try {
    return await promise;
  } finally {
    unschedule();
    events.off(eventName, onEvent);
  }
}
