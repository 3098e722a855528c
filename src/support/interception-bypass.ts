import { getGlobalState } from './global-state.js';

function getBypassState(): { depth: number } {
  return getGlobalState('interceptionBypass', () => ({ depth: 0 }));
}

export function isInterceptionBypassed(): boolean {
  return getBypassState().depth > 0;
}

/**
 * A connection that `connect` opens synchronously is neither intercepted nor blocked, by this
 * package or by the interceptors of MSW and nock.
 */
export function runWithoutInterception<Result>(connect: () => Result): Result {
  const mswContext = Reflect.get(globalThis, '__MSW_INTERNAL_CONNECTION_CONTEXT') as
    | { run(callback: () => Result): Result }
    | undefined;
  const state = getBypassState();
  state.depth++;
  try {
    return mswContext ? mswContext.run(connect) : connect();
  } finally {
    state.depth--;
  }
}
