import { mainGlobal } from '../../support/main-realm.js';

/**
 * Jest's jsdom environment hides the Fetch API classes, so there they come from Node's main
 * context.
 */
export const webGlobals: typeof globalThis =
  typeof Response === 'function' && typeof ReadableStream === 'function' ? globalThis : mainGlobal;
