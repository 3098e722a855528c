import { createContext } from 'preact';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Overview } from '../protocol.js';

export interface AppServices {
  overview: Overview;
  /** Replaces the open dialog. `undefined` closes it. */
  showDialog: (dialog: VNode | undefined) => void;
  /** Displays the message that `action` returns, or its error, and then refreshes every query. */
  runAction: (action: () => Promise<string | void>) => void;
}

export const AppContext = createContext(undefined as unknown as AppServices);

export function useApp(): AppServices {
  return useContext(AppContext);
}
