import type { RequestListener } from 'node:http';
import { getGlobalState } from '../support/global-state.js';
import { startListener } from '../transports/http/listener.js';
import type { Listener, ListenFunction, ListenOptions } from '../transports/http/listener.js';

interface PersistentListener {
  listener: Listener;
  /** The callbacks of the current test file's mock. Absent between two test files. */
  handler?: RequestListener;
  onRejection?: ListenOptions['onRejection'];
}

/**
 * A runner calls no hook for a test file that fails to load, so a preset's listener must not keep
 * the process alive.
 */
export const startUnrefListener: ListenFunction = (handler, options) =>
  startListener(handler, { ...options, shouldUnref: true });

/**
 * For a worker that shares its module cache between test files, where the app keeps the first URL
 * that it read. The port stays bound between files, so that no other worker can bind it.
 */
export function createPersistentListenFunction(mockName: string): ListenFunction {
  const persistentListeners = getGlobalState(
    'persistentListeners',
    () => new Map<string, PersistentListener>(),
  );
  return async (handler, options) => {
    if (options.port !== 0 && typeof options.port === 'number')
      return startUnrefListener(handler, options);
    const listenerKey = `${mockName}: ${options.portSettingName}`;
    const forwardRequest: RequestListener = (request, response) => {
      const currentHandler = persistentListeners.get(listenerKey)?.handler;
      if (currentHandler) currentHandler(request, response);
      else response.destroy();
    };
    const { onRejection } = options;
    const forwardRejection = (message: string): void =>
      persistentListeners.get(listenerKey)?.onRejection?.(message);
    const listener =
      persistentListeners.get(listenerKey)?.listener ??
      (await startUnrefListener(forwardRequest, {
        ...options,
        onRejection: onRejection && forwardRejection,
      }));
    persistentListeners.set(listenerKey, { listener, handler, onRejection });
    const detachHandler = (): Promise<void> => {
      persistentListeners.set(listenerKey, { listener });
      return Promise.resolve(listener.closeConnections());
    };
    return { ...listener, close: detachHandler };
  };
}
