import { Session } from 'node:inspector';
import { getGlobalState } from '../../../support/global-state.js';
import { CRASH_ERROR_NAMES } from '../crash-names.js';

/**
 * Calls `listener` with each `TypeError` or the like that is thrown, even if a framework catches it
 * and the test sees only a 500. Returns a disposer.
 */
export function watchExceptions(
  listener: (error: Pick<Error, 'name' | 'message' | 'stack'>) => void,
): () => void {
  const session = getGlobalState('debuggerSession', connectDebugger);
  const onPause = ({ params }: { params: { data?: object | undefined } }): void => {
    const { className: name = '', description: stack = '' } = (params.data ?? {}) as {
      className?: string;
      description?: string;
    };
    if (CRASH_ERROR_NAMES.has(name))
      listener({ name, message: stack.replace(/^.*?: /, ''), stack });
  };
  session.on('Debugger.paused', onPause);
  session.post('Debugger.setPauseOnExceptions', { state: 'all' });
  return () => {
    session.post('Debugger.setPauseOnExceptions', { state: 'none' });
    session.off('Debugger.paused', onPause);
  };
}

/** The session is in this thread and opens no port. A pause returns as soon as it is handled. */
function connectDebugger(): Session {
  const session = new Session();
  session.connect();
  session.post('Debugger.enable');
  return session;
}
